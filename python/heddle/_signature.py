"""A kernel's parameters. The enumerations have heddle.h's values."""

import enum
from typing import NamedTuple

from ._native import Error

_DTYPE_NAMES = (
    "float64 float32 float16 bfloat16 float8_e4m3fn float8_e5m2 "
    "int64 int32 int8 uint8 bool"
)


class Type(enum.IntEnum):
    f64, f32, f16, bf16, f8e4m3, f8e5m2 = 0, 1, 2, 3, 4, 5
    i64, i32, i8, u8, bool = 6, 7, 8, 9, 10

    @property
    def dtype_name(self) -> str:
        """What all the array libraries call this type."""
        return _DTYPE_NAMES.split()[self]


class Role(enum.IntEnum):
    INPUT = 0
    SCALAR = 1
    INOUT = 2
    RESULT = 3


class Parameter(NamedTuple):
    name: str
    role: Role
    type: Type
    rank: int

    @property
    def is_written(self) -> bool:
        return self.role in (Role.INOUT, Role.RESULT)

    def refuse(self, wanted: str, found: str) -> Error:
        return Error(f"'{self.name}' must {wanted}, but {found}")

    def check_dtype(self, name: str) -> None:
        if name != self.type.dtype_name:
            raise self.refuse(f"have type {self.type.name}", f"has {name}")

    def check_rank(self, rank: int) -> None:
        if rank != self.rank:
            raise self.refuse(f"have rank {self.rank}", f"has rank {rank}")
