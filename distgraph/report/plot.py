"""A pair of axes to draw on."""

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from distgraph.report.svg import MUTED, RULE, WASH, Drawing, label, line, tag

#: The text at each marked value of an axis, which runs from the lowest to the highest.
Ticks = Mapping[float, str]

SHARES = {step / 4: f"{step / 4:.0%}" for step in range(5)}
SIDE = 290

_LEFT, _TOP, _RIGHT, _BOTTOM = 58, 12, 20, 46
_LEGEND_WIDTH, _LEGEND_STEP = 150, 18
_NOTE = {"fill": MUTED, "font_size": 11}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def powers_of_ten(powers: Iterable[int]) -> dict[float, str]:
    """The ticks of an axis of logarithms."""
    return {power: "10" + str(power).translate(_SUPERSCRIPTS) for power in powers}


class Plot:
    def __init__(
        self, x_ticks: Ticks, y_ticks: Ticks, x_title: str, y_title: str, width: int = SIDE
    ) -> None:
        self._x_range, self._y_range = (min(x_ticks), max(x_ticks)), (min(y_ticks), max(y_ticks))
        self._width, self._keys = width, 0
        right, bottom = _LEFT + width, _TOP + SIDE
        self.parts = [
            label(_LEFT + width / 2, bottom + 36, x_title),
            label(-_TOP - SIDE / 2, 9, y_title, transform="rotate(-90)"),
        ]
        for value, text in x_ticks.items():
            x, _ = self.place(value, 0)
            self.parts += [
                line(x, _TOP, x, bottom, stroke=WASH),
                label(x, bottom + 15, text, **_NOTE),
            ]
        for value, text in y_ticks.items():
            _, y = self.place(0, value)
            self.parts += [
                line(_LEFT, y, right, y, stroke=WASH),
                label(_LEFT - 8, y, text, "end", **_NOTE),
            ]
        self.parts.append(
            tag("path", d=f"M{_LEFT} {_TOP}V{bottom}H{right}", fill="none", stroke=RULE)
        )

    def place(self, x: float, y: float) -> tuple[float, float]:
        (left, right), (low, high) = self._x_range, self._y_range
        across, down = (x - left) / (right - left), (high - y) / (high - low)
        return _LEFT + across * self._width, _TOP + down * SIDE

    def join(self, points: Iterable[tuple[float, float]], colour: str) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.parts.append(tag("polyline", points=path, fill="none", stroke=colour))

    def add_key(self, text: str, colour: str) -> None:
        """Add a line to the legend."""
        x, y = _LEFT + self._width + _RIGHT, _TOP + (self._keys + 0.5) * _LEGEND_STEP
        self.parts += [tag("circle", cx=x, cy=y, r=5, fill=colour), label(x + 11, y, text, "start")]
        self._keys += 1

    def svg(self, title: str) -> Markup:
        width = _LEFT + self._width + _RIGHT + _LEGEND_WIDTH * bool(self._keys)
        return Drawing(width, _TOP + SIDE + _BOTTOM, self.parts).svg(title)
