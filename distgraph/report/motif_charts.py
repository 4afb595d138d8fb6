"""The charts of the ant-motif paper: accuracy by set, and run time against support."""

from collections.abc import Sequence
from itertools import cycle
from math import floor, log10

from markupsafe import Markup

from distgraph.report.plot import SHARES, Plot, powers_of_ten
from distgraph.report.rows import Row, group_rows
from distgraph.report.svg import PALETTE, shorten, tag

_SET_WIDTH, _SET_LETTERS = 100, 16
#: The share of a set's width that its bars fill.
_FILLED = 0.8
#: The clock may give no time at all for a tiny set, and zero has no logarithm.
_LEAST_SECONDS = 0.001


def accuracy_chart(rows: Sequence[Row]) -> Markup:
    """For one classifier, a bar for each kind of motif in each set."""
    sets = {name: place for place, name in enumerate(group_rows(rows, "set"))}
    names = {place + 0.5: shorten(name, _SET_LETTERS) for name, place in sets.items()}
    ticks = {0.0: "", **names, len(sets): ""}
    plot = Plot(ticks, SHARES, "Family", "Held-out accuracy", _SET_WIDTH * len(sets))
    variants = group_rows(rows, "kind", "alphabet")
    step = _FILLED / len(variants)
    for number, ((kind, alphabet), colour) in enumerate(zip(variants, cycle(PALETTE))):
        plot.add_key(kind if alphabet == "full" else f"{kind}, {alphabet}", colour)
        for row in variants[kind, alphabet]:
            start = sets[row["set"]] + (1 - _FILLED) / 2 + number * step
            (x, y), (right, base) = plot.place(start, row["accuracy"]), plot.place(start + step, 0)
            box = {"x": x, "y": y, "width": right - x - 1, "height": base - y}
            plot.parts.append(
                tag("rect", tag("title", f"{row['accuracy']:.1%}"), fill=colour, **box)
            )
    return plot.svg(f"Accuracy with {rows[0]['classifier']}")


def runtime_chart(rows: Sequence[Row]) -> Markup:
    """A line for each miner, with a hollow point where it met its limit."""
    powers = [floor(_log_seconds(row)) for row in rows]
    plot = Plot(
        SHARES, powers_of_ten(range(min(powers), max(powers) + 2)), "Support", "CPU seconds"
    )
    for (kind, own), colour in zip(group_rows(rows, "kind").items(), cycle(PALETTE)):
        points = [plot.place(row["support"], _log_seconds(row)) for row in own]
        plot.add_key(kind, colour)
        plot.join(points, colour)
        for row, (x, y) in zip(own, points, strict=True):
            fill = "none" if row["motifs"] is None else colour
            plot.parts.append(tag("circle", cx=x, cy=y, r=3.5, fill=fill, stroke=colour))
    return plot.svg("Run time against support")


def _log_seconds(row: Row) -> float:
    return log10(max(row["cpu_seconds"], _LEAST_SECONDS))
