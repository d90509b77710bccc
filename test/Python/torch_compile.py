# REQUIRES: torch
# RUN: timeout 300 %python %s
import heddle
import torch
from kernels import ops

scale = heddle.torch.register(ops.scale)
split = heddle.torch.register(ops.split, name="tests::split")
bump = heddle.torch.register(ops.bump)
on_gpu = torch.cuda.is_available()


@torch.compile(fullgraph=True, backend="inductor" if on_gpu else "aot_eager")
def step(state, x):
    y = scale(x + 1, 2.0)
    bump(state, y[0])
    return split(state)[1] + 1


for n in (8, 12):
    x = torch.ones(3, n, device="cuda" if on_gpu else "cpu")
    state = x[0].clone()
    assert step(state, x).item() == 5 * n + 1
    assert (state == 5).all(), state
