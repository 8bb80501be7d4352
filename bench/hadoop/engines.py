"""Runs a job on either engine, and reads back its parts and counters."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from racing.install import spark_programs
from racing.shell import run

# Several splits for each file, so that lines cross their boundaries. The default buffer would take
# Hadoop longer to clear than to fill.
SMALL_SIZES = (
    "mapreduce.input.fileinputformat.split.maxsize=400000",
    "mapreduce.task.io.sort.mb=1",
)


@dataclass(frozen=True)
class Case:
    job: str  # As Jobs.java names it.
    command: tuple[str, ...]  # The same job in Spillway.
    input: str  # A folder of inputs.py, or the name of an earlier case.
    reducers: int
    definitions: tuple[str, ...] = SMALL_SIZES

    @property
    def name(self) -> str:
        return f"{self.job}-{self.reducers}"

    @property
    def settings(self) -> tuple[str, ...]:
        """Both engines take these as they stand."""
        definitions = (f"mapreduce.job.reduces={self.reducers}", *self.definitions)
        return tuple(word for definition in definitions for word in ("-D", definition))


@dataclass(frozen=True)
class Result:
    files: dict[str, bytes]
    counters: dict[str, int]  # Under the names that --stats gives them.


class Spillway:
    def __init__(self, program: Path, *flags: str) -> None:
        self._program = program
        self._flags = flags

    def run(self, case: Case, source: Path, output: Path) -> Result:
        flags = (*self._flags, "--stats", "-", *case.settings)
        stats = run(self._program, *case.command, *flags, "--output-dir", output, source)
        return Result(visible_files(output), json.loads(stats)["counters"])


class Hadoop:
    """Hadoop's own MapReduce and local runner, from the jars that come with Spark."""

    def __init__(self, work_dir: Path, scratch: Path) -> None:
        programs = spark_programs(work_dir)
        jars = next(programs.parent.glob("lib/python*/site-packages/pyspark/jars"))
        class_path = ("-cp", f"{scratch}{os.pathsep}{jars}/*")
        sources = Path(__file__).parent.glob("*.java")
        run(programs / "javac", "-proc:none", *class_path, "-d", scratch, *sources)
        self._java = (programs / "java", *class_path, f"-Djava.io.tmpdir={scratch}")
        self._scratch = scratch

    def version(self) -> str:
        return run(*self._java, "org.apache.hadoop.util.VersionInfo").decode().splitlines()[0]

    def run_class(self, name: str, *arguments: str | Path) -> bytes:
        flags = ["-D", f"hadoop.tmp.dir={self._scratch}"]
        flags += ["-D", f"mapreduce.jobtracker.staging.root.dir={self._scratch}"]
        return run(*self._java, name, *flags, *arguments)

    def run(self, case: Case, source: Path, output: Path) -> Result:
        printed = self.run_class("Jobs", *case.settings, case.job, source, output)
        lines = printed.decode().splitlines()
        counters = (line.split("\t")[1:] for line in lines if line.startswith("counter\t"))
        return Result(visible_files(output), {name: int(value) for name, value in counters})


def visible_files(folder: Path) -> dict[str, bytes]:
    """Leaves out Hadoop's hidden checksum files."""
    return {path.name: path.read_bytes() for path in sorted(folder.glob("[!.]*"))}
