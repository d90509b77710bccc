#!/bin/sh
# Usage: resume.sh FILE KERNEL SCRATCH
# Stops before each listed pass, and goes on from the text. The PTX must have the same memory,
# shuffle, barrier and matrix instructions as that of an unbroken compilation.
set -eu
file=$1 kernel=$2 scratch=$3

instructions() {
  grep -oE '\b(ld|st|cp|shfl|ex2|bar|mbarrier|fma|wmma|mma|wgmma|ldmatrix)\.[a-z0-9.:_]+' "$1" |
    grep -v '^ld.param' | sort -u
}

heddle compile "$file" --kernel "$kernel" -o "$scratch.ptx"
instructions "$scratch.ptx" >"$scratch.expected"
for pass in ein-approximate ein-fuse ein-simplify-windows ein-hoist-reductions \
  ein-speculate-contractions ein-hoist-factors ein-find-scans ein-merge-stages \
  ein-merge-reductions ein-pack-operands ein-split-reductions ein-spread-scatters \
  ein-choose-schedule \
  ein-speculate-reads tile-blocks cse tile-persist tile-block-registers tile-select-mma \
  tile-distribute tile-coalesce tile-cross-warps tile-hint-caches \
  warp-promote-shared warp-select-copies warp-prefetch warp-reorder \
  warp-specialize warp-synchronize warp-allocate canonicalize ein-expand-scalars \
  warp-to-nvvm outline-kernels scalars-to-llvm; do
  echo "before $pass" >&2
  heddle compile "$file" --kernel "$kernel" --stop-before "$pass" -o "$scratch.stopped.mlir"
  heddle-opt "$scratch.stopped.mlir" -o "$scratch.mlir"
  heddle compile "$scratch.mlir" -o "$scratch.ptx"
  instructions "$scratch.ptx" | diff "$scratch.expected" -
done
cat "$scratch.expected"
