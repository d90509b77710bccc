"""Families of statements. Each builds on a subject, a tensor that exists already."""

import re
from dataclasses import replace

from generator.expressions import (
    any_kind,
    built_on,
    convert,
    decorate,
    expression,
    leaf,
    reduce,
    reduction,
)
from generator.program import (
    MOST_TERMS,
    Dim,
    Program,
    Scope,
    TooCostly,
    binder,
    brackets,
    draw_sizes,
    element,
)
from generator.reads import access, inner_index, offset, prefix_range, table


def axes_of(p, subject):
    return p.new_indices(subject.dims)


def kind_for(p, subject):
    return subject.kind if p.chance(0.7) else p.pick("float", "int", "int", "bool")


def finish(p, indices, kind, body):
    """Defines a tensor from `body`, with an epilogue, and sometimes permuted."""
    body = decorate(p, kind, body, Scope().enter(*indices), p.pick(0, 1, 1, 2))
    p.define(p.shuffled(indices) if p.chance(0.25) else indices, kind, body)


def split_axes(p, indices):
    """Returns the indices to keep, and at least one to reduce."""
    reduced = p.shuffled(indices)[: p.pick(1, 1, 1, 1, 2, 2, 3)]
    return [x for x in indices if x not in reduced], reduced


def pointwise(p, subject):
    indices = axes_of(p, subject)
    if len(indices) < 4 and p.chance(0.3):
        indices = p.new_indices([*(x.dim for x in indices), p.pick(*p.dims)])
    kind = kind_for(p, subject)
    finish(p, indices, kind, built_on(p, subject, kind, Scope().enter(*indices), 2))


def reductions(p, subject):
    """One reduction or siblings, over any axes, perhaps nested or in a branch."""
    kept, reduced = split_axes(p, axes_of(p, subject))
    scope, kind = Scope().enter(*kept), kind_for(p, subject)
    if len(reduced) > 1 and p.chance(0.4):
        inner = reduction(p, kind, scope.enter(reduced[0]), reduced[1:], subject)
        operator = p.pick("any", "all") if kind == "bool" else p.pick("sum", "max")
        return finish(p, kept, kind, reduce(p, operator, reduced[:1], inner))
    if len(reduced) > 1 and reduced[0].dim == reduced[1].dim and p.chance(0.6):
        reduced[1] = prefix_range(p, reduced[0], reduced[1].name)
    body = reduction(p, kind, scope, reduced, subject, p.pick(0, 1, 2))
    for _ in range(p.pick(0, 0, 1, 1, 2)):
        if p.chance(0.4):
            other = any_kind(p)
            p.define(kept, other, reduction(p, other, scope, reduced, subject))
            continue
        sibling = reduction(p, kind, scope, reduced, subject)
        body = f"({body} {'^' if kind == 'bool' else p.pick(*'+-*')} {sibling})"
    if p.chance(0.2):
        body = f"where({leaf(p, 'bool', scope)}, {body}, {leaf(p, kind, scope)})"
    finish(p, kept, kind, body)


class Rows:
    """Builds reductions that depend on each other, as `let`s or in line."""

    def __init__(self, p, kept, reduced):
        self.p, self.kept, self.reduced = p, kept, reduced
        self.scope = Scope().enter(*kept, *reduced)
        self.is_dense = not any(x.span for x in reduced)
        self.repeats = self.scope.repeats

    def name(self, indices, body, kind="float"):
        tensor = self.p.define(indices, kind, body, "let")
        # The text may be used several times, in every term.
        self.p.note_read(tensor, 2 * self.scope.repeats)
        return element(tensor, indices)

    def term(self, body):
        if self.is_dense and self.p.chance(0.5):
            return self.name(sorted(self.scope.indices, key=lambda x: x.name), body)
        return body

    def total(self, operator, body):
        """Reduces `body` under new names, so that it may stand beside the old."""
        self.p.spend(self.scope.repeats)
        self.p.inlined_terms += self.scope.repeats
        taken = self.scope.names + "".join(re.findall(r"\b[a-z]\b", body))
        fresh = self.p.new_indices([x.dim for x in self.reduced], taken)
        renamed = []
        for old, new in zip(self.reduced, fresh, strict=True):
            body = re.sub(rf"\b{old.name}\b", new.name, body)
            renamed.append(replace(old, name=new.name))
        return reduce(self.p, operator, renamed, body)

    def can_repeat(self):
        """Whether a reduction may stand in each term, where it may not be hoisted."""
        if self.is_dense:
            return True
        longest = min(self.reduced[0].dim.value, 700)
        self.repeats *= longest
        return self.repeats < MOST_TERMS

    def statistic(self, operator, body):
        if self.p.chance(0.35) and self.can_repeat():
            return self.total(operator, body)
        self.p.spend(self.scope.repeats)
        self.p.inlined_terms += self.scope.repeats
        return self.name(self.kept, reduce(self.p, operator, self.reduced, body))

    def factor(self):
        return leaf(self.p, "float", self.scope)


