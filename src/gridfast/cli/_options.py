"""The options and kinds of value that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, _ActionsContainer

EXACT_JOBS = ("fill", "cut", "assemble")


def _whole(text: str, least: int) -> int:
    try:
        number = int(text) if text.isdecimal() else float(text)
        if number >= least and number == int(number):
            return int(number)
    except (ValueError, OverflowError):
        pass
    raise ArgumentTypeError(f"expected a whole number from {least} up, not {text!r}")


def positive(text: str) -> int:
    return _whole(text, 1)


def natural(text: str) -> int:
    return _whole(text, 0)


def fraction(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")


def number(text: str) -> int | float:
    for convert in (int, float):
        try:
            value: int | float = convert(text)
        except ValueError:
            continue
        return value
    raise ArgumentTypeError(f"expected a number or nan, not {text!r}")


def _count_or_shares(text: str) -> int | list[int]:
    return list(map(positive, text.split(","))) if "," in text else positive(text)


def add_output(command: ArgumentParser) -> None:
    suffixes = ".csv, .tsv, .npy, a picture (.png, .svg, .pdf, .jpg), or else text"
    command.add_argument("-o", "--output", default="-", metavar="OUT", help=suffixes)


def add_files(command: ArgumentParser) -> None:
    command.add_argument("file", nargs="?", default="-", metavar="FILE", help="text, CSV or .npy")
    add_output(command)


def add_parts(command: ArgumentParser) -> None:
    text = "a count, or shares such as 1,2,1 (default 2)"
    command.add_argument("--parts", type=_count_or_shares, default=2, metavar="K", help=text)


def add_base(command: ArgumentParser) -> None:
    text = "the id of the first piece (default 1)"
    command.add_argument("--base", type=int, choices=(0, 1), default=1, help=text)


def add_seed(command: ArgumentParser) -> None:
    text = "for the random numbers; the same seed gives the same result (default 0)"
    command.add_argument("--seed", type=natural, default=0, metavar="N", help=text)


def add_mask(group: _ActionsContainer) -> None:
    group.add_argument("--mask", metavar="FILE", help="a grid of 1 (inside) and 0 (outside)")
