"""Runs clang-tidy on every compiled file that has changed since it last passed.

A pass is remembered under a hash of the tool, its configuration, the compile
command, the file and the project headers it includes. No part of the hash names
the checkout's place, so all clones share the cache.

Usage: tidy.py BUILD-DIRECTORY CACHE-DIRECTORY
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = "clang-tidy-22"


@dataclass
class Unit:
    source: Path
    key: str


def project_inputs(build: Path) -> dict[Path, set[Path]]:
    """Maps each source file to the project's files that its last compile read."""
    log = subprocess.check_output(["ninja", "-t", "deps"], cwd=build, text=True)
    inputs: dict[Path, set[Path]] = {}
    for record in log.split("\n\n"):
        names = (line.strip() for line in record.splitlines()[1:])
        paths = [Path(os.path.normpath(build / name)) for name in names]
        ours = {path for path in paths if path.is_relative_to(ROOT)}
        if ours:
            inputs.setdefault(paths[0], set()).update(ours)
    return inputs


def cache_key(settings: str, inputs: set[Path]) -> str:
    digest = hashlib.sha256(settings.replace(str(ROOT), "").encode())
    configs = {folder / ".clang-tidy" for path in inputs for folder in path.parents}
    for path in sorted(inputs | configs):
        if path.is_relative_to(ROOT) and path.exists():
            digest.update(bytes(path.relative_to(ROOT)))
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def find_units(build: Path) -> list[Unit]:
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    inputs = project_inputs(build)
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.is_relative_to(build):
            continue
        if source not in inputs:
            sys.exit(f"{source} is not built, so its headers are not known")
        units.append(
            Unit(source, cache_key(version + entry["command"], inputs[source]))
        )
    return units


def check(unit: Unit, build: Path, cache: Path) -> bool:
    result = subprocess.run(
        [CLANG_TIDY, "--quiet", "-p", build, unit.source],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
        return False
    (cache / unit.key).touch()
    return True


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    units = find_units(build)
    changed = [unit for unit in units if not (cache / unit.key).exists()]
    print(f"clang-tidy: checking {len(changed)} of {len(units)} files", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda unit: check(unit, build, cache), changed))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute(), Path(sys.argv[2])))
