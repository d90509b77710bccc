"""Calls, in their general form."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from typing import Any

from . import _native
from ._arrays import HOST, Arrays, View, arrays_for
from ._native import Error
from ._signature import Parameter, Role, Type


class Kernel(_native.Kernel):
    """Call it as `kernel(*inputs, out=None, sizes=None, stream=None)`."""

    @functools.cached_property
    def name(self) -> str:
        return self._signature()[0]

    @functools.cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(name, Role(role), Type(element), rank)
            for name, role, element, rank in self._signature()[1]
        )

    @functools.cached_property
    def inputs(self) -> tuple[Parameter, ...]:
        return tuple(p for p in self.parameters if p.role != Role.RESULT)

    @functools.cached_property
    def results(self) -> tuple[Parameter, ...]:
        return self.parameters[len(self.inputs) :]

    @property
    def variant_count(self) -> int:
        """How many variants calls have needed so far."""
        return self._variant_count()

    def tune(
        self,
        /,
        *inputs: Any,
        out: Any = None,
        sizes: dict[str, int] | None = None,
        stream: Any = None,
        seconds: float = 10,
        **named: Any,
    ) -> str:
        """Finds the fastest schedule for such calls, and writes no argument.

        Later calls and processes use it. KeyboardInterrupt keeps the best so far.
        """
        with self._bind(inputs, named, out, sizes, stream) as (_, _, views, handle):
            return self._tune(views, sizes, handle, seconds)

    def __repr__(self) -> str:
        return f"<heddle.Kernel {self.name}({_names(self.inputs)})>"

    def _call(
        self,
        /,
        *inputs: Any,
        out: Any = None,
        sizes: dict[str, int] | None = None,
        stream: Any = None,
        **named: Any,
    ) -> Any:
        with self._bind(inputs, named, out, sizes, stream) as bound:
            arrays, results, views, handle = bound
            self._launch(views, sizes, handle)
        arrays.finish()
        return pack_results(results)

    @contextlib.contextmanager
    def _bind(
        self,
        inputs: tuple[Any, ...],
        named: dict[str, Any],
        out: Any,
        sizes: dict[str, int] | None,
        stream: Any,
    ) -> Iterator[tuple[Arrays, list[Any], list[Any], int]]:
        """Gives the library, the results, every parameter's view and the stream."""
        results = self._bind_out(out)
        values = self._bind_inputs(inputs, named) + results
        bound = list(zip(self.parameters, values, strict=False))
        arrays = arrays_for([(p, v) for p, v in bound if p.role != Role.SCALAR])
        views = [_view(arrays, parameter, value) for parameter, value in bound]
        device = _common_device(self.parameters, views)
        if stream is not None and device == HOST:
            raise Error("stream= needs tensors on a GPU, but these are on the host")

        with arrays.on_stream(device, _stream_handle(stream)) as handle:
            if not results:
                shapes = self._result_shapes(views, sizes)
                for parameter, shape in zip(self.results, shapes, strict=True):
                    result, view = arrays.allocate(parameter, shape)
                    results.append(result)
                    views.append(view)
            yield arrays, results, views, handle

    def _bind_inputs(
        self, positional: tuple[Any, ...], named: dict[str, Any]
    ) -> list[Any]:
        names = [parameter.name for parameter in self.inputs]
        takes = f"'{self.name}' takes ({_names(self.inputs)}), but"
        if len(positional) > len(names):
            raise Error(f"{takes} got {len(positional)} inputs")
        values = dict(zip(names, positional, strict=False))
        for name in named:
            if name in values or name not in names:
                raise Error(f"{takes} got '{name}'{' twice' if name in values else ''}")
        values |= named
        for name in names:
            if name not in values:
                raise Error(f"{takes} '{name}' is missing")
        return [values[name] for name in names]

    def _bind_out(self, out: Any) -> list[Any]:
        if out is None:
            return []
        results = list(out) if isinstance(out, tuple | list) else [out]
        if len(results) != len(self.results):
            raise Error(
                f"out= must have {len(self.results)} ({_names(self.results)}), "
                f"but has {len(results)}"
            )
        return results


def pack_results(results: list[Any]) -> Any:
    """None, the only result, or a tuple."""
    return results[0] if len(results) == 1 else tuple(results) or None


def _names(parameters: tuple[Parameter, ...]) -> str:
    return ", ".join(parameter.name for parameter in parameters)


def _view(arrays: Arrays, parameter: Parameter, value: Any) -> Any:
    if parameter.role == Role.SCALAR:
        numpy_scalar = getattr(sys.modules.get("numpy"), "generic", ())
        return value.item() if isinstance(value, numpy_scalar) else value
    view = arrays.view(parameter, value)
    parameter.check_rank(len(view.shape))
    return view


def _common_device(parameters: tuple[Parameter, ...], views: list[Any]) -> int:
    def describe(device: int) -> str:
        return "the host" if device == HOST else f"cuda:{device}"

    devices = [
        (parameter, view.device)
        for parameter, view in zip(parameters, views, strict=False)
        if isinstance(view, View)
    ]
    if not devices:
        return HOST
    first, device = devices[0]
    for parameter, other in devices:
        if other != device:
            raise parameter.refuse(
                f"be on {describe(device)}, as '{first.name}' is",
                f"is on {describe(other)}",
            )
    return device


def _stream_handle(stream: Any) -> int | None:
    if stream is None:
        return None
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if type(handle) is not int or not 0 <= handle < 2**64:
        raise Error(f"stream= must be a CUDA stream or its handle, but is {stream!r}")
    return handle
