"""The sweep's tables."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from .runner import Outcome, summed

UNITS = {"balance": ", %", "deviation": ", %", "moved": ", %", "time": ", ns a cell"}
# The ratio to the other build above which a family's mean is marked.
LIMITS = {"time": 1.15, "boundary": 1.01, "walk": 1.01, "moved": 1.01}
# Less than this counts as this in a ratio, so that next to nothing moved gives no wild one.
_FLOORS = {"moved": 0.01}


class Row(NamedTuple):
    name: str  # family:draw
    ours: Outcome
    theirs: Outcome | None = None

    def ratio(self, figure: str) -> float | None:
        """None if there is no fair one: regions that miss their sizes can have any shape."""
        if self.theirs is None or not all(figure in o.figures for o in (self.ours, self.theirs)):
            return None
        if figure != "time" and self.ours.solved != self.theirs.solved:
            return None
        floor = _FLOORS.get(figure, 1e-9)
        return max(self.ours.figures[figure], floor) / max(self.theirs.figures[figure], floor)


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3f}"


def _table(lines: Sequence[Sequence[str]], align: str) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    forms = [f"{side}{width}" for side, width in zip(align, widths, strict=True)]
    return "\n".join("  ".join(map(format, line, forms)).rstrip() for line in lines)


def family_table(family: str, rows: list[Row], command: str) -> str:
    """The mean and the worst of each figure. `command` repeats a case, given its name."""
    lines = [(family, "mean", "worst", "")]
    for name, failed in {
        "valid": [row for row in rows if row.ours.fault],
        "solved": [row for row in rows if not row.ours.solved],
    }.items():
        repeat = f"{command} {failed[0].name}" if failed else ""
        lines.append((f"  {name}", f"{len(rows) - len(failed)} of {len(rows)}", "", repeat))
    names = dict.fromkeys(name for row in rows for name in row.ours.figures)
    for name in sorted(names, key=lambda name: name == "time"):
        values = {row.name: row.ours.figures[name] for row in rows if name in row.ours.figures}
        worst, mean = max(values, key=values.get), statistics.fmean(values.values())
        repeat = f"{command} {worst}" if values[worst] else ""
        lines.append(
            (f"  {name}{UNITS.get(name, '')}", number(mean), number(values[worst]), repeat)
        )
    return _table(lines, "<>><")


def comparison(families: dict[str, list[Row]]) -> str:
    """Geometric means of the ratios to the other build, each with its worst and that draw."""
    header = ["family", "solved", *(cell for name in LIMITS for cell in (f"{name} ", "worst"))]
    lines = [[*header, "tendrils", "brickwork"]]
    everything = [row for rows in families.values() for row in rows]
    for family, rows in (families | {"all": everything}).items():
        ours, theirs = (sum(row[side].solved for row in rows) for side in (1, 2))
        line = [family, f"{ours}/{theirs} of {len(rows)}{'*' if ours < theirs else ' '}"]
        for name, limit in LIMITS.items():
            ratios = {row.name: ratio for row in rows if (ratio := row.ratio(name)) is not None}
            if not ratios:
                line += ["", ""]
                continue
            worst, mean = max(ratios, key=ratios.get), statistics.geometric_mean(ratios.values())
            draw = "" if rows is everything else f" :{worst.rpartition(':')[2]}"
            line += [f"{mean:.3f}{'*' if mean > limit else ' '}", f"{ratios[worst]:.2f}{draw}"]
        for name, form in ("tendrils", ".1f"), ("brickwork", ".2f"):
            both = [row[1:] for row in rows if all(name in o.figures for o in row[1:])]
            sides = zip(*both, strict=True)
            means = [statistics.fmean(o.figures[name] for o in side) for side in sides]
            line.append("/".join(format(mean, form) for mean in means))
        lines.append(line)
    legend = "This build over the other, or this/the other. * is worse than allowed; :n is a draw."
    return f"{_table(lines, '<>' + '><' * len(LIMITS) + '>>')}\n{legend}"


def extras_comparison(families: dict[str, list[Row]]) -> str:
    """The figures that only some families have, which are ratios or counts already."""
    usual = {*LIMITS, "balance", "deviation", "tendrils", "brickwork"}
    lines = [("family", "figure", "mean", "worst", "draw", "other's mean", "worst")]
    for family, rows in families.items():
        names = dict.fromkeys(name for row in rows for each in row[1:] for name in each.figures)
        for name in (name for name in names if name not in usual):
            line = [family, name]
            for side in 1, 2:
                values = {r.name: r[side].figures[name] for r in rows if name in r[side].figures}
                if not values:
                    line += ["-", "-", ""]
                    continue
                worst = max(values, key=values.get)
                line += map(number, (statistics.fmean(values.values()), values[worst]))
                line.append(f":{worst.rpartition(':')[2]}")
            lines.append(line[:-1])
    return _table(lines, "<<>><>>") if len(lines) > 1 else ""


def faults(rows: list[Row]) -> str:
    """Every result that is not valid, and every case that only the other build solved."""
    lines = []
    for name, ours, theirs in rows:
        if ours.fault:
            lines.append(f"NOT VALID {name}: {ours.fault}")
        elif theirs and theirs.solved and not ours.solved:
            lines.append(f"only the other build solves {name}: {ours.warning[:110]}")
        if theirs and theirs.fault:
            lines.append(f"not valid in the other build, {name}: {theirs.fault}")
    return "\n".join(lines)


def stages_table(title: str, rows: list[Row]) -> str:
    stages = {name: row for name, row in summed(r.ours.stages for r in rows).items() if any(row)}
    lines = [(f"stages of {title}", "entered", "improved", "work", "in cases")]
    for name, counts in stages.items():
        cases = sum(any(row.ours.stages.get(name, ())) for row in rows)
        lines.append((f"  {name}", *(f"{count:,}" for count in (*counts, cases))))
    return _table(lines, "<>>>>")


def case_table(row: Row) -> str:
    outcomes = [outcome for outcome in row[1:] if outcome is not None]
    lines = [("", "this build", "the other")[: 1 + len(outcomes)]]
    lines.append(("valid", *("no" if each.fault else "yes" for each in outcomes)))
    lines.append(("solved", *("yes" if each.solved else "no" for each in outcomes)))
    for name in dict.fromkeys(name for each in outcomes for name in each.figures):
        values = [number(o.figures[name]) if name in o.figures else "-" for o in outcomes]
        lines.append((name + UNITS.get(name, ""), *values))
    warned = zip(lines[0][1:], outcomes, strict=True)
    notes = [f"{who} warns: {each.warning[:300]}" for who, each in warned if each.warning]
    return "\n".join([_table(lines, "<" + ">" * len(outcomes)), *notes])
