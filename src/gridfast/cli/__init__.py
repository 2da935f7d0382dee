"""The `gridfast` command. Its only public name is `main`."""

import errno
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress

from gridfast._core.errors import GridError
from gridfast._core.progress import listener
from gridfast._core.remedies import in_command
from gridfast.cli import _progress
from gridfast.cli._arguments import parse
from gridfast.cli._streams import discard, tell

__all__ = ["main"]


def main(argv: list[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        try:
            _run(parse(sys.argv[1:] if argv is None else argv))
        finally:  # after --help too, which leaves by SystemExit
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        _abandon_output()
        if _is_closed_pipe(error):  # the reader has all that it wants, as with `| head`
            return 0
        name = error.filename if isinstance(error.filename, str) else "standard output"
        return _fail(f"{name or 'an empty file name'}: {error.strerror or error}")
    except MemoryError as error:
        return _fail(f"out of memory{f': {error}' if str(error) else ''}")
    except (GridError, ImportError) as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _run(options: Namespace) -> None:
    _progress.start(options.command)
    wording, listening = in_command.set(True), listener.set(_progress.step)
    # As an exception, so that a file that is half written is removed.
    _replace_sigterm(signal.SIG_DFL, _terminate)
    try:
        options.run(options)
    finally:
        _replace_sigterm(_terminate, signal.SIG_DFL)
        in_command.reset(wording)
        listener.reset(listening)
        _progress.stop()


def _replace_sigterm(old: object, new: Callable[[int, object], None] | int) -> None:
    with suppress(ValueError):  # only the main thread may
        if signal.getsignal(signal.SIGTERM) == old:
            signal.signal(signal.SIGTERM, new)


def _terminate(number: int, frame: object) -> None:
    raise SystemExit(128 + number)


def _fail(message: str) -> int:
    tell(f"gridfast: error: {message}")
    return 1


def _is_closed_pipe(error: OSError) -> bool:
    # Windows reports one as EINVAL, which for a named file means a bad name.
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def _abandon_output() -> None:
    """Give up on standard output, if that is what failed."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        discard(sys.stdout.fileno())
