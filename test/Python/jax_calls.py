# REQUIRES: jax
# RUN: timeout 200 %python %s
import jax
import jax.numpy as jnp
import numpy as np
from kernels import ops, refused

equal = np.testing.assert_array_equal
a = (jnp.arange(33 * 24).reshape(33, 24) % 3).astype(jnp.bfloat16)
c = ops.matmul(a, a.T)
assert isinstance(c, jax.Array) and c.dtype == a.dtype and c.devices() == a.devices()
equal(c.astype(float), (a @ a.T).astype(float))

x = jnp.arange(6.0)
(low, total), (_, other) = ops.split(x), ops.split(x + 1)
assert low.dtype == jnp.float8_e4m3fn
equal(low.astype(float), x)
assert (total, other, jnp.zeros(())) == (15, 21, 0)

with refused("'C'", "immutable"):
    ops.bump(x, x + 1)
with refused("'X'", "traced"):
    jax.jit(lambda x: ops.split(x))(x)

# NumPy arrays with ml_dtypes' types give results with them too.
host = ops.matmul(np.asarray(a), np.asarray(a).T)
assert host.dtype == a.dtype and (host == np.asarray(c)).all()
