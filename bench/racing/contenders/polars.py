"""Polars. Its queries are in drivers/run_polars.py."""

from pathlib import Path

from racing.contenders.base import (
    BARE_SECONDS,
    DRIVERS,
    NEEDS_UTF8,
    Command,
    Contender,
    Job,
)
from racing.install import conda_programs
from racing.shell import run
from racing.sizes import MIB
from racing.workloads import (
    SESSION_GAP_SECONDS,
    TIMING_PATTERN,
    Query,
    SortLines,
    SumPairs,
    WordCount,
)


class Polars(Contender):
    title = "Polars"

    def __init__(self, work_dir: Path) -> None:
        python = conda_programs(work_dir, "polars", "numpy") / "python"
        self._driver = (python, "-I", DRIVERS / "run_polars.py")

    def version(self) -> str:
        return run(*self._driver, "version").decode().strip()

    def convert_pairs(self, pairs: Path, parquet: Path) -> None:
        run(*self._driver, "convert-pairs", pairs, parquet)

    def command(self, job: Job) -> Command:
        env = {"POLARS_MAX_THREADS": str(job.threads)}
        match job.task:
            case WordCount(other_blanks):
                query = ["wordcount", other_blanks]
            case SortLines(memory_bytes, order):
                if memory_bytes:
                    env["POLARS_OOC_MEMORY_BUDGET_MB"] = str(memory_bytes // MIB)
                    env["POLARS_OOC_SPILL_DIR"] = str(job.temp_dir)
                query = ["sort", order.name]
            case SumPairs(_, pair_job):
                query = ["sum-pairs", pair_job]
            case Query.REGEX_BY_OPERATION:
                query = [job.task, TIMING_PATTERN]
            case Query.SESSIONS:
                query = [job.task, str(SESSION_GAP_SECONDS)]
            case Query():
                query = [job.task]
        return Command(
            (*self._driver, *query, *job.globs, job.output),
            env=env,
            seconds_pattern=BARE_SECONDS,
            limits={"invalid utf8": NEEDS_UTF8, "No such device": "cannot scan a pipe"},
        )
