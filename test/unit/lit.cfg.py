"""Runs every GoogleTest program of the build as part of the lit suite."""

import os

import lit.formats

config.name = "Heddle-Unit"
config.test_source_root = os.path.join(config.binary_dir, "unittests")
config.test_exec_root = config.test_source_root

# The programs share no suffix, so name each.
config.test_format = lit.formats.GoogleTest(".", "")
config.test_format.test_suffixes = {
    entry.name
    for entry in os.scandir(config.test_source_root)
    if os.access(entry, os.X_OK)
}

if "CUDA_VISIBLE_DEVICES" in os.environ:
    config.environment["CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]
