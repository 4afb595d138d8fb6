"""Charts of tests and scores."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from math import ceil, floor, sqrt

import numpy as np
from markupsafe import Markup

from distgraph.io.tables import Table
from distgraph.report.plot import SHARES, SIDE, Plot, Ticks, powers_of_ten
from distgraph.report.rows import Row
from distgraph.report.svg import (
    ACCENT,
    INK,
    MUTED,
    PALETTE,
    PAPER,
    RULE,
    WARNING,
    WASH,
    Drawing,
    blend,
    label,
    line,
    shorten,
    tag,
)

#: The confusion matrix shows this many classes, the largest.
MOST_CONFUSED = 30

_CHAIN_WIDTH = 460
_CELL, _LABEL_LENGTH, _LETTER_WIDTH = 22, 22, 6.4


def _square_plot(ticks: Ticks, x_title: str, y_title: str) -> Plot:
    """Two axes of the same range, and the diagonal on which they agree."""
    plot = Plot(ticks, ticks, x_title, y_title)
    ends = (*plot.place(min(ticks), min(ticks)), *plot.place(max(ticks), max(ticks)))
    plot.parts.append(line(*ends, stroke=MUTED, stroke_dasharray="4 4"))
    return plot


def null_chart(graphlets: Table) -> Markup:
    """Each graphlet's frequency against its frequency in random graphs, on logarithmic axes."""
    frequencies = np.array([graphlets["null_frequency"], graphlets["frequency"]], float)
    logs = np.log10(frequencies, where=frequencies > 0, out=np.full_like(frequencies, np.nan))
    never, highest = floor(np.nanmin(logs)) - 1, ceil(np.nanmax(logs))
    step = 1 + (highest - never) // 8
    never -= (never - highest) % step
    ticks = powers_of_ten(range(highest, never, -step))
    plot = _square_plot(
        ticks | {never: "0"}, "Frequency in random graphs", "Frequency in structures"
    )
    spots = np.rint(plot.place(*np.nan_to_num(logs, nan=never))).astype(int).T
    significant = np.asarray(graphlets["significant"], bool)
    for chosen, colour, width in ((~significant, "#b3bcc6", 3), (significant, ACCENT, 5)):
        dots = "".join(f"M{x} {y}h0" for x, y in np.unique(spots[chosen], axis=0).tolist())
        plot.parts.append(
            tag("path", d=dots, stroke=colour, stroke_width=width, stroke_linecap="round")
        )
    return plot.svg("Graphlets against the null")


def calibration_chart(bands: Sequence[Row]) -> Markup:
    plot = _square_plot(SHARES, "Confidence", "Share of right answers")
    points = [plot.place(band["confidence"], band["accuracy"]) for band in bands]
    plot.join(points, blend(ACCENT, 0.4))
    most = max(band["count"] for band in bands)
    for band, (x, y) in zip(bands, points, strict=True):
        tip = tag("title", f"{band['accuracy']:.0%} of {band['count']:,} answers are right")
        radius = 2.5 + 8 * sqrt(band["count"] / most)
        plot.parts.append(tag("circle", tip, cx=x, cy=y, r=radius, fill=ACCENT, stroke=PAPER))
    return plot.svg("Calibration")


