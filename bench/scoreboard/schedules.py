"""The file of --schedules: a JSON object from patterns of rows to schedule bodies."""

import json
from pathlib import Path
from typing import NamedTuple

from .rows import Row, select


class Trial(NamedTuple):
    row: Row
    schedule: str  # Empty for the compiler's choice.

    @property
    def label(self) -> str:
        lines = "; ".join(self.schedule.strip().splitlines())
        return f"{self.row.name}  [{lines or 'default'}]"


def load(path: Path, patterns: list[str]) -> list[Trial]:
    """The trials of the chosen rows, or else of all that the file names.

    A row gets the schedules of every key that matches it, or else the default.
    """
    try:
        lists = json.loads(path.read_text("utf-8"))
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
    if not (isinstance(lists, dict) and lists and all(map(is_texts, lists.values()))):
        raise ValueError(f"{path} must map rows to lists of schedules, as text")
    named = select(list(lists))
    trials = []
    for row in select(patterns) if patterns else named:
        bodies = [body for key in lists if row.matches(key) for body in lists[key]]
        trials += [Trial(row, body) for body in dict.fromkeys(bodies or [""])]
    return trials


def is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
