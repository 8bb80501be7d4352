"""What workflows and the history cost."""

import sqlite3
import statistics
from contextlib import closing
from pathlib import Path

from limits.finding import Finding
from racing.shell import RaceError, timed

_FIVE_JOBS = ("01001", "01002", "02001", "02002", "02003")
_UNIT_SECONDS = 1
_STEP_COUNT = 100
_ENTRY_COUNT = 100_000
_LISTINGS = (
    (),
    ("--json",),
    ("--state", "succeeded,failed"),
    ("--name", "nightly"),
    ("--user", "nobody-at-all"),
)


def check_workflows(build: Path, scratch: Path) -> list[Finding]:
    home = scratch / "home"
    spillway = ("env", f"SPILLWAY_HOME={home}", str(build / "spillway"))
    findings = [
        _five_jobs(spillway, scratch, "FIFO", 5),
        _five_jobs(spillway, scratch, "FAIR", 3),
        _step_overhead(spillway, scratch, "that does nothing", "true", has_output=False),
    ]
    (scratch / "line").write_text("one line\n")
    findings.append(
        _step_overhead(spillway, scratch, "with an output", "wordcount", has_output=True)
    )
    _fill_history(home / "history.db")
    slowest = max(_median_seconds(11, *spillway, "jobs", *flags) for flags in _LISTINGS)
    name = f"workflows: jobs with {_ENTRY_COUNT:,} entries, the slowest of its filters"
    return [*findings, Finding(name, slowest * 1e3, 100, "ms")]


def _five_jobs(spillway: tuple[str, ...], scratch: Path, mode: str, units: int) -> Finding:
    lines = [f"{number}\tsleep\t-\t-\t{_UNIT_SECONDS}" for number in _FIVE_JOBS]
    path = _write_pipeline(scratch, lines, f"mode = {mode}\nconcurrency = 2\n")
    measured = timed(*spillway, "workflow", "run", path)[0] / _UNIT_SECONDS
    if measured < units:
        raise RaceError(
            f"five jobs under {mode} took {measured:.2f} units, so too many ran at once"
        )
    return Finding(f"workflows: five jobs under {mode}", measured, units + 0.25, "units")


def _step_overhead(
    spillway: tuple[str, ...], scratch: Path, kind: str, job: str, *, has_output: bool
) -> Finding:
    """A chain's time, less that of its jobs run one by one without a workflow."""
    overheads = []
    for attempt in range(3):
        lines = []
        alone_seconds = 0.0
        for step in range(_STEP_COUNT):
            output = scratch / f"out-{attempt}" / str(step)
            paths = f"line\t{output}" if has_output else "-\t-"
            lines.append(f"01{step:03}\t{job}\t{paths}")
            own = (spillway[-1], job, "--output-dir", f"{output}-alone", scratch / "line")
            alone_seconds += timed(*(own if has_output else (job,)))[0]
        seconds = timed(*spillway, "workflow", "run", _write_pipeline(scratch, lines, ""))[0]
        overheads.append((seconds - alone_seconds) / _STEP_COUNT)
    return Finding(f"workflows: a step {kind}", statistics.median(overheads) * 1e3, 20, "ms")


def _write_pipeline(scratch: Path, lines: list[str], settings: str) -> Path:
    (scratch / "pipeline.ini").write_text(f"name = nightly\n{settings}")
    path = scratch / "pipeline.joblist"
    path.write_text("\n".join(lines) + "\n")
    return path


def _fill_history(path: Path) -> None:
    """Copies the entries that real runs have left, until there are enough."""
    with closing(sqlite3.connect(path)) as database, database:
        names = [column[1] for column in database.execute("PRAGMA table_info(entries)")]
        columns = ", ".join(name for name in names if name != "id")
        while (
            count := database.execute("SELECT count(*) FROM entries").fetchone()[0]
        ) < _ENTRY_COUNT:
            database.execute(
                f"INSERT INTO entries ({columns}) SELECT {columns} FROM entries LIMIT ?",
                (_ENTRY_COUNT - count,),
            )


def _median_seconds(count: int, *command: str) -> float:
    return statistics.median(timed(*command)[0] for _ in range(count))
