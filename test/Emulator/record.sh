#!/bin/sh
# Records what the probes give on a Hopper GPU, in Inputs/recorded.txt. It needs
# python3 and heddle-probe on the path. To see where two devices differ, compare
# the outputs of `probe.sh --device DEVICE --words 99999`.
set -eu

here=$(dirname "$0")
status=0
results=$("$here/probe.sh" --device cuda) || status=$?
if ! echo "$results" | grep -q '^[^#]'; then
  echo "no probe ran, so the recording is unchanged" >&2
  exit 1
fi
{
  echo "$results" | grep -m 1 '^#'
  echo "# Recorded by test/Emulator/record.sh"
  echo "$results" | grep -v '^#' | LC_ALL=C sort
} >"$here/Inputs/recorded.txt"
exit $status
