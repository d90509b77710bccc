"""What a call needs from an array library."""

import abc
import contextlib
import importlib
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._native import Error
from ._signature import Parameter, Type

HOST = -1
Shape = tuple[int, ...]


class View(NamedTuple):
    """A heddle_tensor, less what its parameter says. Strides count elements."""

    address: int
    device: int
    shape: Shape
    strides: Shape


class Arrays(abc.ABC):
    """One call's dealings with the library that its arrays come from."""

    @abc.abstractmethod
    def view(self, parameter: Parameter, array: Any) -> View:
        """Raises if `array` does not suit `parameter`."""

    @abc.abstractmethod
    def allocate(self, parameter: Parameter, shape: Shape) -> tuple[Any, View]:
        """Makes a result on the device of the arrays viewed so far."""

    def on_stream(
        self, device: int, stream: int | None
    ) -> contextlib.AbstractContextManager[int]:
        """Gives the stream to launch on, and makes allocations belong to it."""
        return contextlib.nullcontext(stream or 0)

    @abc.abstractmethod
    def finish(self) -> None:
        """Follows a successful launch."""


# A library's module, its array class, its name in messages, and our adapter.
_LIBRARIES = (
    ("torch", "Tensor", "PyTorch", "TorchArrays"),
    ("numpy", "ndarray", "NumPy", "NumpyArrays"),
    ("numpy", "generic", "NumPy", "NumpyArrays"),
    ("cupy", "ndarray", "CuPy", "CupyArrays"),
    ("jax", "Array", "JAX", "JaxArrays"),
)


def _library_of(parameter: Parameter, array: Any) -> tuple[str, str, str]:
    # A library that nobody has imported cannot have made the array.
    for module, array_class, title, adapter in _LIBRARIES:
        if isinstance(array, getattr(sys.modules.get(module), array_class, ())):
            return module, title, adapter
    raise parameter.refuse(
        "be a PyTorch, CuPy, JAX or NumPy array", f"has type {type(array).__name__}"
    )


def arrays_for(tensors: Sequence[tuple[Parameter, Any]]) -> Arrays:
    """The adapter for the one library that made all the `tensors`."""
    libraries = [_library_of(*tensor) for tensor in tensors]
    module, title, adapter = libraries[0] if tensors else ("numpy", "", "NumpyArrays")
    for (parameter, _), (_, other, _) in zip(tensors, libraries, strict=True):
        if other != title:
            first = tensors[0][0].name
            raise parameter.refuse(
                f"come from {title}, as '{first}' does", f"comes from {other}"
            )
    arrays: Arrays = getattr(importlib.import_module(f"heddle._{module}"), adapter)()
    return arrays


def element_strides(parameter: Parameter, array: Any) -> Shape:
    """Converts the strides of a NumPy or CuPy array, which count bytes."""
    if any(
        stride % array.itemsize and extent > 1
        for stride, extent in zip(array.strides, array.shape, strict=True)
    ):
        raise parameter.refuse(
            f"have strides that are multiples of {array.itemsize} bytes",
            f"has {array.strides}",
        )
    return tuple(stride // array.itemsize for stride in array.strides)


def numpy_dtype(element: Type) -> Any:
    """The dtype for NumPy, CuPy or JAX; ml_dtypes has those that NumPy lacks."""
    if element not in (Type.bf16, Type.f8e4m3, Type.f8e5m2):
        return element.dtype_name
    try:
        return getattr(importlib.import_module("ml_dtypes"), element.dtype_name)
    except ImportError as error:
        raise Error(f"a {element.name} result needs the package ml_dtypes") from error
