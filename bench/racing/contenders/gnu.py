"""GNU sort, with its companions for counting words."""

import shlex
from pathlib import Path

from racing.contenders.base import Command, Contender, Job, Unable
from racing.install import conda_programs
from racing.shell import run
from racing.workloads import Query, SortLines, SumPairs, WordCount


class GnuSort(Contender):
    title = "GNU sort"

    def __init__(self, work_dir: Path) -> None:
        self._bin = conda_programs(work_dir, "coreutils")

    def version(self) -> str:
        return run(self._bin / "sort", "--version").decode().splitlines()[0].split()[-1]

    def command(self, job: Job) -> Command | Unable:
        match job.task:
            case WordCount():
                stages = [
                    [str(self._bin / "tr"), "-s", r" \t\r\f", r"\n"],
                    self._sort(job, None),
                    [str(self._bin / "uniq"), "-c"],
                    ["awk", r'NF == 2 { print $2 "\t" $1 }'],
                ]
                script = '<"$0" ' + " | ".join(map(shlex.join, stages))
                argv = ["bash", "-o", "pipefail", "-c", script]
            case SortLines(memory_bytes, order):
                argv = [*self._sort(job, memory_bytes), *order.flags]
            case SumPairs():
                return Unable("works only on files")
            case Query():
                return Unable("does not read records")
        return Command((*argv, job.input), env={"LC_ALL": "C"}, prints_result=True)

    def _sort(self, job: Job, memory_bytes: int | None) -> list[str]:
        # Left alone, sort takes a small buffer for a pipe and then uses one thread.
        buffer = f"{memory_bytes}b" if memory_bytes else "50%"
        return [str(self._bin / "sort"), f"--parallel={job.threads}", f"--buffer-size={buffer}"]
