# RUN: %python %s %examples
import sys

import heddle
import numpy as np
from kernels import ops

assert not {"torch", "cupy", "jax"} & set(sys.modules)
equal = np.testing.assert_array_equal

a = np.arange(17 * 9).reshape(17, 9) % 4
b = np.arange(9 * 5, dtype=np.float64).reshape(9, 5) % 3
c = heddle.load(f"{sys.argv[1]}/matmul.hed").matmul(a, B=b)
assert c.dtype == np.float32
equal(c, a @ b)

x = np.arange(24, dtype=np.float32).reshape(4, 6)
equal(ops.scale(x.T[::-2], np.float32(2)), 2 * x.T[::-2])
y = np.zeros((4, 12), np.float32)
view = y[:, ::2]
assert ops["scale"](s=3, X=x, out=view) is view
equal(view, 3 * x)
assert not y[:, 1::2].any()
assert ops.scale(x[:0], 1).shape == (0, 6)

low, total = ops.split(np.float32([17, 19, 1000, -0.5]))
equal(low, [16, 20, 448, -0.5])
assert total.shape == () and total == 1035.5

assert ops.bump(x[0], x[1]) is None
equal(x[0], [6, 8, 10, 12, 14, 16])
equal(ops.ramp(-2, sizes={"N": 4}), [-2, -1, 0, 1])

# Ties, subnormals, saturation, and a double that rounding twice would get wrong.
values = np.array([17, 1.5 * 2**-9, -1e39, np.nan, 1 + 2**-8 + 2**-40, 0])
e4m3, e5m2, bf16 = ops.widen(values, values, values)
equal(e4m3, [16, 2**-8, -448, np.nan, 1, 0])
equal(e5m2, [16, 1.5 * 2**-9, -57344, np.nan, 1, 0])
equal(bf16, [17, 1.5 * 2**-9, -np.inf, np.nan, 1 + 2**-7, 0])
