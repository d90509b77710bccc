"""Interrupts `heddle tune` at its first line of progress, and prints the rest."""

import re
import signal
import subprocess
import sys

with subprocess.Popen(
    sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
) as tuner:
    next(line for line in tuner.stdout if "untuned" in line)
    tuner.send_signal(signal.SIGINT)
    rest = tuner.stdout.read()
assert tuner.returncode == 0, rest
handled, total = re.findall(r"\[(\d+)/(\d+),", rest)[-1]
assert int(handled) < int(total), rest
print(rest)
