"""Finds the command's module, and parses its arguments.

A command is a module of this package with a `SUMMARY`, an `EXAMPLE`, `add_arguments(command)` and
`run(options)`. Only the chosen one is imported, which keeps NumPy out of fill, cut and assemble.
"""

from __future__ import annotations

import argparse
import re

from gridfast import __version__
from gridfast._core.errors import GridError
from gridfast.cli._options import with_bare_wrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

COMMANDS = (
    "fill",
    "cut",
    "assemble",
    "partition",
    "rebalance",
    "box-cut",
    "grow",
    "locate",
    "check",
    "generate",
    "bench",
)

_OVERVIEW = """\
Fill, cut and assemble large grids. A FILE of "-", or none, is standard input.
`gridfast COMMAND --help` shows what each reads and writes."""

_EXAMPLES = """\
examples:
  printf '4\\n3 1 4 2\\n' | gridfast fill
  printf '2\\nCD\\nDC\\n' | gridfast cut
  printf '1 2\\n-1 -1 -1 2\\n-1 -1 1 -1\\n' | gridfast assemble
  gridfast generate cut 1000 | gridfast partition --parts 16 -o parts.png
  gridfast partition population.tif --parts 40 --bridges auto -o zones.geojson

exit status: 0 done, 1 bad input or a failed check, 2 bad usage"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **settings: Any) -> None:
        super().__init__(prog, formatter_class=_formatter, allow_abbrev=False, **settings)
        # Or argparse would take the value in --nodata -1e30 or -inf for an option.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)", re.IGNORECASE)


def parse(argv: list[str]) -> argparse.Namespace:
    """The options, with the command's `run`, and `refuse` for bad usage that `run` finds."""
    path = _code_path()
    if not argv or argv[0] not in COMMANDS:
        _without_command(argv, path)
    module = _module(argv[0])
    summary = module.SUMMARY[0].upper() + module.SUMMARY[1:] + "."
    command = _Parser(f"gridfast {argv[0]}", description=summary, epilog=module.EXAMPLE)
    module.add_arguments(command)
    words = with_bare_wrap(argv[1:])
    options, rest = command.parse_known_args(words)
    if rest:  # a file may follow an option that follows another file
        options = command.parse_intermixed_args(words)
    options.command, options.run, options.refuse = argv[0], module.run, command.error
    _check_output(options)
    return options


def _module(name: str) -> Any:
    # Not importlib, whose own import would show in the run time of a text command.
    return __import__(f"gridfast.cli.{name.replace('-', '_')}", fromlist=["run"])


def _without_command(argv: list[str], path: str) -> NoReturn:
    parser = _Parser("gridfast", description=_OVERVIEW, epilog=_EXAMPLES)
    parser.add_argument("--version", action="store_true", help="show the version and code path")
    if argv != ["--version"]:
        commands = parser.add_subparsers(metavar="COMMAND", prog="gridfast")
        for name in COMMANDS:
            commands.add_parser(name, help=_module(name).SUMMARY)
    if parser.parse_known_args(argv)[0].version:
        print(f"gridfast {__version__} ({path} path)")
        parser.exit()
    parser.error(f"give a command first: {', '.join(COMMANDS)}")


def _code_path() -> str:
    try:
        from gridfast._core.cpu import current_path
    except ValueError as error:  # a bad GRIDFAST_PATH
        raise GridError(str(error)) from None
    return current_path()


def _check_output(options: argparse.Namespace) -> None:
    """Refuse before the work, not after it."""
    from gridfast.io._formats import MAPS, PICTURES, format_of, module_for

    try:
        format = format_of(getattr(options, "output", "-"))
    except GridError as error:
        options.refuse(str(error))
    if format in PICTURES:
        from gridfast._inspect.plot import require_matplotlib

        require_matplotlib()
    elif format in MAPS and format != "geojson":  # a raster's needs other libraries than a layer's
        module_for(format, f"writing .{format}")


def _formatter(prog: str) -> argparse.HelpFormatter:
    # A fixed width, since asking the terminal imports shutil and three compression modules.
    return argparse.RawDescriptionHelpFormatter(prog, width=80)
