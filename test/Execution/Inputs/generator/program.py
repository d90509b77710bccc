"""A program under construction: its sizes, tensors, statements and cost.

Sizes are drawn first, so that every subscript can be kept inside its tensor.
In the text, `@i` marks a bare subscript, from which `i` can take its range.
"""

import re
from dataclasses import dataclass, replace
from math import prod

MOST_TERMS = 300_000
INDEX_NAMES = "ijklmnpqrabcduvwxyz"
TYPES = {
    "float": ["f32"] * 7 + ["bf16"] * 3 + ["f16", "f16", "f64", "f8e4m3", "f8e5m2"],
    "int": ["i32", "i32", "i32", "i64", "i8", "u8"],
    "bool": ["bool"],
}


class TooCostly(Exception):
    """The program would be slow, so another is drawn."""


@dataclass(frozen=True)
class Dim:
    text: str
    value: int

    @property
    def factor(self):
        return f"({self.text})" if " " in self.text else self.text


@dataclass(frozen=True)
class Index:
    name: str
    # Its values lie in this dimension.
    dim: Dim
    # Its range if that is not the whole dimension, and the average length of that.
    span: str = ""
    length: float = 0

    @property
    def trips(self):
        return max(self.length if self.span else self.dim.value, 1)


@dataclass(frozen=True)
class Scope:
    """The indices that an expression may use, and how often it is evaluated."""

    indices: tuple = ()
    repeats: float = 1
    # Every bound name, including those that the expression is not to use.
    names: str = ""

    def enter(self, *indices):
        return Scope(
            (*self.indices, *indices),
            self.repeats * prod(x.trips for x in indices),
            self.names + "".join(x.name for x in indices),
        )

    def only(self, indices):
        return replace(self, indices=tuple(indices))


@dataclass(eq=False)
class Tensor:
    name: str
    role: str  # input, inout, table (an input of subscripts), let or result
    kind: str  # float, int or bool
    type: str
    dims: list
    data: object = None
    # How many elements are read, and the terms in one with everything inlined.
    reads: float = 0
    terms: float = 1

    @property
    def shape(self):
        return [dim.value for dim in self.dims]

    @property
    def count(self):
        return prod(self.shape)

    def declaration(self):
        shape = brackets(dim.text for dim in self.dims)
        return f"{'inout ' * (self.role == 'inout')}{self.name}: {self.type}{shape}"


def brackets(items):
    text = ", ".join(items)
    return f"[{text}]" if text else ""


def element(tensor, indices):
    return tensor.name + brackets(f"@{x.name}" for x in indices)


def mentions(text, name):
    return re.search(rf"\b{name}\b", text) is not None


def binder(index, body, is_explicit):
    if index.span:
        return f"{index.name} in {index.span}"
    # A stencil's input, or the starts of ragged rows, would offer too long a range.
    is_explicit |= " - " in index.dim.text
    is_explicit |= bool(re.search(rf"J\d+\[{index.name} \+ 1\]", body))
    if is_explicit or not re.search(rf"@{index.name}\b", body):
        return f"{index.name} in 0..{index.dim.text}"
    return index.name


def draw_sizes(rng):
    tiny = [1, 2, 2, 3, 3, 4, 5]
    if rng.random() < 0.15:
        long = rng.choice([2048, 2049, 4096, 4099, 8200, 16385, 32768, 70000])
        values = [rng.choice([long, rng.randint(2000, long)]), *rng.choices(tiny, k=2)]
    else:
        odd, whole = [7, 9, 13, 17, 31, 33, 37], [8, 8, 16, 24, 32, 40, 64]
        large = [65, 96, 127, 128, 129, 200, 256, 257, 264, 513, 1000, 1024, 1025]
        pools = [large + whole, odd + whole + large[:5], tiny + odd[:3] + whole[:3]]
        values = [rng.choice(pool) for pool in pools]
    if rng.random() < 0.14:
        values[rng.randrange(3)] = rng.choice([0, 1])
    return [Dim(x, n) for x, n in zip(rng.sample("MNK", 3), values, strict=True)]


class Program:
    def __init__(self, rng, dims, has_long_scans):
        self.rng = rng
        self.dims = dims
        self.has_long_scans = has_long_scans
        self.named_dims = list(dims)
        self.tensors = []
        self.lines = []
        self.terms = 0
        self.inlined_terms = 0
        self.result_indices = []
        self.is_repeatable = True

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *choices):
        return self.rng.choice(choices)

    def shuffled(self, items):
        return self.rng.sample(list(items), len(items))

    def spend(self, terms):
        self.terms += terms
        if self.terms > MOST_TERMS:
            raise TooCostly

    def note_read(self, tensor, repeats):
        tensor.reads += repeats
        self.inlined_terms += repeats * tensor.terms
        self.spend(repeats)

    def new_size(self, value):
        self.named_dims.append(Dim(f"Z{len(self.named_dims) - 3}", value))
        return self.named_dims[-1]

    def new_indices(self, dims, taken=""):
        free = [x for x in INDEX_NAMES if x not in taken]
        if len(free) < len(dims):
            raise TooCostly
        return [Index(x, dim) for x, dim in zip(free, dims, strict=False)]

    def new_tensor(self, role, kind, dims, type=None, data=None):
        prefix = {"let": "t", "result": "Y", "table": "J"}.get(role, "X")
        type = type or self.rng.choice(TYPES[kind])
        tensor = Tensor(f"{prefix}{len(self.tensors)}", role, kind, type, dims, data)
        if tensor.count > MOST_TERMS:
            raise TooCostly
        self.tensors.append(tensor)
        return tensor

    def new_table(self, dims, data):
        types = ["i32", "i32", "i64"]
        if all(0 <= x < 128 for x in data):
            types.append(self.pick("i8", "u8"))
        return self.new_tensor("table", "int", dims, self.pick(*types), data)

    def define(self, indices, kind, body, role=None):
        """Adds a statement that defines a `let` or a result, and returns that."""
        role = role or self.pick("let", "let", "result")
        stored = kind
        if role == "result" and self.chance(0.06):
            stored = self.pick(*TYPES)
        tensor = self.new_tensor(role, stored, [x.dim for x in indices])
        self.spend(tensor.count)
        if role == "let":
            tensor.terms = 1 + self.inlined_terms / max(tensor.count, 1)
            binders = brackets(binder(x, body, self.chance(0.1)) for x in indices)
            self.add(f"let {tensor.name}{binders} = {body}")
        else:
            self.result_indices += [x.name for x in indices]
            self.add(f"{element(tensor, indices)} = {body}")
        return tensor

    def add(self, line):
        self.lines.append(line.replace("@", ""))
        self.inlined_terms = 0

    def with_role(self, *roles):
        return [x for x in self.tensors if x.role in roles]

    def inputs(self):
        return self.with_role("input", "inout")

    def sizes(self):
        source = self.source()
        return {x.text: x.value for x in self.named_dims if mentions(source, x.text)}

    def declare_sizes(self):
        """Adds an unread input for each size that no input's shape gives."""
        inputs = self.with_role("input", "inout", "table")
        for dim in self.named_dims:
            if dim.text in self.sizes() and not any(dim in x.dims for x in inputs):
                self.new_tensor("input", "bool", [dim])

    def source(self):
        inputs, results = (
            ", ".join(x.declaration() for x in self.with_role(*roles))
            for roles in (["input", "inout", "table"], ["result"])
        )
        body = "".join(f"  {line}\n" for line in self.lines)
        return f"kernel f({inputs}) -> ({results}) {{\n{body}}}\n"
