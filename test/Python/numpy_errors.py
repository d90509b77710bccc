# RUN: %python %s
import heddle
import numpy as np
from kernels import ops, refused

x = np.ones((2, 3), np.float32)
frozen = x.copy()
frozen.flags.writeable = False

for call, *words in [
    (lambda: heddle.compile("kernel {", "bad.hed"), "bad.hed:1"),
    (lambda: heddle.load("missing.hed"), "missing.hed"),
    (lambda: ops["nope"], "'nope'", "matmul"),
    (lambda: ops.scale.tune(x, 1, seconds=-1), "seconds", "0 or more"),
    (lambda: ops.scale(x), "'s' is missing"),
    (lambda: ops.scale(x, 1, 2), "(X, s)", "3 inputs"),
    (lambda: ops.scale(x, 1, X=x), "'X' twice"),
    (lambda: ops.scale([1.0], 1), "'X'", "list"),
    (lambda: ops.scale(x.astype(np.float64), 1), "'X'", "f32", "float64"),
    (lambda: ops.scale(x.astype(">f4"), 1), "'X'", "f32", ">f4"),
    (lambda: ops.scale(x[0], 1), "'X'", "rank 2", "rank 1"),
    (lambda: ops.scale(x, "1"), "'s'", "f32", "'1'"),
    (lambda: ops.scale(x, 1, out=frozen), "'Y'", "read-only"),
    (lambda: ops.scale(x, 1, out=(x, x)), "out=", "1", "2"),
    (lambda: ops.scale(x, 1, out=x.T.copy()), "Y", "2", "3"),
    (lambda: ops.scale(x, 1, stream=0), "stream=", "host"),
    (lambda: ops.matmul(x, x), "K", "2", "3"),
    (lambda: ops.matmul(np.full((2, 2), 257), x), "'A'", "bf16", "257"),
    (lambda: ops.ramp(2**31, sizes={"N": 1}), "'start'", "i32", "2147483648"),
    (lambda: ops.ramp(0.5, sizes={"N": 1}), "'start'", "0.5"),
    (lambda: ops.ramp(0, sizes={"N": "1"}), "sizes", "'1'"),
    (lambda: ops.ramp(0), "N"),
]:
    with refused(*words):
        call()

with refused("subscript outside 'X'"):
    ops.gather(x[0], np.int32([0, 7]))
    heddle.synchronize()
heddle.synchronize()
