"""Measurements, and the JSON file that keeps them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .rows import ROWS, Row


@dataclass
class Timing:
    """One side of a row. Only a result that passed its check has a time."""

    us: float | None = None
    error: float | None = None  # Relative to the reference.
    failure: str | None = None  # In a few words, for the table.
    detail: str | None = None
    host_gaps: int = 0  # The rounds in which the device may have waited for the host.


@dataclass
class Result:
    machine: str
    heddle: Timing
    peer: Timing
    rounds: int = 0
    copy_us: float | None = None  # For the row's bytes, at the rate of a large copy.

    def score(self, row: Row) -> float | None:
        baseline = self.copy_us if row.of_copy else self.peer.us
        return baseline / self.heddle.us if baseline and self.heddle.us else None

    def verdict(self, row: Row) -> str:
        score = self.score(row)
        if score is None:
            return self.heddle.failure or "no baseline"
        if row.target is None:
            return ""
        return "met" if score >= row.target else "missed"


Results = dict[str, Result]  # By the row's name.


def load(*paths: Path) -> Results:
    """Merges files of results. Of two results for a row, the later file's wins."""
    results: Results = {}
    for path in paths:
        try:
            for name, fields in json.loads(path.read_text("utf-8")).items():
                sides = {side: Timing(**fields[side]) for side in ("heddle", "peer")}
                results[name] = Result(**fields | sides)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is not a file of results: {error}") from error
        if unknown := results.keys() - {row.name for row in ROWS}:
            raise ValueError(f"{path} has a row that does not exist: {min(unknown)}")
    return results


def write_whole(path: Path, text: str) -> None:
    """Replaces a file in one step, so that a killed run cannot leave half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text, "utf-8")
    partial.replace(path)


def save(path: Path, results: Results) -> None:
    fields = {name: asdict(result) for name, result in results.items()}
    write_whole(path, json.dumps(fields, indent=2) + "\n")
