"""The rows of memory.hed, whose speed is that of memory."""

import torch
from torch import Tensor
from torch.nn import functional

from .case import Case, bf16, compiled


def softmax(m: int, n: int) -> Case:
    def formula(x: Tensor) -> Tensor:
        return torch.softmax(x, -1)

    x = bf16(m, n)
    return Case(
        (x,),
        x.new_empty(m, n),
        compiled(formula, x),
        lambda i: formula(x[i].double()),
        eager=lambda: formula(x),
    )


def rmsnorm(m: int, n: int) -> Case:
    def formula(x: Tensor, gain: Tensor) -> Tensor:
        return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-6) * gain

    x, gain = bf16(m, n), bf16(n)
    return Case(
        (x, gain),
        x.new_empty(m, n),
        compiled(lambda x, gain: formula(x.float(), gain).bfloat16(), x, gain),
        lambda i: formula(x[i].double(), gain),
        eager=lambda: functional.rms_norm(x, (n,), gain, 1e-6),
    )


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