def confusion_chart(cells: Sequence[Row]) -> Markup:
    """A row for each true class, shaded by the share of it that got each answer."""
    sizes: Counter[str] = Counter()
    for cell in cells:
        sizes[cell["label"]] += cell["count"]
    classes = sorted(name for name, _ in sizes.most_common(MOST_CONFUSED))
    places = {name: place for place, name in enumerate(classes)}
    counts: Counter[tuple[int, int]] = Counter()
    for cell in cells:
        if cell["label"] in places:
            column = places.get(cell["predicted"], len(classes))
            counts[places[cell["label"]], column] += cell["count"]
    answers = classes + ["other"] * any(column == len(classes) for _, column in counts)

    side = min(max(_CELL, SIDE // len(answers)), 3 * _CELL)
    grid = _Grid(classes, answers, side, "True class", "Answer")
    for (row, column), count in sorted(counts.items()):
        strength = 0.12 + 0.88 * count / sizes[classes[row]]
        tip = f"{count:,} of {classes[row]} called {answers[column]}"
        grid.fill(row, column, blend(ACCENT if row == column else WARNING, strength), tip)
        text = str(count) if count < 1000 or side > 40 else f"{count / 1000:.0f}k"
        grid.write(row, column, text, PAPER if strength > 0.6 else INK)
    return grid.svg("Confusion matrix")


def energy_chart(names: Sequence[str], energies: Sequence[Sequence[float]]) -> Markup:
    """The interaction matrix, in kcal/mol. Darker is stronger; red repels."""
    grid = _Grid(names, names, min(max(14, SIDE // len(names)), 2 * _CELL), "", "")
    strongest = max(abs(energy) for row in energies for energy in row)
    for a, row in enumerate(energies):
        for b, energy in enumerate(row):
            if abs(energy) > strongest / 100:
                colour = blend(ACCENT if energy < 0 else WARNING, (abs(energy) / strongest) ** 0.6)
                tip = f"{names[a]} and {names[b]}: {energy:.1f} kcal/mol"
                grid.fill(a, b, colour, tip, data_edge=f"{a} {b}")
    return grid.svg("Interaction energies")


def domain_chart(length: int, domains: Sequence[Row]) -> Markup:
    """A chain as a line, and each of its domains as blocks on it."""
    scale, y = _CHAIN_WIDTH / length, 14
    parts = [
        line(0, y, _CHAIN_WIDTH, y, stroke=RULE, stroke_width=5),
        label(0, y + 24, "N", "start", fill=MUTED),
        label(_CHAIN_WIDTH, y + 24, f"C, after {length:,} residues", "end", fill=MUTED),
    ]
    for domain, colour in zip(domains, cycle(PALETTE)):
        tip = tag("title", f"{domain['label']}: {domain['residues']}")
        for first, last in domain["spans"]:
            x, width = float(first * scale), float((last - first + 1) * scale)
            parts.append(
                tag("rect", tip, x=x, y=1, width=width, height=2 * y - 2, rx=4, fill=colour)
            )
            if width > _LETTER_WIDTH * (len(domain["label"]) + 2):
                parts.append(label(x + width / 2, y, domain["label"], fill=PAPER, font_weight=600))
    return Drawing(_CHAIN_WIDTH, y + 32, parts).svg("Domains along the chain")


class _Grid:
    """A matrix of square cells with named rows and columns."""

    def __init__(
        self, rows: Sequence[str], columns: Sequence[str], side: int, *titles: str
    ) -> None:
        margin = 22 * any(titles)
        names = _LETTER_WIDTH * min(max(map(len, columns)), _LABEL_LENGTH) + 10
        self.side, self.start = side, round(margin + names)
        self.width, self.height = side * len(columns), side * len(rows)
        box = {"x": self.start, "y": self.start, "width": self.width, "height": self.height}
        turned = "rotate(-90)"
        self.parts = [tag("rect", fill=WASH, **box)]
        if margin:
            self.parts += [
                label(-self.start - self.height / 2, 9, titles[0], transform=turned),
                label(self.start + self.width / 2, 9, titles[1]),
            ]
        style = {"fill": MUTED, "font_size": 11}
        for place, name in enumerate(rows):
            text = shorten(name, _LABEL_LENGTH)
            self.parts.append(label(self.start - 5, self._middle(place), text, "end", **style))
        for place, name in enumerate(columns):
            text, x = shorten(name, _LABEL_LENGTH), 5 - self.start
            if names < side + 8:
                self.parts.append(label(self._middle(place), self.start - 9, text, **style))
                continue
            self.parts.append(
                label(x, self._middle(place), text, "start", transform=turned, **style)
            )

    def _middle(self, place: int) -> float:
        return self.start + (place + 0.5) * self.side

    def fill(self, row: int, column: int, colour: str, tip: str, **attributes: object) -> None:
        x, y, size = self.start + column * self.side, self.start + row * self.side, self.side - 1
        box = {"x": x, "y": y, "width": size, "height": size}
        self.parts.append(tag("rect", tag("title", tip), fill=colour, **box, **attributes))

    def write(self, row: int, column: int, text: str, colour: str) -> None:
        style = {"font_size": 10 if self.side < 30 else 13, "pointer_events": "none"}
        self.parts.append(
            label(self._middle(column), self._middle(row), text, fill=colour, **style)
        )

    def svg(self, title: str) -> Markup:
        return Drawing(self.start + self.width, self.start + self.height, self.parts).svg(title)
