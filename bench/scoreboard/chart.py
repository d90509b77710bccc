"""The chart: each row's speed and target on a logarithmic scale, in SVG."""

import math
from dataclasses import dataclass
from html import escape

from .results import Result, Results
from .rows import ROWS, Row
from .table import speed

WIDTH, LEFT, RIGHT, TOP, STEP = 900, 300, 780, 76, 20
BOTTOM = TOP + STEP * len(ROWS)
INK, GRID, MET, MISSED = "#24292f", "#d8dee4", "#0969da", "#d9730d"
COLOURS = {"met": MET, "missed": MISSED, "": "#8c959f"}  # By verdict.


@dataclass(frozen=True)
class Axis:
    low: int  # Powers of ten.
    high: int

    def x(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return LEFT + share * (RIGHT - LEFT)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}"'
    return f'<text {place} fill="{INK}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x:.1f}" y="{y - height / 2}" {size} fill="{colour}"/>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="5" fill="{colour}"/>'


def frame(axis: Axis) -> list[str]:
    title = "Speed over the peer's, or over a copy's; further right is faster"
    parts = [text(LEFT, 18, title)]
    parts += [dot(LEFT + 5, 40, MET), text(LEFT + 16, 40, "met")]
    parts += [dot(LEFT + 65, 40, MISSED), text(LEFT + 76, 40, "missed")]
    parts += [box(LEFT + 142, 40, 2, 14, INK), text(LEFT + 152, 40, "target")]
    for power in range(axis.low, axis.high + 1):
        x = axis.x(10.0**power)
        parts.append(box(x, (TOP + BOTTOM) / 2, 1, BOTTOM - TOP, GRID))
        parts.append(text(x, TOP - 10, f"{10.0**power:g}×", "middle"))
    return parts


def marks(axis: Axis, y: float, row: Row, result: Result | None) -> list[str]:
    parts = [text(LEFT - 12, y, f"{row.kernel} {row.shape.replace('x', '×')}", "end")]
    note = result.verdict(row) if result else "not run"
    if result and (score := result.score(row)):
        x, colour = axis.x(score), COLOURS[note]
        end = axis.x(row.target or score)
        parts += [box(min(x, end), y, abs(x - end), 2, colour), dot(x, y, colour)]
        note = speed(row, score)
    if row.target:
        parts.append(box(axis.x(row.target) - 1, y, 2, 14, INK))
    return [*parts, text(RIGHT + 12, y, note)]


def render(results: Results) -> str:
    scores = [results[row.name].score(row) for row in ROWS if row.name in results]
    powers = [math.log10(v) for v in [*scores, *(row.target for row in ROWS)] if v]
    axis = Axis(math.floor(min(powers)), math.ceil(max(powers)))
    height = BOTTOM + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        box(0, height / 2, WIDTH, height, "white"),
        *frame(axis),
    ]
    for i, row in enumerate(ROWS):
        parts += marks(axis, TOP + STEP * (i + 0.5), row, results.get(row.name))
    return "\n".join([*parts, "</svg>\n"])
