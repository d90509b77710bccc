"""Conversions and arithmetic, an instruction to a probe."""

from collections.abc import Iterator
from itertools import product

from ptx import Probe
from values import FLOATS, edges, infinity, integer_edges, specials, width

ROUNDINGS = ["rn", "rz", "rm", "rp"]
SCALAR_FLOATS = ["f16", "bf16", "f32", "f64"]


def store_result(p: Probe, value: str, kind: str) -> None:
    """Stores each NaN as the same one, since the manual leaves its bits open."""
    bits, part = width(kind), kind.removesuffix("x2")
    if part not in FLOATS:
        p.store(value, bits=bits)
        return
    if bits == 16:
        value, bits = p.op("cvt.u32.u16", value), 32
    if kind == "tf32":
        value = p.op("and.b32", value, 0xFFFFE000)
    mask = 2 ** (width(part) - 1) - 1
    largest = 0x7E if part == "e4m3" else infinity(part)
    for shift in range(0, width(kind), width(part)):
        magnitude = p.op(f"and.b{bits}", value, mask << shift)
        nan = p.test(f"gt.u{bits}", magnitude, largest << shift)
        ones = p.op(f"selp.b{bits}", hex((2 * mask + 1) << shift), 0, nan)
        value = p.op(f"or.b{bits}", value, ones)
    p.store(value, bits=bits)


def instruction(
    opcode: str, result: str, source: str, count: int, elements: list[int]
) -> Probe:
    p = Probe(opcode, threads=256, blocks=4 if count > 1 else 2)
    p.draw_from(width(source.removesuffix("x2")), elements)
    operands = p.load(count, width(source))
    store_result(p, p.op(opcode, *operands, bits=max(width(result), 16)), result)
    return p


def cvt(modifiers: str, result: str, source: str) -> Probe:
    opcode = ".".join(filter(None, ["cvt", modifiers, result, source]))
    count = 2 if result.endswith("x2") and not source.endswith("x2") else 1
    return instruction(opcode, result, source, count, edges(source.removesuffix("x2")))


def cvt_floats() -> Iterator[Probe]:
    for result, source in product(SCALAR_FLOATS, repeat=2):
        if width(result) > width(source):
            yield cvt("", result, source)
        else:
            suffix = "i" if result == source else ""
            yield from (cvt(r + suffix, result, source) for r in ROUNDINGS)
    for modifiers in ["sat", "ftz", "rpi.ftz"]:
        yield cvt(modifiers, "f32", "f32")
    yield cvt("rn.sat", "f16", "f32")
    yield cvt("rn.ftz", "f32", "f64")
    yield cvt("ftz", "f64", "f32")


def cvt_narrow() -> Iterator[Probe]:
    for kind in ["f16", "bf16"]:
        for modifiers in ["rn.relu", "rn.satfinite", "rz.relu.satfinite"]:
            yield cvt(modifiers, kind, "f32")
        for modifiers in ["rn", "rz", "rn.relu", "rn.satfinite"]:
            yield cvt(modifiers, f"{kind}x2", "f32")
    for kind, relu in product(["e4m3x2", "e5m2x2"], ["", ".relu"]):
        yield cvt(f"rn.satfinite{relu}", kind, "f32")
        yield cvt(f"rn.satfinite{relu}", kind, "f16x2")
        yield cvt(f"rn{relu}", "f16x2", kind)
    for modifiers in ["rna", "rna.satfinite", "rn", "rz", "rn.relu"]:
        yield cvt(modifiers, "tf32", "f32")


def cvt_to_integers() -> Iterator[Probe]:
    for source in SCALAR_FLOATS:
        yield from (cvt(f"{r}i", "s32", source) for r in ["rn", "rm", "rp"])
        small = [] if source == "bf16" else ["s8", "u8"]
        for result in [*small, "s16", "u16", "s32", "u32", "s64", "u64"]:
            yield cvt("rzi", result, source)


