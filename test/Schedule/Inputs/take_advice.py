"""take_advice.py FILE OPTION...: compiles FILE as its schedule's error suggests."""

import re
import subprocess
import sys
from pathlib import Path

path, *options = sys.argv[1:]
command = ["heddle", "compile", "-", *options]
source = Path(path).read_text()
error = subprocess.run(command, input=source, capture_output=True, text=True).stderr
line, advice = re.search(r":(\d+):\d+: error: .*; `(.*)` would work", error).groups()
lines = source.splitlines()
lines[int(line) - 1] = advice
subprocess.run(command, input="\n".join(lines), text=True, check=True)
