#!/bin/sh
# Usage: each-arch.sh 'ARCH...' COMMAND...
set -eu
architectures=$1
shift
for architecture in $architectures; do
  "$@" --arch "$architecture"
done
