"""Saves subscripts below 53 in the current folder: 45 of them twice, and 5003."""

import numpy as np

rng = np.random.default_rng(0)
np.save("repeated", rng.integers(0, 53, 45))
np.save("distinct", rng.permutation(53)[:45])
np.save("many", rng.integers(0, 53, 5003))
