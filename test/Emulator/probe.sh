#!/bin/sh
# probe.sh OPTION...: runs every probe with these options of heddle-probe.
# A fault ends a CUDA context, so each family has a process of its own.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -B "$(dirname "$0")/Inputs/generate.py" "$scratch"

status=0
for family in "$scratch"/*.ptx; do
  timeout 120 heddle-probe "$@" "$family" || {
    echo "$(basename "$family") failed with status $?" >&2
    status=1
  }
done
exit $status
