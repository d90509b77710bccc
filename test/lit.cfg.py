"""The lit suite. docs/building.md lists its substitutions and features."""

import os
import re
import shlex
import shutil
import subprocess

import lit.formats

config.name = "Heddle"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".hed", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.binary_dir, "test")

config.substitutions += [
    ("%examples", shlex.quote(os.path.join(config.source_dir, "examples"))),
    ("%python", shlex.quote(config.python)),
]

for name in ("HOME", "CUDA_VISIBLE_DEVICES"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

bin_dir = os.path.join(config.binary_dir, "bin")
path = [bin_dir, config.llvm_tools_dir]
for name, tool in config.cuda_tools.items():
    if tool:
        config.available_features.add(name)
        path.append(os.path.dirname(tool))
config.environment["PATH"] = os.pathsep.join([*path, config.environment["PATH"]])


def device_features():
    """Returns `cuda` if there is a GPU, and the architecture that tests run on."""
    heddle = shutil.which("heddle", path=bin_dir)
    if not heddle:
        return []
    devices = subprocess.run(
        [heddle, "devices"], capture_output=True, text=True, env=config.environment
    )
    # The emulator is listed last.
    architecture = re.findall(r"sm_\d+", devices.stdout)[:1]
    return ["cuda", *architecture] if devices.returncode == 0 else architecture


config.available_features.update(device_features())
device = "cuda" if "cuda" in config.available_features else "emu"
config.substitutions.append(("%device", f"--device {device}"))
