"""CUDA refuses all work from a process in which a kernel has faulted."""

import os
import sys
from typing import NoReturn


def restart(done: int) -> NoReturn:
    """Runs the same command in place of this one, skipping what is done."""
    print("The device faulted; going on in a new process.", flush=True)
    os.execv(sys.executable, [*sys.orig_argv, f"--skip={done}"])
