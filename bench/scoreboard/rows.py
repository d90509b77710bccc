"""The rows of the scoreboard: what is run, at which sizes, and what is hoped for."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Row:
    program: str  # The stem of a file in examples/.
    kernel: str
    sizes: tuple[int, ...]
    peer: str
    target: float
    of_copy: bool = False  # The target is a share of a copy's rate, not a ratio.

    @property
    def shape(self) -> str:
        return "x".join(map(str, self.sizes))

    @property
    def name(self) -> str:
        return f"{self.kernel}:{self.shape}"

    def shrunk(self) -> "Row":
        """The same row, small enough to try in a moment. Odd sizes stay odd."""
        return replace(self, sizes=tuple(min(n, 256 + n % 8) for n in self.sizes))


COMPILE = "torch.compile"
BOTH = "cuBLAS + torch.compile"

# In the order of running: first the rows that need no torch.compile, and last those
# that need the most time and memory.
ROWS = (
    Row("matmul", "matmul", (1024, 1024, 1024), "cuBLAS", 0.95),
    Row("matmul", "matmul", (4096, 4096, 4096), "cuBLAS", 1.0),
    Row("matmul", "matmul", (8192, 8192, 8192), "cuBLAS", 1.0),
    Row("matmul", "matmul", (4095, 4097, 4099), "padded copies + cuBLAS", 1.0),
    Row("matmul", "matmul", (16, 14336, 4096), "cuBLAS", 1.0),
    Row("matmul", "matmul", (128, 128, 65536), "cuBLAS", 0.95),
    Row("sgemm", "sgemm", (4096, 4096, 4096), "cuBLAS", 1.03),
    Row("gemm", "matmul_tf32", (4096, 4096, 4096), "cuBLAS", 0.95),
    Row("gemm", "matmul_f8", (8192, 8192, 8192), "cuBLASLt", 0.95),
    Row("gemm", "matmul_i8", (8192, 8192, 8192), "cuBLASLt", 1.2),
    Row("gemm", "linear_gelu", (4096, 14336, 4096), "cuBLASLt", 1.0),
    Row("gemm", "conv3x3", (64, 56, 56, 128, 128), "cuDNN", 0.85),
    Row("sparse", "spmv_csr", (2**20, 2**20), "cuSPARSE", 0.9),
    Row("sparse", "spmm_csr", (2**18, 2**18, 128), "cuSPARSE", 1.0),
    Row("gemm", "swiglu", (4096, 14336, 4096), COMPILE, 1.05),
    Row("gemm", "linear_w8", (16, 28672, 8192), COMPILE, 3.5),
    Row("gemm", "min_plus", (2048, 2048, 2048), COMPILE, 5.0),
    Row("memory", "softmax", (32768, 4096), COMPILE, 0.9, of_copy=True),
    Row("memory", "softmax", (1024, 131072), COMPILE, 0.8, of_copy=True),
    Row("memory", "rmsnorm", (32768, 4096), COMPILE, 0.92, of_copy=True),
    Row("memory", "transpose", (8192, 8192), COMPILE, 0.93, of_copy=True),
    Row("memory", "column_sum", (131072, 1024), COMPILE, 0.92, of_copy=True),
    Row("memory", "laplace", (8192, 8192), COMPILE, 0.85, of_copy=True),
    Row("attention", "nearest", (65536, 4096, 128), BOTH, 3.0),
    Row("attention", "attention", (4, 16, 4096, 128), "cuDNN", 0.9),
    Row("attention", "causal", (4, 16, 4096, 128), "cuDNN", 0.9),
    Row("attention", "linear_cross_entropy", (8192, 65536, 2048), BOTH, 1.1),
    Row("attention", "windowed", (2, 32, 8, 8192, 128), "FlexAttention", 2.0),
)


def select(patterns: list[str]) -> list[Row]:
    """Returns the rows whose kernel or name matches a pattern, or all of them."""
    chosen: set[Row] = set()
    for pattern in patterns or ["*"]:
        matches = [
            row
            for row in ROWS
            if fnmatchcase(row.kernel, pattern) or fnmatchcase(row.name, pattern)
        ]
        if not matches:
            raise ValueError(f"no row matches '{pattern}'; --list names the rows")
        chosen.update(matches)
    return [row for row in ROWS if row in chosen]
