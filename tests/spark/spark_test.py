"""Runs commands on a real Spark, and compares all that they leave with the local result."""

import atexit
import json
import os
import re
import signal
import subprocess
import time
import unittest
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from listeners import listeners

from racing.cli import CHECKOUT, DEFAULT_WORK_DIR
from racing.shell import run
from spark.cluster import LAUNCHER, Cluster, started_cluster

PROGRAM = CHECKOUT / "build/spillway"
OWN_PROGRAM = CHECKOUT / "build/tests/docs/ranking"  # The tutorial's chain of two jobs.
# The others depend on how the work was divided.
EXACT_COUNTERS = re.compile(r"MAP_INPUT_RECORDS|BYTES_READ|BYTES_WRITTEN|Records\..*")
CHAIN = ("--by", "path", "--count", "--distinct", "ip", "--percentile", "bytes:50,99")
SETTINGS = {
    # Both executors get map tasks, and a killed one's outputs are lost, as with its machine.
    "spark.cores.max": "2",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.shuffle.readHostLocalDisk": "false",
}


@dataclass(frozen=True)
class Result:
    exit_code: int
    messages: list[str]
    files: dict[str, bytes]
    counters: dict[str, int]


class SparkTest(unittest.TestCase):
    cluster: ClassVar[Cluster]
    inputs: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        atexit.register(cls.doClassCleanups)  # After Ctrl-C, unittest would leave Spark running.
        work_dir = Path(os.environ.get("SPILLWAY_WORK_DIR", DEFAULT_WORK_DIR)).expanduser()
        work_dir.mkdir(parents=True, exist_ok=True)
        scratch = Path(cls.enterClassContext(TemporaryDirectory(prefix="spark-", dir=work_dir)))
        cls.inputs = scratch / "inputs"
        cls.inputs.mkdir()
        for kind in ("access-log", "reviews", "zipf-words"):
            text = run(PROGRAM.with_name("spillway-generate"), kind, str(24 << 20))
            if kind == "access-log":
                lines = text.splitlines(keepends=True)
                lines[::5000] = [b"not a request\n"] * len(lines[::5000])
                text = b"".join(lines)
            (cls.inputs / kind).write_bytes(text)
        cls.cluster = cls.enterClassContext(started_cluster(work_dir, scratch, 1, "1g", SETTINGS))

    def outcome(self, command: list[str | Path], watch: Callable[[Path], None] | None) -> Result:
        """Runs the command in an empty folder, which `watch` is shown again and again meanwhile."""
        folder = Path(self.enterContext(TemporaryDirectory(dir=self.inputs.parent)))
        log = self.inputs.with_name("command.log")
        with (
            log.open("wb") as out,
            subprocess.Popen(
                [*command, "--stats", "stats"],
                cwd=folder,
                stdout=out,
                stderr=out,
            ) as process,
        ):
            while watch and process.poll() is None:
                watch(folder)
                time.sleep(0.01)
        self.assertEqual(list(folder.glob(".*")), [])
        files = {
            str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file()
        }
        counters = json.loads(files.pop("stats", b'{"counters": {}}'))["counters"]
        return Result(
            process.returncode,
            re.findall(r"^spillway[ -][a-z]+: .*", log.read_text(errors="replace"), re.MULTILINE),
            files,
            {name: count for name, count in counters.items() if EXACT_COUNTERS.fullmatch(name)},
        )

    def on_spark(
        self, *arguments: str | Path, watch: Callable[[Path], None] | None = None
    ) -> Result:
        return self.outcome(self.cluster.submit(LAUNCHER, "--task-size=3M", *arguments), watch)

    def expect_as_local(
        self, *command: str | Path, exit_code: int, watch: Callable[[Path], None] | None = None
    ) -> None:
        local = self.outcome([*command], None)
        self.assertEqual(local.exit_code, exit_code, local.messages)
        distributed = self.on_spark(*command, watch=watch)
        self.assertEqual(distributed.messages, local.messages)
        self.assertEqual(distributed.exit_code, local.exit_code)
        self.assertEqual(list(distributed.files), list(local.files))
        self.assertTrue(distributed.files == local.files, "the files' contents differ")
        # What a chain's first job passes on depends on it too.
        if "--distinct" in command:
            for name in ("MAP_INPUT_RECORDS", "BYTES_READ", "BYTES_WRITTEN"):
                del distributed.counters[name], local.counters[name]
        self.assertEqual(distributed.counters, local.counters)

    def expect_to_survive_kill(self, step: str, *arguments: str | Path, exit_code: int) -> None:
        """Kills an executor once five of the step's tasks have begun, and so three have ended."""
        killed: list[int] = []
        results: set[str] = set()

        def watch(folder: Path) -> None:
            results.update(name for _, _, names in os.walk(folder) for name in names)
            if not killed and sum(name.startswith(f"{step}-") for name in results) >= 5:
                killed.append(self.cluster.executors()[0])
                os.kill(killed[0], signal.SIGKILL)

        self.expect_as_local(PROGRAM, *arguments, exit_code=exit_code, watch=watch)
        attempts = Counter(name.partition(".")[0] for name in results)
        repeated = {task.partition("-")[0] for task, count in attempts.items() if count > 1}
        self.assertLessEqual({"map", step}, repeated, "the kill made no task run again")

    def test_agg_with_rejects_survives_a_kill_while_mapping(self) -> None:
        flags = ("--format", "combined", "--by", "ip", "--count", "--sum", "bytes")
        outputs = ("-o", "out", "--rejects", "rejects")
        log = self.inputs / "access-log"
        self.expect_to_survive_kill("map", "agg", *flags, *outputs, log, exit_code=3)

    def test_chain_survives_a_kill_while_reducing(self) -> None:
        flags = ("--format", "combined", *CHAIN, "--reducers", "12", "--output-dir", "out")
        log = self.inputs / "access-log"
        self.expect_to_survive_kill("reduce", "agg", *flags, log, exit_code=3)

    def test_sort(self) -> None:
        flags = ("--stable", "--key", "9,9", "-o", "out")
        self.expect_as_local(PROGRAM, "sort", *flags, self.inputs / "access-log", exit_code=0)

    def test_wordcount_and_that_spark_listens_only_on_loopback(self) -> None:
        sockets: set[tuple[str, int]] = set()
        command = (PROGRAM, "wordcount", "-o", "out", self.inputs / "zipf-words")
        self.expect_as_local(*command, exit_code=0, watch=lambda _: sockets.update(listeners()))
        # The master and each worker have two ports, and the driver and executors add theirs.
        self.assertGreater(len(sockets), 6)
        self.assertEqual({address for address, _ in sockets}, {"127.0.0.1"})

    def test_own_program(self) -> None:
        self.expect_as_local(OWN_PROGRAM, "-o", "out", self.inputs / "reviews", exit_code=0)

    def test_filter_of_quoted_csv(self) -> None:
        flags = ("--format", "csv", "--where", "stars>3", "-o", "out")
        self.expect_as_local(PROGRAM, "filter", *flags, self.inputs / "reviews", exit_code=0)

    def test_failed_task_gives_its_message_and_no_output(self) -> None:
        damaged = self.inputs / "damaged.gz"
        damaged.write_bytes((CHECKOUT / "examples/logs/access.log.2.gz").read_bytes()[:-20])
        self.expect_as_local(PROGRAM, "wordcount", "-o", "out", damaged, exit_code=1)

    def test_refusals(self) -> None:
        for arguments, reason in (
            (("true",), "is not built on this version of spillway::Main"),
            ((PROGRAM, "tune"), "Spark runs agg"),
            ((PROGRAM, "wordcount", "-o", "out"), "standard input cannot be distributed"),
            ((PROGRAM, "sort", "-t", os.fsdecode(b"\xa7\xa7")), "has garbled the argument"),
        ):
            result = self.on_spark(*arguments)
            self.assertEqual((result.exit_code, result.files), (2, {}))
            self.assertIn(reason, "".join(result.messages))


if __name__ == "__main__":
    unittest.main()
