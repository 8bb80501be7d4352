"""ISA-L inflating a gzip stream and doing nothing else: what no reader on one thread can beat."""

from pathlib import Path

from racing.contenders.base import Command, Contender, Job
from racing.install import conda_programs
from racing.shell import run


class Inflater(Contender):
    title = "ISA-L alone"

    def __init__(self, work_dir: Path) -> None:
        self._program = conda_programs(work_dir, "isa-l") / "igzip"

    def version(self) -> str:
        return run(self._program, "--version").decode().split()[-1]

    def command(self, job: Job) -> Command:
        return Command((self._program, "--test", job.input), prints_result=True)
