"""What a row needs in order to run, and the check of its result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import torch
from torch import Tensor

SAMPLE = 32
TOLERANCES = {
    torch.bfloat16: 1e-2,
    torch.float32: 1e-4,
    torch.int32: 0.0,
    torch.int64: 0.0,
}

Tensors: TypeAlias = Tensor | tuple[Tensor, ...]


@dataclass
class Case:
    inputs: tuple[Tensor | float, ...]
    out: Tensors  # All that is written. One that is also an input is an `inout`.
    peer: Callable[[], Tensors]
    # Each of `out` in float64, at some indices along `axis`.
    reference: Callable[[Tensor], Tensors]
    axis: int = 0
    tolerance: float | None = None  # By default, that of the result's type.
    peer_tolerance: float | None = None  # For a peer that rounds more than we may.
    # Turns a result at some indices into what the reference gives.
    compared: Callable[[Tensor, Tensor], Tensor] = lambda _, got: got.double()
    eager: Callable[[], Tensors] | None = None  # For rows that decline a compiled peer.
    sizes: dict[str, int] | None = None  # Those that no input decides.
    traffic: int | None = None  # In bytes, if only a part of some tensor is touched.

    def __post_init__(self) -> None:
        self.written = as_tuple(self.out)
        inputs = {id(x) for x in self.inputs}
        self.results = tuple(x for x in self.written if id(x) not in inputs)
        self.originals = [(x, x.clone()) for x in self.written if id(x) in inputs]

    def reset(self) -> None:
        """Poisons the results and restores each `inout`, before a checked call."""
        for x in self.results:
            poison(x)
        for x, original in self.originals:
            x.copy_(original)

    def bytes_moved(self) -> int:
        tensors = [x for x in (*self.inputs, *self.written) if isinstance(x, Tensor)]
        return self.traffic or sum(x.nbytes for x in tensors)

    def limits(self, for_peer: bool) -> list[float]:
        limit = self.tolerance
        if for_peer and self.peer_tolerance is not None:
            limit = self.peer_tolerance
        return [TOLERANCES[x.dtype] if limit is None else limit for x in self.written]

    def errors(self, got: Tensors) -> list[float]:
        """Each result's largest relative error of a sampled row, in the 2-norm."""
        for x, out in zip(as_tuple(got), self.written, strict=True):
            if x.shape != out.shape or x.dtype != out.dtype:
                raise ValueError(f"a result is {x.dtype}{list(x.shape)}")
        results = [torch.atleast_1d(x) for x in as_tuple(got)]
        extent = results[0].shape[self.axis]
        rows = torch.randint(extent, (min(SAMPLE, extent),))
        rows[0], rows[-1] = 0, extent - 1
        wanted = zip(results, as_tuple(self.reference(rows)), strict=True)
        return [self._error(rows, x, want) for x, want in wanted]

    def _error(self, rows: Tensor, got: Tensor, want: Tensor) -> float:
        if has_poison(got):
            return float("inf")
        difference = self.compared(rows, got.index_select(self.axis, rows)) - want
        errors = difference.norm(dim=-1) / want.norm(dim=-1).clamp_min(1e-30)
        return float(errors.max())


def as_tuple(tensors: Tensors) -> tuple[Tensor, ...]:
    return tensors if isinstance(tensors, tuple) else (tensors,)


def poison(x: Tensor) -> None:
    x.fill_(float("nan") if x.is_floating_point() else torch.iinfo(x.dtype).min)


def has_poison(x: Tensor) -> bool:
    if x.is_floating_point():
        return not x.isfinite().all()
    return bool((x == torch.iinfo(x.dtype).min).any())


def bf16(*shape: int, scale: float = 1.0) -> Tensor:
    return (torch.randn(shape) * scale).bfloat16()


def i8(*shape: int) -> Tensor:
    return torch.randint(-128, 128, shape, dtype=torch.int8)


def compiled(function: Callable[..., Tensor], *inputs: Tensor) -> Callable[[], Tensor]:
    """A peer that compiles on its first call, in the default mode."""
    optimised = cache(lambda: torch.compile(function, dynamic=False))
    return lambda: optimised()(*inputs)


def sliced(
    formula: Callable[[Tensor], Tensors],
    x: Tensor,
    out: Tensors,
    axis: int = 0,
    tolerance: float | None = None,
) -> Case:
    """An eager formula of one tensor, whose slices along `axis` are independent."""

    def reference(i: Tensor) -> Tensors:
        return formula(x.index_select(axis, i).double())

    return Case((x,), out, lambda: formula(x), reference, axis, tolerance)
