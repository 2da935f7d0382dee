"""The options and kinds of value that several commands share."""

from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from contextlib import suppress
from math import inf
from sys import float_info

EXACT_JOBS = ("fill", "cut", "assemble")
RASTER_FORMATS = "text, CSV, .npy, GeoTIFF, .asc, NetCDF, PNG, PGM or .map"
SPACE_FORMATS = f"a raster ({RASTER_FORMATS}), a polygon layer or a METIS graph"
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def number(text: str, wanted: str = "a number or nan") -> float:
    """An int where it is written as one, since a float would round a large one."""
    for convert in int, float:
        with suppress(ValueError):
            return convert("nan" if text == "NA" else text)
    raise ArgumentTypeError(f"expected {wanted}, not {text!r}")


def numbers_that(
    fit: Callable[[float], bool], wanted: str, *, ints: bool = False
) -> Callable[[str], float]:
    """A `type` for argparse. With `ints`, a whole number is an int even if written as 1e6."""

    def parse(text: str) -> float:
        if not fit(value := number(text, wanted)):
            raise ArgumentTypeError(f"expected {wanted}, not {text!r}")
        return int(value) if ints and value % 1 == 0 else value

    return parse


positive = numbers_that(lambda n: n >= 1 and n % 1 == 0, "a whole number from 1 up", ints=True)
natural = numbers_that(lambda n: n >= 0 and n % 1 == 0, "a whole number from 0 up", ints=True)
fraction = numbers_that(lambda n: 0 <= n <= 1, "a number from 0 to 1")
amount = numbers_that(lambda n: 0 < n < inf, "a positive number", ints=True)
amount_or_zero = numbers_that(lambda n: 0 <= n < inf, "a number from 0 up", ints=True)
_share = numbers_that(lambda n: 0 < n <= float_info.max, "positive shares, as in 0.7,0.2,0.1")


def shares(text: str) -> list[float]:
    return [float(_share(word)) for word in text.split(",")]


def _count_or_fractions(text: str) -> float | list[float]:
    return shares(text) if "," in text else positive(text)


def _one_or_several(parse: Callable[[str], float]) -> Callable[[str], float | list[float]]:
    return lambda text: list(map(parse, text.split(","))) if "," in text else parse(text)


class _OneWeight(Action):
    def __call__(
        self, command: ArgumentParser, options: Namespace, names: object, flag: object = None
    ) -> None:
        if options.weights not in ([], names):
            command.error("this command takes one --weights; only partition balances several")
        options.weights = names


def add_one_weight(command: ArgumentParser, metavar: str, text: str) -> None:
    """As a list, like the several of partition."""
    command.add_argument("--weights", action=_OneWeight, nargs=1, metavar=metavar, help=text)


def add_output(command: ArgumentParser) -> None:
    suffixes = (
        ".csv, .tsv, .npy, a raster (.tif, .asc, .nc), a layer (.gpkg, .shp, .fgb, .geojson), "
        "a picture (.png, .svg, .pdf, .jpg), or else text"
    )
    command.add_argument("-o", "--output", default="-", metavar="OUT", help=suffixes)


def add_files(command: ArgumentParser, formats: str = "text, CSV or .npy") -> None:
    command.add_argument("file", nargs="?", default="-", metavar="FILE", help=formats)
    add_output(command)


def add_parts(command: ArgumentParser, *, fractions: bool = False, default: int | None = 2) -> None:
    text = "a count, or shares such as 1,2,1 " + f"(default {default})" * bool(default)
    kind = _count_or_fractions if fractions else _one_or_several(positive)
    command.add_argument("--parts", type=kind, default=default, metavar="K", help=text)


def add_base(command: ArgumentParser) -> None:
    text = "the id of the first piece (default 1)"
    command.add_argument("--base", type=int, choices=(0, 1), default=1, help=text)


def add_seed(command: ArgumentParser) -> None:
    text = "for the random numbers; the same seed gives the same result (default 0)"
    command.add_argument("--seed", type=natural, default=0, metavar="N", help=text)


