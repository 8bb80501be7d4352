"""Runs a Spillway command on Spark:

  spark-submit --master URL spillway-spark.py spillway agg --by status -o out.tsv logs/

PROGRAM is spillway, or any program built on spillway::Main. Executors need it at the same path,
and a file system that they share with the driver, for the inputs and the work folder.
"""

# The program runs once for each of the steps that runtime/cluster/steps.h describes. This is one
# file because Spark sends the executors what the main script defines, and nothing that it imports.

import argparse
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark import SparkContext, TaskContext

STEP_VARIABLE = "SPILLWAY_STEP_1"
BUNDLED_COMMANDS = ("agg", "example", "filter", "sessions", "sort", "streaming", "wordcount")
BLOCK_BYTES = 2 << 20
MAX_MESSAGE_CHARACTERS = 4000
MAX_REDUCE_ROUNDS = 8

# A piece of a run's file: its map task and attempt, the file's size, its offset and its bytes.
Block = tuple[int, int, int, int, bytes]
# A reduce task, its attempt, and for each map task the attempt whose run it merged.
Reduced = tuple[int, int, list[int]]


class StepError(Exception):
    """Ends the launcher. Only an exception's text comes back from an executor, so that has all."""

    def __init__(self, exit_code: int, message: str) -> None:
        super().__init__(f"spillway-failure {json.dumps([exit_code, message])}")
        self.exit_code = exit_code
        self.message = message

    @staticmethod
    def within(text: str) -> "StepError | None":
        found = re.search(r'spillway-failure (\[\d+, ".*"\])', text)
        return StepError(*json.loads(found[1])) if found else None


def own_error(exit_code: int, message: str) -> StepError:
    return StepError(exit_code, f"spillway-spark: {message}")


