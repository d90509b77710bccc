"""The rows of sparse.hed. Sizes are the rows, the columns and any features."""

from functools import cache, partial

import torch
from torch import Tensor

from .case import Case


class Matrix:
    """Row lengths follow a power law, times `stretch`, and columns are uniform."""

    def __init__(self, m: int, n: int, stretch: int) -> None:
        lengths = (8 * (1 - torch.rand(m)) ** (-2 / 3)).clamp_max(20_000).long()
        lengths *= stretch
        self.start = starts(lengths)
        count = int(self.start[-1])
        # cuSPARSE is given what it expects: each row's columns in order.
        row = torch.repeat_interleave(lengths)
        self.col = ((row * n + torch.randint(n, (count,))).sort().values % n).int()
        self.row, self.val = row.int(), torch.randn(count)

    def product(self, x: Tensor, rows: Tensor) -> Tensor:
        spans = map(slice, self.start[rows].tolist(), self.start[rows + 1].tolist())
        terms = [self.val[p].double() @ x[self.col[p]].double() for p in spans]
        return torch.stack(terms)


def starts(lengths: Tensor) -> Tensor:
    return torch.cat([lengths.new_zeros(1), lengths.cumsum(0)]).int()


def csr_product(m: int, n: int, *features: int, stretch: int = 1) -> Case:
    a, x = Matrix(m, n, stretch), torch.randn(n, *features)
    arrays = a.start, a.col, a.val
    matrix = cache(lambda: torch.sparse_csr_tensor(*arrays, (m, n), device=x.device))
    out = x.new_empty(m, *features)
    return Case((*arrays, x), out, lambda: matrix() @ x, partial(a.product, x))


spmv_csr = spmm_csr = csr_product


def spmv_coo(m: int, n: int, stretch: int = 1) -> Case:
    @cache
    def matrix() -> Tensor:
        places = torch.stack([a.row, a.col]).long()
        entries = torch.sparse_coo_tensor(places, a.val, (m, n), device=x.device)
        return entries.coalesce()

    a, x = Matrix(m, n, stretch), torch.randn(n)
    return Case(
        (a.row, a.col, a.val, x),
        x.new_empty(m),
        lambda: matrix() @ x,
        partial(a.product, x),
        sizes={"M": m},
    )


def spmv_csc(m: int, n: int, stretch: int = 1) -> Case:
    a, x = Matrix(m, n, stretch), torch.randn(n)
    order = a.col.argsort(stable=True)
    arrays = starts(a.col.bincount(minlength=n)), a.row[order], a.val[order]
    matrix = cache(lambda: torch.sparse_csc_tensor(*arrays, (m, n), device=x.device))
    return Case(
        (*arrays, x),
        x.new_empty(m),
        lambda: matrix() @ x,
        partial(a.product, x),
        sizes={"M": m},
    )


def spmv_dia(m: int, count: int) -> Case:
    """A square matrix, whose `count` diagonals thin out away from the main one."""

    def peer() -> Tensor:
        y = torch.zeros_like(x)
        for diagonal, shift in zip(diagonals, shifts, strict=True):
            low, high = max(0, -shift), min(m, m - shift)
            if low < high:
                y[low:high].addcmul_(diagonal[low:high], x[low + shift : high + shift])
        return y

    def reference(i: Tensor) -> Tensor:
        j = i + offset[:, None]
        terms = diagonals[:, i].double() * x[j.clamp(0, m - 1)]
        return (terms * ((j >= 0) & (j < m))).sum(0)

    shifts = [(d - count // 2) ** 3 for d in range(count)]
    offset = torch.tensor(shifts, dtype=torch.int32)
    diagonals, x = torch.randn(count, m), torch.randn(m)
    return Case((offset, diagonals, x), x.new_empty(m), peer, reference)
