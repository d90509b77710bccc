"""Times a small table in __constant__ memory, and behind ld.global.nc. Needs CuPy.

A kernel streams 128 MiB in and 128 MiB out, and reads the table for each element. The
table is an argument, so constant memory costs each call a copy to the symbol.
"""

import statistics
from collections.abc import Callable
from functools import partial

import cupy

ELEMENTS = 1 << 25
THREADS = 256
ROUNDS = 15
TABLE_BYTES = (256, 4 << 10, 32 << 10)
HEAD_START_CYCLES = 1_000_000
# Whether a warp's lanes share a subscript, and the reads for each element.
PATTERNS = {
    "uniform, 8 taps": (True, 8),
    "uniform, 64 taps": (True, 64),
    "per lane, 1 read": (False, 1),
}
SOURCE = """
__constant__ float symbol[ENTRIES];

template <bool isConstant>
__device__ void stream(const uint4 *x, const float *table, float4 *y) {
  auto read = [&](unsigned i) {
    return isConstant ? symbol[i] : __ldg(table + i);
  };
  unsigned place = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 v = x[place];
  float4 sum = make_float4(0, 0, 0, 0);
#if UNIFORM
  // Each block has its own taps, so that the whole table is in use.
  unsigned first = blockIdx.x % (ENTRIES / READS) * READS;
  float4 f = make_float4(v.x, v.y, v.z, v.w);
#pragma unroll
  for (unsigned k = 0; k < READS; ++k) {
    float tap = read(first + k);
    sum = make_float4(fmaf(tap, f.x, sum.x), fmaf(tap, f.y, sum.y),
                      fmaf(tap, f.z, sum.z), fmaf(tap, f.w, sum.w));
  }
#else
  sum = make_float4(read(v.x), read(v.y), read(v.z), read(v.w));
#endif
  y[place] = sum;
}

extern "C" __global__ void inConstant(const uint4 *x, const float *table, float4 *y) {
  stream<true>(x, table, y);
}

extern "C" __global__ void inGlobal(const uint4 *x, const float *table, float4 *y) {
  stream<false>(x, table, y);
}

extern "C" __global__ void spin(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {}
}
"""


def medians(calls: list[Callable[[], object]], spin: cupy.RawKernel) -> list[float]:
    """Microseconds, with a cold L2 cache. The device spins while the host queues."""
    flush = cupy.empty(256 << 20, cupy.uint8)
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, times in zip(calls, samples, strict=True):
            start, end = cupy.cuda.Event(), cupy.cuda.Event()
            spin((1,), (1,), (cupy.int64(HEAD_START_CYCLES),))
            flush.data.memset_async(0, flush.nbytes)
            start.record()
            call()
            end.record()
            end.synchronize()
            times.append(1000 * cupy.cuda.get_elapsed_time(start, end))
    return [statistics.median(times) for times in samples]


def measure(table_bytes: int, uniform: bool, reads: int) -> list[float]:
    """The times of ld.global.nc, of constant memory without and with its copy, and
    of a plain copy of the stream."""
    entries = table_bytes // 4
    macros = {"ENTRIES": entries, "UNIFORM": int(uniform), "READS": reads}
    defines = "".join(f"#define {name} {value}\n" for name, value in macros.items())
    module = cupy.RawModule(code=defines + SOURCE)
    symbol = module.get_global("symbol")

    # Small integers keep every sum exact.
    table = (cupy.arange(entries) * 7 % 31).astype(cupy.float32)
    x = cupy.random.randint(0, entries, ELEMENTS, cupy.int32)
    y = cupy.empty(ELEMENTS, cupy.float32)
    blocks = ELEMENTS // (4 * THREADS)
    if uniform:
        taps = table.reshape(-1, reads).sum(1)
        want = x * taps[cupy.arange(ELEMENTS) // (4 * THREADS) % len(taps)]
    else:
        want = table[x]

    through_global, through_constant = (
        partial(module.get_function(name), (blocks,), (THREADS,), (x, table, y))
        for name in ("inGlobal", "inConstant")
    )

    def with_copy() -> None:
        symbol.copy_from_device_async(table.data, table_bytes)
        through_constant()

    for call in (through_global, with_copy):
        y.fill(-1)
        call()
        if not (y == want).all():
            raise SystemExit(f"tables: a wrong result with {macros}")
    copy = partial(y.data.copy_from_device_async, x.data, x.nbytes)
    calls: list[Callable[[], object]] = [through_global, through_constant, with_copy]
    return medians([*calls, copy], module.get_function("spin"))


def main() -> None:
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(), "(µs)\n")
    print("| Subscripts | Bytes | ld.global.nc | Constant | With its copy | No table |")
    print("|---" * 6 + "|")
    for name, (uniform, reads) in PATTERNS.items():
        for table_bytes in TABLE_BYTES:
            times = " | ".join(f"{t:.1f}" for t in measure(table_bytes, uniform, reads))
            print(f"| {name} | {table_bytes} | {times} |", flush=True)


if __name__ == "__main__":
    main()
