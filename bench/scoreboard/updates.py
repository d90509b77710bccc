"""The rows of updates.hed. The first size is the number of updates."""

import torch
from torch import Tensor

from .case import Case, Tensors, bf16

RATE, MOMENTUM = 0.125, 0.9


def histogram(n: int, bins: int) -> Case:
    x = torch.randint(bins, (n,), dtype=torch.int32)
    return Case(
        (x,),
        x.new_empty(bins),
        lambda: x.bincount(minlength=bins).int(),
        lambda b: x.bincount(minlength=bins)[b].double(),
        sizes={"B": bins},
    )


def index_add(count: int, m: int, depth: int) -> Case:
    old, x = torch.randn(m, depth), torch.randn(count, depth)
    y, row = old.clone(), torch.randint(m, (count,), dtype=torch.int32)
    return Case(
        (y, row, x),
        y,
        lambda: y.index_add_(0, row, x),
        lambda i: old[i] + (i[:, None] == row).double() @ x.double(),
        traffic=row.nbytes + x.nbytes + 2 * len(row.unique()) * y[0].nbytes,
    )


def kv_update(tokens: int, slots: int, depth: int) -> Case:
    def update(keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        return keys.index_copy_(0, wide_slot, k), values.index_copy_(0, wide_slot, v)

    def reference(i: Tensor) -> Tensors:
        return tuple(x[i].double() for x in update(*(x.clone() for x in old)))

    old = bf16(slots, depth), bf16(slots, depth)
    keys, values = (x.clone() for x in old)
    k, v = bf16(tokens, depth), bf16(tokens, depth)
    wide_slot = torch.randperm(slots)[:tokens]
    slot = wide_slot.int()
    return Case(
        (keys, values, slot, k, v),
        (keys, values),
        lambda: update(keys, values),
        reference,
        tolerance=0,
        traffic=slot.nbytes + 2 * (k.nbytes + v.nbytes),
    )


def sgd_step(n: int) -> Case:
    def step(weight: Tensor, velocity: Tensor, gradient: Tensor) -> Tensors:
        torch.add(gradient, velocity, alpha=MOMENTUM, out=velocity)
        return weight.sub_(velocity, alpha=RATE), velocity

    old = [torch.randn(n) for _ in range(3)]
    weight, velocity, gradient = (x.clone() for x in old)
    return Case(
        (weight, velocity, gradient, RATE, MOMENTUM),
        (weight, velocity),
        lambda: step(weight, velocity, gradient),
        lambda i: step(*(x[i].double() for x in old)),
    )
