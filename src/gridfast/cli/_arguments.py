"""The command line's grammar."""

from __future__ import annotations

import argparse

from gridfast import __version__
from gridfast._core.errors import GridError
from gridfast.cli import _help

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_JOBS = ("fill", "cut", "assemble")


def parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "gridfast",
        description=_help.OVERVIEW,
        epilog=_help.EXAMPLES,
        formatter_class=_formatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="show the version and code path")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="gridfast")
    chosen = argv[0] if argv and argv[0] in _help.COMMANDS else None
    for name, (summary, example) in _help.COMMANDS.items():
        if chosen in (name, None):  # building the others would take longer than a cut
            command = commands.add_parser(
                name,
                help=summary,
                description=summary[0].upper() + summary[1:] + ".",
                epilog=example,
                formatter_class=_formatter,
                allow_abbrev=False,
            )
            _GRAMMAR[name](command)
    if "--nodata" in argv[:-1]:  # argparse would take -1e30 or -inf for an option
        at = argv.index("--nodata")
        argv = [*argv[:at], f"--nodata={argv[at + 1]}", *argv[at + 2 :]]
    # Intermixed, so that a file may follow an option that follows another file.
    if chosen:
        parse_all = command.parse_intermixed_args if chosen in _INTERMIXED else command.parse_args
        options = parse_all(argv[1:], argparse.Namespace(command=chosen, version=False))
        options.refuse = command.error
    else:
        options = parser.parse_args(argv)
    path = _code_path()
    if options.version:
        print(f"gridfast {__version__} ({path} path)")
        parser.exit()
    if not chosen:
        parser.error(f"give a command first: {', '.join(_help.COMMANDS)}")
    _check_output(options)
    return options


def _code_path() -> str:
    try:
        from gridfast._core.cpu import current_path
    except ValueError as error:  # a bad GRIDFAST_PATH
        raise GridError(str(error)) from None
    return current_path()


def _check_output(options: argparse.Namespace) -> None:
    """Refuse before the work, not after it."""
    from gridfast.io._output import PICTURES, format_of

    name = getattr(options, "output", "-")
    try:
        is_picture = format_of(name) in PICTURES
    except GridError as error:
        options.refuse(str(error))
    if is_picture and options.command == "generate":
        options.refuse("an instance is text, CSV or .npy, not a picture")
    chart = getattr(options, "plot", None)
    if chart is not None and chart.rpartition(".")[2].lower() not in PICTURES:
        options.refuse(f"--plot needs a file ending in .{', .'.join(PICTURES)}")
    if is_picture or chart:
        from gridfast._inspect.plot import require_matplotlib

        require_matplotlib()


def _formatter(prog: str) -> argparse.HelpFormatter:
    # A fixed width, since asking the terminal imports shutil and three compression modules.
    return argparse.RawDescriptionHelpFormatter(prog, width=80)


def _whole(text: str, least: int) -> int:
    try:
        number = int(text) if text.isdecimal() else float(text)
        if number >= least and number == int(number):
            return int(number)
    except (ValueError, OverflowError):
        pass
    raise argparse.ArgumentTypeError(f"expected a whole number from {least} up, not {text!r}")


def _positive(text: str) -> int:
    return _whole(text, 1)


def _natural(text: str) -> int:
    return _whole(text, 0)


