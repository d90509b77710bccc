"""The rows of memory.hed and sparse.hed, whose speed is that of memory."""

import torch
from torch import Tensor

from .case import Case, bf16, compiled


def softmax(m: int, n: int) -> Case:
    def formula(x: Tensor) -> Tensor:
        return torch.softmax(x, -1)

    x = bf16(m, n)
    peer = compiled(formula, x)
    return Case((x,), x.new_empty(m, n), peer, lambda i: formula(x[i].double()))


def rmsnorm(m: int, n: int) -> Case:
    def formula(x: Tensor, gain: Tensor) -> Tensor:
        return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-6) * gain

    x, gain = bf16(m, n), bf16(n)
    peer = compiled(lambda x, gain: formula(x.float(), gain).bfloat16(), x, gain)
    out = x.new_empty(m, n)
    return Case((x, gain), out, peer, lambda i: formula(x[i].double(), gain))


def transpose(m: int, n: int) -> Case:
    x = torch.randn(m, n)
    peer = compiled(lambda x: x.t().contiguous(), x)
    return Case((x,), x.new_empty(n, m), peer, lambda j: x.T[j].double(), tolerance=0)


def column_sum(m: int, n: int) -> Case:
    x = torch.randn(m, n)
    peer = compiled(lambda x: x.sum(0), x)
    return Case((x,), x.new_empty(n), peer, lambda j: x[:, j].double().sum(0))


def laplace(height: int, width: int) -> Case:
    def formula(u: Tensor) -> Tensor:
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return around - 4 * u[1:-1, 1:-1]

    u = torch.randn(height, width)
    out = u.new_empty(height - 2, width - 2)
    return Case((u,), out, compiled(formula, u), lambda y: formula(u.double())[y])


def csr_product(m: int, n: int, *features: int) -> Case:
    """Row lengths follow a power law, and columns are uniform."""
    lengths = (8 * (1 - torch.rand(m)) ** (-2 / 3)).clamp_max(20_000).long()
    start = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)]).int()
    count = int(start[-1])
    # cuSPARSE is given what it expects: each row's columns in order.
    row = torch.repeat_interleave(lengths)
    col = ((row * n + torch.randint(n, (count,))).sort().values % n).int()
    val, x = torch.randn(count), torch.randn(n, *features)
    matrix = torch.sparse_csr_tensor(start, col, val, (m, n), device=x.device)

    def reference(rows: Tensor) -> Tensor:
        spans = map(slice, start[rows].tolist(), start[rows + 1].tolist())
        return torch.stack([val[p].double() @ x[col[p]].double() for p in spans])

    out = x.new_empty(m, *features)
    return Case((start, col, val, x), out, lambda: matrix @ x, reference)


spmv_csr = spmm_csr = csr_product
