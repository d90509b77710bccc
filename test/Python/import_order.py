# These libraries carry LLVMs of their own.
# REQUIRES: cuda, torch, triton, jax
# RUN: timeout 100 %python %s heddle torch triton jax
# RUN: timeout 100 %python %s torch triton jax heddle
import importlib
import sys

for name in sys.argv[1:]:
    importlib.import_module(name)

ops = importlib.import_module("kernels").ops
torch, jax = sys.modules["torch"], sys.modules["jax"]
assert ops.scale(torch.ones(2, 2, device="cuda"), 3).sum().item() == 12
assert jax.jit(lambda x: 2 * x)(3.0) == 6
