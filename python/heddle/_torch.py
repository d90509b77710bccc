"""PyTorch tensors. After the first call, the extension takes the usual ones."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch

from . import _native
from ._arrays import HOST, Arrays, Shape, View
from ._signature import Parameter, Type

DTYPES = tuple(getattr(torch, element.dtype_name) for element in Type)
# A build without CUDA lacks this.
_current_stream: Any = getattr(torch._C, "_cuda_getCurrentRawStream", None)

_native.enable_torch(
    torch.Tensor,
    torch.nn.Parameter,
    DTYPES,
    _current_stream,
    torch._C._increment_version,
)


def check_dtype(parameter: Parameter, tensor: Any) -> None:
    parameter.check_dtype(str(tensor.dtype).removeprefix("torch."))


def _view_of(tensor: Any) -> View:
    shape = tuple(tensor.shape)
    return View(tensor.data_ptr(), tensor.get_device(), shape, tensor.stride())


class TorchArrays(Arrays):
    def __init__(self) -> None:
        self._device: Any = None
        self._written: list[Any] = []

    def view(self, parameter: Parameter, array: Any) -> View:
        check_dtype(parameter, array)
        if not (array.is_cuda or array.is_cpu):
            raise parameter.refuse("be on cuda or cpu", f"is on {array.device}")
        if array.layout != torch.strided or array.is_nested:
            found = "nested" if array.is_nested else array.layout
            raise parameter.refuse("be a strided tensor", f"is {found}")
        if type(array).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise parameter.refuse("own its memory", f"is a {type(array).__name__}")
        if array.is_neg():
            raise parameter.refuse("hold its values", "awaits resolve_neg()")
        if parameter.is_written:
            if array.requires_grad and torch.is_grad_enabled():
                raise parameter.refuse("be writable", "requires a gradient")
            self._written.append(array)
        self._device = array.device
        return _view_of(array)

    def allocate(self, parameter: Parameter, shape: Shape) -> tuple[Any, View]:
        tensor = torch.empty(shape, dtype=DTYPES[parameter.type], device=self._device)
        return tensor, _view_of(tensor)

    @contextlib.contextmanager
    def on_stream(self, device: int, stream: int | None) -> Iterator[int]:
        if device == HOST:
            yield 0
        elif stream is None:
            yield _current_stream(device)
        else:
            with torch.cuda.stream(
                torch.cuda.ExternalStream(stream, device=self._device)
                if stream
                else torch.cuda.default_stream(device)
            ):
                yield stream

    def finish(self) -> None:
        torch._C._increment_version(self._written)
