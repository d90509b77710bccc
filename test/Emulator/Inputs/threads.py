"""How threads meet: clusters, barriers, warp collectives, atomics and branches."""

from collections.abc import Iterator
from itertools import product

from ptx import Probe

ALL_LANES = "0xffffffff"


def clusters() -> Iterator[Probe]:
    p = Probe("cluster.registers", blocks=4, cluster=2)
    for name in ["cluster_ctarank", "cluster_nctarank", "clusterid.x", "nclusterid.x"]:
        p.store(p.op("mov.u32", f"%{name}"))
    yield p

    for meeting in ["barrier", "mbarrier"]:
        p = Probe(f"cluster.{meeting}", threads=64, blocks=4, cluster=2, shared=520)
        ready = p.mbarrier(512, count=64)
        peer = p.op("xor.b32", p.op("mov.u32", "%cluster_ctarank"), 1)
        mine = p.op("mad.lo.u32", p.tid, 4, p.smem)
        opposite = p.op("mad.lo.u32", p.op("xor.b32", p.tid, 63), 4, p.smem)
        theirs = p.op("mapa.shared::cluster.u32", opposite, peer)
        a, b = p.load(2)
        p.emit("st.shared.b32", f"[{mine}]", a)
        p.emit("st.shared::cluster.b32", f"[{theirs}+256]", b)
        if meeting == "barrier":
            p.synchronize()
        else:
            remote = p.op("mapa.shared::cluster.u32", ready, peer)
            p.emit(
                "mbarrier.arrive.release.cluster.shared::cluster.b64",
                "_",
                f"[{remote}]",
            )
            p.wait(ready)
        p.store(
            p.op("ld.shared::cluster.b32", f"[{theirs}]"),
            p.op("ld.shared.b32", f"[{mine}+256]"),
        )
        # A block's memory must outlive the reads of its peer.
        p.synchronize()
        yield p


def barriers() -> Iterator[Probe]:
    # The first warp feeds the second, and the third takes no part.
    p = Probe("bar.arrive", threads=96, shared=128)
    warp, lane = p.op("shr.u32", p.tid, 5), p.op("mov.u32", "%laneid")
    slot = f"[{p.op('mad.lo.u32', lane, 4, p.smem)}]"
    (value,) = p.load(1)
    with p.when(p.test("eq.u32", warp, 0)), p.loop(0, 3) as turn:
        p.emit("st.shared.b32", slot, p.op("add.u32", value, turn))
        p.emit("bar.arrive", 1, 64)
        p.emit("bar.sync", 2, 64)
    with p.when(p.test("eq.u32", warp, 1)), p.loop(0, 3):
        p.emit("bar.sync", 1, 64)
        p.emit("mad.lo.u32", value, value, 3, p.op("ld.shared.b32", slot))
        p.emit("bar.arrive", 2, 64)
    p.store(value)
    yield p

    p = Probe("bar.red", threads=96)
    negative = p.test("lt.s32", p.load(1)[0], 0)
    p.store(p.op("bar.red.popc.u32", 0, negative))
    for name in ["and", "or"]:
        p.store(
            p.op("selp.b32", 1, 0, p.op(f"bar.red.{name}.pred", 0, negative, bits=1))
        )
    yield p


def collectives() -> Iterator[Probe]:
    for mode, segment in product(["up", "down", "bfly", "idx"], [32, 8]):
        p = Probe(f"shfl.{mode}.{segment}", threads=64)
        value, varying = p.load(2)
        clamp = (32 - segment) << 8 | (0 if mode == "up" else 31)
        for lane in ["1", "5", "16", p.op("and.b32", varying, 31)]:
            result, valid = p.register(), p.register(1)
            p.emit(
                f"shfl.sync.{mode}.b32",
                f"{result}|{valid}",
                value,
                lane,
                clamp,
                ALL_LANES,
            )
            p.store(result, p.op("selp.b32", 1, 0, valid))
        yield p

    p = Probe("votes", threads=96)
    for predicate in [p.test("lt.s32", p.load(1)[0], 0), p.test("lt.u32", p.tid, 40)]:
        p.store(p.op("vote.sync.ballot.b32", predicate, ALL_LANES))
        for mode in ["all", "any", "uni"]:
            vote = p.op(f"vote.sync.{mode}.pred", predicate, ALL_LANES, bits=1)
            p.store(p.op("selp.b32", 1, 0, vote))
    yield p

    for name in [
        "add.s32",
        "min.s32",
        "max.s32",
        "min.u32",
        "max.u32",
        "and.b32",
        "or.b32",
        "xor.b32",
    ]:
        p = Probe(f"redux.{name}")
        (value,) = p.load(1)
        p.store(p.op(f"redux.sync.{name}", value, ALL_LANES))
        with p.when(p.test("lt.u32", p.tid, 3)):
            p.store(p.op(f"redux.sync.{name}", value, 7))
        yield p


def atomics() -> Iterator[Probe]:
    commuting = [
        "add.u32",
        "min.s32",
        "max.s32",
        "min.u32",
        "max.u32",
        "and.b32",
        "or.b32",
        "xor.b32",
        "add.u64",
        "min.s64",
        "max.u64",
    ]
    for name, space in product(commuting, ["global", "shared"]):
        # Four threads meet at each element, and only the end result is kept.
        bits = int(name[-2:])
        p = Probe(f"red.{space}.{name}", threads=64, shared=2048)
        p.fill_shared(2048)
        _, value = p.load(2, bits)
        slot = p.op("and.b32", p.tid, 15)
        if space == "shared":
            address = p.op("mad.lo.u32", slot, bits // 8, p.smem)
        else:
            address = p.element(p.reserve(2 * bits), slot, bits // 8)
            with p.when(p.test("lt.u32", p.tid, 16)):
                p.emit(f"st.global.b{bits}", f"[{address}]", *p.load(1, bits))
        p.synchronize()
        p.emit(f"red.{space}.{name}", f"[{address}]", value)
        p.synchronize()
        if space == "shared":
            p.dump_shared(2 * bits)
        yield p

    for name in ["add.u32", "exch.b32", "cas.b32", "inc.u32", "dec.u32", "max.s32"]:
        # Each thread has its own element, so the old value is defined too.
        p = Probe(f"atom.{name}", threads=64)
        p.draw_from(32, [0, 1, 2, 0xFFFFFFFF])
        old, *operands = p.load(3 if name == "cas.b32" else 2)
        address = f"[{p.element(p.reserve(256), p.tid, 4)}]"
        p.emit("st.global.b32", address, old)
        p.store(p.op(f"atom.global.{name}", address, *operands))
        yield p


def divergence() -> Iterator[Probe]:
    p = Probe("divergent.loops", threads=64)
    value, trips = p.load(2)
    with p.loop(0, p.op("and.b32", trips, 7)) as outer:
        with (
            p.when(p.test("lt.s32", value, 0)),
            p.loop(outer, p.op("and.b32", value, 7)) as inner,
        ):
            p.emit("mad.lo.u32", value, value, 5, inner)
        p.emit("mad.lo.u32", value, value, 69069, outer)
    p.store(value, p.op("shfl.sync.bfly.b32", value, 1, 31, ALL_LANES))
    yield p

    p = Probe("divergent.exit", threads=48)
    (value,) = p.load(1)
    p.emit(f"@{p.test('ge.u32', p.op('and.b32', p.tid, 31), 16)} ret")
    p.store(p.op("shfl.sync.bfly.b32", value, 9, 31, 0xFFFF))
    yield p


FAMILIES = [clusters, barriers, collectives, atomics, divergence]
