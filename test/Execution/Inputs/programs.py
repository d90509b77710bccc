"""Tries seeded random whole programs, sizes, layouts and schedules.

The programs are valid and read no element outside a tensor. Each must match the
reference, or have its schedule refused with a value that would work.
"""

import argparse
import io
import random
import sys

import driver
import numpy as np
from generator.schedules import make_schedule
from generator.statements import make_program


def encode(tensor):
    file = io.BytesIO()
    kind = np.float64 if tensor.kind == "float" else np.int64
    np.save(file, np.array(tensor.data, kind).reshape(tensor.shape))
    return file.getvalue()


def give_data(rng, program):
    """Fills an input with few values, which makes ties, and returns its sizes."""
    choices = [x for x in program.inputs() if x.dims and x.kind == "float"]
    if not choices:
        return []
    tensor = rng.choice(choices)
    # A ramp moves a running maximum at every step, or never.
    ramp = np.linspace(-2, 2, tensor.count)
    ties = rng.choices([-1, -0.5, 0, 0.25, 1, 2], k=tensor.count)
    tensor.data = rng.choice([ties, ties, ramp, -ramp, ramp - 3])
    return [dim.text for dim in tensor.dims]


def make_case(seed, settings):
    rng = random.Random(seed)
    program = make_program(rng, settings.long_scans)
    source = program.source()
    # Its own stream, so that a seed gives the same call whatever the directives.
    scheduler = random.Random(rng.random())
    if scheduler.random() < 0.25:
        source += make_schedule(scheduler, program, settings.directives)

    implied = give_data(rng, program) if rng.random() < 0.3 else []
    options = [f"-D{x}={n}" for x, n in program.sizes().items() if x not in implied]
    architecture = rng.choice(["sm_90a"] * 4 + ["sm_80", "sm_86"])
    if settings.device != "cuda":
        options += ["--arch", architecture]
    if settings.device == "none":
        return driver.Case(source, driver.compile_arguments(options))

    if rng.random() < 0.4:
        options.append("--runtime-sizes")
    given = [x for x in program.tensors if x.data is not None]
    options += [f"{x.name}={x.name}.npy" for x in given]
    shapes = {x.name: x.shape for x in program.tensors if x.role != "let"}
    options += driver.layout_options(rng, shapes)
    arguments = driver.check_arguments(
        rng, seed, settings.device, options, program.is_repeatable
    )
    return driver.Case(source, arguments, {f"{x.name}.npy": encode(x) for x in given})


def main():
    parser = driver.make_parser(__doc__)
    switch = dict(action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument(
        "--directives",
        help="also `tile` and `registers` of reductions, `cluster` and `stream`",
        **switch,
    )
    parser.add_argument(
        "--long-scans", help="also scans that only linear time can afford", **switch
    )
    return driver.sweep(make_case, parser.parse_args())


if __name__ == "__main__":
    sys.exit(main())
