"""CuPy arrays."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import cupy

from ._arrays import Arrays, Shape, View, element_strides, numpy_dtype
from ._native import Error
from ._signature import Parameter


class _ForeignStream(NamedTuple):
    handle: int

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle


def _wrap_stream(handle: int) -> Any:
    if handle == 0:
        return cupy.cuda.Stream.null
    if hasattr(cupy.cuda.Stream, "from_external"):  # Since CuPy 14.
        return cupy.cuda.Stream.from_external(_ForeignStream(handle))
    return cupy.cuda.ExternalStream(handle)


class CupyArrays(Arrays):
    def view(self, parameter: Parameter, array: Any) -> View:
        parameter.check_dtype(str(array.dtype))
        strides = element_strides(parameter, array)
        return View(array.data.ptr, array.device.id, array.shape, strides)

    def allocate(self, parameter: Parameter, shape: Shape) -> tuple[Any, View]:
        try:
            array = cupy.empty(shape, numpy_dtype(parameter.type))
        except (TypeError, ValueError) as error:
            raise Error(f"CuPy cannot make '{parameter.name}': {error}") from error
        return array, self.view(parameter, array)

    @contextlib.contextmanager
    def on_stream(self, device: int, stream: int | None) -> Iterator[int]:
        with cupy.cuda.Device(device):
            if stream is None:
                yield cupy.cuda.get_current_stream().ptr
            else:
                with _wrap_stream(stream):
                    yield stream

    def finish(self) -> None:
        """CuPy orders its work by the stream alone."""
