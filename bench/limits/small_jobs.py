"""What a job costs before it has any work to speak of."""

import os
import statistics
from pathlib import Path

from limits.finding import Finding
from racing.inputs import Generated, InputStore
from racing.machine import usable_cpus
from racing.shell import run, timed


def check_small_jobs(build: Path, store: InputStore, scratch: Path) -> list[Finding]:
    line = scratch / "line"
    line.write_text("level=info status=200\n")
    command = ("agg", "--format", "logfmt", "--by", "status")
    line_seconds = statistics.median(
        timed(build / "spillway", *command, line)[0] for _ in range(51)
    )

    pairs = Generated("pairs-100", full_size_bytes=1000 * 16).prepare(store)
    threads = str(len(usable_cpus()))
    collect_seconds = float(
        run(build / "spillway-bench-collect", "warm", pairs, threads, os.devnull)
    )
    return [
        Finding("small-jobs: agg on one line", line_seconds * 1e3, 15, "ms"),
        Finding("small-jobs: Collect on 1,000 rows, once warm", collect_seconds * 1e6, 100, "µs"),
    ]
