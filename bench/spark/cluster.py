"""A standalone Spark cluster of two workers, on loopback."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from racing.cli import CHECKOUT
from racing.install import spark_programs
from racing.shell import RaceError

LAUNCHER = CHECKOUT / "tools/spark/spillway-spark.py"
WORKERS = 2
_START_SECONDS = 180


@dataclass(frozen=True)
class Cluster:
    home: Path  # Spark's own.
    prefix: list[str]  # Of a command that is to have Spark's environment.
    url: str
    workers: list[int]  # Their process ids.

    def submit(self, script: Path, *arguments: str | Path) -> list[str | Path]:
        command = (self.home / "bin/spark-submit", "--master", self.url, script, *arguments)
        return [*self.prefix, *command]

    def executors(self) -> list[int]:
        # A worker also has a child that is left over from the script that started it.
        children = (child for worker in self.workers for child in children_of(worker))
        return [pid for pid in children if b"Executor" in Path(f"/proc/{pid}/cmdline").read_bytes()]

    def version(self) -> str:
        return next(self.home.glob("jars/spark-core_*.jar")).stem.rpartition("-")[2]


@contextmanager
def started_cluster(
    work_dir: Path, scratch: Path, cores: int, memory: str, more_settings: dict[str, str]
) -> Iterator[Cluster]:
    """Installs Spark in `work_dir` if need be. Each worker has these cores and this memory."""
    programs = spark_programs(work_dir)
    home = next(programs.parent.glob("lib/python*/site-packages/pyspark"))
    settings = {
        "spark.master.rest.enabled": "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.executor.memory": memory,
        **more_settings,
    }
    lines = (f"{name} {value}\n" for name, value in settings.items())
    (scratch / "spark-defaults.conf").write_text("".join(lines))
    environment = {
        "JAVA_HOME": str(programs.parent / "lib/jvm"),
        "PYSPARK_PYTHON": str(programs / "python"),
        "SPARK_CONF_DIR": str(scratch),
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_DIRS": str(scratch),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    prefix = ["env", *(f"{name}={value}" for name, value in environment.items())]
    # The daemons are in process groups of their own, and would outlive this one.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with ExitStack() as daemons:

        def start(name: str, kind: str, *arguments: str | Path) -> int:
            # Port 0 is any that is free.
            places = ("--host", "127.0.0.1", "--port", "0", "--webui-port", "0")
            command = (home / "bin/spark-class", f"org.apache.spark.deploy.{kind}", *places)
            daemon = _daemon([*prefix, *command, *arguments], scratch / f"{name}.log")
            return daemons.enter_context(daemon)

        start("master", "master.Master")
        url = _await_lines(scratch / "master.log", r"Starting Spark master at (spark://\S+)", 1)[0]
        size = ("--cores", str(cores), "--memory", memory)
        workers = [
            start(name, "worker.Worker", *size, "--work-dir", scratch / name, url)
            for name in (f"worker-{number}" for number in range(WORKERS))
        ]
        _await_lines(scratch / "master.log", "Registering worker", WORKERS)
        yield Cluster(home, prefix, url, workers)


@contextmanager
def _daemon(command: list[str | Path], log: Path) -> Iterator[int]:
    with (
        log.open("wb") as out,
        subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=out,
            process_group=0,
        ) as process,
    ):
        try:
            yield process.pid
        finally:
            os.killpg(process.pid, signal.SIGKILL)  # With a worker's executors.


def _await_lines(log: Path, pattern: str, count: int) -> list[str]:
    deadline = time.monotonic() + _START_SECONDS
    while len(found := re.findall(pattern, log.read_text(errors="replace"))) < count:
        if time.monotonic() > deadline:
            raise RaceError(f"Spark did not start:\n{log.read_text(errors='replace')[-2000:]}")
        time.sleep(0.1)
    return found


def children_of(process: int) -> list[int]:
    children: list[int] = []
    with suppress(OSError):  # The process has ended.
        for thread in list(Path(f"/proc/{process}/task").iterdir()):
            with suppress(OSError):
                children += map(int, (thread / "children").read_text().split())
    return children
