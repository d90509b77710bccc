"""Usage: another_build.py LIBRARY COPY

Copies a library, changing only its build ID.
"""

import re
import subprocess
import sys
from pathlib import Path

library, copy = map(Path, sys.argv[1:])
notes = subprocess.check_output(["readelf", "--notes", library], text=True)
build = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
copy.write_bytes(library.read_bytes().replace(build, build[::-1]))