def add_style(command: ArgumentParser, *, default: str | None) -> None:
    text = "short boundaries, which suit processors, or round parts, which suit maps "
    text += f"(default {default})" if default else "(default: inferred from the labels)"
    command.add_argument("--style", choices=("short", "round"), default=default, help=text)


def add_roughness(command: ArgumentParser) -> None:
    text = "of the borders, from 0 (smooth) to 1 (ragged)"
    command.add_argument("--roughness", type=fraction, default=0.0, metavar="R", help=text)
    add_seed(command)


def add_header_and_index(command: ArgumentParser) -> None:
    for flag, edge in (("--header", "row"), ("--index", "column")):
        text = f"whether the first {edge} of a text grid holds labels"
        command.add_argument(flag, action=BooleanOptionalAction, help=text)


def add_rasters(command: ArgumentParser) -> None:
    """What `Inputs` needs. A command that lacks one of the flags has it as not given."""
    absent = "seeds labels cost shape space units within bridges spacing dissolve"
    command.set_defaults(**dict.fromkeys(absent.split()), weights=[], wrap=False, connected=True)
    add = command.add_argument
    add("--mask", metavar="FILE", help="a raster of 1 or 255 (inside) and 0 (outside)")
    text = "the inside values of the mask; with no --mask, the weights' file is the mask"
    add("--inside", type=number, nargs=2, metavar=("LOW", "HIGH"), help=text)
    text = "cells with this value, such as -9999 or nan, are outside"
    add("--nodata", type=number, metavar="VALUE", help=text)
    text = "a NetCDF variable, such as data/mask, a band or a layer; FILE:NAME chooses for one file"
    add("--variable", metavar="NAME", help=text)
    text = "smooth the stairs of a raster's polygons, over about so many cells"
    add("--simplify", type=amount_or_zero, metavar="CELLS", help=text)
    add_header_and_index(command)


def add_space(command: ArgumentParser) -> None:
    """Which cells there are, which of them touch, and which stay together or apart."""
    add = command.add_argument
    add("--space", metavar="FILE", help="a polygon layer or a METIS graph, if FILE is not one")
    add("--graph", action="store_true", help="the space is a METIS graph, whatever its name")
    ids = "a raster of ids, a layer as FILE or FILE:COLUMN, or the input's column"
    add("--units", metavar="IDS", help=f"cells with one id stay together: {ids}")
    add("--within", metavar="IDS", help="districts that no region crosses, given as --units are")
    add("--dissolve", action="store_true", help="merge a layer's features into one for each region")
    add("--corners", action="store_true", help="cells that share only a corner touch too")
    text = "a cell's size along each axis (default: as on the ground, for round parts and walks)"
    add("--spacing", type=_one_or_several(amount), metavar="1,2", help=text)
    text = "join the east and west edges, or those of each axis flagged, as in 1,1"
    add("--wrap", type=_flags, nargs="?", const=True, metavar="1,1", help=text)
    text = "auto, or a table with row1 col1 row2 col2 for each pair of cells to join"
    add("--bridges", metavar="auto|FILE", help=text)


def add_tolerance(command: ArgumentParser, *, several: bool = False) -> None:
    text = "of balance" + ", or one for each weight, as in 0.01,0.05" * several + " (default 0.01)"
    kind = _one_or_several(fraction) if several else fraction
    command.add_argument("--tolerance", type=kind, default=0.01, metavar="T", help=text)
    text = "the tolerance is a hard limit, with no allowance for heavy cells"
    command.add_argument("--strict", action="store_true", help=text)


def with_bare_wrap(argv: list[str]) -> list[str]:
    """A bare --wrap must not take the file that follows it for its flags."""
    words = list(argv)
    for at, (word, after) in enumerate(zip(argv, [*argv[1:], ""], strict=False)):
        if word == "--wrap" and not ("," in after and after.lower().split(",")[0] in _FLAGS):
            words[at] = "--wrap=1"
    return words


def _flags(text: str) -> bool | list[bool]:
    try:
        flags = [_FLAGS[word] for word in text.lower().split(",")]
    except KeyError:
        raise ArgumentTypeError(f"expected 1 or 0 for each axis, as in 0,1, not {text!r}") from None
    return flags if len(flags) > 1 else flags[0]