def softmax(p, rows, x):
    """Returns values for each term and for each row, of which one will be used."""
    if p.chance(0.4):
        x = f"({x} * {p.pick('0.125', '8', '-30', rows.factor())})"
    if p.chance(0.35):
        # Sometimes whole rows are masked, and give NaN.
        first = f" or {rows.reduced[0].name} == 0" * p.chance(0.7)
        x = f"where({leaf(p, 'bool', rows.scope)}{first}, {x}, -inf)"
    x = rows.term(x)
    top = rows.statistic("max", x)
    # The near misses must not be taken for an online softmax as they stand.
    forms = ["exp({} - {})"] * 8 + ["exp2({} - {})", "exp(({} - {}) * 0.5)"]
    forms += ["exp({} - {} - 1)", "exp({} - abs({}))", "sigmoid({} - {})"]
    e = rows.term(p.pick(*forms).format(x, top))
    total = rows.statistic("sum", e)
    if p.chance(0.3):
        weight = p.pick(e, e, f"bf16({e})", f"{e} * {e}")
        return None, f"({rows.total('sum', f'{weight} * {rows.factor()}')} / {total})"
    terms = [f"({e} / {total})"] * 3 + [f"({x} - {top} - log({total}))"]
    return p.pick(*terms), f"({top} + log({total}))"


def moments(p, rows, x):
    x = rows.term(x)
    if p.chance(0.3):
        square = rows.statistic(p.pick("mean", "sum"), f"{x} * {x}")
        return f"({x} * rsqrt({square} + 0.01))", f"sqrt({square} + 0.01)"
    mean = rows.statistic("mean", x)
    centred = rows.term(f"({x} - {mean})")
    spread = p.pick(
        f"{centred} * {centred}", f"{centred} * {centred}", f"abs({centred})"
    )
    variance = rows.statistic("mean", spread)
    return f"({centred} * rsqrt({variance} + 0.01))", f"({variance} + {mean})"


def extremes(p, rows, x):
    x = rows.term(x)
    low, high = rows.statistic("min", x), rows.statistic("max", x)
    if p.chance(0.5):
        return None, f"f32({rows.total('sum', f'{x} > ({low} + {high}) / 2')})"
    return f"(({x} - {low}) / ({high} - {low} + 1))", f"({high} - {low})"


def normalise(p, rows, subject):
    x = built_on(p, subject, "float", rows.scope, p.pick(0, 0, 1))
    term, row = p.pick(softmax, softmax, softmax, moments, moments, extremes)(
        p, rows, x
    )
    if not term or p.chance(0.25):
        finish(p, rows.kept, "float", row)
    if not term:
        return
    if rows.is_dense and p.chance(0.8):
        finish(p, sorted(rows.scope.indices, key=lambda x: x.name), "float", term)
    else:
        body = rows.total(p.pick("sum", "sum", "max"), f"{term} * {rows.factor()}")
        finish(p, rows.kept, "float", body)


def dependent(p, subject):
    normalise(p, Rows(p, *split_axes(p, axes_of(p, subject))), subject)


def scan(p, subject):
    indices = axes_of(p, subject)
    along = p.pick(*indices)
    others = Scope().enter(*(x for x in indices if x != along))
    others = replace(others, names=others.names + along.name)
    (fresh,) = p.new_indices([along.dim], others.names)
    index = replace(prefix_range(p, along, fresh.name), length=along.dim.value)
    # The language promises linear time for these two ranges only.
    i, n = along.name, along.dim.text
    if not (p.has_long_scans and index.span in (f"0..{i} + 1", f"{i}..{n}")):
        others = replace(others, repeats=others.repeats * max(along.trips / 4, 1))
    kind = kind_for(p, subject)
    body = reduction(p, kind, others, [index], subject, p.pick(0, 0, 1))
    finish(p, indices, kind, body)


