"""Compiles Heddle kernels and runs them on PyTorch, CuPy, JAX and NumPy arrays."""

import importlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from . import _native
from ._kernel import Kernel
from ._native import Error, synchronize

__all__ = ["Error", "Kernel", "Program", "compile", "load", "synchronize"]
__version__ = _native.version


class Program:
    """A program's kernels, as `ops.NAME` or `ops["NAME"]`."""

    def __init__(self, kernels: list[Kernel]) -> None:
        vars(self).update((kernel.name, kernel) for kernel in kernels)

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __getitem__(self, name: str) -> Kernel:
        if name not in vars(self):
            raise Error(f"no kernel is named '{name}' in {self!r}")
        kernel: Kernel = vars(self)[name]
        return kernel

    # Having this at run time would slow the look-up of kernels that do exist.
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Kernel: ...

    def __repr__(self) -> str:
        return f"<heddle.Program: {', '.join(self)}>"


def load(path: str | os.PathLike[str]) -> Program:
    """Reads and checks a `.hed` file. Code is made when a call first needs it."""
    return Program(Kernel._open(os.fsencode(path), None))


def compile(source: str, name: str = "<source>") -> Program:
    """As `load`, from text. `name` stands for the file in diagnostics."""
    return Program(Kernel._open(os.fsencode(name), source.encode()))


if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        # Only those who ask for heddle.torch pay for importing PyTorch.
        if name == "torch":
            return importlib.import_module(".torch", __name__)
        raise AttributeError(f"module 'heddle' has no attribute '{name}'")
