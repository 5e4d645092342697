"""What a proofreader would mark on a chart that is laid out."""

from itertools import combinations

import numpy as np
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from klondike_stats.charts.fonts import ruler


def faults(figure):
    ax, boxes = figure.axes[0], _boxes(figure)
    for text, box in boxes:
        if not all(figure.bbox.contains(*corner) for corner in box.get_points()):
            yield f"{text.get_text()!r} leaves the picture"
        if any(box.overlaps(logo.bbox) for logo in figure.axes[1:]):
            yield f"{text.get_text()!r} overlaps the logo"
    for (one, box), (other, its_box) in combinations(boxes, 2):
        if box.overlaps(its_box):
            yield f"{one.get_text()!r} overlaps {other.get_text()!r}"
    dotted = [line for line in ax.lines if line.get_marker() == "o"]
    lines = [line for line in dotted if not line.get_label().startswith("_")]
    paths = [Path(line.get_transform().transform(line.get_xydata())) for line in lines]
    for text, box in boxes:
        if any(path.intersects_bbox(box, filled=False) for path in paths):
            yield f"{text.get_text()!r} sits on a line"
        if any(bar.get_window_extent().overlaps(box) for bars in ax.containers for bar in bars):
            yield f"{text.get_text()!r} sits on a bar"
    for name in {line.get_label() for line in lines} - {""}:
        own = [line.get_xydata() for line in lines if line.get_label() == name]
        if not any(_joins(text, name, own) for text in ax.texts):
            yield f"{name!r} is not joined to its line"


def _joins(text, name, own):
    """Whether it is the line's label, and stands at its end or has a thread to that."""
    is_its_label = "".join(text.get_text().split()).endswith("".join(name.split()))
    is_near = np.abs(text.xyann).max() < text.get_size() or text.arrow_patch is not None
    return is_its_label and is_near and any(np.allclose(text.xy, points[-1]) for points in own)


def _boxes(figure):
    """Each text that shows, with its box, less the blank that is above and below its letters."""
    renderer, ax = ruler(figure.dpi), figure.axes[0]
    ax.apply_aspect()
    texts = [*figure.texts, *ax.texts]
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklabels(), axis.get_ticklocs(), strict=False)
        texts += [label for label, place in ticks if low <= place <= high]
    if ax.get_xlabel():
        ax.xaxis.get_tightbbox(renderer)  # which places it
        texts.append(ax.xaxis.label)
    boxes = []
    for text in (each for each in texts if each.get_text()):
        if isinstance(text, Annotation):
            text.update_positions(renderer)
        box, blank = Text.get_window_extent(text, renderer), text.get_size() * figure.dpi / 72 / 12
        boxes.append((text, Bbox.from_extents(box.x0, box.y0 + blank, box.x1, box.y1 - blank)))
    return boxes
