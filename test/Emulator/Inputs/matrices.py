"""ldmatrix, stmatrix and the three kinds of matrix product.

Every element of the input is a valid operand, so any layout that stays in bounds
gives a defined product.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from ptx import Operand, Probe
from values import small_integers, width


def matrix_moves() -> Iterator[Probe]:
    for move, count, trans in product(["ld", "st"], [1, 2, 4], ["", ".trans"]):
        opcode = f"{move}matrix.sync.aligned.m8n8.x{count}{trans}.shared.b16"
        p = Probe(f"{move}matrix.x{count}{trans}", shared=1024)
        p.fill_shared(1024)
        row = p.op("and.b32", p.op("mad.lo.u32", p.tid, 11, 3), 63)
        address = f"[{p.op('mad.lo.u32', row, 16, p.smem)}]"
        if move == "ld":
            words = p.registers(count)
            p.emit(opcode, words, address)
            p.store(*words)
        else:
            p.emit(opcode, address, p.load(count))
            p.synchronize()
            p.dump_shared(1024)
        yield p


def accumulator(p: Probe, kind: str, elements: int) -> list[str]:
    """Small integers that differ between threads and between elements."""
    values = [
        p.op("rem.u32", p.op("add.u32", p.tid, 5 * i), 23) for i in range(elements)
    ]
    if kind == "s32":
        return values
    values = [p.op(f"cvt.rn.{kind}.s32", v, bits=width(kind)) for v in values]
    if kind == "f16":
        return [p.op("mov.b32", values[i : i + 2]) for i in range(0, elements, 2)]
    return values


def mma_probe(m: int, k: int, result: str, a: str, b: str) -> Probe:
    p = Probe(f"mma.m{m}n8k{k}.{result}.{a}.{b}")
    p.draw_from(width(a), small_integers(a))
    bits = max(width(a), 32)
    in_a, in_b = (rows * k * width(a) // (32 * bits) for rows in (m, 8))
    words = p.load(in_a + in_b, bits)
    c = accumulator(p, result, m * 8 // 32)
    d = p.registers(len(c), bits)
    opcode = f"mma.sync.aligned.m{m}n8k{k}.row.col.{result}.{a}.{b}.{result}"
    p.emit(opcode, d, words[:in_a], words[in_a:], c)
    p.store(*d, bits=bits)
    return p


def mma() -> Iterator[Probe]:
    for k in [8, 16]:
        yield mma_probe(16, k, "f16", "f16", "f16")
        yield mma_probe(16, k, "f32", "f16", "f16")
        yield mma_probe(16, k, "f32", "bf16", "bf16")
        yield mma_probe(16, k // 2, "f32", "tf32", "tf32")
    for a, b in product(["s8", "u8"], repeat=2):
        yield mma_probe(16, 32, "s32", a, b)
    for kind in ["e4m3", "e5m2"]:
        yield mma_probe(16, 32, "f32", kind, kind)
    for m in [8, 16]:
        yield mma_probe(m, 16, "s32", "s8", "s8")
    for m, k in [(8, 4), (16, 4), (16, 8), (16, 16)]:
        yield mma_probe(m, k, "f64", "f64", "f64")


def wmma_probe(
    mnk: tuple[int, int, int], result: str, kind: str, a: str, b: str
) -> Probe:
    """Multiplies twice, and takes the first product back in transposed if square."""
    m, n, k = mnk
    shape, bits = f"m{m}n{n}k{k}", max(width(kind), 32)
    p = Probe(f"wmma.{shape}.{result}.{kind}.{a}.{b}", shared=16384)
    p.draw_from(width(kind), small_integers("f32" if kind == "tf32" else kind))
    p.fill_shared(16384)

    def load(matrix: str, order: str, space: str, at: str, stride: int) -> list[str]:
        elements = {"a": m * k, "b": n * k, "c": m * n}[matrix]
        element = result if matrix == "c" else kind
        count = elements * width(element) // (32 * bits)
        words = p.registers(8 if element == "f16" and matrix != "c" else count, bits)
        opcode = f"wmma.load.{matrix}.sync.aligned.{order}.{shape}.{space}.{element}"
        p.emit(opcode, words, f"[{at}]", stride)
        return words

    operands = load("a", a, "global", p.input, 64), load("b", b, "shared", p.smem, 96)
    types = (
        f"{result}.{result}" if kind == "f16" else f"{result}.{kind}.{kind}.{result}"
    )
    c = [p.op(f"mov.b{bits}", 0)] * (m * n * width(result) // (32 * bits))
    for order in (a, b):
        d, at = (
            p.registers(len(c), bits),
            p.reserve(max(m, n) * 40 * width(result) // 8),
        )
        p.emit(f"wmma.mma.sync.aligned.{a}.{b}.{shape}.{types}", d, *operands, c)
        p.emit(
            f"wmma.store.d.sync.aligned.{order}.{shape}.global.{result}",
            f"[{at}]",
            d,
            40,
        )
        p.synchronize()
        c = load("c", b if m == n else order, "global", at, 40)
    return p


def wmma() -> Iterator[Probe]:
    for result, kind in [
        ("f32", "f16"),
        ("f16", "f16"),
        ("f32", "bf16"),
        ("s32", "s8"),
        ("s32", "u8"),
        ("f32", "tf32"),
        ("f64", "f64"),
    ]:
        shape = {"tf32": (16, 16, 8), "f64": (8, 8, 4)}.get(kind, (16, 16, 16))
        for a, b in product(["row", "col"], repeat=2):
            yield wmma_probe(shape, result, kind, a, b)
        if shape == (16, 16, 16):
            yield wmma_probe((32, 8, 16), result, kind, "row", "col")
            yield wmma_probe((8, 32, 16), result, kind, "col", "row")


@dataclass(frozen=True)
class Tile:
    """An operand of wgmma in shared memory. All sizes are in bytes."""

    swizzle: int
    leading: int
    stride: int
    transposed: bool = False
    start: int = 0

    def descriptor(self, p: Probe, offset: int) -> str:
        address = p.op("add.u32", p.smem, offset + self.start)
        field = p.op("shr.u32", p.op("and.b32", address, 0x3FFFF), 4)
        mode = {0: 0, 128: 1, 64: 2, 32: 3}[self.swizzle]
        rest = (self.leading // 16) << 16 | (self.stride // 16) << 32 | mode << 62
        return p.op("or.b64", p.op("cvt.u64.u32", field, bits=64), hex(rest))


def k_major(swizzle: int) -> Tile:
    return Tile(swizzle, 16, 8 * swizzle) if swizzle else Tile(0, 128, 256)


def mn_major(swizzle: int) -> Tile:
    leading, stride = (16 * swizzle, 8 * swizzle) if swizzle else (128, 256)
    return Tile(swizzle, leading, stride, transposed=True)


def wgmma_probe(
    name: str,
    kind: str,
    a: Tile | None,
    b: Tile,
    n: int = 32,
    steps: int = 1,
    result: str = "f32",
    accumulate: bool = True,
    signs: tuple[int, int] = (1, 1),
) -> Probe:
    """A is in registers if it has no tile. Each step is 32 bytes further along K."""
    integer = kind in ("s8", "u8")
    result = "s32" if integer else result
    b_offset = 8192
    p = Probe(f"wgmma.{kind}.{name}", threads=128, shared=b_offset + 32768)
    p.draw_from(width(kind), small_integers(kind))
    p.fill_shared(p.shared)
    d = accumulator(p, result, n // 2)
    rest: list[Operand] = [p.test("lt.u32", p.tid, 128 if accumulate else 0)]
    if not integer:
        rest += signs
    if width(kind) == 16:
        rest += [int(tile.transposed) for tile in (a, b) if tile]
    operands = [
        (a.descriptor(p, at) if a else p.load(4), b.descriptor(p, b_offset + at))
        for at in range(0, 32 * steps, 32)
    ]
    shape = f"m64n{n}k{256 // width(kind)}"
    p.emit("wgmma.fence.sync.aligned")
    for pair in operands:
        p.emit(
            f"wgmma.mma_async.sync.aligned.{shape}.{result}.{kind}.{kind}",
            d,
            *pair,
            *rest,
        )
    p.emit("wgmma.commit_group.sync.aligned")
    p.emit("wgmma.wait_group.sync.aligned", 0)
    p.store(*d)
    return p


def wgmma_types() -> Iterator[Probe]:
    for kind in ["f16", "bf16", "tf32", "s8", "u8", "e4m3", "e5m2"]:
        for swizzle in [0, 32, 64, 128]:
            tile = k_major(swizzle)
            yield wgmma_probe(
                f"k{swizzle}", kind, tile, tile, steps=max(swizzle // 32, 1)
            )
        yield wgmma_probe("registers", kind, None, k_major(128))


def wgmma_layouts() -> Iterator[Probe]:
    for swizzle in [0, 32, 64, 128]:
        k, mn = k_major(swizzle), mn_major(swizzle)
        yield wgmma_probe(f"a_mn{swizzle}", "f16", mn, k)
        yield wgmma_probe(f"b_mn{swizzle}", "f16", k, mn, n=128)
        leading, stride = (8 * swizzle, 2048) if swizzle else (2048, 128)
        swapped = replace(mn, leading=leading, stride=stride)
        yield wgmma_probe(f"mn{swizzle}.apart", "bf16", swapped, swapped, n=128)
    apart = Tile(0, 1024, 128)
    yield wgmma_probe("k0.apart", "f16", apart, apart)
    yield wgmma_probe("k64.apart", "f16", k_major(64), Tile(64, 16, 1024))
    yield wgmma_probe(
        "k128.start",
        "f16",
        replace(k_major(128), start=96),
        replace(k_major(128), start=1024 + 32),
    )
    for swizzle in [64, 128]:
        half = replace(mn_major(swizzle), start=swizzle // 2)
        yield wgmma_probe(f"mn{swizzle}.start", "f16", k_major(0), half, n=swizzle // 4)
    yield wgmma_probe("registers.mn128", "bf16", None, mn_major(128), n=64)


def wgmma_options() -> Iterator[Probe]:
    tile = k_major(128)
    for n in [8, 24, 256]:
        yield wgmma_probe(f"n{n}", "bf16", tile, tile, n=n)
    yield wgmma_probe("into_f16", "f16", tile, tile, result="f16")
    yield wgmma_probe("overwrite", "f16", tile, tile, accumulate=False)
    for name, signs in [("a", (-1, 1)), ("b", (1, -1)), ("both", (-1, -1))]:
        yield wgmma_probe(f"negate_{name}", "f16", tile, tile, signs=signs)


FAMILIES = [matrix_moves, mma, wmma, wgmma_types, wgmma_layouts, wgmma_options]