@dataclass(frozen=True)
class Job:
    command: list[str]
    program_digest: bytes
    directory: Path
    shared_dir: Path
    driver_variables: dict[str, str]

    def environment(self, step: str, **request: object) -> dict[str, str]:
        request["shared_dir"] = self.shared_dir
        named = {f"SPILLWAY_STEP_{name.upper()}": str(value) for name, value in request.items()}
        return {**os.environ, **self.driver_variables, STEP_VARIABLE: step, **named}

    def run_on_driver(self, step: str, **request: object) -> int:
        environment = self.environment(step, **request)
        with subprocess.Popen(self.command, env=environment, stdin=subprocess.DEVNULL) as process:
            try:
                code = process.wait()
            finally:
                process.terminate()  # If the launcher is stopped, this lets it clean up.
        return code if code >= 0 else 128 - code

    def check_executor(self) -> None:
        program, host = Path(self.command[0]), os.uname().nodename
        if not program.is_file() or digest(program.read_bytes()) != self.program_digest:
            raise own_error(1, f"{host} does not have the driver's {program}")
        if not os.access(self.shared_dir, os.W_OK):
            raise own_error(1, f"{host} cannot write in {self.shared_dir}; see --work-dir")

    def run_task(self, step: str, task: int, local_dir: Path) -> int:
        """Returns the attempt's number."""
        self.check_executor()
        context = TaskContext.get()
        attempt: int = context.taskAttemptId()
        environment = self.environment(
            step, task=task, attempt=attempt, cores=context.cpus(), local_dir=local_dir
        )
        done = subprocess.run(
            self.command,
            cwd=self.directory if self.directory.is_dir() else local_dir,
            env={**environment, "TMPDIR": str(local_dir)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        printed = done.stdout.decode(errors="replace")
        sys.stderr.write(printed)
        if done.returncode == 0:
            return attempt
        if done.returncode < 0 or not printed:
            ending = f"signal {-done.returncode}" if done.returncode < 0 else done.returncode
            printed += f"spillway-spark: {step} task {task} ended with {ending}"
        raise StepError(2 if done.returncode == 2 else 1, printed[-MAX_MESSAGE_CHARACTERS:])

    def scan(self, task: int) -> bytes:
        with local_folder(task) as folder:
            self.run_task("scan", task, folder)
            return (folder / "quotes").read_bytes()

    def map_only(self, task: int) -> int:
        with local_folder(task) as folder:
            return self.run_task("map", task, folder)

    def map(self, task: int, reduces: int) -> Iterator[tuple[int, Block]]:
        with local_folder(task) as folder:
            attempt = self.run_task("map", task, folder)
            for reduce_task in range(reduces):
                path = folder / str(reduce_task)
                size = path.stat().st_size
                with path.open("rb") as run:
                    for offset in range(0, size, BLOCK_BYTES):
                        yield reduce_task, (task, attempt, size, offset, run.read(BLOCK_BYTES))
                path.unlink()

    def reduce(self, task: int, blocks: Iterable[tuple[int, Block]]) -> Iterator[Reduced]:
        starts: dict[tuple[int, int], int] = {}
        end = 0
        with local_folder(task) as folder:
            with (folder / "runs").open("wb") as runs:
                for _, (map_task, attempt, size, offset, data) in blocks:
                    if (map_task, attempt) not in starts:
                        starts[map_task, attempt] = end
                        end += size
                    runs.seek(starts[map_task, attempt] + offset)
                    runs.write(data)
            own_attempt = self.run_task("reduce", task, folder)
        yield task, own_attempt, [attempt for _, attempt in sorted(starts)]


def digest(program: bytes) -> bytes:
    return hashlib.sha256(program).digest()


@contextmanager
def local_folder(task: int) -> Iterator[Path]:
    """On one of the executor's own disks, where Spark removes what a killed task leaves."""
    disks = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")
    with TemporaryDirectory(prefix="spillway-", dir=disks[task % len(disks)] or None) as name:
        yield Path(name).absolute()


def shuffle_and_reduce(spark: SparkContext, job: Job, maps: int, reduces: int) -> list[int]:
    """Returns the attempt that counts for each reduce task."""
    blocks = spark.parallelize(range(maps), maps).flatMap(lambda task: job.map(task, reduces))
    reduced = blocks.partitionBy(reduces, lambda task: task).mapPartitionsWithIndex(job.reduce)
    attempts: dict[int, int] = {}
    merged: dict[int, list[int]] = {}
    due = list(range(reduces))
    # After losing an executor, Spark maps its shares again, but keeps the reduces that merged their
    # earlier runs. Two attempts need not share out their records alike, so those are done again.
    for _ in range(MAX_REDUCE_ROUNDS):
        for task, attempt, map_attempts in spark.runJob(reduced, iter, due):
            attempts[task], merged[task] = attempt, map_attempts
        # Attempts are numbered as they start, so the last one saw the runs that Spark has now.
        current = merged[max(attempts, key=attempts.__getitem__)]
        due = [task for task in range(reduces) if merged[task] != current]
        if not due:
            return [attempts[task] for task in range(reduces)]
    raise own_error(1, f"map outputs were lost in each of {MAX_REDUCE_ROUNDS} rounds of reducing")


def run_tasks(job: Job) -> None:
    scans, maps, reduces = map(int, (job.shared_dir / "tasks").read_text().split())
    with SparkContext() as spark:
        try:
            if scans:
                quotes = spark.parallelize(range(scans), scans).map(job.scan).collect()
                (job.shared_dir / "quotes").write_bytes(b"".join(quotes))
            if reduces:
                attempts = shuffle_and_reduce(spark, job, maps, reduces)
            else:
                attempts = spark.parallelize(range(maps), maps).map(job.map_only).collect()
        except Exception as error:
            raise StepError.within(str(error)) or error from None
    (job.shared_dir / "attempts").write_text(" ".join(map(str, attempts)))


def find_program(command: list[str]) -> tuple[Path, bytes]:
    """Any other program would ignore the step, and run the whole job in every task."""
    found = shutil.which(command[0])
    if not found:
        raise own_error(2, f"there is no program {command[0]}")
    program = Path(found).absolute()
    contents = program.read_bytes()
    if STEP_VARIABLE.encode() + b"\0" not in contents:
        raise own_error(2, f"{program} is not built on this version of spillway::Main")
    if program.resolve().name == "spillway" and not set(command[1:2]) & set(BUNDLED_COMMANDS):
        raise own_error(2, f"of spillway's commands, Spark runs {', '.join(BUNDLED_COMMANDS)}")
    return program, digest(contents)


def refuse_garbled(command: list[str]) -> None:
    """Arguments come through Java, which silently replaces bytes that its locale does not have."""
    has_ascii_locale = sys.flags.utf8_mode  # Python turns this on there.
    for argument in command:
        if "\ufffd" in argument or (has_ascii_locale and "??" in argument):
            advice = "pass only UTF-8, and set LC_ALL=C.UTF-8"
            raise own_error(2, f"spark-submit has garbled the argument {argument}; {advice}")


def launch(command: list[str], work_dir: Path, task_size: str) -> int:
    refuse_garbled(command)
    program, program_digest = find_program(command)
    # The dot keeps it from being read as input. Executors may be another user of the same group.
    shared_dir = work_dir.absolute() / f".spillway-{uuid.uuid4().hex}"
    shared_dir.mkdir()
    try:
        zone = {"TZ": os.environ["TZ"]} if "TZ" in os.environ else {}
        job = Job([str(program), *command[1:]], program_digest, Path.cwd(), shared_dir, zone)
        exit_code = job.run_on_driver("plan", size=task_size)
        if exit_code != 0 or not (shared_dir / "tasks").exists():  # As after --help.
            return exit_code
        run_tasks(job)
        return job.run_on_driver("finish")
    finally:
        shutil.rmtree(shared_dir, ignore_errors=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--work-dir",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="a shared folder with room for a copy of the output (default: the current one)",
    )
    parser.add_argument(
        "--task-size",
        default="256M",
        metavar="SIZE",
        help="about how much each task reads (default: %(default)s)",
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="PROGRAM ARGUMENT...")
    options = parser.parse_args()
    if not options.command:
        parser.error("name the program to run")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        return launch(options.command, options.work_dir, options.task_size)
    except StepError as error:
        print(error.message.rstrip(), file=sys.stderr)
        return error.exit_code
    except OSError as error:
        print(f"spillway-spark: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
