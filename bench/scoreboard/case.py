"""What a row needs in order to run, and the check of its result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

SAMPLE = 32
TOLERANCES = {torch.bfloat16: 1e-2, torch.float32: 1e-4, torch.int32: 0.0}


@dataclass
class Case:
    inputs: tuple[Tensor | float, ...]
    out: Tensor
    peer: Callable[[], Tensor]
    # The result in float64, at some indices along `axis`.
    reference: Callable[[Tensor], Tensor]
    axis: int = 0
    tolerance: float | None = None  # By default, that of the result's type.
    peer_tolerance: float | None = None  # For a peer that rounds more than we may.
    # Turns the result at some indices into what the reference gives.
    compared: Callable[[Tensor, Tensor], Tensor] = lambda _, got: got.double()

    def bytes_moved(self) -> int:
        return sum(x.nbytes for x in (*self.inputs, self.out) if isinstance(x, Tensor))

    def limit(self, for_peer: bool) -> float:
        if for_peer and self.peer_tolerance is not None:
            return self.peer_tolerance
        return TOLERANCES[self.out.dtype] if self.tolerance is None else self.tolerance

    def error(self, got: Tensor) -> float:
        """The largest relative error of a sampled row, in the 2-norm."""
        if got.shape != self.out.shape or got.dtype != self.out.dtype:
            raise ValueError(f"the result is {got.dtype}{list(got.shape)}")
        if has_poison(got):
            return float("inf")
        extent = got.shape[self.axis]
        rows = torch.randint(extent, (min(SAMPLE, extent),))
        rows[0], rows[-1] = 0, extent - 1
        want = self.reference(rows)
        difference = self.compared(rows, got.index_select(self.axis, rows)) - want
        errors = difference.norm(dim=-1) / want.norm(dim=-1).clamp_min(1e-30)
        return float(errors.max())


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
    return partial(torch.compile(function, dynamic=False), *inputs)
