"""What the seeded sweeps share: layouts, options, and running and judging cases."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

REFUSALS = ("would work", "error: cannot split", "; use 'store ")


@dataclass
class Case:
    source: str
    # The arguments of `heddle`, which name the source as `case.hed`.
    arguments: list
    # Other files that they name, as bytes.
    files: dict = field(default_factory=dict)


def make_layout(rng, extents):
    layouts = ["column-major", "offset:1", "offset:16", "step:2"]
    if len(extents) > 1:
        aligned = -(-max(extents[-1], 1) // 16) * 16
        layouts += [f"pitch:{extents[-1] + rng.randint(1, 9)}"]
        layouts += [f"pitch:{aligned + 16 * rng.randint(0, 3)}"] * 2
        layouts += [f"column-major,pitch:{extents[0] + rng.choice([1, 8, 16])}"]
    return rng.choice(layouts)


def layout_options(rng, shapes):
    """Gives some of the named shapes strides or an offset."""
    return [
        f"--layout={name}={make_layout(rng, extents)}"
        for name, extents in shapes.items()
        if extents and rng.random() < 0.2
    ]


def compile_arguments(options):
    emit = ["--emit=cubin", "-o", os.devnull] if shutil.which("ptxas") else []
    return ["compile", "case.hed", *options, *emit]


def check_arguments(rng, seed, device, options, is_repeatable=True):
    run = ["--device", device, "--random", "--check", f"--seed={seed}"]
    if (rng.random() < 0.25 or device != "emu") and is_repeatable:
        run.append("--repeat=2")
    return ["run", "case.hed", *options, *run]


def is_mostly_unbounded(report):
    counts = re.search(r"(\d+) elements.*; (\d+) too ill-conditioned", report)
    return bool(counts) and 2 * int(counts[2]) > int(counts[1])


def judge(command, folder, timeout):
    """Returns the outcome, and what to report of a failure."""
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return "failed", "timed out"
    if done.returncode == 0:
        is_weak = is_mostly_unbounded(done.stdout + done.stderr)
        return "ill-conditioned" if is_weak else "passed", ""
    if done.returncode == 1 and any(x in done.stderr for x in REFUSALS):
        return "refused", ""
    # Remarks come first, and would crowd out the error.
    error = done.stderr[done.stderr.rfind("\n", 0, done.stderr.find("error")) + 1 :]
    return "failed", f"exit status {done.returncode}\n{error[:900]}{done.stdout[-400:]}"


def try_case(seed, case, options):
    folder = Path(tempfile.mkdtemp(prefix=f"heddle-seed-{seed}-"))
    for name, contents in {"case.hed": case.source.encode(), **case.files}.items():
        (folder / name).write_bytes(contents)
    command = ["heddle", *case.arguments]
    outcome, report = judge(command, folder, options.timeout)
    if outcome == "failed" or options.keep:
        again = f"cd {shlex.quote(str(folder))} && {shlex.join(command)}"
        print(f"--- seed {seed} {outcome}: {again}\n{case.source}{report}", flush=True)
    else:
        shutil.rmtree(folder)
    return outcome


def make_parser(description):
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--device", default="emu", help="with `none`, only compile and assemble")
    add("--seed", "--first", type=int, default=0, help="the first seed")
    add("--count", type=int, default=100)
    add("--jobs", type=int, default=os.cpu_count())
    add("--timeout", type=float, default=300, help="seconds for each case")
    add("--keep", action="store_true", help="print and keep every case")
    return parser


def sweep(make_case, options):
    """Tries `make_case(seed, options)` for each seed, and returns an exit status."""
    seeds = range(options.seed, options.seed + options.count)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(
            pool.map(lambda s: try_case(s, make_case(s, options), options), seeds)
        )
    counts = Counter(outcomes)
    kinds = ("passed", "ill-conditioned", "refused", "failed")
    print(", ".join(f"{x}: {counts[x]}" for x in kinds))
    failed = [s for s, x in zip(seeds, outcomes, strict=True) if x == "failed"]
    if failed:
        again = [sys.executable, *sys.argv, "--count=1", f"--seed={failed[0]}"]
        print("failed seeds:", *failed)
        print("to repeat the first:", shlex.join(again))
    # A sweep that is mostly refused or unbounded would test little.
    return int(bool(failed) or counts["passed"] < options.count / 2)
