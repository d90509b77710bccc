"""Usage: share_cache.py COMMAND...

Runs a command that needs two variants against one new cache.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

command = sys.argv[1:]
cache = Path(os.environ["HEDDLE_CACHE_DIR"], "kernels")


def entries():
    return {path: path.stat().st_ino for path in cache.glob("*.plan")}


victim, *others = [subprocess.Popen(command) for _ in range(8)]
while victim.poll() is None and not any(cache.glob("*")):
    time.sleep(0.001)
victim.kill()
victim.wait()
assert [process.wait() for process in others] == [0] * 7
filled = entries()
assert len(filled) == 2, filled

subprocess.run(command, check=True)
assert entries() == filled, "a hit was compiled again"

entry = min(filled)
size = entry.stat().st_size
os.truncate(entry, size // 2)
subprocess.run(command, check=True)
assert entry.stat().st_size == size, "a truncated entry was not rebuilt"
