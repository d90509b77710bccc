"""Times the host's share of a warm call from Python, beside torch.mm and Triton."""

import statistics
import sys
import time
from collections.abc import Callable

import heddle
import torch
import triton
import triton.language as tl

SIZE = 64
BATCHES = 100
CALLS = 200  # Too few to fill the launch queue, which would make the host wait.
SOURCE = """
kernel matmul(A: bf16[M, K], B: bf16[K, N]) -> (C: bf16[M, N]) {
  C[i, j] = sum[k](A[i, k] * B[k, j])
}
"""


# Triton gives annotations a meaning of its own.
@triton.jit  # type: ignore[misc]
def triton_matmul(a, b, c, m, n, k, block: tl.constexpr):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN201
    i = tl.arange(0, block)[:, None]
    j = tl.arange(0, block)[None, :]
    product = tl.dot(tl.load(a + i * k + j), tl.load(b + i * n + j))
    tl.store(c + i * n + j, product.to(tl.bfloat16), mask=i < m)


def microseconds(call: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    return (time.perf_counter() - start) / CALLS * 1e6


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("launch.py needs a GPU")
    ops = heddle.compile(SOURCE)
    a, b, c = (torch.randint(2, (SIZE, SIZE)).bfloat16().cuda() for _ in range(3))
    torch.testing.assert_close(ops.matmul(a, b), a @ b)
    calls: dict[str, Callable[[], object]] = {
        "heddle": lambda: ops.matmul(a, b),
        "torch.mm": lambda: torch.mm(a, b),
        "heddle, out=": lambda: ops.matmul(a, b, out=c),
        "torch.mm, out=": lambda: torch.mm(a, b, out=c),
        "Triton, out=": lambda: triton_matmul[(1,)](a, b, c, SIZE, SIZE, SIZE, SIZE),
    }
    batches = [
        {name: microseconds(call) for name, call in calls.items()}
        for _ in range(BATCHES + 1)
    ][1:]  # The first one compiles.
    cost = {name: statistics.median(batch[name] for batch in batches) for name in calls}

    print(f"Host time of a warm call, on {torch.cuda.get_device_name()}")
    for name, median in cost.items():
        print(f"  {name:16}{median:6.2f} us")
    misses = [
        f"miss: '{ours}' costs more than {share:.0%} of '{peer}'"
        for ours, peer, share in (
            ("heddle", "torch.mm", 1.0),
            ("heddle, out=", "torch.mm, out=", 1.0),
            ("heddle, out=", "Triton, out=", 0.5),
        )
        if cost[ours] > share * cost[peer]
    ]
    sys.exit("\n".join(misses) or None)


if __name__ == "__main__":
    main()
