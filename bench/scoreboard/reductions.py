"""The rows of reductions.hed."""

import torch
from torch import Tensor
from torch.nn import functional

from .case import Case, Tensors, bf16, sliced


def log_softmax(m: int, n: int) -> Case:
    x = bf16(m, n)
    return sliced(lambda x: x.log_softmax(1), x, torch.empty_like(x))


def add_rmsnorm(m: int, n: int) -> Case:
    def formula(s: Tensor, gain: Tensor) -> Tensors:
        return s, functional.rms_norm(s, (n,), gain, 1e-6)

    x, residual, gain = bf16(m, n), bf16(m, n), bf16(n)
    return Case(
        (x, residual, gain),
        (torch.empty_like(x), torch.empty_like(x)),
        lambda: formula(x + residual, gain),
        lambda i: formula((x[i] + residual[i]).double(), gain.double()),
    )


def layernorm(m: int, n: int) -> Case:
    def formula(x: Tensor, gain: Tensor, bias: Tensor) -> Tensors:
        y, mean, rstd = torch.native_layer_norm(x, (n,), gain, bias, 1e-5)
        return y, mean.flatten(), rstd.flatten()

    x, gain, bias = bf16(m, n), bf16(n), bf16(n)
    return Case(
        (x, gain, bias),
        (torch.empty_like(x), torch.empty(m), torch.empty(m)),
        lambda: formula(x, gain, bias),
        lambda i: formula(x[i].double(), gain.double(), bias.double()),
    )


def softmax_f32(m: int, n: int) -> Case:
    return sliced(lambda x: x.softmax(1), torch.randn(m, n), torch.empty(m, n))


def softmax_columns(m: int, n: int) -> Case:
    x = bf16(m, n)
    return sliced(lambda x: x.softmax(0), x, torch.empty_like(x), axis=1)


def logsumexp(m: int, n: int) -> Case:
    x = bf16(m, n)
    return Case(
        (x,),
        torch.empty(m),
        lambda: x.float().logsumexp(1),
        lambda i: x[i].double().logsumexp(1),
    )


def total(m: int, n: int) -> Case:
    # The sum is far enough from 0 for a relative error, yet shows a lost tile.
    x = torch.randn(m, n) + 8 * (m * n) ** -0.5
    return Case((x,), torch.empty(()), x.sum, lambda _: x.double().sum().reshape(1))


def row_sum(m: int, n: int) -> Case:
    return sliced(lambda x: x.sum(1), torch.randn(m, n), torch.empty(m))


def row_argmax(m: int, n: int) -> Case:
    x, out = torch.randn(m, n), torch.empty(m, dtype=torch.int64)
    return Case((x,), out, lambda: x.argmax(1), lambda i: x[i].argmax(1).double())


def matvec(m: int, n: int) -> Case:
    a, x = bf16(m, n), bf16(n)
    out = a.new_empty(m)
    return Case((a, x), out, lambda: a @ x, lambda i: a[i].double() @ x.double())


def batch_stats(n: int, channels: int, height: int, width: int) -> Case:
    def formula(x: Tensor) -> Tensors:
        variance, mean = torch.var_mean(x, (0, 2, 3), correction=0)
        return mean, variance

    x = torch.randn(n, channels, height, width)
    out = torch.empty(channels), torch.empty(channels)
    return Case((x,), out, lambda: formula(x), lambda c: formula(x[:, c].double()))
