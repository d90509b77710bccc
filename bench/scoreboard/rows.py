"""The rows of the scoreboard: what is run, at which sizes, and what is hoped for."""

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Row:
    program: str  # The stem of a file in examples/.
    kernel: str
    sizes: tuple[int, ...]
    peer: str
    target: float | None = None  # A row without one is listed, but not counted.
    of_copy: bool = False  # The speed is a share of a copy's rate, not a ratio.

    @property
    def shape(self) -> str:
        return "x".join(map(str, self.sizes))

    @property
    def name(self) -> str:
        return f"{self.kernel}:{self.shape}"

    def matches(self, pattern: str) -> bool:
        return fnmatchcase(self.kernel, pattern) or fnmatchcase(self.name, pattern)

    def shrunk(self) -> "Row":
        """The same row, small enough to try in a moment. Odd sizes stay odd."""
        return replace(self, sizes=tuple(min(n, 256 + n % 8) for n in self.sizes))


COMPILE = "torch.compile"
BOTH = "cuBLAS + torch.compile"
EAGER = "eager PyTorch"
CONVERTED = "to CSR + cuSPARSE"  # PyTorch converts other formats in every call.


def streaming(
    program: str, kernel: str, *sizes: int, target: float | None = None
) -> Row:
    """A row that is measured against a copy, so its peer need not be compiled."""
    return Row(program, kernel, sizes, EAGER, target, of_copy=True)


# In the order of running: first the libraries' rows, and last those that need the most
# time and memory.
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
    Row("sparse", "spmv_coo", (2**20, 2**20), CONVERTED),
    Row("sparse", "spmv_csc", (2**20, 2**20), CONVERTED),
    streaming("sparse", "spmv_dia", 2**22, 27),
    Row("gemm", "swiglu", (4096, 14336, 4096), COMPILE, 1.05),
    Row("gemm", "linear_w8", (16, 28672, 8192), COMPILE, 3.5),
    Row("gemm", "min_plus", (2048, 2048, 2048), COMPILE, 5.0),
    Row("memory", "softmax", (32768, 4096), COMPILE, 0.9, of_copy=True),
    Row("memory", "softmax", (1024, 131072), COMPILE, 0.8, of_copy=True),
    Row("memory", "rmsnorm", (32768, 4096), COMPILE, 0.92, of_copy=True),
    Row("memory", "transpose", (8192, 8192), COMPILE, 0.93, of_copy=True),
    Row("memory", "column_sum", (131072, 1024), COMPILE, 0.92, of_copy=True),
    Row("memory", "laplace", (8192, 8192), COMPILE, 0.85, of_copy=True),
    streaming("memory", "softmax", 131072, 1000, target=0.75),
    streaming("memory", "softmax", 32768, 4097, target=0.75),
    streaming("memory", "rmsnorm", 131072, 1000, target=0.75),
    streaming("memory", "rmsnorm", 32768, 4097, target=0.75),
    streaming("reductions", "log_softmax", 32768, 4096, target=0.75),
    streaming("reductions", "add_rmsnorm", 32768, 4096, target=0.75),
    streaming("reductions", "softmax_columns", 4096, 32768, target=0.75),
    streaming("reductions", "softmax_columns", 32768, 4096, target=0.75),
    streaming("reductions", "total", 8192, 16384, target=0.75),
    streaming("movement", "permute", 256, 512, 512, target=0.75),
    streaming("memory", "softmax", 4, 16777216),
    streaming("memory", "softmax", 1048576, 64),
    streaming("reductions", "softmax_f32", 16384, 4096),
    streaming("reductions", "layernorm", 32768, 4096),
    streaming("reductions", "logsumexp", 32768, 4096),
    streaming("reductions", "row_sum", 32768, 4096),
    streaming("reductions", "row_argmax", 32768, 4096),
    streaming("reductions", "matvec", 16384, 16384),
    streaming("reductions", "batch_stats", 128, 256, 56, 56),
    streaming("scans", "cumsum_rows", 16384, 4096),
    streaming("scans", "cumsum_columns", 16384, 4096),
    streaming("scans", "cumsum", 2**26),
    streaming("scans", "suffix_max", 16384, 4096),
    streaming("movement", "transpose_bf16", 8192, 16384),
    streaming("movement", "concat", 32768, 3072, 1024),
    streaming("movement", "embedding", 32768, 65536, 4096),
    streaming("movement", "bias_gelu", 32768, 4096),
    streaming("movement", "to_bf16", 16384, 4096),
    streaming("movement", "blur", 8192, 8192),
    streaming("movement", "max_pool", 64, 128, 112, 112),
    streaming("updates", "histogram", 2**26, 256),
    streaming("updates", "index_add", 32768, 65536, 1024),
    streaming("updates", "kv_update", 65536, 131072, 1024),
    streaming("updates", "sgd_step", 2**24),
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
        matches = [row for row in ROWS if row.matches(pattern)]
        if not matches:
            raise ValueError(f"no row matches '{pattern}'; --list names the rows")
        chosen.update(matches)
    return [row for row in ROWS if row in chosen]