def _fraction(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")


def _number(text: str) -> int | float:
    for convert in (int, float):
        try:
            value: int | float = convert(text)
        except ValueError:
            continue
        return value
    raise argparse.ArgumentTypeError(f"expected a number or nan, not {text!r}")


def _count_or_shares(text: str) -> int | list[int]:
    return list(map(_positive, text.split(","))) if "," in text else _positive(text)


def _add_output(command: argparse.ArgumentParser) -> None:
    suffixes = ".csv, .tsv, .npy, a picture (.png, .svg, .pdf, .jpg), or else text"
    command.add_argument("-o", "--output", default="-", metavar="OUT", help=suffixes)


def _add_files(command: argparse.ArgumentParser, module: str) -> None:
    command.set_defaults(module=module)
    command.add_argument("file", nargs="?", default="-", metavar="FILE", help="text, CSV or .npy")
    _add_output(command)


def _add_parts(command: argparse.ArgumentParser) -> None:
    text = "a count, or shares such as 1,2,1 (default 2)"
    command.add_argument("--parts", type=_count_or_shares, default=2, metavar="K", help=text)


def _add_base(command: argparse.ArgumentParser) -> None:
    text = "the id of the first piece (default 1)"
    command.add_argument("--base", type=int, choices=(0, 1), default=1, help=text)


def _add_seed(command: argparse.ArgumentParser) -> None:
    text = "for the random numbers; the same seed gives the same result (default 0)"
    command.add_argument("--seed", type=_natural, default=0, metavar="N", help=text)


def _add_mask(group: Any) -> None:
    group.add_argument("--mask", metavar="FILE", help="a grid of 1 (inside) and 0 (outside)")


def _fill(command: argparse.ArgumentParser) -> None:
    _add_files(command, "exact")


def _cut(command: argparse.ArgumentParser) -> None:
    _add_files(command, "exact")
    _add_parts(command)


def _assemble(command: argparse.ArgumentParser) -> None:
    _add_files(command, "exact")
    _add_base(command)


def _partition(command: argparse.ArgumentParser) -> None:
    _add_files(command, "general")
    _add_parts(command)
    _add_mask(command)
    add = command.add_argument
    text = "cells with this value, such as -9999 or nan, are outside"
    add("--nodata", type=_number, metavar="VALUE", help=text)
    add("--tolerance", type=_fraction, default=0.01, metavar="T", help="of balance (default 0.01)")
    add("--wrap", action="store_true", help="join the east and west edges")
    choices = "error", "drop", "attach"
    add("--islands", choices=choices, default="error", help="for a mask in several pieces")


def _grow(command: argparse.ArgumentParser) -> None:
    _add_files(command, "general")
    space = command.add_mutually_exclusive_group(required=True)
    sides = "ROWS", "COLS"
    space.add_argument("--shape", type=_positive, nargs=2, metavar=sides, help="an open grid")
    _add_mask(space)
    add = command.add_argument
    add("--size", type=_positive, metavar="N", help="the cells of every region")
    add("--roughness", type=_fraction, default=0.0, metavar="R", help="0 (compact) to 1 (ragged)")
    _add_seed(command)


def _locate(command: argparse.ArgumentParser) -> None:
    _add_files(command, "general")
    _add_base(command)
    add = command.add_argument
    add("--grid", action="store_true", help="write a grid of ids, with -1 in the holes")
    add(
        "--group", type=_positive, metavar="G", help="the group for the grid or picture (default 1)"
    )


def _check(command: argparse.ArgumentParser) -> None:
    command.set_defaults(module="tools")
    command.add_argument("job", choices=_JOBS)
    command.add_argument("file", metavar="INPUT", help="what the job's command reads")
    command.add_argument("answer", nargs="?", default="-", metavar="ANSWER", help="what it writes")
    _add_parts(command)
    _add_base(command)


def _generate(command: argparse.ArgumentParser) -> None:
    command.set_defaults(module="tools")
    add = command.add_argument
    add("job", choices=(*_JOBS, "locate"))
    add("rows", type=_positive, metavar="N", help="the side, or the rows")
    add("cols", type=_positive, nargs="?", metavar="COLS", help="the columns (default N)")
    _add_output(command)
    _add_seed(command)
    # Absent unless given, so that an option for another job can be refused.
    add = command.add_argument_group(
        "for some jobs", argument_default=argparse.SUPPRESS
    ).add_argument
    add("--density", type=_fraction, metavar="P", help="cut: the share of cities (default 0.3)")
    add("--heaviest", type=_positive, metavar="W", help="cut: a city's most weight (default 1)")
    add("--missing", type=_fraction, metavar="P", help="locate: the share of links left out")
    add("--base", type=int, choices=(0, 1), help="assemble, locate: the first id (default 1)")


def _job(text: str) -> str:
    if text not in _JOBS:
        raise argparse.ArgumentTypeError(f"expected one of {', '.join(_JOBS)}, not {text!r}")
    return text


def _bench(command: argparse.ArgumentParser) -> None:
    command.set_defaults(module="tools")
    add = command.add_argument
    add("jobs", nargs="*", type=_job, metavar="JOB", help="fill, cut or assemble (default all)")
    add("--cells", nargs="+", type=_positive, default=[10**6], metavar="N", help="default 1e6")
    add("--repeats", type=_positive, default=3, metavar="R", help="default 3")
    _add_seed(command)
    add("--json", action="store_true", help="print JSON in place of the table")
    add("--plot", metavar="FILE", help="also draw a chart")


_INTERMIXED = ("check", "generate")
_GRAMMAR = {
    "fill": _fill,
    "cut": _cut,
    "assemble": _assemble,
    "partition": _partition,
    "grow": _grow,
    "locate": _locate,
    "check": _check,
    "generate": _generate,
    "bench": _bench,
}
