"""Checks and times one row. Whatever fails is recorded, not raised."""

import gc
import importlib
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import heddle
import torch

from .case import Case, Tensors
from .clock import COPY_BYTES, Clock
from .results import Result, Timing
from .rows import EAGER, Row

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MIN_ROUNDS = 3
MAX_ROUNDS = 50
# As the default device it slows every call, so it is that only where tensors are made.
DEVICE = torch.device("cuda")
# The cases of any other program are in the module of its name.
MODULES = {"matmul": "products", "sgemm": "products", "gemm": "products"}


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


def make_case(row: Row, **options: int) -> Case:
    # Where the longest sparse rows lie changes the time, so it is the same each run.
    torch.manual_seed(0)
    name = MODULES.get(row.program, row.program)
    module = importlib.import_module(f".{name}", __package__)
    with DEVICE:
        case: Case = getattr(module, row.kernel)(*row.sizes, **options)
    return case


def bind(row: Row, case: Case, schedule: str = "") -> Callable[..., object]:
    """Heddle's call on the case's tensors. It compiles when it is first made."""
    path = EXAMPLES / f"{row.program}.hed"
    source = path.read_text("utf-8")
    if schedule:
        source += f"\nschedule {row.kernel} {{\n{schedule}\n}}\n"
    kernel = heddle.compile(source, path.name)[row.kernel]
    out = case.results[0] if len(case.results) == 1 else case.results or None
    return partial(kernel, *case.inputs, out=out, sizes=case.sizes)


def check(case: Case, got: Tensors, timing: Timing, for_peer: bool) -> None:
    with DEVICE:
        errors = case.errors(got)
    for error, limit in zip(errors, case.limits(for_peer), strict=True):
        if not error <= limit:
            timing.failure = "wrong result"
            timing.detail = (
                f"the relative error is {error:.3g}, and the limit {limit:g}"
            )
            return
    timing.error = max(errors)


def checked_heddle(case: Case, call: Callable[[], object], timing: Timing) -> Side:
    with blame(timing):
        case.reset()
        call()
        heddle.synchronize()
        check(case, case.out, timing, for_peer=False)
    return Side(call, timing)


def checked_peer(row: Row, case: Case, timing: Timing) -> Side:
    peer = case.eager if case.eager and row.peer == EAGER else case.peer
    with blame(timing):
        case.reset()
        check(case, peer(), timing, for_peer=True)
    return Side(peer, timing)


def copy_time(case: Case, copy: Timing) -> float | None:
    """Microseconds for the case's bytes, at the rate of the clock's copy."""
    return copy.us * case.bytes_moved() / (2 * COPY_BYTES) if copy.us else None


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
    def __init__(self, seconds: float, peers: bool, trace_only: bool = False) -> None:
        if not torch.cuda.is_available():
            raise ValueError("PyTorch finds no GPU")
        if trace_only:
            torch.compiler.set_stance(force_backend="eager")
        torch.backends.cudnn.benchmark = True
        self.peers = peers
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
        case = make_case(row)
        sides = [checked_peer(row, case, result.peer)] if self.peers else []
        with blame(result.heddle):
            sides.append(checked_heddle(case, bind(row, case), result.heddle))
        copy = Timing()
        if row.of_copy:
            sides.append(Side(self.clock.copy, copy))
        result.rounds = time_in_turns(self.clock, sides, self.seconds)
        result.copy_us = copy_time(case, copy)

    def release(self) -> bool:
        """Frees the last row's memory, and says whether the device still works."""
        gc.collect()
        try:
            torch.cuda.synchronize()
            torch.cuda.empty_cache()
        except RuntimeError:
            return False
        return True
