"""Spillway, run as a user would run it."""

from pathlib import Path

from racing.contenders.base import BARE_SECONDS, Command, Contender, Job, Unable
from racing.shell import RaceError, run
from racing.sizes import format_size
from racing.workloads import SortLines, SumPairs, WordCount


class Spillway(Contender):
    """Writes to standard output, which, like the output of every peer, is not synced."""

    title = "Spillway"

    def __init__(self, program: Path) -> None:
        self._program = program

    def version(self) -> str:
        try:
            return run(self._program, "--version").decode().split()[-1]
        except (RaceError, IndexError):
            return "(unknown version)"

    def command(self, job: Job) -> Command | Unable:
        match job.task:
            case WordCount():
                return self._file_command(job, "wordcount")
            case SortLines(memory_bytes):
                budget = ["--memory", format_size(memory_bytes)] if memory_bytes else []
                return self._file_command(job, "sort", *budget)
            case SumPairs():
                collect = self._program.with_name("spillway-bench-collect")
                argv = (collect, job.input, str(job.threads), job.output)
                return Command(argv, seconds_pattern=BARE_SECONDS)

    def _file_command(self, job: Job, *arguments: str) -> Command:
        options = (*arguments, "-j", str(job.threads))
        return Command((self._program, *options, job.input), prints_result=True)


class SyncedSpillway(Spillway):
    """Writes with -o, which syncs to disk before renaming. Shown, but left out of the ratio."""

    title = "Spillway -o"

    def command(self, job: Job) -> Command | Unable:
        plain = super().command(job)
        if isinstance(plain, Command) and plain.prints_result:
            return Command((*plain.argv, "-o", job.output))
        return Unable("does not apply to a result in memory")
