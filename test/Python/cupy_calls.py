# REQUIRES: cuda, cupy
# RUN: timeout 200 %python %s
import cupy
from kernels import ops, refused

equal = cupy.testing.assert_array_equal
x = cupy.arange(24, dtype="float32").reshape(4, 6)
y = ops.scale(x.T, 2)
assert isinstance(y, cupy.ndarray)
equal(y, 2 * x.T)

stream = cupy.cuda.Stream(non_blocking=True)
with stream:
    stream.begin_capture()
    ops.scale(x.T, 3, out=y)
    graph = stream.end_capture()
equal(y, 2 * x.T)
graph.launch(stream)
stream.synchronize()
equal(y, 3 * x.T)

y = ops.scale(x, 4, stream=stream)
stream.synchronize()
equal(y, 4 * x)
with refused("'X'", "f32", "float64"):
    ops.scale(x.astype("float64"), 1)

if int(cupy.__version__.split(".")[0]) >= 14:
    import ml_dtypes

    a = cupy.asarray(x.get().astype(ml_dtypes.bfloat16))
    equal(ops.matmul(a[:1], a[:1].T).get().astype("float32"), [[55]])
