"""Builds entries for heddle-probe, whose conventions Probe.cpp describes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

# A list is a vector of registers.
Operand = str | int | list[str]
PREFIXES = {1: "%p", 16: "%rs", 32: "%r", 64: "%rd"}


class Probe:
    def __init__(
        self,
        name: str,
        threads: int = 32,
        blocks: int = 1,
        cluster: int = 1,
        shared: int = 0,
    ) -> None:
        self.name = re.sub(r"\W+", "_", name).strip("_")
        self.threads, self.blocks, self.cluster = threads, blocks, cluster
        self.shared = shared
        self.settings: list[str] = []
        self.parameters = [".param .u64 input", ".param .u64 output"]
        self.lines: list[str] = []
        self.names = 0
        self.output_bytes = 0

        self.input = self.op("cvta.to.global.u64", self.op("ld.param.u64", "[input]"))
        self.output = self.op("cvta.to.global.u64", self.op("ld.param.u64", "[output]"))
        self.tid = self.op("mov.u32", "%tid.x")
        self.block = self.op("mov.u32", "%ctaid.x")
        self.index = self.op("mad.lo.u32", self.block, threads, self.tid)
        self.leader = self.test("eq.u32", self.tid, 0)
        self.smem = self.op("mov.u32", "smem") if shared else ""

    def draw_from(self, bits: int, elements: Sequence[int]) -> None:
        if elements:
            self.settings.append(
                f"input={bits // 8}:" + ",".join(f"{e:x}" for e in elements)
            )

    def tensor_map(self, description: str) -> str:
        self.settings.append(f"map={description}")
        self.parameters.append(".param .align 64 .b8 map[128]")
        return self.op("cvta.param.u64", self.op("mov.b64", "map"))

    def register(self, bits: int = 32) -> str:
        self.names += 1
        return f"{PREFIXES[bits]}{self.names}"

    def registers(self, count: int, bits: int = 32) -> list[str]:
        return [self.register(bits) for _ in range(count)]

    def emit(self, opcode: str, *operands: Operand) -> None:
        texts = (
            "{" + ", ".join(o) + "}" if isinstance(o, list) else str(o)
            for o in operands
        )
        self.lines.append(f"  {opcode} {', '.join(texts)}".rstrip() + ";")

    def op(self, opcode: str, *operands: Operand, bits: int = 0) -> str:
        """Returns the result, which by default is as wide as the opcode's type."""
        result = self.register(bits or (64 if opcode.endswith("64") else 32))
        self.emit(opcode, result, *operands)
        return result

    def test(self, comparison: str, a: Operand, b: Operand) -> str:
        return self.op(f"setp.{comparison}", a, b, bits=1)

    def label(self) -> str:
        self.names += 1
        return f"$L{self.names}"

    @contextmanager
    def when(self, predicate: str) -> Iterator[None]:
        end = self.label()
        self.emit(f"@!{predicate} bra", end)
        yield
        self.lines.append(f"{end}:")

    @contextmanager
    def loop(self, start: Operand, stop: Operand, step: int = 1) -> Iterator[str]:
        counter, head = self.op("mov.u32", start), self.label()
        self.lines.append(f"{head}:")
        with self.when(self.test("lt.u32", counter, stop)):
            yield counter
            self.emit("add.u32", counter, counter, step)
            self.emit("bra", head)

    def element(self, base: str, index: str, size: int = 1) -> str:
        return self.op("add.u64", base, self.op("mul.wide.u32", index, size, bits=64))

    def reserve(self, size: int) -> str:
        """Returns the address of more of the output."""
        start = -(-self.output_bytes // 32) * 32
        self.output_bytes = start + size
        return self.op("add.u64", self.output, start)

    def load(self, count: int, bits: int = 32) -> list[str]:
        """Gives each thread its own elements of the input."""
        address = self.element(self.input, self.index, bits // 8)
        step = self.threads * self.blocks * bits // 8
        return [
            self.op(f"ld.global.b{bits}", f"[{address}+{i * step}]", bits=max(bits, 16))
            for i in range(count)
        ]

    def store(self, *values: str, bits: int = 32) -> None:
        """Appends each value of every thread to the output."""
        step = self.threads * self.blocks * bits // 8
        address = self.element(self.reserve(step * len(values)), self.index, bits // 8)
        for i, value in enumerate(values):
            self.emit(f"st.global.b{bits}", f"[{address}+{i * step}]", value)

    def fill_shared(self, size: int) -> None:
        """Copies the start of the input, for the block and for the async proxy."""
        with self.loop(self.op("shl.b32", self.tid, 4), size, self.threads * 16) as at:
            words = self.registers(4)
            self.emit("ld.global.v4.b32", words, f"[{self.element(self.input, at)}]")
            self.emit(
                "st.shared.v4.b32", f"[{self.op('add.u32', self.smem, at)}]", words
            )
        self.emit("fence.proxy.async")
        self.emit("bar.sync", 0)

    def dump_shared(self, size: int) -> None:
        """Appends the start of each block's shared memory to the output."""
        start = self.element(self.reserve(size * self.blocks), self.block, size)
        with self.loop(self.op("shl.b32", self.tid, 2), size, self.threads * 4) as at:
            word = self.op("ld.shared.b32", f"[{self.op('add.u32', self.smem, at)}]")
            self.emit("st.global.b32", f"[{self.element(start, at)}]", word)

    def synchronize(self) -> None:
        if self.cluster == 1:
            self.emit("bar.sync", 0)
        else:
            self.emit("barrier.cluster.arrive")
            self.emit("barrier.cluster.wait")

    def mbarrier(self, offset: int, count: int = 1) -> str:
        address = self.op("add.u32", self.smem, offset)
        with self.when(self.leader):
            self.emit("mbarrier.init.shared::cta.b64", f"[{address}]", count)
            self.emit("fence.mbarrier_init.release.cluster")
            self.emit("fence.proxy.async")
        self.synchronize()
        return address

    def wait(self, mbarrier: str, parity: int = 0) -> None:
        again = self.label()
        self.lines.append(f"{again}:")
        scope = ".acquire.cluster" if self.cluster > 1 else ""
        done = self.op(
            f"mbarrier.try_wait.parity{scope}.shared::cta.b64",
            f"[{mbarrier}]",
            parity,
            bits=1,
        )
        self.emit(f"@!{done} bra", again)

    def text(self) -> str:
        launch = f"threads={self.threads} blocks={self.blocks} cluster={self.cluster}"
        sizes = f"shared={self.shared} output={self.output_bytes}"
        lines = [
            " ".join(["// probe:", launch, sizes, *self.settings]),
            f".visible .entry {self.name}({', '.join(self.parameters)})",
        ]
        if self.cluster > 1:
            lines += [".explicitcluster", f".reqnctapercluster {self.cluster}, 1, 1"]
        lines.append("{")
        for bits, prefix in PREFIXES.items():
            kind = "pred" if bits == 1 else f"b{bits}"
            lines.append(f"  .reg .{kind} {prefix}<{self.names + 1}>;")
        return "\n".join([*lines, *self.lines, "  ret;", "}", ""])
