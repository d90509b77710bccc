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
    ("%device", "--device cuda"),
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


def gpu_features():
    """Returns `gpu` and the architecture, such as `sm_90`, if there is a GPU."""
    heddle = shutil.which("heddle", path=bin_dir)
    if not heddle:
        return []
    devices = subprocess.run(
        [heddle, "devices"], capture_output=True, text=True, env=config.environment
    )
    if devices.returncode != 0:
        return []
    return ["gpu", *re.findall(r"sm_\d+", devices.stdout)[:1]]


config.available_features.update(gpu_features())
