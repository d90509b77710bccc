"""Shows how time and workspace grow when a memory-bound row is ten times as large.

Run it as `python3 -m bench.scoreboard.scaling [ROW...]`.
"""

import argparse
import sys
from dataclasses import dataclass, field, replace

import torch

from .footprint import Footprint, footprint
from .measure import (
    Bench,
    bind,
    blame,
    checked_heddle,
    make_case,
    time_in_turns,
)
from .restart import restart
from .results import Timing
from .rows import Row, select

FACTOR = 10
SECONDS = 0.05
PROGRAMS = ("memory", "sparse", "scans")
# These have no reduction whose length could grow.
POINTWISE = ("transpose", "laplace")
# The second size of these is the number of columns, not of a row's entries.
COMPRESSED = ("spmv_csr", "spmm_csr", "spmv_coo", "spmv_csc")


@dataclass
class Point:
    timing: Timing = field(default_factory=Timing)
    tensors: int = 0  # In bytes.
    # The fall in free memory at the first call: code, stacks and growth of the pool.
    taken: int = 0
    footprint: Footprint | None = None


def measure(bench: Bench, row: Row, **options: int) -> Point:
    point = Point()
    with blame(point.timing):
        case = make_case(row, **options)
        point.tensors = case.bytes_moved()
        call = bind(row, case)
        torch.cuda.empty_cache()  # Heddle's pool cannot use what PyTorch has cached.
        before = torch.cuda.mem_get_info()[0]
        call()
        # Before any wait, at which the pool may give memory back.
        point.taken = before - torch.cuda.mem_get_info()[0]
        side = checked_heddle(case, call, point.timing)
        time_in_turns(bench.clock, [side], bench.seconds)
        try:
            point.footprint = footprint(call)
        except RuntimeError as error:
            print(f"    the workspace is unknown: {error}", flush=True)
    return point


def enlarged(row: Row, axis: int) -> Row:
    sizes = list(row.sizes)
    sizes[axis] *= FACTOR
    return replace(row, sizes=tuple(sizes))


def growths(row: Row) -> list[tuple[str, Row, dict[str, int]]]:
    """Each larger row, with a label and the options of its case."""
    if len(row.sizes) == 1:
        return [("length", enlarged(row, 0), {})]
    larger: list[tuple[str, Row, dict[str, int]]] = [("rows", enlarged(row, 0), {})]
    if row.kernel in COMPRESSED:
        larger.append(("length", row, {"stretch": FACTOR}))
    elif row.kernel not in POINTWISE:
        larger.append(("length", enlarged(row, 1), {}))
    return larger


def ratio(value: float, base: float | None) -> str:
    return f"({value / base:.2f}×)" if base else ""


def describe(point: Point, base: Point) -> str:
    timing = point.timing
    if timing.us is None:
        return f"{timing.failure}: {timing.detail}".partition("\n")[0]
    mebibytes = point.tensors / 2**20
    parts = [
        f"{timing.us:9.1f} µs {ratio(timing.us, base.timing.us):8}",
        f"tensors {mebibytes:5.0f} MiB {ratio(point.tensors, base.tensors):8}",
    ]
    if point.footprint:
        launches, workspace = point.footprint
        growth = ratio(workspace, base.footprint.workspace if base.footprint else None)
        parts += [f"workspace {workspace:11,} B {growth:8}", f"launches {launches}"]
    return "  ".join([*parts, f"free memory fell {point.taken / 2**20:.0f} MiB"])


def compare(bench: Bench, row: Row) -> bool:
    """Prints the row and its growths, and says whether the device still works."""
    base = measure(bench, row)
    print(f"{row.name}\n  {'as it is':10} {describe(base, Point())}", flush=True)
    for label, larger, options in growths(row):
        if not bench.release():
            return False
        point = measure(bench, larger, **options)
        print(f"  {f'{FACTOR}× {label}':10} {describe(point, base)}", flush=True)
    return bench.release()


def main() -> None:
    parser = argparse.ArgumentParser(
        "python3 -m bench.scoreboard.scaling", description=__doc__
    )
    parser.add_argument("rows", nargs="*", help="kernels or rows of the scoreboard")
    # The number of rows that were done before a restart.
    parser.add_argument("--skip", type=int, default=0, help=argparse.SUPPRESS)
    options = parser.parse_args()
    try:
        rows = [row for row in select(options.rows) if row.program in PROGRAMS]
        if not rows:
            raise ValueError(f"only the rows of {', '.join(PROGRAMS)} can grow")
        bench = Bench(SECONDS, peers=False)
    except ValueError as error:
        sys.exit(f"scaling: {error}")
    for number, row in enumerate(rows[options.skip :], options.skip + 1):
        if not compare(bench, row) and number < len(rows):
            restart(number)


if __name__ == "__main__":
    main()
