"""Expressions of a given kind: float, int or bool.

Divisors stay away from 0 and exponents stay small, so that the check has a bound.
"""

from generator.program import binder
from generator.reads import choose_tensor, inner_index, read

# `x` has the kind of the whole; `f`, `n` and `c` are floats, integers and conditions.
FORMS = {
    "float": [
        *["({x} + {f})", "({x} * {f})", "({x} - {f})"] * 4,
        *["where({c}, {x}, {f})", "where({c}, {x}, 0)", "({x} * 0.5)"] * 2,
        *["max({x}, {f})", "min({x}, {f})", "abs({x})", "(-{x})", "relu({x})"],
        *["({x} / (1.5 + abs({f})))", "({x} + {n} / 8)", "({x} * {c})", "tanh({x})"],
        *["sigmoid({x})", "exp(-abs({x}))", "sqrt(abs({x}) + 1)", "silu({x})"],
        *["log(2 + abs({x}))", "clamp({x}, -0.5, 0.75)", "gelu({x})", "({x} * {x})"],
        *["bf16({x})", "f16({x})", "f64({x})", "f32({x})", "f8e4m3({x})"],
    ],
    "int": [
        *["({x} + {n})", "({x} - {n})", "({x} * {n})", "where({c}, {x}, {n})"] * 2,
        *["({x} // 3)", "({x} % 5)", "({x} ^ {n})", "({x} & 6)", "({x} >> 1)"],
        *["max({x}, {n})", "min({x}, {n})", "abs({x})", "({x} + {c})"],
        *["i8({x})", "i64({x})", "i32({x})"],
    ],
    "bool": ["({x} and {c})", "({x} or {c})", "(not {x})", "({x} ^ {c})"],
}
REDUCTIONS = {
    "float": ["sum"] * 4 + ["max", "max", "min", "mean", "mean", "prod"],
    "int": ["sum", "sum", "sum", "max", "min", "prod", "argmax", "argmax", "argmin"],
    "bool": ["any", "all"],
}
IDENTITIES = {"sum": "0", "mean": "0", "prod": "1", "max": "-inf", "min": "inf"}
IDENTITIES |= {"argmax": "-inf", "argmin": "inf"}


def any_kind(p):
    return p.pick(*["float"] * 7, "int", "int", "bool")


def convert(p, text, source, kind):
    if source == kind:
        return text
    if kind == "bool":
        return f"({text} {p.pick('>', '<', '>=')} {p.pick(0, 0, 1)})"
    if kind == "float":
        return f"f32({text})" if source == "bool" else f"({text} % 16 / 8)"
    return f"i32({text})" if source == "bool" else f"i32(4 * {text})"


def index_condition(p, scope):
    last = scope.indices[-1]
    i, j = p.pick(*scope.indices).name, last.name
    forms = [f"{j} % 3 != 1", f"{j} < {last.dim.factor} // 2 + 1", f"{j} >= 2"]
    if i != j:
        forms += [f"{j} <= {i}", f"{j} > {i}", f"{j} <= {i} and {i} - {j} < 9"] * 2
    return f"({p.pick(*forms)})"


def leaf(p, kind, scope):
    if kind == "bool" and scope.indices and p.chance(0.45):
        return index_condition(p, scope)
    if kind == "int" and scope.indices and p.chance(0.15):
        return p.pick(*scope.indices).name
    source = p.pick("bool", "float", "int") if kind == "bool" else kind
    return convert(p, read(p, choose_tensor(p, source, scope), scope), source, kind)


def decorate(p, kind, text, scope, depth):
    """Applies up to `depth` operations to `text`."""
    for _ in range(p.rng.randint(0, depth)):
        form = p.pick(*FORMS[kind])
        operands = {
            key: expression(p, other, scope, depth - 1)
            for key, other in (("f", "float"), ("n", "int"), ("c", "bool"))
            if f"{{{key}}}" in form
        }
        text = form.format(x=text, **operands)
    return text


def expression(p, kind, scope, depth):
    if depth and len(scope.names) < 5 and p.chance(0.15):
        outer = scope.only(x for x in scope.indices if p.chance(0.7))
        return reduction(p, kind, outer, [inner_index(p, outer)], depth=depth - 1)
    return decorate(p, kind, leaf(p, kind, scope), scope, depth)


def built_on(p, subject, kind, scope, depth):
    """An expression that reads `subject`, if there is one."""
    if not subject:
        return expression(p, kind, scope, depth)
    text = convert(p, read(p, subject, scope), subject.kind, kind)
    return decorate(p, kind, text, scope, depth)


def reduce(p, operator, indices, body):
    binders = ", ".join(binder(x, body, p.chance(0.1)) for x in indices)
    return f"{operator}[{binders}]({body})"


def reduction(p, kind, scope, indices, subject=None, depth=1):
    operators = [x for x in REDUCTIONS[kind] if len(indices) == 1 or "arg" not in x]
    if kind == "int" and len(indices) == 1 and subject and subject.kind == "float":
        operators += ["argmax", "argmin"] * 3
    operator = p.pick(*operators)
    inner = scope.enter(*indices)
    terms = kind
    if "arg" in operator:
        terms = subject.kind if subject else p.pick("float", "float", "int")
    body = built_on(p, subject, terms, inner, depth)
    trips = inner.repeats / scope.repeats
    if operator == "prod":
        # Neither 0 nor infinite, however many factors there are.
        near_one = f"1 + clamp({body}, -1, 1) / {int(trips**0.5) + 2}"
        body = near_one if kind == "float" else f"{body} | 1"
    if kind == "bool" and trips > 4:
        # Few terms decide, or the answer would be the same everywhere.
        others = [f"{5 + 2 * n} * {x.name}" for n, x in enumerate(inner.indices)]
        rare = f"({' + '.join(others)}) % {int(trips) | 1} == 1"
        body = f"{body} and {rare}" if operator == "any" else f"{body} or not {rare}"
    if terms == "float" and p.chance(0.2):
        body = f"where({leaf(p, 'bool', inner)}, {body}, {IDENTITIES[operator]})"
    text = reduce(p, operator, indices, body)
    if kind == "float" and operator in ("max", "min") and p.chance(0.4):
        # An empty range would otherwise spread infinities through what follows.
        return f"clamp({text}, -9, 9)"
    return text