def cvt_from_integers() -> Iterator[Probe]:
    for result in SCALAR_FLOATS:
        yield from (cvt(r, result, "s64") for r in ROUNDINGS[1:])
        for source in ["s16", "u16", "s32", "u32", "s64", "u64"]:
            yield cvt("rn", result, source)
    for result, source in product(["s16", "s32", "u32", "s64"], ["s8", "u8", "u16"]):
        yield cvt("", result, source)
    for result, source in product(["s8", "u8", "s16", "u32"], ["s32", "u64"]):
        yield cvt("", result, source)
        yield cvt("sat", result, source)


def arity(name: str) -> int:
    base = name.split(".")[0]
    if base in ("abs", "neg", "sqrt", "rcp", "popc", "clz", "brev", "bfind", "not"):
        return 1
    return 3 if base in ("fma", "mad", "prmt", "shf") else 2


def float_arithmetic() -> Iterator[Probe]:
    common = "add.rn sub.rn mul.rn fma.rn neg abs min max"
    half = f"{common} min.NaN max.NaN fma.rn.relu"
    full = f"{common} div.rn sqrt.rn rcp.rn copysign add.rz mul.rp fma.rm"
    names = dict.fromkeys(["f16", "bf16", "f16x2", "bf16x2"], half)
    names["f32"] = f"{full} min.NaN max.NaN add.rn.ftz add.rn.sat"
    names["f64"] = full
    for kind, listed in names.items():
        for name in listed.split():
            elements = specials(kind.removesuffix("x2"))
            if name == "copysign":
                # The sign of a NaN is open too.
                elements = elements[:-2]
            yield instruction(f"{name}.{kind}", kind, kind, arity(name), elements)


def comparisons() -> Iterator[Probe]:
    for kind in SCALAR_FLOATS:
        p = Probe(f"setp.{kind}", threads=256, blocks=4)
        p.draw_from(width(kind), specials(kind))
        a, b = p.load(2, width(kind))
        ordered = ["eq", "ne", "lt", "le", "gt", "ge"]
        for name in [*ordered, *(f"{o}u" for o in ordered), "num", "nan"]:
            p.store(p.op("selp.b32", 1, 0, p.test(f"{name}.{kind}", a, b)))
        yield p


def integer_arithmetic() -> Iterator[Probe]:
    for kind in ["s16", "u16", "s32", "u32", "s64", "u64"]:
        bits = width(kind)
        for name in ["mul.lo", "mul.hi", "mad.lo", "min", "max"]:
            yield instruction(f"{name}.{kind}", kind, kind, arity(name), edges(kind))
        divisible = [n for n in edges(kind) if n not in (0, 2 ** (bits - 1))]
        for name in ["div", "rem"]:
            yield instruction(f"{name}.{kind}", kind, kind, 2, divisible)
        if bits < 64:
            yield instruction(f"mul.wide.{kind}", f"b{2 * bits}", kind, 2, edges(kind))
    for opcode in [
        "abs.s32",
        "popc.b32",
        "clz.b32",
        "brev.b32",
        "bfind.u32",
        "shl.b32",
        "shr.u32",
        "shr.s32",
        "shf.l.wrap.b32",
        "shf.r.clamp.b32",
    ]:
        yield instruction(opcode, "b32", "b32", arity(opcode), integer_edges(32))
    yield instruction("prmt.b32", "b32", "b32", 3, [])
    for opcode in ["bfe.u32", "bfe.s32", "bfi.b32"]:
        p = Probe(opcode, threads=256)
        *values, start, length = p.load(4 if opcode == "bfi.b32" else 3)
        field = [p.op("rem.u32", x, 40) for x in (start, length)]
        p.store(p.op(opcode, *values, *field))
        yield p


FAMILIES = [
    cvt_floats,
    cvt_narrow,
    cvt_to_integers,
    cvt_from_integers,
    float_arithmetic,
    comparisons,
    integer_arithmetic,
]
