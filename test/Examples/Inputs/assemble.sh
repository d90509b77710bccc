#!/bin/sh
# Usage: assemble.sh FILE ARCH CUBIN
# Compiles and assembles every kernel of a file, which must have one.
set -eu
kernels=$(grep -o '^kernel [A-Za-z0-9_]*' "$1")
for kernel in $(echo "$kernels" | cut -d ' ' -f 2); do
  echo "$kernel"
  rm -f "$3"
  heddle compile "$1" --kernel "$kernel" --arch "$2" --emit cubin -o "$3"
  test -s "$3"
done
