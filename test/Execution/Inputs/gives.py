"""Demands exact results of a kernel, from `ref` and from a device under `--check`.

Arguments that are not listed here go to `heddle run`.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from arrays import expect

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("file", type=Path)
parser.add_argument("--device", required=True)
parser.add_argument("--kernel", required=True)
parser.add_argument("--expect", nargs="+", required=True, help="as in arrays.py")
parser.add_argument(
    "--also", nargs="+", default=[], help="schedules to try too, with `;` for line ends"
)
options, others = parser.parse_known_args()

results = [x.split("=")[0] for x in options.expect]
runs = [(options.file, ["--device", "ref"])]
checked = ["--device", options.device, "--check"]
runs.append((options.file, checked))
for number, directives in enumerate(options.also):
    path = Path(f"scheduled-{number}.hed")
    lines = directives.replace(";", "\n")
    schedule = f"schedule {options.kernel} {{\n{lines}\n}}\n"
    path.write_text(options.file.read_text() + schedule)
    runs.append((path, checked))

for path, device in runs:
    command = ["heddle", "run", str(path), "--kernel", options.kernel, *device, *others]
    for name in results:
        Path(f"{name}.npy").unlink(missing_ok=True)
        command += ["-o", f"{name}={name}.npy"]
    print(shlex.join(command), flush=True)
    if subprocess.run(command).returncode != 0:
        sys.exit(1)
    for argument in options.expect:
        expect(argument)
