"""Saves one 37 x 53 sparse matrix, as CSR, COO and CSC, in the current folder.

It has an empty row, an empty column and a row that is nearly full. `x.npy` and
`y.npy` are a vector and its product, which is exact in f32.
"""

import numpy as np

rng = np.random.default_rng(0)
matrix = rng.integers(1, 9, (37, 53)) * (rng.random((37, 53)) < 0.15)
matrix[3], matrix[20] = 0, 2
matrix[:, 7] = 0
x = rng.integers(-8, 9, 53)
np.save("x", x)
np.save("y", matrix @ x)

for name, lines in (("csr", matrix), ("csc", matrix.T)):
    major, minor = np.nonzero(lines)
    np.save(f"{name}-start", np.searchsorted(major, np.arange(len(lines) + 1)))
    np.save(f"{name}-major", major)
    np.save(f"{name}-minor", minor)
    np.save(f"{name}-val", lines[major, minor])
np.save("offset", [-40, -2, 0, 1, 30])
