"""The kernels and the checks that the Python tests share."""

import contextlib

import heddle

ops = heddle.compile("""
kernel matmul(A: bf16[M, K], B: bf16[K, N]) -> (C: bf16[M, N]) {
  C[i, j] = sum[k](A[i, k] * B[k, j])
}
kernel scale(X: f32[M, N], s: f32) -> (Y: f32[M, N]) { Y[i, j] = s * X[i, j] }
kernel split(X: f32[N]) -> (Low: f8e4m3[N], total: f32) {
  Low[i] = X[i]
  total = sum[i](X[i])
}
kernel widen(A: f8e4m3[N], B: f8e5m2[N],
             C: bf16[N]) -> (X: f32[N], Y: f32[N], Z: f32[N]) {
  X[i] = A[i]; Y[i] = B[i]; Z[i] = C[i]
}
kernel bump(inout C: f32[N], X: f32[N]) { C[i] += X[i] }
kernel ramp(start: i32) -> (Y: i32[N]) { Y[i] = start + i }
kernel gather(X: f32[N], at: i32[M]) -> (Y: f32[M]) { Y[i] = X[at[i]] }
""")


@contextlib.contextmanager
def refused(*words):
    try:
        yield
    except heddle.Error as error:
        assert all(word in str(error) for word in words), (words, str(error))
    else:
        raise AssertionError(f"no error that says {words}")
