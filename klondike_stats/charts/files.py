"""A figure as SVG, PNG or PDF. The same data gives the same bytes."""

import io
import re
from typing import Any

from matplotlib import style as matplotlib_style
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from klondike_stats.charts.fonts import font_faces
from klondike_stats.charts.style import Style

# No dates, versions or random ids.
METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}
SETTINGS = {
    "svg.hashsalt": "klondike-stats",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.sans-serif": ["DejaVu Sans"],  # which has the suits
}


def file_of(figure: Figure, format: str, style: Style, outlines: bool = False) -> bytes:
    """Return a figure's file. `outlines` draws letters as shapes, since suits differ by font."""
    buffer = io.BytesIO()
    with matplotlib_style.context(
        ["default", SETTINGS, {"svg.fonttype": "path"} if outlines else {}]
    ):
        figure.savefig(buffer, format=format, dpi=figure.dpi, metadata=METADATA[format])
    if format == "png":  # without alpha, which makes it smaller; the paper is opaque anyway
        opaque, buffer = Image.open(buffer).convert("RGB"), io.BytesIO()
        opaque.save(buffer, "png", dpi=(figure.dpi, figure.dpi))
    return _svg(buffer.getvalue(), figure, style) if format == "svg" else buffer.getvalue()


def _svg(svg: bytes, figure: Figure, style: Style) -> bytes:
    """Return an SVG with the exact size that was asked for, and with the letters of its font."""
    if pixels := style.shape.pixels:
        svg = re.sub(rb'width="\S+" height="\S+"', b'width="%d" height="%d"' % pixels, svg, count=1)
    if b"<text" in svg:
        faces = font_faces(
            style.families[0], "".join(each.get_text() for each in figure.findobj(Text))
        )
        svg = svg.replace(b"</style>", f"{faces}</style>".encode(), 1)
    return svg
