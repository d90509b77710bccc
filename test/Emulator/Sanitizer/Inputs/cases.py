"""cases.py FILE: runs the fragments of PTX that follow each `//--- NAME SETTING...`.

The settings are heddle-probe's. A line that ends in `// good` is only in the correct
twin of a case, and one that ends in `// bad` is only in the faulty twin. Under every
seed the first must pass and the second must fail, and its report is printed. For a
case without a faulty twin, the counters are printed.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

SEEDS = range(4)

# %t is the thread, %first is true in thread 0 and %warp0 in its warp.
# %s is shared memory and %mine is the thread's word of it.
ENTRY = """\
.version 8.4
.target sm_90a
.address_size 64
.file 1 "{file}"
.extern .shared .align 1024 .b8 smem[];
// probe: {settings}
.visible .entry probe(.param .u64 input, .param .u64 output{map})
{{
.reg .pred %p, %first, %warp0;
.reg .b32 %t, %s, %mine, %r<8>;
.reg .b64 %in, %out, %rd<4>;
ld.param.u64 %in, [input];
ld.param.u64 %out, [output];
cvta.to.global.u64 %in, %in;
cvta.to.global.u64 %out, %out;
mov.u32 %t, %tid.x;
mov.u32 %s, smem;
mad.lo.u32 %mine, %t, 4, %s;
setp.eq.u32 %first, %t, 0;
setp.lt.u32 %warp0, %t, 32;
{body}
ret;
}}
"""

Line = tuple[int, str]


def twin(path: Path, settings: str, lines: list[Line], without: str) -> str:
    """Line information leads each report back to the test."""
    kept = (f".loc 1 {n} 1\n{line}" for n, line in lines if not line.endswith(without))
    parameter = ", .param .align 64 .b8 map[128]" if "map=" in settings else ""
    body = "\n".join(kept)
    return ENTRY.format(file=path.name, settings=settings, map=parameter, body=body)


def run(name: str, ptx: str, status: int) -> str:
    """Returns what the last seed printed."""
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        file.write(ptx)
        file.flush()
        for seed in SEEDS:
            options = ["--device", "emu", "--counters", "--seed", str(seed)]
            command = ["heddle-probe", *options, file.name]
            result = subprocess.run(command, capture_output=True, text=True, timeout=60)
            output = result.stdout + result.stderr
            if result.returncode != status:
                problem = f"status {result.returncode}, not {status}, with seed {seed}"
                sys.exit(f"{name}: {problem}\n{output}")
    return output


def read_cases(path: Path) -> list[tuple[str, str, list[Line]]]:
    cases: list[tuple[str, str, list[Line]]] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if header := re.match(r"//--- (\S+)(.*)", line):
            cases.append((header[1], header[2], []))
        elif cases and line and not line.startswith("//"):
            cases[-1][2].append((number, line))
    return cases


def main(path: Path) -> None:
    for name, settings, lines in read_cases(path):
        correct = twin(path, settings, lines, without="// bad")
        faulty = twin(path, settings, lines, without="// good")
        output = run(f"{name}, correct", correct, 0)
        if faulty != correct:
            output = run(f"{name}, faulty", faulty, 1)
        print(f"--- {name}\n{output}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