def ranged(p, subject):
    """A reduction over a triangle, a window, or a range that tensors give."""
    shape = p.pick("prefix", "window", "table", "ragged", "ragged", "ragged")
    dims = [x.dim for x in axes_of(p, subject)]
    along = dims.pop(p.rng.randrange(len(dims)))
    row = along if shape in ("prefix", "window") else p.pick(*p.dims)
    kept = p.new_indices([row, *dims[: p.pick(0, 1, 1, 2)]])
    scope = Scope().enter(*kept)
    index = inner_index(p, scope.only(kept[:1]), along, shape)
    if shape == "ragged" and p.chance(0.3):
        subject = p.new_tensor("input", "float", [index.dim])
    if p.chance(0.3):
        return normalise(p, Rows(p, kept, [index]), subject)
    kind = kind_for(p, subject)
    finish(p, kept, kind, reduction(p, kind, scope, [index], subject, p.pick(1, 1, 2)))


def stencil(p, subject):
    """Constant offsets, under `pad` or over a result that is smaller."""
    reach = [p.pick(0, 1, 1, 1, 2, 5) for _ in subject.dims]
    pairs = list(zip(subject.dims, reach, strict=True))
    is_padded = p.chance(0.5) or any(dim.value < 2 * r for dim, r in pairs)
    trim = [0 if is_padded else r for r in reach]
    indices = p.new_indices(
        [
            Dim(offset(dim.text, -2 * r), dim.value - 2 * r)
            for dim, r in zip(subject.dims, trim, strict=True)
        ]
    )
    scope, taps = Scope().enter(*indices), []
    kind = "float" if subject.kind == "float" else "int"
    for n in range(p.pick(2, 3, 5, 9)):
        # The first tap is shifted, which lets a smaller result subscript it bare.
        subscripts = [
            offset(x.name, t + (p.pick(0, -r, p.rng.randint(-r, r)) if n else r))
            for x, r, t in zip(indices, reach, trim, strict=True)
        ]
        tap = access(p, subject, scope, subscripts, is_padded)
        taps.append(p.pick("", "", "2 * ", "-3 * ") + tap)
    finish(p, indices, kind, f"({' + '.join(taps)})")


