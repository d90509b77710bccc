"""Checks and times one row. Whatever fails is recorded, not raised."""

import gc
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import heddle
import torch
from torch import Tensor

from . import attention, memory, products
from .case import Case, poison
from .clock import COPY_BYTES, Clock
from .results import Result, Timing
from .rows import Row

MIN_ROUNDS = 3
MAX_ROUNDS = 50
CASES = {
    "matmul": products,
    "sgemm": products,
    "gemm": products,
    "memory": memory,
    "sparse": memory,
    "attention": attention,
}


@dataclass
class Side:
    call: Callable[[], object]
    timing: Timing
    samples: list[float] = field(default_factory=list)


@contextmanager
def blame(*timings: Timing) -> Iterator[None]:
    """Records an exception as the failure of those that have none yet."""
    try:
        yield
    except Exception as error:
        detail = f"{type(error).__name__}: {error}"
        full = "out of memory" in detail.lower().replace("_", " ")
        for timing in timings:
            if not timing.failure:
                timing.failure = "out of memory" if full else "did not run"
                timing.us, timing.detail = None, detail[:1000]


def check(case: Case, got: Tensor, timing: Timing, limit: float) -> None:
    error = case.error(got)
    if error <= limit:
        timing.error = error
    else:
        timing.failure = "wrong result"
        timing.detail = f"the relative error is {error:.3g}, and the limit {limit:g}"


def time_in_turns(clock: Clock, sides: list[Side], seconds: float) -> int:
    """Fills in the sides' medians, and returns the number of rounds."""
    deadline = time.monotonic() + seconds
    rounds = 0
    while rounds < MIN_ROUNDS or (rounds < MAX_ROUNDS and time.monotonic() < deadline):
        for side in sides[:: -1 if rounds % 2 else 1]:
            if not side.timing.failure:
                with blame(side.timing):
                    us, late = clock.time(side.call)
                    side.samples.append(us)
                    side.timing.host_gaps += late
        rounds += 1
    for side in sides:
        if not side.timing.failure:
            side.timing.us = statistics.median(side.samples)
    return rounds


class Bench:
    def __init__(self, examples: Path, seconds: float, trace_only: bool) -> None:
        if not torch.cuda.is_available():
            raise ValueError("PyTorch finds no GPU")
        if trace_only:
            torch.compiler.set_stance(force_backend="eager")
        torch.backends.cudnn.benchmark = True
        self.examples = examples
        self.seconds = seconds
        self.clock = Clock()
        self.machine = (
            f"{torch.cuda.get_device_name()} with PyTorch {torch.__version__}, "
            f"CUDA {torch.version.cuda} and cuDNN {torch.backends.cudnn.version()}"
        )

    def measure(self, row: Row) -> Result:
        result = Result(self.machine, Timing(), Timing())
        with blame(result.heddle, result.peer):
            self._fill(row, result)
        return result

    def _fill(self, row: Row, result: Result) -> None:
        # The default device slows every call, so it is set only where tensors are made.
        with torch.device("cuda"):
            case: Case = getattr(CASES[row.program], row.kernel)(*row.sizes)
        sides = []
        with blame(result.peer):
            got = case.peer()
            with torch.device("cuda"):
                check(case, got, result.peer, case.limit(for_peer=True))
            sides.append(Side(case.peer, result.peer))
        with blame(result.heddle):
            program = heddle.load(str(self.examples / f"{row.program}.hed"))
            call = partial(getattr(program, row.kernel), *case.inputs, out=case.out)
            poison(case.out)
            call()
            heddle.synchronize()
            with torch.device("cuda"):
                check(case, case.out, result.heddle, case.limit(for_peer=False))
            sides.append(Side(call, result.heddle))
        copy = Timing()
        if row.of_copy:
            sides.append(Side(self.clock.copy, copy))
        result.rounds = time_in_turns(self.clock, sides, self.seconds)
        if copy.us:
            result.copy_us = copy.us * case.bytes_moved() / (2 * COPY_BYTES)

    def release(self) -> bool:
        """Frees the last row's memory, and says whether the device still works."""
        gc.collect()
        try:
            torch.cuda.synchronize()
            torch.cuda.empty_cache()
        except RuntimeError:
            return False
        return True
