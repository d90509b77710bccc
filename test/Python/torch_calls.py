# REQUIRES: torch
# RUN: timeout 200 %python %s
import sys

import numpy as np
import torch
from kernels import ops, refused

device = "cuda" if torch.cuda.is_available() else "cpu"
a = torch.randint(3, (33, 24), device=device).bfloat16()
b = torch.randint(3, (40, 24), device=device).bfloat16().T
assert torch.equal(ops.matmul(a, b), a @ b)

# From the second call on, no Python function runs.
events = []
sys.setprofile(lambda frame, event, argument: events.append(event))
c = ops.matmul(a, B=b)
sys.setprofile(None)
assert "call" not in events and torch.equal(c, a @ b)

x = torch.arange(24.0, device=device).view(4, 6)
y = torch.zeros(4, 12, device=device)
view = y[:, 1::2]
assert ops.scale(x, 2, out=view) is view and view._version == 1
assert torch.equal(view, 2 * x) and not y[:, ::2].any()

low, total = ops.split(x[1])
assert low.dtype == torch.float8_e4m3fn and low.device == x.device
assert torch.equal(low.float(), x[1]) and total.item() == 51
with torch.inference_mode():
    ones = torch.ones(6, device=device)
    assert ops.bump(ones, x[0]) is None and torch.equal(ones, x[0] + 1)

with refused("'X'", "f32", "float16"):
    ops.scale(x.half(), 1)
with refused("'X'", "PyTorch", "NumPy"):
    ops.bump(x[0], np.ones(6, np.float32))
with refused("'X'", "meta"):
    ops.scale(x.to("meta"), 1)
with refused("'X'", "sparse"):
    ops.scale(x.to_sparse(), 1)
with refused("'Y'", "gradient"):
    ops.scale(x, 1, out=x.clone().requires_grad_())
with refused("K", "24", "33"):
    ops.matmul(a, a)
if device == "cuda":
    with refused("'B'", "cuda:0", "host"):
        ops.matmul(a, b.cpu())
