from collections.abc import Callable
from typing import Any

from typing_extensions import Self

version: str

class Error(Exception): ...

class Kernel:
    def __call__(
        self,
        /,
        *inputs: Any,
        out: Any = None,
        sizes: dict[str, int] | None = None,
        stream: Any = None,
        **named: Any,
    ) -> Any:
        """Runs calls on ordinary PyTorch tensors, and leaves others to `_call`."""

    @classmethod
    def _open(cls, name: bytes, source: bytes | None, /) -> list[Self]:
        """A program's kernels. Without `source`, `name` is a file to read."""

    def _signature(self) -> tuple[str, list[tuple[str, int, int, int]]]: ...
    def _variant_count(self) -> int: ...
    def _result_shapes(
        self, views: list[Any], sizes: dict[str, int] | None, /
    ) -> list[tuple[int, ...]]: ...
    def _launch(
        self, views: list[Any], sizes: dict[str, int] | None, stream: int, /
    ) -> None:
        """`views` has a number for each scalar and a `View` for each tensor."""

    def _tune(
        self,
        views: list[Any],
        sizes: dict[str, int] | None,
        stream: int,
        seconds: float,
        /,
    ) -> str: ...

def synchronize() -> None: ...
def narrow(doubles: bytes, type: int, /) -> bytes:
    """Rounds each value to a narrow float type, whose bits fill a uint16."""

def enable_torch(
    tensor: type,
    parameter: type,
    dtypes: tuple[object, ...],
    current_stream: Callable[[int], int] | None,
    increment_version: Callable[[tuple[Any, ...]], None],
    /,
) -> None: ...
