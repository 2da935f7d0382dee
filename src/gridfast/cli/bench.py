"""`gridfast bench`."""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace

import gridfast
from gridfast._inspect.plot import require_matplotlib
from gridfast.cli._options import EXACT_JOBS, add_seed, positive
from gridfast.cli._progress import step
from gridfast.io._formats import PICTURES, format_of
from gridfast.io._replace import replace_file

SUMMARY = "time pure Python beside compiled"
EXAMPLE = """\
  gridfast bench
  gridfast bench cut assemble --cells 1e4 1e6 --repeats 5 --plot times.png"""


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("jobs", nargs="*", type=_job, metavar="JOB", help="fill, cut or assemble (default all)")
    add("--cells", nargs="+", type=positive, default=[10**6], metavar="N", help="default 1e6")
    add("--repeats", type=positive, default=3, metavar="R", help="default 3")
    add_seed(command)
    add("--json", action="store_true", help="print JSON in place of the table")
    add("--plot", metavar="FILE", help="also draw a chart")


def run(options: Namespace) -> None:
    if options.plot is not None:  # before the work, not after it
        if os.path.splitext(options.plot)[1][1:].lower() not in PICTURES:
            options.refuse(f"--plot needs a file ending in .{', .'.join(PICTURES)}")
        require_matplotlib()
    jobs = options.jobs or EXACT_JOBS
    report = gridfast.bench.compare(
        jobs, options.cells, repeats=options.repeats, seed=options.seed, progress=step
    )
    step("")
    print(json.dumps(report.as_dict(), indent=2) if options.json else report, flush=True)
    if options.plot:
        figure, format = report.figure(), format_of(options.plot)
        replace_file(options.plot, lambda file: figure.savefig(file, format=format))


def _job(text: str) -> str:
    if text not in EXACT_JOBS:
        raise ArgumentTypeError(f"expected one of {', '.join(EXACT_JOBS)}, not {text!r}")
    return text
