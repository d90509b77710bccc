"""Times the example kernels beside the fastest libraries, and publishes the result."""

import argparse
import os
import sys
import time
from pathlib import Path

from . import chart, schedules, table
from .restart import restart
from .results import Result, Results, load, save, write_whole
from .rows import Row, select

ROOT = Path(__file__).resolve().parents[2]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python3 -m bench.scoreboard", description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", help="kernels or rows to run, with * as a wildcard")
    add("--list", action="store_true", help="name the rows, and run nothing")
    add(
        "--render",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="run nothing: merge these results, and make the table and the chart",
    )
    add("--json", type=Path, help="the results to add to (DOCS/scoreboard.json)")
    add("--docs", type=Path, default=ROOT / "docs", help="where performance.md is")
    add(
        "--schedules",
        type=Path,
        metavar="FILE",
        help="write nothing: time the schedules in this JSON file, which maps rows "
        'to lists such as ["", "tile j = 4096\\nvector 8"]',
    )
    add(
        "--no-peer",
        action="store_true",
        help="time only Heddle, and write only the file of --json",
    )
    add(
        "--seconds",
        type=float,
        help="time for a row's rounds (0.5; a schedule's, 0.02)",
    )
    # Tries the rows at small sizes, and writes nothing. torch.compile only traces.
    add("--shrink", action="store_true", help=argparse.SUPPRESS)
    # The number of rows, or of schedules, that were done before a restart.
    add("--skip", type=int, help=argparse.SUPPRESS)
    return parser


def publish(docs: Path, results: Results) -> None:
    page = docs / "performance.md"
    write_whole(page, table.insert(page.read_text("utf-8"), results))
    write_whole(docs / "scoreboard.svg", chart.render(results))


def report(row: Row, result: Result, seconds: float) -> None:
    ours, theirs = table.microseconds(result.heddle), table.microseconds(result.peer)
    verdict = f"{table.speed(row, result.score(row))} {result.verdict(row)}".strip()
    times = f"Heddle {ours}, peer {theirs}" if theirs else f"Heddle {ours}"
    print(f"{verdict} (µs: {times}; took {seconds:.1f} s)")
    for side, timing in (("Heddle", result.heddle), (row.peer, result.peer)):
        if timing.detail:
            print(f"    {side}: {timing.detail[:300]}")
        if 2 * timing.host_gaps > result.rounds:
            print(f"    {side}: the time may include waiting for the host")
    sys.stdout.flush()


def run(rows: list[Row], options: argparse.Namespace) -> None:
    path = options.json or options.docs / "scoreboard.json"
    results = load(path) if path.exists() else {}
    from .measure import Bench  # Nothing else needs PyTorch.

    bench = Bench(options.seconds or 0.5, not options.no_peer, options.shrink)
    done = options.skip or 0
    for number, row in enumerate(rows[done:], done + 1):
        print(f"[{number}/{len(rows)}] {row.name}", end=" ", flush=True)
        start = time.monotonic()
        result = bench.measure(row.shrunk() if options.shrink else row)
        report(row, result, time.monotonic() - start)
        results[row.name] = result
        if not options.shrink and (options.json or bench.peers):
            save(path, results)
        if not options.shrink and bench.peers:
            publish(options.docs, results)
        if not bench.release() and number < len(rows):
            restart(number)


def try_schedules(options: argparse.Namespace) -> None:
    trials = schedules.load(options.schedules, options.rows)
    if options.list:
        print("\n".join(trial.label for trial in trials))
        return
    from .measure import Bench
    from .sweep import sweep

    if options.shrink:
        trials = [trial._replace(row=trial.row.shrunk()) for trial in trials]
    bench = Bench(options.seconds or 0.02, not options.no_peer, options.shrink)
    sweep(bench, trials, options.skip)


def main() -> None:
    parser = make_parser()
    options = parser.parse_args()
    if options.render and (options.rows or options.list):
        parser.error("--render shows every row, and takes no filter or --list")
    if options.schedules and (options.render or options.json):
        parser.error("--schedules only prints, and takes no --render or --json")
    # A pool of compilers takes longer to start than these few kernels to compile.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
    try:
        rows = select(options.rows)
        if options.schedules:
            try_schedules(options)
        elif options.list:
            print("\n".join(row.name for row in rows))
        elif options.render:
            publish(options.docs, load(*options.render))
        else:
            run(rows, options)
    except ImportError as error:
        sys.exit(f"scoreboard: a run needs PyTorch and the heddle package: {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"scoreboard: {error}")


if __name__ == "__main__":
    main()
