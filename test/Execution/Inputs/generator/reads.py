"""Reads of tensors, and ranges of indices, that stay inside their dimensions."""

from dataclasses import replace

from generator.program import Dim, brackets, element

PADDING = {
    "float": ["0", "0", "1", "-0.5", "2.5"],
    "int": ["0", "0", "1", "-3", "7"],
    "bool": ["false", "true"],
}


def offset(text, amount):
    return f"{text} {'-' if amount < 0 else '+'} {abs(amount)}" if amount else text


def table(p, indices, low, high):
    """Reads a new input whose values are in `low..high`, some of them often."""
    count = 1
    for index in indices:
        count *= index.dim.value
    p.spend(count)
    values = range(low, high)
    if p.chance(0.3):
        values = [low, high - 1, *p.rng.choices(values, k=3)]
    dims = [x.dim for x in indices]
    return element(p.new_table(dims, p.rng.choices(values, k=count)), indices)


def indirect(p, dim, index, scope):
    """Returns a subscript that varies with `index`, and whether it may be outside."""
    if dim.value == 0 or p.chance(0.15):
        if p.chance(0.5):
            return table(p, [index], -2, dim.value + 2), True
        return p.pick(f"2 * {index.name} + 1", f"{index.name} - 1"), True
    if p.chance(0.25):
        return f"{p.pick('', '3 * ')}{index.name} % {dim.factor}", False
    others = [x for x in scope.indices if x != index and p.chance(0.1)]
    return table(p, [*others, index], 0, dim.value), False


def subscript(p, dim, scope, used):
    """Returns a subscript of `dim`, and whether it may be outside."""
    matches = [x for x in scope.indices if x.dim == dim]
    fresh = [x for x in matches if x not in used]
    if not fresh and not (matches and p.chance(0.5)):
        if scope.indices and p.chance(0.8):
            return indirect(p, dim, p.pick(*scope.indices), scope)
        return p.pick("0", f"{dim.text} - 1", f"{dim.factor} // 2"), dim.value == 0
    # The innermost index first, so that a reduction's body depends on it.
    index = fresh[-1] if fresh and p.chance(0.9) else p.pick(*matches)
    used.append(index)
    x, n = index.name, dim.factor
    if p.chance(0.82):
        return f"@{x}", False
    if p.chance(0.4):
        return offset(x, p.pick(-8, -3, -2, -1, -1, 1, 1, 2, 4)), True
    if p.chance(0.5):
        forms = [f"{n} - 1 - {x}", f"({x} + 3) % {n}", f"{x} // 4", f"{x} % 3"]
        return p.pick(*forms), False
    return indirect(p, dim, index, scope)


def access(p, tensor, scope, subscripts, is_padded):
    p.note_read(tensor, scope.repeats)
    text = tensor.name + brackets(subscripts)
    if not is_padded:
        return text
    # The tensor that `pad` wraps gives no range.
    return f"pad({text.replace('@', '')}, {p.pick(*PADDING[tensor.kind])})"


def read(p, tensor, scope):
    used, gathered = [], None
    last = scope.indices[-1] if scope.indices else None
    if last and last.span and tensor.dims and last.dim not in tensor.dims:
        # As a sparse product reads its dense operand.
        dims = [x.dim for x in scope.indices]
        axes = p.shuffled(range(len(tensor.dims)))
        gathered = min(axes, key=lambda axis: tensor.dims[axis] in dims)
    pairs = [
        indirect(p, dim, last, scope)
        if axis == gathered
        else subscript(p, dim, scope, used)
        for axis, dim in enumerate(tensor.dims)
    ]
    return access(p, tensor, scope, [x for x, _ in pairs], any(x for _, x in pairs))


def choose_tensor(p, kind, scope):
    """Returns a tensor of `kind`, most often one that the scope's indices fit."""
    dims = [x.dim for x in scope.indices]
    known = [x for x in p.tensors if x.kind == kind and x.role != "table"]
    fitting = [x for x in known if all(dim in dims for dim in x.dims)]
    if known and p.chance(0.15):
        return p.pick(*known)
    if fitting and p.chance(0.6):
        return p.pick(*fitting, *[x for x in fitting if x.role == "let"] * 2)
    kept = [dim for dim in dims[:-1] if p.chance(0.6)] + dims[-1:]
    if p.chance(0.2):
        kept = p.shuffled(dims)[: p.pick(0, 1, 1)]
    return p.new_tensor("input", kind, p.shuffled(kept) if p.chance(0.3) else kept)


def prefix_range(p, index, name):
    """The range of a scan or a triangle, along `index`."""
    i, n = index.name, index.dim.text
    spans = [f"0..{i} + 1"] * 4 + [f"0..{i}", f"{i}..{n}", f"{i} + 1..{n}"] * 2
    spans += [f"2..{i} + 1", f"0..{i} - 2", f"{i} + 3..{n}", f"{i}..{n} - 1"]
    spans += [f"0..min({i} + 3, {n})"]
    return replace(index, name=name, span=p.pick(*spans), length=index.dim.value / 2)


def window_range(p, index, name):
    i, n = index.name, index.dim.text
    before, after = p.pick(0, 1, 2, 7, 40), p.pick(0, 1, 1, 2, 5)
    span = f"max({offset(i, -before)}, 0)..min({offset(i, after)}, {n})"
    length = min(before + after, index.dim.value)
    return replace(index, name=name, span=span, length=length)


def ragged_range(p, row, name):
    """The range of a row of a compressed matrix: many are empty, and a few long."""
    rows = row.dim.value
    usual = p.pick([0, 0, 0, 1], [0, 1, 2, 3, 5], [0, 0, 4, 9, 33], [8])
    lengths = p.rng.choices(usual, k=rows)
    for _ in range(p.pick(0, 1, 2, 3) if rows else 0):
        long = p.pick(0, rows - 1, p.rng.randrange(rows))
        lengths[long] = p.rng.randint(100, 700)
    starts = [p.pick(0, 0, 0, 3)]
    for length in lengths:
        starts.append(starts[-1] + length)
    start = p.new_table([Dim(f"{row.dim.text} + 1", rows + 1)], starts).name
    span = f"{start}[{row.name}]..{start}[{row.name} + 1]"
    dim = p.new_size(starts[-1] + p.pick(0, 0, 0, 5))
    return replace(row, name=name, dim=dim, span=span, length=dim.value / max(rows, 1))


def table_range(p, row, dim, name):
    """A range with arbitrary ends, which overlap and are often reversed."""
    low, high = (table(p, [row], 0, dim.value + 1).replace("@", "") for _ in "lh")
    span = p.pick(
        f"{low}..{high}", f"{low}..{high}", f"0..{high}", f"{low}..{dim.text}"
    )
    return replace(row, name=name, dim=dim, span=span, length=dim.value / 2)


def inner_index(p, scope, dim=None, shape=None):
    """Returns a new index, whose range may depend on those in scope."""
    (index,) = p.new_indices([dim or p.pick(*p.dims)], scope.names)
    shape = shape or p.pick(*["whole"] * 9, "part", "prefix", "window", "table")
    if shape == "part":
        n = index.dim.text
        span = p.pick(f"1..{n}", f"0..{n} - 3", f"({n}) // 2..{n}", f"8..{n}")
        return replace(index, span=span, length=index.dim.value)
    if shape == "whole" or not scope.indices:
        return index
    outer = p.pick(*([x for x in scope.indices if x.dim == dim] or scope.indices))
    if shape == "table":
        return table_range(p, outer, index.dim, index.name)
    make = {"prefix": prefix_range, "window": window_range, "ragged": ragged_range}
    return make[shape](p, outer, index.name)
