"""Passes one array as both an input and a result."""

import heddle
import numpy as np

ops = heddle.compile("""
kernel twice(X: f32[M, N]) -> (Y: f32[M, N]) { Y[i, j] = 2 * X[i, j] }
kernel transpose(X: f32[N, N]) -> (Y: f32[N, N]) { Y[i, j] = X[j, i] }
kernel shift(X: f32[M, N]) -> (Y: f32[M, N]) { Y[i, j] = pad(X[i, j - 1], 0) }
""")
original = np.arange(67 * 67, dtype=np.float32).reshape(67, 67)

x = original.copy()
ops.twice(x, out=x)
np.testing.assert_array_equal(x, 2 * original)

for kernel in (ops.transpose, ops.shift):
    x = original.copy()
    with np.testing.assert_raises_regex(heddle.Error, "'Y' overlaps 'X'"):
        kernel(x, out=x)
    np.testing.assert_array_equal(x, original)
