"""Asynchronous copies. Shared memory is dumped as it lies, swizzle and all."""

import math
from collections.abc import Iterator
from itertools import product

from ptx import Probe

LOAD = "shared::cluster.global.mbarrier::complete_tx::bytes"
SIZES = {"u8": 1, "f16": 2, "f32": 4, "f64": 8}


def cp_async() -> Iterator[Probe]:
    forms = [("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)]
    for (cache, size), partial in product(forms, ["", ".partial"]):
        p = Probe(f"cp.async.{cache}.{size}{partial}", shared=32 * size)
        p.fill_shared(p.shared)
        to = p.op("mad.lo.u32", p.tid, size, p.smem)
        source = p.element(p.input, p.tid, 3 * size)
        read = [p.op("rem.u32", p.tid, size + 1)] if partial else []
        p.emit(
            f"cp.async.{cache}.shared.global",
            f"[{to}]",
            f"[{source}+1024]",
            size,
            *read,
        )
        p.emit("cp.async.commit_group")
        p.emit("cp.async.wait_group", 0)
        p.synchronize()
        p.dump_shared(p.shared)
        yield p


def expect(p: Probe, mbarrier: str, size: int) -> None:
    p.op("mbarrier.arrive.expect_tx.shared::cta.b64", f"[{mbarrier}]", size)


def finish_store(p: Probe) -> None:
    p.emit("cp.async.bulk.commit_group")
    p.emit("cp.async.bulk.wait_group", 0)


def tensor(
    p: Probe,
    buffer: str,
    kind: str,
    extents: list[int],
    box: list[int],
    swizzle: int,
    at: list[int],
) -> str:
    """Returns the operand that names the box at these coordinates."""
    shapes = ["x".join(map(str, shape)) for shape in (extents, box)]
    address = p.tensor_map(":".join([buffer, kind, *shapes, str(swizzle)]))
    return f"[{address}, {{{', '.join(p.op('mov.s32', x) for x in at)}}}]"


def tma_load(
    name: str,
    kind: str,
    extents: list[int],
    box: list[int],
    swizzle: int,
    at: list[int],
    offset: int = 0,
) -> Probe:
    size = math.prod(box) * SIZES[kind]
    p = Probe(f"tma.load.{name}", shared=offset + size + 8)
    p.fill_shared(offset + size)
    source = tensor(p, "in", kind, extents, box, swizzle, at)
    full = p.mbarrier(offset + size)
    with p.when(p.leader):
        expect(p, full, size)
        p.emit(
            f"cp.async.bulk.tensor.{len(box)}d.{LOAD}",
            f"[{p.smem}+{offset}]",
            source,
            f"[{full}]",
        )
    p.wait(full)
    p.dump_shared(offset + size)
    return p


def tma_loads() -> Iterator[Probe]:
    """The innermost coordinate is always a multiple of 16 bytes, as it must be."""
    for name, at in [("inside", 8), ("before", -12), ("after", 80), ("outside", 400)]:
        yield tma_load(f"1d.{name}", "f32", [101], [64], 0, [at])
    for swizzle in [0, 32, 64, 128]:
        row = (swizzle or 48) // 2
        for name, corner in [
            ("inside", [8, 3]),
            ("before", [-8, -5]),
            ("after", [88, 30]),
        ]:
            yield tma_load(
                f"2d.{swizzle}.{name}", "f16", [99, 37], [row, 16], swizzle, corner
            )
        yield tma_load(
            f"3d.{swizzle}", "f32", [38, 9, 5], [row // 2, 6, 4], swizzle, [32, -1, 2]
        )
    yield tma_load("u8", "u8", [150, 20], [128, 8], 128, [32, 15])
    yield tma_load("f64", "f64", [21, 20], [8, 8], 64, [16, 1])
    yield tma_load("small_tensor", "f16", [5, 3], [64, 8], 128, [0, 0])
    yield tma_load("second_atom", "f16", [99, 37], [32, 16], 64, [0, 0], offset=512)


def tma_store(
    name: str, extents: list[int], box: list[int], swizzle: int, at: list[int]
) -> Probe:
    p = Probe(f"tma.store.{name}", shared=math.prod(box) * 2)
    p.reserve(-(-extents[0] // 8) * 16 * math.prod(extents[1:]))
    p.fill_shared(p.shared)
    to = tensor(p, "out", "f16", extents, box, swizzle, at)
    with p.when(p.leader):
        p.emit(
            f"cp.async.bulk.tensor.{len(box)}d.global.shared::cta.bulk_group",
            to,
            f"[{p.smem}]",
        )
        finish_store(p)
    return p


def tma_stores() -> Iterator[Probe]:
    """The coordinates of a store may not be negative."""
    yield tma_store("1d", [40], [64], 0, [0])
    for swizzle in [0, 32, 64, 128]:
        box = [(swizzle or 48) // 2, 16]
        yield tma_store(f"2d.{swizzle}.inside", [80, 20], box, swizzle, [0, 0])
        yield tma_store(f"2d.{swizzle}.clipped", [80, 20], box, swizzle, [72, 9])
    yield tma_store("3d", [40, 6, 3], [32, 8, 2], 64, [16, 1, 2])
    yield tma_store("ragged_row", [21, 10], [32, 8], 0, [0, 4])


def bulk() -> Iterator[Probe]:
    p = Probe("bulk.load", shared=1032)
    full = p.mbarrier(1024)
    for phase in [0, 1]:
        with p.when(p.leader):
            expect(p, full, 400)
            p.emit(
                f"cp.async.bulk.{LOAD}",
                f"[{p.smem}+{400 * phase}]",
                f"[{p.input}+{48 + 1024 * phase}]",
                400,
                f"[{full}]",
            )
        p.wait(full, phase)
        p.synchronize()
    p.dump_shared(800)
    yield p

    p = Probe("bulk.store", shared=1024)
    p.fill_shared(1024)
    to = p.reserve(512)
    with p.when(p.leader):
        p.emit(
            "cp.async.bulk.global.shared::cta.bulk_group",
            f"[{to}]",
            f"[{p.smem}+32]",
            400,
        )
        finish_store(p)
    yield p


def multicast() -> Iterator[Probe]:
    """Each block of a cluster loads one half for both."""
    for form in ["bulk", "tensor"]:
        p = Probe(f"multicast.{form}", blocks=4, cluster=2, shared=2056)
        full = p.mbarrier(2048)
        to = p.op("mad.lo.u32", p.op("mov.u32", "%cluster_ctarank"), 1024, p.smem)
        source: list[str | int]
        if form == "bulk":
            opcode = "cp.async.bulk"
            source = [f"[{p.element(p.input, p.block, 2048)}]", 1024]
        else:
            opcode = "cp.async.bulk.tensor.2d"
            address = p.tensor_map("in:f16:64x30:64x8:128")
            source = [
                f"[{address}, {{{p.op('mov.u32', 0)}, {p.op('shl.b32', p.block, 3)}}}]"
            ]
        with p.when(p.leader):
            expect(p, full, 2048)
            both = p.op("mov.b16", 3, bits=16)
            p.emit(
                f"{opcode}.{LOAD}.multicast::cluster",
                f"[{to}]",
                *source,
                f"[{full}]",
                both,
            )
        p.wait(full)
        p.dump_shared(2048)
        p.synchronize()
        yield p


FAMILIES = [cp_async, tma_loads, tma_stores, bulk, multicast]
