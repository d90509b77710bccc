"""Runs lit and ends with the line `N passed, N failed, N skipped`.

Usage: run_tests.py LIT ARGUMENT...
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(test: ElementTree.Element) -> str:
    if test.find("failure") is not None:
        return "failed"
    skip = test.find("skipped")
    if skip is None:
        return "passed"
    return "filtered out" if "--filter" in skip.get("message", "") else "skipped"


def main(lit_command: list[str]) -> int:
    with tempfile.TemporaryDirectory() as directory:
        # lit's JSON report would leave out the tests that GoogleTest skips.
        report = Path(directory, "report.xml")
        options = ["-sv", "--no-progress-bar", "--show-unsupported", "--show-skipped"]
        status = subprocess.call([*lit_command, *options, "--xunit-xml-output", report])
        if not report.exists():
            return status or 1
        counts = Counter(map(outcome, ElementTree.parse(report).iter("testcase")))
    print(", ".join(f"{counts[key]} {key}" for key in ("passed", "failed", "skipped")))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
