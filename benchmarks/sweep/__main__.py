"""Runs partition, grow and rebalance on drawn inputs of real size, and reports the worst."""

import argparse
import ast
import contextlib
import os
import shlex
import sys
import time
from pathlib import Path
from typing import Any

# Before NumPy loads, here and in the workers. Its threads only spin on problems as small as these.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from . import cache, report, runner, sheet
from .builds import Build, BuildError
from .cases import Case, Draw
from .families import FAMILIES
from .report import Row

PROGRAM = "python -m benchmarks.sweep"


def setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=", 1)
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError):
        return name, value


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(PROGRAM, description=__doc__)
    parser.epilog = f"families: {', '.join(FAMILIES)}"
    add = parser.add_argument
    add("--seed", type=int, default=0, metavar="N")
    add("--families", default="", metavar="A,B", help="how names start, with or without the job")
    add("--draws", type=int, default=6, metavar="N", help="cases for each family (6)")
    add("--build", type=Path, metavar="SRC", help="a built src folder (the installed package)")
    add("--against", type=Path, metavar="SRC", help="a second build, run on the same draws")
    add("--tune", type=setting, action="append", default=[], metavar="NAME=VALUE", help="--build")
    add("--stages", action="store_true", help="print the counters of --build's stages")
    add("--case", metavar="FAMILY:DRAW", help="repeat one case, and draw it")
    add("--sheet", type=Path, metavar="PATH", help="the picture (build/sweep/worst.png, case.png)")
    add("--details", action="store_true", help="with --against, print each family's table too")
    add("--fresh", action="store_true", help="run --against again, in place of its kept results")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="for one call (60)")
    options = parser.parse_args()
    if options.seed < 0 or options.draws < 1:
        parser.error("--seed is 0 or more, and --draws is 1 or more")
    if options.case:
        family, _, number = options.case.partition(":")
        if family not in FAMILIES or not number.isdigit():
            parser.error(f"--case is a family and a draw, as in grow.maps:0; {parser.epilog}")
        options.plan = {family: [int(number)]}
        return options
    options.plan = {}
    for start in options.families.split(","):
        names = [n for n in FAMILIES if n.startswith(start) or n.split(".")[1].startswith(start)]
        if not names:
            parser.error(f"no family starts with {start!r}; {parser.epilog}")
        options.plan |= dict.fromkeys(names, range(options.draws))
    return options


def repeating(options: argparse.Namespace) -> str:
    """The command that repeats a case, but for its name."""
    words = ["--seed", options.seed]
    for flag, source in ("--build", options.build), ("--against", options.against):
        words += [flag, source] if source else []
    for name, value in options.tune:
        words += ["--tune", f"{name}={value}"]
    return f"{PROGRAM} {shlex.join(map(str, words))} --case"


def show(text: str) -> None:
    if text:
        print(text, end="\n\n", flush=True)


def sweep(options: argparse.Namespace, build: Build, against: Build | None) -> bool:
    """Whether every case could be made, and every result of the build is valid."""
    families: dict[str, list[Row]] = {}
    worst: dict[str, tuple[Case, Row]] = {}
    start, all_made = time.perf_counter(), True
    for family, numbers in options.plan.items():
        rows = []
        for number in numbers:
            name = f"{family}:{number}"
            if sys.stderr.isatty():
                print(f"{name:40}", end="\r", file=sys.stderr)
            try:
                case = FAMILIES[family](Draw(options.seed, family, number, against or build))
            except BuildError as error:
                all_made = False
                show(f"NOT RUN {name}: {error}")
                continue
            rows.append(row := Row(name, *runner.run(case, build, against, fresh=options.fresh)))
            if family not in worst or sheet.badness(row) > sheet.badness(worst[family][1]):
                worst[family] = case, row
        if not rows:
            continue
        families[family] = rows
        if options.case:
            show(f"{case}\n\n{report.case_table(row)}")
        elif against is None or options.details:
            show(report.family_table(family, rows, repeating(options)))
        if options.stages:
            show(report.stages_table(family, rows))

    rows = [row for each in families.values() for row in each]
    if options.stages and len(families) > 1:
        show(report.stages_table("all", rows))
    if against is not None and rows and not options.case:
        show(report.comparison(families))
        show(report.extras_comparison(families))
        show(f"To repeat one: {repeating(options)} FAMILY:DRAW")
    show(report.faults(rows))
    if worst:
        path = options.sheet or cache.FOLDER / ("case.png" if options.case else "worst.png")
        sheet.save(path, list(worst.values()))
        print(f"Ran {len(rows)} in {time.perf_counter() - start:.0f} s, and drew {path}")
    return all_made and not any(row.ours.fault for row in rows)


def main() -> int | str:
    options = parse()
    with contextlib.ExitStack() as stack:

        def started(source: Path | None, **hooks: Any) -> Build:
            return stack.enter_context(contextlib.closing(Build(source, options.timeout, **hooks)))

        try:
            build = started(options.build, tuning=dict(options.tune), counts=options.stages)
            against = started(options.against) if options.against else None
            return 0 if sweep(options, build, against) else 1
        except BuildError as error:
            return str(error)


if __name__ == "__main__":
    sys.exit(main())
