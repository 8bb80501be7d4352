"""A workload's physical limit: reading its input and writing its output, or else inflating."""

from pathlib import Path

from racing.contenders.base import BARE_SECONDS, Command, Job
from racing.inputs import files_of
from racing.install import conda_programs
from racing.workloads import SumPairs


class Floor:
    title = "Limit"

    def __init__(self, spillway: Path, work_dir: Path) -> None:
        self._program = spillway.with_name("spillway-bench-floor")
        self._work_dir = work_dir

    def command(self, job: Job, output_bytes: int) -> Command:
        files = files_of(*job.files)
        if files[0].suffix == ".gz":
            return self._inflate(files, job.threads)
        if isinstance(job.task, SumPairs):
            argv = (self._program, str(job.threads), "in-memory", job.input)
            return Command(argv, prints_result=True, seconds_pattern=BARE_SECONDS)
        return Command(
            (self._program, str(job.threads), str(output_bytes), *job.inputs), prints_result=True
        )

    def _inflate(self, files: list[Path], threads: int) -> Command:
        igzip = conda_programs(self._work_dir, "isa-l") / "igzip"
        files_each = -(-len(files) // threads)
        script = f'printf \'%s\\0\' "$@" | xargs -0 -P {threads} -n {files_each} "$0" --test'
        return Command(("sh", "-c", script, igzip, *files), prints_result=True)
