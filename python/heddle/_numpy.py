"""NumPy arrays, with conversions for the float types that NumPy lacks."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import HOST, Arrays, Shape, View, element_strides, numpy_dtype
from ._signature import Parameter, Role, Type

_STORAGE = {Type.bf16: np.uint16, Type.f8e4m3: np.uint8, Type.f8e5m2: np.uint8}


def _narrow(array: Any, element: Type) -> Any:
    codes = _native.narrow(array.astype(np.float64).tobytes(), element)
    storage = _STORAGE[element]
    return np.frombuffer(codes, np.uint16).astype(storage).reshape(array.shape)


def _widen(codes: Any, element: Type) -> Any:
    bits = codes.ravel().astype(np.uint32)
    if element == Type.bf16:
        values = (bits << 16).view(np.float32)
    elif element == Type.f8e5m2:
        values = (bits << 8).astype(np.uint16).view(np.float16).astype(np.float32)
    else:
        # With its fields moved into an f16's, the value is 256 times too small.
        half = ((bits & 0x80) << 8 | (bits & 0x7F) << 7).astype(np.uint16)
        values = half.view(np.float16).astype(np.float32) * 256
        values[bits & 0x7F == 0x7F] = np.nan
    return values.reshape(codes.shape)


def _view_of(parameter: Parameter, array: Any) -> View:
    return View(array.ctypes.data, HOST, array.shape, element_strides(parameter, array))


class NumpyArrays(Arrays):
    def __init__(self) -> None:
        self._uses_ml_dtypes = False
        # Each array, with what the kernel sees in its place.
        self._copies: list[tuple[Parameter, Any, Any]] = []

    def view(self, parameter: Parameter, array: Any) -> View:
        if parameter.is_written and not array.flags.writeable:
            raise parameter.refuse("be writable", "is read-only")
        if parameter.type in _STORAGE and array.dtype.name.startswith(
            ("float16", "float32", "float64", "int", "uint")
        ):
            return self._substitute(parameter, array, self._convert(parameter, array))
        parameter.check_dtype(str(array.dtype))
        self._uses_ml_dtypes |= parameter.type in _STORAGE
        if isinstance(array, np.generic):
            return self._substitute(parameter, array, np.array(array))
        return _view_of(parameter, array)

    def _substitute(self, parameter: Parameter, array: Any, copy: Any) -> View:
        self._copies.append((parameter, array, copy))
        return _view_of(parameter, copy)

    def _convert(self, parameter: Parameter, array: Any) -> Any:
        element = parameter.type
        if parameter.is_written and array.dtype.name not in ("float32", "float64"):
            raise parameter.refuse(
                f"have type {element.name}, float32 or float64", f"has {array.dtype}"
            )
        if parameter.role == Role.RESULT:
            return np.empty(array.shape, _STORAGE[element])
        codes = _narrow(array, element)
        if array.dtype.kind != "f":
            # Python's own numbers compare exactly, even beyond 2 ** 53.
            lost = array.astype(object) != _widen(codes, element).astype(object)
            if np.any(lost):
                raise parameter.refuse(
                    f"have values that {element.name} holds", f"has {array[lost][0]}"
                )
        return codes

    def allocate(self, parameter: Parameter, shape: Shape) -> tuple[Any, View]:
        widened = parameter.type in _STORAGE and not self._uses_ml_dtypes
        array = np.empty(shape, np.float32 if widened else numpy_dtype(parameter.type))
        return array, self.view(parameter, array)

    def finish(self) -> None:
        for parameter, array, codes in self._copies:
            if parameter.is_written:
                array[...] = _widen(codes, parameter.type)
