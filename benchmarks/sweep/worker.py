"""The process that holds one build and makes its calls. It imports nothing else of the sweep."""

import contextlib
import inspect
import sys
import time
import warnings
from multiprocessing.connection import Connection
from pathlib import Path

import gridfast


def hook(name: str):
    from gridfast._regions.engine import tuning

    return getattr(tuning, name)


def answer(job: str, arguments: dict, optional: dict, tuning: dict, counts: bool) -> dict:
    function = getattr(gridfast, job)
    taken = {k: v for k, v in optional.items() if k in inspect.signature(function).parameters}
    with contextlib.ExitStack() as stack:
        caught = stack.enter_context(warnings.catch_warnings(record=True, action="always"))
        if tuning:
            stack.enter_context(hook("tuned")(**tuning))
        stages = stack.enter_context(hook("counted")()) if counts else {}
        # The processor's time, which other work on the machine disturbs far less than the clock's.
        start = time.process_time()
        result = function(**arguments, **taken)
        seconds = time.process_time() - start
    missed = [str(w.message) for w in caught if issubclass(w.category, gridfast.BalanceWarning)]
    return {
        "result": result,
        "seconds": seconds,
        "warning": "; ".join(missed),
        "taken": tuple(taken),
        "stages": {name: (s.entered, s.improved, s.work) for name, s in stages.items()},
    }


def serve(line: Connection) -> None:
    line.send(Path(gridfast.__file__).resolve().parent)
    while True:
        request = line.recv()
        try:
            reply = answer(*request)
        except Exception as error:
            reply = {"fault": f"{type(error).__name__}: {error}"}
        line.send(reply)


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt):
        serve(Connection(int(sys.argv[1])))
