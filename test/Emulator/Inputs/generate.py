"""generate.py DIRECTORY: writes a PTX file for each family of probes."""

import sys
from pathlib import Path

import copies
import matrices
import scalars
import threads

HEADER = """\
.version 8.4
.target sm_90a
.address_size 64
.extern .shared .align 1024 .b8 smem[];
"""

for module in (copies, matrices, scalars, threads):
    for family in module.FAMILIES:
        text = "\n".join([HEADER, *(probe.text() for probe in family())])
        Path(sys.argv[1], f"{family.__name__}.ptx").write_text(text)
