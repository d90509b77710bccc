"""Kernels as PyTorch custom operators."""

from typing import Any

import torch

from ._arrays import HOST, View
from ._kernel import Kernel, pack_results
from ._native import Error
from ._signature import Parameter, Role, Type
from ._torch import DTYPES, check_dtype

__all__ = ["register"]


def register(
    kernel: Kernel, name: str | None = None, *, sizes: dict[str, int] | None = None
) -> Any:
    """Makes `kernel` an operator that torch.compile can trace, and returns it.

    `name` is `namespace::operator`, and the namespace is `heddle` if it has none.
    `sizes` gives those that no input decides.
    """
    if all(parameter.role == Role.SCALAR for parameter in kernel.inputs):
        raise Error(f"'{kernel.name}' needs a tensor input to be a PyTorch operator")
    name = name or kernel.name
    sizes = dict(sizes) if sizes else None

    def run(*inputs: Any) -> Any:
        return kernel(*inputs, sizes=sizes)

    def run_fake(*inputs: Any) -> Any:
        views = [_fake_view(*pair) for pair in zip(kernel.inputs, inputs, strict=True)]
        shapes = kernel._result_shapes(views, sizes)
        first = next(value for value in inputs if isinstance(value, torch.Tensor))
        return pack_results(
            [
                first.new_empty(shape, dtype=DTYPES[result.type])
                for result, shape in zip(kernel.results, shapes, strict=True)
            ]
        )

    operator = torch.library.custom_op(
        name if "::" in name else f"heddle::{name}",
        run,
        mutates_args=[p.name for p in kernel.inputs if p.role == Role.INOUT],
        schema=_schema(kernel),
    )
    operator.register_fake(run_fake)
    return operator


def _fake_view(parameter: Parameter, value: Any) -> View | int:
    if parameter.role == Role.SCALAR:
        return 0  # No shape depends on a scalar.
    check_dtype(parameter, value)
    parameter.check_rank(value.dim())
    # int() makes PyTorch specialise its graph on a symbolic extent.
    shape = tuple(int(extent) for extent in value.shape)
    return View(0, HOST, shape, (0,) * len(shape))


def _schema(kernel: Kernel) -> str:
    def type_of(number: int, parameter: Parameter) -> str:
        if parameter.role != Role.SCALAR:
            return f"Tensor(a{number}!)" if parameter.is_written else "Tensor"
        if parameter.type == Type.bool:
            return "bool"
        return "float" if parameter.type < Type.i64 else "int"

    inputs = [f"{type_of(*pair)} {pair[1].name}" for pair in enumerate(kernel.inputs)]
    results = ", ".join("Tensor" for _ in kernel.results)
    if len(kernel.results) != 1:
        results = f"({results})"
    return f"({', '.join(inputs)}) -> {results}"
