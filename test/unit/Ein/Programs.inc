// The cases of ImportTest.cpp: name, source, sizes, inputs, fault.

{"Matmul", R"(
  kernel k(A: bf16[M, K], B: f8e4m3[K, N], s: f16) -> (C: f32[M, N]) {
    C[i, j] = sum[k](s * A[i, k] * B[k, j] / 3)
  })", {{"M", 3}, {"K", 5}}},
{"InfiniteFactorOfAnEmptySum", R"(
  kernel k(A: f32[M, K], F: f32[K], s: f32) -> (C: f32[M]) {
    C[i] = sum[k](s * A[i, k] * F[0])
  })", {{"K", 0}}, {{"s", {inf}}}},
{"FactorStaysInsideACast", R"(
  kernel k(X: f32[N], s: f32) -> (y: f32) { y = sum[i](f8e4m3(X[i] * s)) })",
 {{"N", 2}}, {{"X", {4096, 8192}}, {"s", {1.0 / 64}}}},
{"Attention", R"(
  kernel k(Q: f32[L, D], K: f32[L, D], V: f32[L, D]) -> (O: f32[L, D]) {
    let s[i, j] = where(j <= i, sum[d](Q[i, d] * K[j, d]) / sqrt(D), -inf)
    let top[i] = max[j](s[i, j])
    let p[i, j] = exp(s[i, j] - top[i])
    O[i, e] = sum[j](p[i, j] * V[j, e]) / sum[j](p[i, j])
  })", {{"L", 5}, {"D", 3}}},
{"NestedMeans", R"(
  kernel k(X: f32[M, N]) -> (Y: f32[M, N]) {
    Y[i, j] = X[i, j] - mean[k](abs(X[i, k] - mean[l](X[i, l])) - max[a, b](X[a, b]))
  })", {{"M", 3}}},
{"Triangles", R"(
  kernel k(X: f32[N, N]) -> (a: f32, b: f32[N], c: f32) {
    a = mean[i, j in 0..i](X[i, j])
    b[i] = mean[j in 2..i](X[i, j]) + prod[j in i..N](X[0, j])
    c = sum[i in 2..N, j in 0..3](j * sum[l](X[i, l]))
  })"},
{"EmptyRanges", R"(
  kernel k(X: f32[N], I: i8[N]) -> (a: f32, b: f32, c: i32, d: i64, e: bool, f: bool) {
    a = max[i](X[i]); b = mean[i](X[i]); c = min[i](I[i]); d = argmin[i](X[i])
    e = any[i](X[i] > 0); f = all[i](X[i] > 0)
  })", {{"N", 0}}},
{"BestIndices", R"(
  kernel k(X: f32[M, 4], I: i32[N]) -> (a: i64[M], b: i64[M], c: f32[M], d: i64, e: i64) {
    a[i] = argmax[j](X[i, j])
    b[i] = argmin[j in -3..1](X[i, j + 3])
    c[i] = max[j](X[i, j])
    d = argmax[j](I[j]); e = argmin[j](I[j] > 2)
  })", {{"M", 4}},
 {{"X", {1, 3, 3, 1, -inf, -inf, -inf, -inf, inf, NAN, 1, NAN, inf, inf, inf, inf}}}},
{"IntegerOperators", R"(
  kernel k(A: i32[M], B: i32[N]) -> (q: i32[M, N], r: i32[M, N], l: i32[M, N],
                                    s: i32[M, N], t: u8[M, N]) {
    q[i, j] = A[i] // B[j]; r[i, j] = A[i] % B[j]
    l[i, j] = A[i] << B[j]; s[i, j] = A[i] >> B[j]
    t[i, j] = (abs(A[i]) ^ -B[j] | 3) & max(A[i], B[j]) + min(A[i], 7)
  })", {},
 {{"A", {-0x1p31, -7, -1, 0, 1, 5, 300, 0x1p31 - 1}},
  {"B", {-2, -1, 0, 1, 3, 31, 32, 100}}}},
{"FloatDivision", R"(
  kernel k(A: f32[M], B: f32[N]) -> (q: f32[M, N], r: f32[M, N], n: f32[M]) {
    q[i, j] = A[i] // B[j]; r[i, j] = A[i] % B[j]; n[i] = round(A[i])
  })", {},
 {{"A", {-7.5, -6, 0, 2.5, 6, 1000, inf, NAN}},
  {"B", {-3, -0.25, 0, 2, 7, inf, -inf, NAN}}}},
{"Casts", R"(
  kernel k(X: f32[N], I: i32[N], L: i64[N], U: u8[N], on: bool) ->
      (a: i8[N], b: u8[N], c: f8e5m2[N], d: bf16[N], e: bf16[N], f: bool[N], g: f16[N]) {
    a[i] = X[i]; b[i] = X[i]; c[i] = X[i]; d[i] = I[i]; e[i] = L[i] * 1024 + 1
    f[i] = on and not X[i] or U[i] > 128
    g[i] = bf16(U[i]) + i8(U[i])
  })", {},
 {{"X", {-300, -1.5, 0, 127.9, 300, 1e9, -inf, NAN}},
  {"I", {0x1010001, -0x1010001, 0x1010000, 0x102ffff, 257, -0x1p31, 0x1p31 - 1, 3}},
  {"L", {0x1.01p50, -0x1.01p50, 0x1.01p20, 0}},
  {"U", {0, 200, 255}}, {"on", {1}}}},
{"Padding", R"(
  kernel k(X: bf16[N], I: i8[N], B: bool[N], J: i32[N]) ->
      (a: f32[N], b: f32[N], c: f32[N], d: i32[N], e: bool[N], f: f32[N]) {
    a[i] = pad(X[i - 2], -inf); b[i] = pad(X[i + 2], 0.1); c[i] = pad(I[2 * i], 0.5)
    d[i] = pad(I[i + 3], 1000) + pad(I[i - 3], -5)
    e[i] = pad(B[i + 1], true)
    f[i] = pad(X[i + 4], X[J[i]])
  })"},
{"OnlyTheChosenBranchIsRead", R"(
  kernel k(A: f32[M], B: f32[N], J: i32[N]) -> (C: f32[M + N], D: bool[N], E: f32[N]) {
    C[i] = where(i < M, A[i], B[i - M])
    D[i] = J[i] < M and A[J[i]] > 0 or J[i] >= M or A[J[i]] < -0.5
    E[i] = where(i > 0, B[i - 1], 0)
  })", {{"M", 3}}},
{"ArithmeticOnBool", R"(
  kernel k(B: bool[N], J: i32[N]) -> (a: i32, b: bool, c: i32, d: bool[M], e: i32[M], f: f32) {
    let t[i] = B[i] ^ (J[i] > 3)
    a = sum[i](t[i]); b = max[i](t[i]); c = min[i](B[i]); f = mean[i](B[i])
    d[J[p]] += B[p]
    e[J[p]] += t[p]
  }
  schedule k { store t })"},
{"Definitions", R"(
  def twice(x) = x * x + x
  kernel k(X: f32[N]) -> (Y: f32[N]) { Y[i] = twice(twice(silu(X[i]))) + clamp(X[i], 0, 0.5) })"},
{"BadGather", R"(
  kernel k(X: f32[M], J: i32[N]) -> (Y: f32[N]) { let t[i] = X[J[i]]; Y[i] = t[i] })",
 {}, {{"J", {0, -1}}}, "X"},
{"BadGatherInAnUnreadElement", R"(
  kernel k(X: f32[M], J: i32[N]) -> (y: f32) { let t[i] = X[J[i]]; y = t[0] })",
 {}, {{"J", {0, -1}}}, "X"},
{"UnusedPaddingIsNotRead", R"(
  kernel k(X: f32[N], J: i32[N]) -> (Y: f32[N]) { Y[i] = pad(X[i], X[J[i]]) })",
 {}, {{"J", {-1}}}},
{"BadGatherOfAnInlinedLet", R"(
  kernel k(X: f32[M], J: i32[N]) -> (Y: f32[N]) { let t[i] = 2 * X[i]; Y[i] = t[J[i]] }
  schedule k { inline t })", {}, {{"J", {0, 8}}}, "t"},
{"PaddedInlinedLet", R"(
  kernel k(X: f32[M, N]) -> (Y: f32[M]) {
    let t[i] = sum[j](X[i, j])
    Y[j] = pad(t[j - 1], 5) + t[j]
  }
  schedule k { inline t })"},
{"HoistedGatherThatNeverRuns", R"(
  kernel k(X: f32[M], J: i32[K], Z: f32[N]) -> (Y: f32[N]) { Y[i] = Z[i] / sum[p](X[J[p]]) })",
 {{"N", 0}}, {{"J", {100}}}},
{"HoistedGather", R"(
  kernel k(X: f32[M], J: i32[K], Z: f32[N]) -> (Y: f32[N]) {
    Y[i] = Z[i] + sum[p](X[J[p]]) + any[p](J[p] == 3) + argmax[p](X[p])
  })"},
{"Csr", R"(
  kernel k(start: i32[M + 1], col: i32[Z], val: f32[Z], x: f32[N]) -> (y: f32[M]) {
    y[i] = sum[p in start[i]..start[i + 1]](val[p] * x[col[p]] * x[0])
  }
  schedule k {
    split p = 2
    tile p = 2
  })"},
{"Scatters", R"(
  kernel k(start: i32[N + 1], row: i32[Z], val: f32[Z]) -> (y: f32[M], n: u8[M], h: bf16[M]) {
    y[row[p]] += val[p] for j in 0..N, p in start[j]..start[j + 1]
    n[row[p]] += 100 + q for p, q in -2..3
    h[row[p]] += 1.0 for p, q in 0..300
  })"},
{"BadScatter", R"(
  kernel k(row: i32[Z]) -> (h: bf16[M]) { h[row[p]] += 1.0 })", {}, {{"row", {8}}}, "h"},
{"UpdatesSeeOldValues", R"(
  kernel k(inout A: f32[N, N], inout B: f32[N, N], inout C: f32[N]) -> (Y: f32[N, N]) {
    let t[i in 0..N] = 2 * C[N - 1 - i]
    A[i, j] = A[j, i] + B[i, j]
    B[i, j] += A[i, j]
    C[i] = t[i]
    Y[i, j] = A[i, j] - B[j, i]
  })"},
{"Accumulations", R"(
  kernel k(inout A: f32[N], inout B: f8e5m2[N], inout C: i8[N], J: i32[Z]) -> (z: f32) {
    A[J[p]] += A[p]
    B[J[p]] += 1.0
    C[J[p]] += C[J[p]]
    z = 0
  })", {}, {{"J", {1, 2, 1}}, {"B", {inf, 1, 2}}}},
{"Splits", R"(
  kernel k(A: f32[M, K], B: f32[K]) -> (y: f32[M], best: i64[M], some: bool) {
    let t[i] = sum[k](A[i, k] * B[k])
    y[i] = relu(t[i]) + max[r in 0..2, k in 3..K](A[i, k] + r)
    best[i] = argmax[k](round(A[i, k]))
    some = any[k](B[k] > 0.99)
  }
  schedule k { split k = 4, r = 3 })", {{"M", 2}, {"K", 150}}},
