"""The table in the manual."""

from .results import Result, Results, Timing
from .rows import ROWS, Row

BEGIN = "<!-- scoreboard:begin -->"
END = "<!-- scoreboard:end -->"
HEADINGS = ["Kernel", "Shape", "µs", "Peer", "Peer µs", "Speed", "Target", "Verdict"]


def speed(row: Row, score: float | None) -> str:
    if score is None:
        return ""
    value, unit = (100 * score, "% of copy") if row.of_copy else (score, "×")
    return f"{value:.3g}{unit}"


def microseconds(timing: Timing) -> str:
    if timing.us is None:
        return timing.failure or ""
    return f"{timing.us:.{1 if timing.us < 100 else 0}f}"


def cells(row: Row, result: Result | None) -> list[str]:
    label = [f"`{row.kernel}`", row.shape.replace("x", "×")]
    target = speed(row, row.target)
    if result is None:
        return [*label, "", row.peer, "", "", target, "not run"]
    times = [microseconds(result.heddle), row.peer, microseconds(result.peer)]
    return [*label, *times, speed(row, result.score(row)), target, result.verdict(row)]


def line(texts: list[str]) -> str:
    return f"| {' | '.join(texts)} |"


def render(results: Results) -> str:
    rows = [cells(row, results.get(row.name)) for row in ROWS]
    met = sum(texts[-1] == "met" for texts in rows)
    targets = sum(row.target is not None for row in ROWS)
    machines = "; and on ".join(sorted({result.machine for result in results.values()}))
    return "\n".join(
        [
            f"Measured on {machines}. Targets met: {met} of {targets}.\n",
            line(HEADINGS),
            "|---" * len(HEADINGS) + "|",
            *map(line, rows),
            "\n![The speed of each row, and its target](scoreboard.svg)",
        ]
    )


def insert(page: str, results: Results) -> str:
    """Returns the page with a new table between its markers."""
    before, _, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"performance.md needs {BEGIN} and then {END}")
    return f"{before}{BEGIN}\n{render(results)}\n{END}{after}"
