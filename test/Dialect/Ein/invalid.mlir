// RUN: heddle-opt %s --split-input-file --verify-diagnostics

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{elements must be numbers of at least 8 bits}}
  %X = ein.tensor "X"[%N] : !ein.tensor<i1, rank = 1, align = 1>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{unit dimension 1 is outside rank 1}}
  %X = ein.tensor "X"[%N] : !ein.tensor<f32, rank = 1, unit = 1, align = 4>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{alignment must be a power of two that holds an element}}
  %X = ein.tensor "X"[%N] : !ein.tensor<f32, rank = 1, align = 2>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{has 2 extents for a tensor of rank 1}}
  %X = ein.tensor "X"[%N, %N] : !ein.tensor<f32, rank = 1, align = 4>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !ein.tensor<f32, rank = 1, align = 4>
  // expected-error @below {{names a dimension that the tensor lacks}}
  %s = ein.stride %X[1] : !ein.tensor<f32, rank = 1, align = 4>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{needs one name, range and argument for each index}}
  ein.stage "Y" ["i", "j"] to (%N) {
  ^bb0(%i: i64):
  }
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{needs i64 indices}}
  ein.stage "Y" ["i"] to (%N) {
  ^bb0(%i: i32):
  }
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !ein.tensor<f32, rank = 1, align = 4>
  // expected-error @below {{has 0 subscripts for a tensor of rank 1}}
  %x = ein.load %X[] : !ein.tensor<f32, rank = 1, align = 4>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !ein.tensor<f32, rank = 1, align = 4>
  %s = ein.scalar "s" : f32
  // expected-error @below {{cannot be both checked and padded}}
  %x = ein.load checked %X[%N] pad %s : !ein.tensor<f32, rank = 1, align = 4>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %X = ein.tensor "X"[%N] : !ein.tensor<f16, rank = 1, align = 4>
  %s = ein.scalar "s" : f16
  // expected-error @below {{accumulates only elements of 32 or 64 bits}}
  ein.store accumulate %s, %X[%N] : !ein.tensor<f16, rank = 1, align = 4>
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %s = ein.scalar "s" : f32
  // expected-error @below {{gives only integers, f8E4M3FN and f8E5M2}}
  %x = ein.saturate %s : f32 to f16
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %s = ein.scalar "s" : f32
  // expected-error @below {{needs a merge that takes two tuples of states}}
  %r = ein.reduce ["k"] from (%N) to (%N) init (%s : f32) term {
  ^bb0(%k: i64):
    ein.yield %s : f32
  } merge {
  ^bb0(%a: f32):
    ein.yield %a : f32
  } -> f32
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  %s = ein.scalar "s" : f32
  // expected-error @below {{needs regions that yield one tuple of states}}
  %r = ein.reduce ["k"] from (%N) to (%N) init (%s : f32) term {
  ^bb0(%k: i64):
    ein.yield %k : i64
  } merge {
  ^bb0(%a: f32, %b: f32):
    ein.yield %a : f32
  } -> f32
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{needs distinct numbers of its indices in `swept`}}
  ein.stage "Y" ["i"] to (%N) swept [1] {
  ^bb0(%i: i64):
  }
}

// -----

ein.kernel "k" for "sm_80" {
  %N = ein.size "N"
  // expected-error @below {{needs distinct numbers of its indices in `swept`}}
  ein.stage "Y" ["i"] to (%N) swept [0, 0] {
  ^bb0(%i: i64):
  }
}

// -----

%x = arith.constant 0.0 : f32
// expected-error @below {{expects parent op 'ein.reduce'}}
%0 = ein.pivot %x : f32
