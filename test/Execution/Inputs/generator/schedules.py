"""Schedules for whole programs."""

import re

from generator.program import MOST_TERMS

REDUCTION = r"\b(?:sum|prod|max|min|mean|any|all|argmax|argmin)\[([a-z])\b"


def extents(rng, names, values):
    chosen = rng.sample(names, min(len(names), rng.choice([1, 1, 2])))
    return ", ".join(f"{x} = {rng.choice(values)}" for x in chosen)


def make_schedule(rng, program, has_reduction_directives):
    tiled = sorted(set(program.result_indices))
    reduced = sorted(set(re.findall(REDUCTION, program.source())))
    if has_reduction_directives:
        tiled = sorted({*tiled, *reduced})
    choices = [
        (0.3, f"vector {rng.choice([1, 2, 4, 8])}"),
        (0.3, f"persist {rng.choice(['on', 'on', 'off'])}"),
        (0.15, "heuristic off"),
    ]
    if tiled:
        values = [1, 2, 3, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256]
        choices.append((0.6, f"tile {extents(rng, tiled, values)}"))
    if reduced:
        choices.append((0.2, f"split {rng.choice(reduced)} = {rng.choice([2, 3, 8])}"))
    for tensor in program.with_role("let"):
        is_cheap = tensor.reads * tensor.terms < MOST_TERMS
        how = rng.choice(["store", "inline"]) if is_cheap else "store"
        choices.append((0.4, f"{how} {tensor.name}"))
    if has_reduction_directives and reduced:
        choices += [
            (0.3, f"registers {extents(rng, reduced, [1, 2, 4, 8, 16])}"),
            (0.25, f"cluster {rng.choice([2, 4, 8])}"),
            (0.35, f"stream {rng.choice(['on', 'off'])}"),
        ]
    lines = [line for chance, line in choices if rng.random() < chance]
    return "schedule f {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
