"""Saves a sparse matrix with very uneven rows, as CSR, in the current folder.

Its products with `x`, `wide` and `w` are exact in f32. `bad.npy`
is `col.npy` with one column outside the matrix, late in a giant row.
"""

import numpy as np

ROWS, COLUMNS = 301, 97

rng = np.random.default_rng(0)
lengths = rng.integers(0, 9, ROWS)
lengths[[0, 50, 51, ROWS - 1]] = 0
# Around the end of the head that a row's own lanes do, and well past it.
lengths[[3, 4, 5, 70, 131]] = 47, 48, 49, 300, 777
# Giants: two in one tile, and one in the last, partial tile.
lengths[[128, 129, ROWS - 2]] = 5000, 4999, 5003

start = np.concatenate([[0], np.cumsum(lengths)])
col = rng.integers(0, COLUMNS, start[-1])
val = rng.integers(1, 9, start[-1])
matrix = np.zeros((ROWS, COLUMNS), int)
np.add.at(matrix, (np.repeat(np.arange(ROWS), lengths), col), val)
bad = col.copy()
bad[start[129] + 4321] = COLUMNS

x, wide, w = (rng.integers(-8, 9, shape) for shape in (COLUMNS, (COLUMNS, 12), ROWS))
arrays = {
    "start": start,
    "col": col,
    "val": val,
    "bad": bad,
    "x": x,
    "wide": wide,
    "w": w,
}
arrays |= {"Ax": matrix @ x, "Awide": matrix @ wide, "wA": w @ matrix}
for name, array in arrays.items():
    np.save(name, array)
