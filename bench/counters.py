"""Compares the emulator's counters with Nsight Compute's.

Needs a GPU, and `heddle` and `ncu` on the path. Fails beyond 5%.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
SQUARE = ["-DM=256", "-DN=256", "-DK=256"]
KERNELS = [
    ["ladder/04-vector.hed", *SQUARE],
    ["ladder/06-wmma.hed", *SQUARE],
    ["ladder/09-sync.hed", *SQUARE],
    ["sgemm.hed", *SQUARE],
    ["memory.hed", "--kernel=transpose", "-DM=256", "-DN=256"],
]
# These come from each instruction's addresses. The hardware's own conflict
# counters also count clashes between unrelated requests.
WAVEFRONTS = "memory_l1_wavefronts_shared"
IDEAL_WAVEFRONTS = "memory_l1_wavefronts_shared_ideal"
SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum"
TOLERANCE = 0.05


def emulate(command: list[str]) -> dict[str, float]:
    report = subprocess.check_output([*command, "--device=emu", "--json"])
    counters = json.loads(report)["counters"]
    shared = [counters["shared_loads"], counters["shared_stores"]]
    return {
        "load sectors": counters["global_loads"]["sectors"],
        "store sectors": counters["global_stores"]["sectors"],
        "wavefronts": sum(part["wavefronts"] for part in shared),
        "conflicts": sum(part["bank_conflicts"] for part in shared),
    }


def profile(command: list[str]) -> dict[str, float]:
    metrics = [WAVEFRONTS, IDEAL_WAVEFRONTS, *map(SECTORS.format, ("ld", "st"))]
    ncu = ["ncu", "--clock-control=none", "--csv", "--print-units=base"]
    ncu += ["--kernel-name=regex:^heddle_", "--metrics=" + ",".join(metrics)]
    output = subprocess.check_output([*ncu, *command, "--device=cuda"], text=True)
    rows = csv.DictReader(x for x in output.splitlines() if x.startswith('"'))
    values = {
        row["Metric Name"]: float(row["Metric Value"].split()[0].replace(",", ""))
        for row in rows
    }
    return {
        "load sectors": values[SECTORS.format("ld")],
        "store sectors": values[SECTORS.format("st")],
        "wavefronts": values[WAVEFRONTS],
        "conflicts": values[WAVEFRONTS] - values[IDEAL_WAVEFRONTS],
    }


def main() -> int:
    agree = True
    for file, *options in KERNELS:
        command = ["heddle", "run", str(EXAMPLES / file), "--random", *options]
        measured = profile(command)
        for name, counted in emulate(command).items():
            close = abs(counted - measured[name]) <= TOLERANCE * measured[name]
            agree &= close
            verdict = "" if close else "differs"
            print(f"{file:22} {name:14} {counted:9} {measured[name]:9.0f} {verdict}")
    return int(not agree)


if __name__ == "__main__":
    sys.exit(main())
