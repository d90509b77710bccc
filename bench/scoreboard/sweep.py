"""Checks and times several schedules of each row, and prints a line for each."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby

import heddle
import torch

from .case import Case
from .measure import (
    Bench,
    Side,
    bind,
    blame,
    checked_heddle,
    checked_peer,
    copy_time,
    make_case,
    time_in_turns,
)
from .restart import restart
from .results import Timing
from .schedules import Trial


class DeviceFault(Exception):
    """The process can do no more work on the device."""


def demand_device() -> None:
    try:
        torch.cuda.synchronize()
    except RuntimeError as error:
        raise DeviceFault from error


def show(label: str, timing: Timing, copy_us: float | None = None) -> None:
    if timing.us is None:
        # A diagnostic goes on to quote the source.
        cause = (timing.detail or "").partition("\n")[0]
        outcome = f"{timing.failure}: {cause}"
    else:
        share = f"  {100 * copy_us / timing.us:.1f}% of copy" if copy_us else ""
        outcome = f"{timing.us:.1f} µs{share}"
    print(f"{label}  {outcome}", flush=True)


def prepare(trial: Trial, case: Case, warm: bool) -> Side:
    timing = Timing()
    with blame(timing):
        call = bind(trial.row, case, trial.schedule)
        if warm:
            call()
        return Side(call, timing)
    return Side(lambda: None, timing)


def prepare_all(trials: list[Trial], case: Case, warm: bool) -> list[Side]:
    """Only a call compiles, so to warm the schedules is to run them, in threads."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sides = list(pool.map(lambda trial: prepare(trial, case, warm), trials))
    demand_device()
    with suppress(heddle.Error):  # The checked call will raise it again.
        heddle.synchronize()
    return sides


def try_row(bench: Bench, trials: list[Trial], warm: bool) -> Iterator[None]:
    """Yields after the line of each trial."""
    row, inputs, copy = trials[0].row, Timing(), Timing()
    with blame(inputs):
        case = make_case(row)
    if inputs.failure:
        for trial in trials:
            show(trial.label, inputs)
            yield
        return
    sides = prepare_all(trials, case, warm)
    time_in_turns(bench.clock, [Side(bench.clock.copy, copy)], bench.seconds)
    for trial, side in zip(trials, sides, strict=True):
        if not side.timing.failure:
            checked_heddle(case, side.call, side.timing)
            time_in_turns(bench.clock, [side], bench.seconds)
        show(trial.label, side.timing, copy_time(case, copy))
        yield
    if bench.peers:
        peer = checked_peer(row, case, Timing())
        time_in_turns(bench.clock, [peer], bench.seconds)
        show(f"{row.name}  {row.peer}", peer.timing, copy_time(case, copy))


def sweep(bench: Bench, trials: list[Trial], skip: int | None) -> None:
    """After a restart, a row's schedules first run one by one, to find the fault's."""
    done, warm = skip or 0, skip is None
    try:
        for _row, group in groupby(trials[done:], lambda trial: trial.row):
            for _ in try_row(bench, list(group), warm):
                done += 1
                demand_device()
            if not bench.release():
                raise DeviceFault
            warm = True
    except DeviceFault:
        if done < len(trials):
            restart(done)
