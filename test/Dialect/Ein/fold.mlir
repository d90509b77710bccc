// RUN: heddle-opt %s --canonicalize | FileCheck %s

!i64_1d = !ein.tensor<i64, rank = 1, align = 8>

ein.kernel "k" for "sm_80" {
  %c0 = arith.constant 0 : i64
  %c3 = arith.constant 3 : i64
  %c-7 = arith.constant -7 : i64
  // An unused size stays, as it is part of the guard.
  // CHECK: ein.size "N"
  %N = ein.size "N"
  %Y = ein.tensor "Y"[%c3] : !i64_1d
  ein.stage "Y" [] to () {
    // CHECK: ein.store %c-3_i64
    %q = ein.floordiv %c-7, %c3 : i64
    ein.store %q, %Y[%c0] : !i64_1d
    // CHECK: ein.store %c2_i64
    %r = ein.mod %c-7, %c3 : i64
    ein.store %r, %Y[%c0] : !i64_1d
    // CHECK: ein.store %c0_i64
    %z = ein.floordiv %c3, %c0 : i64
    ein.store %z, %Y[%c0] : !i64_1d
  }
}
