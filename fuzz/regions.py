"""Checks numbered cases of partition, grow and rebalance, and prints how to repeat any that fail.

Child processes run them, so that a crash or a hang is put down to its case too.
"""

import argparse
import faulthandler
import math
import multiprocessing
import os
import random
import sys
import time
import traceback
from multiprocessing.connection import wait

from region_cases.cases import draw_case
from region_cases.checking import check_case, repeating_line

HANG_SECONDS = 300
MOST_FAILURES = 10  # for each worker


class Worker:
    """A share of the cases, with counts that outlive the process that runs them."""

    def __init__(self, numbers, deadline, is_verbose):
        self.numbers, self.deadline, self.is_verbose = numbers, deadline, is_verbose
        self.done, self.failed = (multiprocessing.RawValue("q") for _ in range(2))

    def has_more(self):
        is_open = time.time() < self.deadline and self.failed.value < MOST_FAILURES
        return is_open and self.done.value < len(self.numbers)

    def work(self):
        faulthandler.enable()
        while self.has_more():
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            try:
                self._check(draw_case(self.numbers[self.done.value]))
            except Exception as error:
                if self.is_verbose:
                    traceback.print_exc()
                self.fail(f"{type(error).__name__}: {error}")
            else:
                self.done.value += 1

    def fail(self, what):
        # A process may also die as it exits, after its last case.
        number = self.numbers[min(self.done.value, len(self.numbers) - 1)]
        print(f"case {number} fails: {what}\n    {repeating_line(number)}", flush=True)
        self.done.value += 1
        self.failed.value += 1

    def _check(self, case):
        if self.is_verbose:
            print(case, flush=True)
        check_case(case)


def supervise(workers):
    """Starts a worker again after the case that killed it."""
    running, idle = {}, workers
    while True:
        for worker in filter(Worker.has_more, idle):
            process = multiprocessing.Process(target=worker.work, daemon=True)
            process.start()
            running[process.sentinel] = process, worker
        if not running:
            return
        idle = []
        for process, worker in map(running.pop, wait(running)):
            process.join()
            if process.exitcode:
                worker.fail(f"its process ended with status {process.exitcode}")
                idle.append(worker)


def run(numbers, seconds, count):
    start = time.time()
    workers = [Worker(numbers[i::count], start + seconds, len(numbers) == 1) for i in range(count)]
    supervise(workers)
    done = sum(worker.done.value for worker in workers)
    failed = sum(worker.failed.value for worker in workers)
    print(
        f"{failed} of {done:,} cases failed, from {numbers[0]} on, in {time.time() - start:.0f} s"
    )
    return done > 0 and not failed


def as_numbers(text):
    first, colon, stop = text.partition(":")
    numbers = range(int(first), int(stop) if colon else int(first) + 1)
    if not numbers:
        raise argparse.ArgumentTypeError(f"{text} holds no case")
    return numbers


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("cases", nargs="?", type=as_numbers, help="a number, or FIRST:STOP")
    choice.add_argument(
        "--seconds", type=float, default=math.inf, help="run this long, from a random number on"
    )
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="default: every core")
    options = parser.parse_args()
    numbers = options.cases or range(random.randrange(10**9), 2 * 10**9)
    sys.exit(not run(numbers, options.seconds, options.workers))
