"""Times calls on the device, with a cold cache and without the host's share."""

from collections.abc import Callable

import torch

FLUSH_BYTES = 256 << 20
COPY_BYTES = 1 << 30
HEAD_START_CYCLES = 2_000_000  # About a millisecond.


class Clock:
    def __init__(self) -> None:
        self.flush = torch.empty(FLUSH_BYTES, dtype=torch.uint8, device="cuda")
        self.source = torch.randn(COPY_BYTES // 4, device="cuda")
        self.target = torch.empty_like(self.source)

    def copy(self) -> None:
        self.target.copy_(self.source)

    def time(self, call: Callable[[], object]) -> tuple[float, bool]:
        """Returns microseconds, and whether they may include a wait for the host.

        The device spins while the host queues the call. If the spin proves too
        short, the call is timed once more behind a longer one.
        """
        for cycles in (HEAD_START_CYCLES, 10 * HEAD_START_CYCLES):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            torch.cuda._sleep(cycles)
            self.flush.zero_()
            start.record()
            call()
            end.record()
            late = start.query()
            end.synchronize()
            if not late:
                break
        return 1000 * start.elapsed_time(end), late
