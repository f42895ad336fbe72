"""The loss curve and the PMI plot, as SVG, so that a report needs no plotting library."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gensim_pmivec._cli.report.markup import Markup, tag

WIDTH, HEIGHT = 520, 340
LEFT, RIGHT, TOP, BOTTOM = 62, WIDTH - 14, 12, HEIGHT - 46
_BINS = 74, 47  # for square cells
_MOST_DOTS = 40


class _Axis(NamedTuple):
    title: str
    low: float
    high: float
    start: float
    end: float
    whole: bool = False

    def place(self, value: float) -> float:
        return float(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start))

    def ticks(self) -> list[tuple[float, str]]:
        least = max((self.high - self.low) / 7, 1 if self.whole else 0)
        power = math.floor(math.log10(least))
        step = next(step * 10.0**power for step in (1, 2, 5, 10) if step * 10.0**power >= least)
        digits = max(-math.floor(math.log10(step) + 1e-9), 0)
        numbers = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.place(n * step), f"{n * step:.{digits}f}") for n in numbers]


def loss_chart(training: Sequence[float], held_out: Sequence[float]) -> Markup | None:
    """`held_out` has the losses of the last epochs."""
    curves = {
        name: [
            (n, loss) for n, loss in enumerate(losses, len(training) - len(losses) + 1) if math.isfinite(loss)
        ]
        for name, losses in [("training", training), ("held-out", held_out)]
    }
    values = [loss for points in curves.values() for _, loss in points]
    if not values:
        return None
    x = _Axis("epoch", 0.7, len(training) + 0.3, LEFT, RIGHT, whole=True)
    y = _Axis("loss per context word", *_padded(values), BOTTOM, TOP)
    marks = []
    for row, (name, points) in enumerate(item for item in curves.items() if item[1]):
        line = " ".join(f"{x.place(n):.1f},{y.place(loss):.1f}" for n, loss in points)
        dots = [
            tag("circle", tag("title", f"epoch {n}: {loss:.4f}"), cx=x.place(n), cy=y.place(loss), r=4)
            for n, loss in (points if len(points) <= _MOST_DOTS else ())
        ]
        label = tag("text", name, x=RIGHT - 10, y=TOP + 20 + 18 * row, text_anchor="end")
        marks.append(tag("g", tag("polyline", points=line), *dots, label, class_=f"series {name}"))
    return _chart("The loss in each epoch", x, y, marks)


def pmi_chart(dots: np.ndarray, pmi: np.ndarray, r: float) -> Markup:
    """The density of word pairs, and the fitted line."""
    x = _Axis("dot product", *_padded(np.quantile(dots, [1e-4, 1 - 1e-4])), LEFT, RIGHT)
    y = _Axis("PMI in the corpus (nats)", *_padded(np.quantile(pmi, [1e-4, 1 - 1e-4])), BOTTOM, TOP)
    counts, xs, ys = np.histogram2d(dots, pmi, _BINS, [(x.low, x.high), (y.low, y.high)])
    shades = np.log1p(counts) / np.log1p(counts.max())
    size = {"width": (RIGHT - LEFT) / _BINS[0], "height": (BOTTOM - TOP) / _BINS[1]}
    cells = (
        tag("rect", x=x.place(xs[i]), y=y.place(ys[j + 1]), opacity=0.06 + 0.94 * shades[i, j] ** 2, **size)
        for i, j in np.argwhere(counts)
    )
    slope = r * pmi.std() / dots.std(dtype=np.float64)
    y1, y2 = (y.place(pmi.mean() + slope * (end - dots.mean())) for end in (x.low, x.high))
    frame = tag("rect", x=LEFT, y=TOP, width=RIGHT - LEFT, height=BOTTOM - TOP)
    fit = tag(
        "g",
        tag("clipPath", frame, id="plot-area"),
        tag("line", x1=LEFT, x2=RIGHT, y1=y1, y2=y2, clip_path="url(#plot-area)"),
        tag("text", f"r = {r:.3f}, slope = {slope:.2f}", x=RIGHT - 10, y=BOTTOM - 12, text_anchor="end"),
        class_="series fit",
    )
    return _chart("Word pairs by dot product and PMI", x, y, [tag("g", *cells, class_="density"), fit])


def _padded(values: Sequence[float] | np.ndarray) -> tuple[float, float]:
    low, high = float(min(values)), float(max(values))
    margin = 0.08 * (high - low) or 0.5
    return low - margin, high + margin


def _chart(label: str, x: _Axis, y: _Axis, marks: Iterable[Markup]) -> Markup:
    axes = [
        tag("text", x.title, x=(LEFT + RIGHT) / 2, y=HEIGHT - 6, text_anchor="middle"),
        tag(
            "text", y.title, transform=f"translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)", text_anchor="middle"
        ),
    ]
    for place, text in x.ticks():
        axes.append(tag("line", x1=place, x2=place, y1=BOTTOM, y2=BOTTOM + 5))
        axes.append(tag("text", text, x=place, y=BOTTOM + 19, text_anchor="middle"))
    for place, text in y.ticks():
        axes.append(tag("line", x1=LEFT, x2=RIGHT, y1=place, y2=place))
        axes.append(tag("text", text, x=LEFT - 8, y=place + 4, text_anchor="end"))
    axes.append(tag("line", x1=LEFT, x2=RIGHT, y1=BOTTOM, y2=BOTTOM))
    box = f"0 0 {WIDTH} {HEIGHT}"
    return tag("svg", tag("g", *axes, class_="axes"), *marks, viewBox=box, role="img", aria_label=label)
