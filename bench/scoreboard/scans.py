"""The rows of scans.hed."""

import torch
from torch import Tensor

from .case import Case, sliced


def cumsum_rows(m: int, n: int) -> Case:
    return sliced(lambda x: x.cumsum(1), torch.randn(m, n), torch.empty(m, n))


def cumsum_columns(m: int, n: int) -> Case:
    return sliced(lambda x: x.cumsum(0), torch.randn(m, n), torch.empty(m, n), axis=1)


def cumsum(n: int) -> Case:
    x, out = torch.randn(n), torch.empty(n)
    return Case((x,), out, lambda: x.cumsum(0), lambda i: x.double().cumsum(0)[i])


def suffix_max(m: int, n: int) -> Case:
    def formula(x: Tensor) -> Tensor:
        return x.flip(1).cummax(1).values.flip(1)

    return sliced(formula, torch.randn(m, n), torch.empty(m, n), tolerance=0)
