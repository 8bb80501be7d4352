"""One timed run of one command."""

import hashlib
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from racing.contenders.base import Command, Job, Unable
from racing.inputs import files_of
from racing.shell import run
from racing.workloads import Delivery, is_unordered


@dataclass(frozen=True)
class Sample:
    seconds: float
    # Of the largest process, with its interpreter and any untimed loading. Linux never reports
    # less than the size of the parent, this script.
    peak_rss_bytes: int
    sha256: str
    cpu_seconds: float  # Likewise with any start-up and loading.
    output_bytes: int


@dataclass(frozen=True)
class Failure:
    reason: str


def measure(command: Command, job: Job, *, answers: bool = True) -> Sample | Unable | Failure:
    """Unless the command `answers`, its output gets no digest."""
    job.output.unlink(missing_ok=True)
    settle(job.files, job.delivery)
    try:
        return _run(command, job, answers)
    except OSError as error:  # The program is missing, or it wrote no output.
        return Failure(str(error))


def settle(inputs: Sequence[Path], delivery: Delivery = Delivery.WARM) -> None:
    """Keeps one contender from paying for the dirty pages and evictions of the last."""
    os.sync()
    block = bytearray(1 << 20)
    for path in files_of(*inputs):
        with path.open("rb", buffering=0) as file:
            if delivery == Delivery.COLD:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                continue
            while file.readinto(block):
                pass


@contextmanager
def _standard_input(job: Job) -> Iterator[IO[bytes] | int | None]:
    if job.delivery != Delivery.PIPE:
        yield subprocess.DEVNULL
        return
    with subprocess.Popen(("cat", *job.files), stdout=subprocess.PIPE) as feeder:
        yield feeder.stdout


def _run(command: Command, job: Job, answers: bool) -> Sample | Unable | Failure:
    env = {**os.environ, "TMPDIR": str(job.temp_dir), **command.env}
    stdout_path = job.output if command.prints_result else job.temp_dir / "stdout"
    with stdout_path.open("wb") as stdout, TemporaryFile() as stderr, _standard_input(job) as stdin:
        start = time.perf_counter()
        with subprocess.Popen(
            command.argv, env=env, stdin=stdin, stdout=stdout, stderr=stderr
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)  # Unlike wait(), gives the peak RSS.
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            stderr.seek(0)
            return _explain(command, process.returncode, stderr.read().decode(errors="replace"))
    if command.seconds_pattern:
        printed = stdout_path.read_text(errors="replace")
        match = re.search(command.seconds_pattern, printed, re.MULTILINE)
        if not match:
            return Failure("did not print its seconds")
        seconds = float(match[1])
    digest = _digest(job) if answers else ""
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Sample(seconds, usage.ru_maxrss * 1024, digest, cpu_seconds, job.output.stat().st_size)


def _explain(command: Command, exit_code: int, errors: str) -> Unable | Failure:
    for message, reason in command.limits.items():
        if message in errors:
            return Unable(reason)
    ending = f"signal {-exit_code}" if exit_code < 0 else f"exit {exit_code}"
    return Failure(f"{ending}: {' '.join(errors.split())[-400:] or 'no message'}")


def _digest(job: Job) -> str:
    if is_unordered(job.task):
        sort = ("env", "LC_ALL=C", "sort", "--buffer-size=25%", "-T", job.temp_dir)
        run(*sort, "-o", job.output, job.output)
    with job.output.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
