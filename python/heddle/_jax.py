"""JAX arrays. JAX does not share its streams, so a call waits on both sides."""

import math
from typing import Any

import jax

from ._arrays import HOST, Arrays, Shape, View, numpy_dtype
from ._native import synchronize
from ._signature import Parameter


def _strides_of(array: Any) -> Shape:
    layout = getattr(getattr(array, "format", None), "layout", None)
    order = list(getattr(layout, "major_to_minor", range(array.ndim)))
    return tuple(
        math.prod(array.shape[minor] for minor in order[order.index(axis) + 1 :])
        for axis in range(array.ndim)
    )


class JaxArrays(Arrays):
    def __init__(self) -> None:
        self._device: Any = None

    def view(self, parameter: Parameter, array: Any) -> View:
        if isinstance(array, jax.core.Tracer):
            raise parameter.refuse("be a concrete array", "is being traced by JAX")
        if parameter.is_written:
            raise parameter.refuse("be writable", "is a JAX array, which is immutable")
        if array.is_deleted():
            raise parameter.refuse("hold its values", "has been deleted or donated")
        parameter.check_dtype(str(array.dtype))
        if (count := len(array.devices())) != 1:
            raise parameter.refuse("be on one device", f"is on {count}")
        (self._device,) = array.devices()
        if self._device.platform not in ("cpu", "gpu", "cuda"):
            raise parameter.refuse("be on cuda or cpu", f"is on {self._device}")
        return self._view_of(array)

    def _view_of(self, array: Any) -> View:
        array.block_until_ready()
        on_host = self._device.platform == "cpu"
        device = HOST if on_host else self._device.local_hardware_id
        address = array.unsafe_buffer_pointer() if array.size else 0
        return View(address, device, array.shape, _strides_of(array))

    def allocate(self, parameter: Parameter, shape: Shape) -> tuple[Any, View]:
        dtype = numpy_dtype(parameter.type)
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise parameter.refuse(
                f"have type {parameter.type.name}", "jax_enable_x64 is off"
            )
        # Nobody sees this buffer until it is filled. JAX may share a constant of
        # rank 0 between arrays, hence the copy.
        array = jax.numpy.zeros(shape, dtype, device=self._device)
        if not shape:
            array = jax.numpy.copy(array)
        return array, self._view_of(array)

    def finish(self) -> None:
        if self._device.platform != "cpu":
            synchronize()
