"""Runs every kernel of a folder on two devices, and compares their results.

Integers must be equal, and floats equal within rounding.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# These fill no tile, but keep rows aligned, so that the fast paths are taken.
SIZES = dict(B=2, C=24, D=32, F=40, G=2, H=6, K=80, L=37, M=136, N=208, S=45)
SIZES.update(NNZ=300, V=200, W=11)
KERNEL_SIZES = {
    "conv3x3": dict(N=2),
    "laplace": dict(H=67, W=131),
    "histogram": dict(B=256),
}

# By type: one unit in the last place of a result, and the share of the largest
# result that the order of a sum, or an approximate function, may change.
ROUNDING = {"bf16": (2**-7, 2**-10), "f16": (2**-10, 2**-13), "f32": (2**-23, 2**-17)}


def find_kernels(path):
    """Yields the name, the sizes and the names of the results of each kernel."""
    pattern = r"^kernel (\w+)(\([^{]*?\)) -> (\([^{]*?\)) \{"
    for name, inputs, results in re.findall(pattern, path.read_text(), re.M | re.S):
        shapes = " ".join(re.findall(r"\[.*?\]", inputs + results))
        known = SIZES | KERNEL_SIZES.get(name, {})
        sizes = {size: known.get(size, 24) for size in re.findall(r"[A-Z]\w*", shapes)}
        yield name, sizes, re.findall(r"(\w+):", results)


def run(command, results, device):
    """Returns the type and the values of each result."""
    with tempfile.TemporaryDirectory() as folder:
        saves = [f"-o={name}={folder}/{name}.npy" for name in results]
        done = subprocess.run(
            [*command, *saves, "--device", device], capture_output=True, text=True
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} --device {device}\n{done.stderr}")
        report = json.loads(done.stdout)["results"]
        return {x: (report[x]["type"], np.load(f"{folder}/{x}.npy")) for x in results}


def count_disagreements(kind, first, second):
    if first.dtype.kind != "f":
        return np.count_nonzero(first != second)
    unit, noise = ROUNDING[kind]
    largest = np.abs(second[np.isfinite(second)]).max(initial=0)
    is_close = np.isclose(first, second, unit, noise * largest, equal_nan=True)
    return np.count_nonzero(~is_close)


def compare(path, kernel, sizes, results, architecture, devices):
    """Prints a line for each result, and returns whether all agree."""
    command = ["heddle", "run", str(path), "--kernel", kernel, "--arch", architecture]
    command += ["--random", "--json", *(f"-D{x}={n}" for x, n in sizes.items())]
    first, second = (run(command, results, device) for device in devices)
    total = 0
    for name, (kind, values) in first.items():
        wrong = count_disagreements(kind, values, second[name][1])
        equal = np.count_nonzero(values == second[name][1])
        print(
            f"{path.name} {kernel} {architecture} {name}: "
            f"{equal} of {values.size} equal, {wrong} beyond rounding"
        )
        total += wrong
    return total == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--devices", nargs=2, default=["emu", "cuda"])
    options = parser.parse_args()
    outcomes = []
    for path in sorted(options.folder.rglob("*.hed")):
        needs_hopper = "mma wgmma" in path.read_text()
        for architecture in ["sm_90a"] if needs_hopper else ["sm_80", "sm_90a"]:
            for kernel in find_kernels(path):
                outcomes.append(compare(path, *kernel, architecture, options.devices))
    print(f"{sum(outcomes)} of {len(outcomes)} runs agree")
    return int(not outcomes or not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
