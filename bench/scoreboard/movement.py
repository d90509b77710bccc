"""The rows of movement.hed."""

import torch
from torch import Tensor
from torch.nn import functional

from .case import Case, bf16, sliced


def rearranged(x: Tensor, view: Tensor) -> Case:
    out = x.new_empty(view.shape)
    return Case((x,), out, view.contiguous, lambda i: view[i].double(), tolerance=0)


def permute(a: int, b: int, c: int) -> Case:
    x = torch.randn(a, b, c)
    return rearranged(x, x.permute(2, 0, 1))


def transpose_bf16(m: int, n: int) -> Case:
    x = bf16(m, n)
    return rearranged(x, x.T)


def concat(m: int, p: int, q: int) -> Case:
    a, b = bf16(m, p), bf16(m, q)
    return Case(
        (a, b),
        a.new_empty(m, p + q),
        lambda: torch.cat([a, b], 1),
        lambda i: torch.cat([a[i], b[i]], 1).double(),
        tolerance=0,
    )


def embedding(tokens: int, vocabulary: int, depth: int) -> Case:
    table, token = bf16(vocabulary, depth), torch.randint(vocabulary, (tokens,)).int()
    out = table.new_empty(tokens, depth)
    return Case(
        (table, token),
        out,
        lambda: functional.embedding(token, table),
        lambda t: table[token[t]].double(),
        tolerance=0,
        traffic=token.nbytes + 2 * out.nbytes,
    )


def bias_gelu(m: int, n: int) -> Case:
    def formula(x: Tensor) -> Tensor:
        return functional.gelu(x + bias, approximate="tanh")

    x, bias = bf16(m, n), bf16(n)
    out = torch.empty_like(x)
    return Case((x, bias), out, lambda: formula(x), lambda i: formula(x[i].double()))


def to_bf16(m: int, n: int) -> Case:
    x, out = torch.randn(m, n), torch.empty(m, n, dtype=torch.bfloat16)
    return Case((x,), out, x.bfloat16, lambda i: x[i].bfloat16().double(), tolerance=0)


def blur(height: int, width: int) -> Case:
    def formula(u: Tensor) -> Tensor:
        return functional.avg_pool2d(u[None], 3, stride=1, padding=1)[0]

    u = torch.randn(height, width)
    out = torch.empty_like(u)
    return Case((u,), out, lambda: formula(u), lambda y: formula(u.double())[y])


def max_pool(n: int, channels: int, height: int, width: int) -> Case:
    x = torch.randn(n, channels, height, width)
    out = torch.empty(n, channels, height // 2, width // 2)
    return sliced(lambda x: functional.max_pool2d(x, 2), x, out, tolerance=0)
