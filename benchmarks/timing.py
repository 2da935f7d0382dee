"""Timing and reporting that every benchmark shares."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral


def medians(
    contestants: Mapping[str, Callable[[], object]], *, rounds: int = 9, burst: float = 0.02
) -> dict[str, float]:
    """Median seconds per call.

    Contestants take turns, so that a noisy spell hits them all. A turn is one untimed call to
    warm the caches and then `burst` seconds of timed ones. A call slower than a burst is timed
    cold, and one that takes over half a second gets three turns.
    """
    samples: dict[str, list[float]] = {name: [] for name in contestants}
    gc.collect()
    for turn in range(rounds):
        for name, call in contestants.items():
            if turn >= 3 and min(samples[name]) > 0.5:
                continue
            seconds = _time_calls(call, 1)
            if seconds < 5 * burst:
                seconds = _time_calls(call, max(1, min(int(burst / seconds), 5000)))
            samples[name].append(seconds)
    return {name: statistics.median(times) for name, times in samples.items()}


def _time_calls(call: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def milliseconds(seconds: float | None) -> str:
    """Three significant digits, or a dash where there is no figure."""
    return "-" if seconds is None else figure(seconds * 1e3)


def figure(value: float) -> str:
    if value >= 100 or value == 0 or isinstance(value, Integral):
        return f"{value:,.0f}"
    return f"{value:#.3g}" if value >= 1e-4 else f"{value:.6f}"


@dataclass
class Result:
    what: str
    measured: float


@dataclass
class Target(Result):
    at_least: float | None = None
    at_most: float | None = None
    aim: float | None = None  # a harder figure to work towards

    def row(self) -> tuple[str, ...]:
        more = self.at_least is not None
        limit = self.at_least if more else self.at_most
        goal = f"at {'least' if more else 'most'} {limit:g}"
        met = "yes" if self._reaches(limit) else "**no**"
        if self.aim is not None:
            goal += f"; aim {self.aim:g}"
            met += "; yes" if self._reaches(self.aim) else "; **no**"
        return self.what, goal, figure(self.measured), met

    def _reaches(self, limit: float) -> bool:
        return self.measured >= limit if self.at_least is not None else self.measured <= limit


def targets_table(*targets: Target) -> str:
    return markdown_table(["ratio", "target", "measured", "met"], [t.row() for t in targets])


def figures_table(*results: Result) -> str:
    """For the docs, which give what was measured and leave out the targets."""
    return markdown_table(["figure", "value"], [(r.what, figure(r.measured)) for r in results])
