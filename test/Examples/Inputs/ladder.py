import subprocess
import sys
import tempfile
from pathlib import Path


def directives(path):
    body = path.read_text().split("schedule matmul {")[1].split("}")[0]
    return {line.split("#")[0].strip() for line in body.strip().splitlines()}


rungs = sorted(Path(sys.argv[1]).glob("*.hed"))
cubins = set()
before = set()
with tempfile.NamedTemporaryFile() as out:
    for rung in rungs:
        assert len(directives(rung) - before) == 1, rung
        assert len(before - directives(rung)) <= 1, rung
        before = directives(rung)
        command = ["heddle", "compile", rung, "--emit=cubin", "-o", out.name]
        subprocess.run(command, check=True)
        cubins.add(Path(out.name).read_bytes())
assert len(cubins) == len(rungs)
print(len(rungs), "rungs")
