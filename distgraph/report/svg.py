"""SVG as text. Styles are attributes, so a figure looks the same in the page and on its own."""

import html
import re
from typing import NamedTuple

from markupsafe import Markup

INK, MUTED, RULE, WASH, PAPER = "#1f2933", "#66727f", "#d5dae0", "#f4f5f7", "#ffffff"
HELIX_COLOUR, STRAND_COLOUR, ACCENT, WARNING = "#d8654f", "#2f7fa6", "#1b6b5f", "#b4432f"
#: For classes and domains, which are always named beside their colour.
PALETTE = ("#1b8a78", "#9a62b3", "#b8860b", "#c2527f", "#4a6fd0", "#6b8e23", "#c8672c", "#2a93b0")

_FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """File names may hold characters that neither XML nor UTF-8 can."""
    return _NOT_XML.sub("\ufffd", text)


def tag(name: str, *children: str, **attributes: object) -> Markup:
    """An element. Plain strings are escaped; in attribute names, `_` stands for `-`."""
    written = "".join(
        [
            f' {key.replace("_", "-")}="{_value(value)}"'
            for key, value in attributes.items()
            if value is not None
        ]
    )
    if not children:
        return Markup(f"<{name}{written}/>")
    inner = "".join([each if type(each) is Markup else _value(each) for each in children])
    return Markup(f"<{name}{written}>{inner}</{name}>")


def _value(value: object) -> str:
    if isinstance(value, str):
        return html.escape(printable(value))
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else str(value)


def label(x: float, y: float, text: str, anchor: str = "middle", /, **attributes: object) -> Markup:
    """Text that is centred on `y`."""
    return tag("text", text, x=x, y=y, dy=".35em", text_anchor=anchor, **attributes)


def line(x1: float, y1: float, x2: float, y2: float, **attributes: object) -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, **attributes)


def blend(colour: str, strength: float) -> str:
    """A colour thinned with white."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - (255 - each) * strength) for each in channels).hex()


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


class Drawing(NamedTuple):
    width: float
    height: float
    parts: list[Markup]

    def svg(self, title: str) -> Markup:
        """A whole SVG document, which is also valid within HTML."""
        return tag(
            "svg",
            *self.parts,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {self.width:.0f} {self.height:.0f}",
            width=round(self.width),
            height=round(self.height),
            role="img",
            aria_label=title,
            font_family=_FONT,
            font_size=12,
            fill=INK,
        )

    def fitted(self, x: float, y: float, width: float, height: float) -> Markup:
        """The drawing centred in a box of another, shrunk if need be."""
        scale = min(width / self.width, height / self.height, 1)
        left, top = x + (width - scale * self.width) / 2, y + (height - scale * self.height) / 2
        return tag(
            "g", *self.parts, transform=f"translate({left:.1f} {top:.1f}) scale({scale:.3f})"
        )
