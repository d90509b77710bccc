"""Times bf16 products of seeded random shapes beside cuBLAS, with no schedule."""

import argparse
import math
import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import heddle
import torch
from torch import Tensor

from .case import Case, bf16
from .clock import Clock
from .measure import checked_heddle
from .results import Timing

SOURCE = Path(__file__).parents[2] / "examples" / "matmul.hed"
LARGEST = 16384
ROUNDS = 9


@dataclass(frozen=True)
class Shape:
    sizes: tuple[int, ...]
    transposed: tuple[bool, bool]

    def __str__(self) -> str:
        orders = "".join("NT"[flag] for flag in self.transposed)
        return "x".join(map(str, self.sizes)) + " " + orders


def draw(seed: int, count: int) -> list[Shape]:
    """Sizes are log-uniform, and in every other shape multiples of 64."""
    generator = random.Random(seed)

    def size(step: int) -> int:
        return step * math.ceil(round(math.pow(LARGEST, generator.random())) / step)

    return [
        Shape(tuple(size(64 if n % 2 else 1) for _ in "mnk"), (n & 2 > 0, n & 4 > 0))
        for n in range(count)
    ]


def make_case(shape: Shape) -> Case:
    def operand(rows: int, columns: int, transposed: bool) -> Tensor:
        return bf16(columns, rows).T if transposed else bf16(rows, columns)

    m, n, k = shape.sizes
    a, b = operand(m, k, shape.transposed[0]), operand(k, n, shape.transposed[1])
    peer = partial(torch.mm, a, b, out=a.new_empty(m, n))
    return Case((a, b), a.new_empty(m, n), peer, lambda i: a[i].double() @ b.double())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=40)
    options = parser.parse_args()
    torch.set_default_device("cuda")
    shapes = draw(options.seed, options.count)
    cases = [make_case(shape) for shape in shapes]
    calls = [partial(heddle.load(SOURCE).matmul, *x.inputs, out=x.out) for x in cases]
    with ThreadPoolExecutor() as pool:  # Only a call compiles.
        list(pool.map(lambda call: call(), calls))

    clock, ratios = Clock(), []
    for shape, case, call in zip(shapes, cases, calls, strict=True):
        timing = Timing()
        checked_heddle(case, call, timing)
        if timing.failure:
            raise SystemExit(f"{shape}: {timing.failure}: {timing.detail}")
        case.peer()
        turns = [(clock.time(call)[0], clock.time(case.peer)[0]) for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        ratios.append(theirs / ours)
        print(f"{shape!s:24} {ours:8.1f} µs {theirs:8.1f} µs {ratios[-1]:5.2f}x")
    mean = statistics.geometric_mean(ratios)
    print(f"geometric mean {mean:.3f}x, least {min(ratios):.2f}x")


if __name__ == "__main__":
    main()