def resample(p, subject):
    """Pooling by `2 * i + r`, or repetition by `i // 4` and `i % 3`."""
    axis, step = p.rng.randrange(len(subject.dims)), p.pick(2, 2, 3, 4)
    dims, old = list(subject.dims), subject.dims[axis]
    is_pooling = p.chance(0.6)
    if is_pooling:
        dims[axis] = Dim(f"{old.factor} // {step}", old.value // step)
    else:
        dims[axis] = Dim(f"{step} * {old.factor}", step * old.value)
    width = p.pick(step, step, step + 1)
    *indices, tap = p.new_indices([*dims, Dim(str(width), width)])
    scope, i = Scope().enter(*indices), indices[axis].name
    subscripts = [f"@{x.name}" for x in indices]
    if not is_pooling:
        forms = [f"{i} // {step}", f"{i} % {old.factor}", f"{i} % 3 % {old.factor}"]
        subscripts[axis] = p.pick(*forms)
        body = access(p, subject, scope, subscripts, False)
        return finish(p, indices, subject.kind, body)
    scope = scope.enter(tap)
    subscripts[axis] = offset(f"{step} * {i} + {tap.name}", step - width)
    kind = "float" if subject.kind == "float" else "int"
    body = access(p, subject, scope, subscripts, width > step)
    body = decorate(p, kind, convert(p, body, subject.kind, kind), scope, 1)
    finish(p, indices, kind, reduce(p, p.pick("sum", "max", "min"), [tap], body))


def concatenate(p, subject):
    axis, dims = p.rng.randrange(len(subject.dims)), list(subject.dims)
    first, second = dims[axis], p.pick(*p.dims)
    dims[axis] = second
    other = p.new_tensor("input", subject.kind, list(dims))
    dims[axis] = Dim(f"{first.text} + {second.text}", first.value + second.value)
    indices = p.new_indices(dims)
    scope, i = Scope().enter(*indices), indices[axis].name
    names = [x.name for x in indices]
    head = access(p, subject, scope, names, False)
    names[axis] = f"{i} - {first.factor}"
    tail = access(p, other, scope, names, False)
    forms = [
        f"{i} < {first.text}, {head}, {tail}",
        f"{i} >= {first.text}, {tail}, {head}",
    ]
    finish(p, indices, subject.kind, f"where({p.pick(*forms)})")


def scatter(p, subject):
    indices = axes_of(p, subject)
    if p.chance(0.35):
        shape = p.pick("ragged", "ragged", "table", "window", "part")
        indices.append(inner_index(p, Scope().enter(*indices), None, shape))
    scope = Scope().enter(*indices)
    kind = "float" if subject.kind == "float" else "int"
    body = built_on(p, subject, kind, scope, 1)
    bins = p.pick(*[x for x in p.dims if x.value], Dim("5", 5))
    keys = [indices[-1] if indices[-1].span else p.pick(*indices)]
    target = table(p, keys, 0, bins.value)
    if p.chance(0.2):
        target = f"({indices[0].name} + {keys[0].name}) % {bins.factor}"
    axes = [(f"@{x.name}", x.dim) for x in indices if x not in keys and p.chance(0.6)]
    axes.insert(p.pick(0, 0, len(axes)), (target, bins))
    role = p.pick("result", "result", "inout")
    tensor = p.new_tensor(role, kind, [dim for _, dim in axes])
    p.spend(tensor.count + scope.repeats)
    line = f"{tensor.name}{brackets(x for x, _ in axes)} += {body}"
    binders = [binder(x, f"{line} {indices[-1].span}", False) for x in indices]
    if any(" in " in x for x in binders) or p.chance(0.2):
        line += f" for {', '.join(binders)}"
    p.add(line)
    p.is_repeatable &= kind != "float"


def update(p, subject):
    """Changes an input in place, which other statements go on reading."""
    inputs = [x for x in p.with_role("input") if x.dims]
    target = subject if subject in inputs else p.pick(*inputs)
    target.role = "inout"
    indices = p.new_indices(target.dims)
    subscripts = [f"@{x.name}" for x in indices]
    if p.chance(0.4):
        axis = p.rng.randrange(len(indices))
        rows = target.shape[axis]
        slots = p.rng.sample(range(rows), p.rng.randint(0, rows))
        indices[axis] = replace(indices[axis], dim=p.new_size(len(slots)))
        slot = p.new_table([indices[axis].dim], slots)
        subscripts[axis] = element(slot, [indices[axis]])
    body = built_on(p, subject, target.kind, Scope().enter(*indices), 2)
    operator = "=" if target.kind == "bool" else p.pick("=", "+=")
    p.add(f"{target.name}{brackets(subscripts)} {operator} {body}")


FAMILIES = [pointwise, scan, ranged] * 3 + [reductions, dependent] * 5
FAMILIES += [stencil, stencil, scatter, scatter, resample, concatenate]


def add_statements(p, family):
    """Builds on an unread `let` if there is one, so that statements form chains."""
    unread = [x for x in p.with_role("let") if x.dims and not x.reads]
    known = [x for x in p.with_role("let", "result", "input") if x.dims]
    if unread and p.chance(0.8):
        subject = unread[-1]
    elif known and p.chance(0.8):
        subject = p.pick(*known)
    else:
        dims = p.dims[: p.pick(1, 2, 2, 2, 3, 3)]
        if p.chance(0.2):
            dims = [*dims, p.pick(*dims, Dim("3", 3), Dim("8", 8))]
        subject = p.new_tensor("input", any_kind(p), p.shuffled(dims))
    family(p, subject)
    if any(x.dims for x in p.with_role("input")) and p.chance(0.08):
        update(p, subject)


def add_results(p):
    """Makes what no statement reads reach a result."""
    for tensor in reversed(p.with_role("let")):
        if not tensor.reads:
            indices = p.new_indices(tensor.dims)
            p.note_read(tensor, max(tensor.count, 1))
            order = p.shuffled(indices) if p.chance(0.2) else indices
            p.define(order, tensor.kind, element(tensor, indices), "result")
    if not p.with_role("result"):
        p.define([], "float", expression(p, "float", Scope(), 1), "result")


def make_program(rng, has_long_scans):
    while True:
        dims = draw_sizes(rng)
        families = rng.choices(FAMILIES, k=rng.choice([1, 1, 2, 2, 3, 3, 4, 5]))
        # Many tries with the same plan, or large sizes would be rare.
        for attempt in range(24):
            p = Program(rng, dims, has_long_scans)
            try:
                for family in families[: max(len(families) - attempt // 5, 1)]:
                    add_statements(p, family)
                add_results(p)
            except TooCostly:
                continue
            p.declare_sizes()
            return p
