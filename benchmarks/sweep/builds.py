"""A build of gridfast in a process of its own, which is started again if it dies."""

import multiprocessing
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from . import cache


class Call(NamedTuple):
    job: str
    arguments: dict[str, Any]
    optional: dict[str, Any] | None = None  # passed only to a build that takes them


@dataclass
class Reply:
    result: Any = None
    seconds: float = 0.0
    warning: str = ""
    taken: tuple[str, ...] = ()  # of the optional arguments
    stages: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    fault: str = ""


class BuildError(Exception):
    """A build cannot be used, or cannot make an input."""


class Build:
    def __init__(
        self, source: Path | None, timeout: float, tuning: dict | None = None, counts: bool = False
    ) -> None:
        self.source, self.timeout, self.tuning, self.counts = source, timeout, tuning or {}, counts
        self.folder = self._start()
        if source is not None and self.folder.parent != source.resolve():
            raise BuildError(f"{source} holds no gridfast; the one in {self.folder} was found")
        files = sorted(p for p in self.folder.rglob("*") if p.suffix in {".py", ".so"})
        self.identity = cache.digest([(p, p.stat().st_size, p.stat().st_mtime_ns) for p in files])

    def _start(self) -> Path:
        self.line, theirs = multiprocessing.Pipe()
        environment = dict(os.environ)
        if self.source is not None:
            environment["PYTHONPATH"] = str(self.source.resolve())
        script = Path(__file__).with_name("worker.py")
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", script, str(theirs.fileno())],
                env=environment,
                pass_fds=[theirs.fileno()],
            )
        try:
            folder = self.line.recv()
        except EOFError:
            raise BuildError(f"gridfast does not import from {self.source or 'here'}") from None
        # A first call pays for lazy imports, and shows whether the hooks are there.
        first = Call("partition", {"weights": [[1, 2], [2, 1]], "parts": 2})
        if fault := self._exchange(first, plain=False).fault:
            raise BuildError(f"the build in {folder} fails its first call: {fault}")
        return folder

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.line.close()

    def _exchange(self, call: Call, plain: bool) -> Reply:
        hooks = ({}, False) if plain else (self.tuning, self.counts)
        try:
            self.line.send((call.job, call.arguments, call.optional or {}, *hooks))
            if self.line.poll(self.timeout):
                return Reply(**self.line.recv())
            fault = f"no answer in {self.timeout:g} s"
        except (EOFError, ConnectionError):
            fault = f"the process died with status {self.process.wait()}"
        self.close()
        return Reply(fault=fault)

    def run(self, call: Call, *, plain: bool = False) -> Reply:
        """A `plain` call is neither tuned nor counted."""
        if self.process.poll() is not None:
            self._start()
        return self._exchange(call, plain)

    def make(self, job: str, **arguments: Any) -> Any:
        """The result of a call that is an input to a case."""

        def result() -> Any:
            reply = self.run(Call(job, arguments), plain=True)
            if reply.fault:
                raise BuildError(f"{job} did not make the input: {reply.fault}")
            return reply.result

        return cache.kept("starts", (self.identity, job, arguments), result)
