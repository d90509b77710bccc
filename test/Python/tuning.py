# RUN: rm -rf %t && env HEDDLE_CACHE_DIR=%t HEDDLE_DEVICE=emu %python %s
import contextlib
import io
import json
import os
import signal
from pathlib import Path

import heddle
import numpy as np

SOURCE = """
kernel double(X: f32[N]) -> (Y: f32[N]) { Y[i] = 2 * X[i] }
kernel bump(inout C: f32[N], X: f32[N]) { C[i] += X[i] }
"""
cache = Path(os.environ["HEDDLE_CACHE_DIR"])
ops = heddle.compile(SOURCE)


def count(folder):
    return len(list((cache / folder).iterdir()))


# Tuning writes no argument, and the open kernel then compiles the winner.
x = np.ones(8192, np.float32)
ops.double(x)
schedule = ops.double.tune(x, out=x, seconds=600)
assert "tile i" in schedule, schedule
assert (x == 1).all()
ops.double(x, out=x)
assert (x == 2).all()
assert ops.double.variant_count == count("kernels") == 2

# A kernel that is opened later compiles the winner, and not the untuned code.
(record,) = (cache / "tuning").iterdir()
assert json.loads(record.read_text())["schedule"] == schedule
entries = set((cache / "kernels").iterdir())
for entry in entries:
    entry.unlink()
assert (heddle.compile(SOURCE).double(x) == 4).all()
(tuned,) = (cache / "kernels").iterdir()
record.write_text(record.read_text().replace("tile i", "tile q"))
assert (heddle.compile(SOURCE).double(x) == 4).all()
assert set((cache / "kernels").iterdir()) == entries != {tuned}


class Interrupter(io.StringIO):
    """Stands for Ctrl-C at the first improvement."""

    def write(self, text):
        if " with `" in text:
            signal.raise_signal(signal.SIGINT)
        return super().write(text)


signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell may ignore it.
record.unlink()
total = np.zeros_like(x)
try:
    with contextlib.redirect_stderr(Interrupter()):
        ops.bump.tune(total, x, seconds=600)
except KeyboardInterrupt:
    (record,) = (cache / "tuning").iterdir()
    assert "schedule bump" in json.loads(record.read_text())["schedule"]
else:
    raise AssertionError("the interrupt was lost")
assert (total == 0).all()
ops.bump(total, x)
assert (total == 2).all()
