"""Times whole `heddle run --device emu` commands, and fails if one is too slow."""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SIZE = 256
ROUNDS = 3
LIMITS = {"matmul.hed": 1.0, "sgemm.hed": 3.0}  # In seconds.


def time_command(command: list[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", type=Path, default=ROOT / "build/bin/heddle")
    heddle: Path = parser.parse_args().heddle
    if not heddle.is_file():
        parser.error(f"there is no {heddle}; run ./dev build, or give --heddle")

    status = 0
    for example, limit in LIMITS.items():
        for architecture in ("sm_80", "sm_90a"):
            command = [str(heddle), "run", str(ROOT / "examples" / example)]
            command += ["--device=emu", f"--arch={architecture}", "--random", "--check"]
            command += [f"-D{name}={SIZE}" for name in "MNK"]
            seconds = statistics.median(time_command(command) for _ in range(ROUNDS))
            verdict = "within" if seconds <= limit else "ABOVE"
            print(
                f"{example:<11}{SIZE}^3 {architecture:<7}"
                f"{seconds:5.2f} s, {verdict} the limit of {limit:g} s"
            )
            status |= seconds > limit
    return status


if __name__ == "__main__":
    sys.exit(main())
