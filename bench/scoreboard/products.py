"""The rows of matmul.hed, sgemm.hed and gemm.hed. Sizes are M, N, K."""

import torch
from torch import Tensor
from torch.nn import functional

from .case import Case, bf16, compiled, i8


def product(a: Tensor, b: Tensor) -> Tensor:
    return a.double() @ b.double()


def matmul(m: int, n: int, k: int) -> Case:
    a, b = bf16(m, k), bf16(k, n)

    def padded() -> Tensor:
        wide_a = functional.pad(a, (0, -k % 8, 0, -m % 8))
        wide_b = functional.pad(b, (0, -n % 8, 0, -k % 8))
        return torch.mm(wide_a, wide_b)[:m, :n].contiguous()

    peer = padded if n % 8 or k % 8 else lambda: torch.mm(a, b)
    return Case((a, b), a.new_empty(m, n), peer, lambda i: product(a[i], b))


def sgemm(m: int, n: int, k: int) -> Case:
    a, b = torch.randn(m, k), torch.randn(k, n)
    out = a.new_empty(m, n)
    return Case((a, b), out, lambda: torch.mm(a, b), lambda i: product(a[i], b))


def matmul_tf32(m: int, n: int, k: int) -> Case:
    a, b = torch.randn(m, k), torch.randn(n, k)

    def peer() -> Tensor:
        torch.backends.cuda.matmul.allow_tf32 = True
        try:
            return torch.mm(a, b.T)
        finally:
            torch.backends.cuda.matmul.allow_tf32 = False

    out = a.new_empty(m, n)
    return Case((a, b), out, peer, lambda i: product(a[i], b.T), tolerance=2e-3)


def matmul_f8(m: int, n: int, k: int) -> Case:
    a, b = (torch.randn(rows, k).to(torch.float8_e4m3fn) for rows in (m, n))
    scale = 0.25
    scales = torch.tensor(scale), torch.tensor(1.0)
    return Case(
        (a, b, scale),
        torch.empty(m, n, dtype=torch.bfloat16),
        lambda: torch._scaled_mm(a, b.T, *scales, out_dtype=torch.bfloat16),
        lambda i: scale * product(a.float()[i], b.float().T),
    )


def matmul_i8(m: int, n: int, k: int) -> Case:
    a, b = i8(m, k), i8(n, k)
    out = torch.empty(m, n, dtype=torch.int32)
    return Case(
        (a, b), out, lambda: torch._int_mm(a, b.T), lambda i: product(a[i], b.T)
    )


def linear_gelu(m: int, n: int, k: int) -> Case:
    x, w, bias = bf16(m, k), bf16(n, k, scale=k**-0.5), bf16(n)
    return Case(
        (x, w, bias),
        x.new_empty(m, n),
        lambda: torch._addmm_activation(bias, x, w.T, use_gelu=True),
        lambda i: functional.gelu(product(x[i], w.T) + bias, approximate="tanh"),
    )


def swiglu(m: int, n: int, k: int) -> Case:
    def formula(x: Tensor, gate: Tensor, up: Tensor) -> Tensor:
        return functional.silu(x @ gate.T) * (x @ up.T)

    x, gate, up = bf16(m, k), bf16(n, k, scale=k**-0.5), bf16(n, k, scale=k**-0.5)
    return Case(
        (x, gate, up),
        x.new_empty(m, n),
        compiled(formula, x, gate, up),
        lambda i: formula(x[i].double(), gate.double(), up.double()),
    )


def linear_w8(m: int, n: int, k: int) -> Case:
    def formula(x: Tensor, w: Tensor, scale: Tensor) -> Tensor:
        return (x @ w.to(x.dtype).T) * scale

    x, w, scale = bf16(m, k), i8(n, k), bf16(n, scale=0.01)
    return Case(
        (x, w, scale),
        x.new_empty(m, n),
        compiled(formula, x, w, scale),
        lambda i: formula(x[i].double(), w, scale),
    )


def conv3x3(n: int, height: int, width: int, channels: int, filters: int) -> Case:
    def formula(x: Tensor, weights: Tensor) -> Tensor:
        # These views are channels-last, so nothing is copied.
        x, weights = x.permute(0, 3, 1, 2), weights.permute(0, 3, 1, 2)
        return functional.conv2d(x, weights, padding=1).permute(0, 2, 3, 1)

    def reference(i: Tensor) -> Tensor:
        patches = functional.pad(x[i], (0, 0, 1, 1, 1, 1)).unfold(1, 3, 1)
        patches = patches.unfold(2, 3, 1).double()
        return torch.einsum("nyxcrs,frsc->nyxf", patches, weights.double())

    x, weights = bf16(n, height, width, channels), bf16(filters, 3, 3, channels)
    out = x.new_empty(n, height, width, filters)
    return Case((x, weights), out, lambda: formula(x, weights), reference)


def min_plus(m: int, n: int, k: int) -> Case:
    def formula(a: Tensor, b: Tensor) -> Tensor:
        return (a[:, :, None] + b).amin(1)

    a, b = torch.randn(m, k), torch.randn(k, n)
    peer = compiled(formula, a, b)
    return Case((a, b), a.new_empty(m, n), peer, lambda i: formula(a[i].double(), b))
