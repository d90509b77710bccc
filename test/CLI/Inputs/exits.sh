#!/bin/sh
# exits.sh STATUS COMMAND...: succeeds if the command exits with that status.
expected=$1
shift
"$@" 2>&1
actual=$?
if [ "$actual" -ne "$expected" ]; then
  echo "exit status $actual, expected $expected" >&2
  exit 1
fi
