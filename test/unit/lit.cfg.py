"""Runs every GoogleTest program of the build as part of the lit suite."""

import os

import lit.formats

config.name = "Heddle-Unit"
config.test_format = lit.formats.GoogleTest(".", "")
config.test_source_root = os.path.join(config.binary_dir, "unittests")
config.test_exec_root = config.test_source_root

if "CUDA_VISIBLE_DEVICES" in os.environ:
    config.environment["CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]
