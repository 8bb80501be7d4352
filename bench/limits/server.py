"""How soon the job server acts, and whether it keeps count when it is killed."""

import json
import statistics
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from limits.finding import Finding
from racing.machine import usable_cpus
from racing.shell import RaceError, run

_CLIENTS = 8
_JOBS = 2000


class _Server:
    def __init__(self, build: Path, home: Path) -> None:
        (home / "spillway.ini").write_text("[queue default]\n[queue other]\n")
        self._spillway = ("env", f"SPILLWAY_HOME={home}", str(build / "spillway"))
        self.start()

    def start(self) -> None:
        self._process = subprocess.Popen([*self._spillway, "serve"], stderr=subprocess.PIPE)
        assert self._process.stderr
        if b"sharing" not in (said := self._process.stderr.readline()):
            raise RaceError(said.decode())

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def ask(self, *words: str | Path) -> str:
        return run(*self._spillway, *words).decode().strip()

    def workers(self, job: str) -> int:
        live = json.loads(self.ask("status", "--json", job))["live"]
        return int(live["workers"]) if live else 0


def check_server(build: Path, scratch: Path) -> list[Finding]:
    server = _Server(build, scratch)
    try:
        start_seconds = statistics.median(_seconds_to_start(server) for _ in range(51))
        share_seconds = max(_seconds_to_share(server, scratch) for _ in range(3))
        wrong_jobs, seconds = _run_many(server, scratch)
    finally:
        server.kill()
    return [
        Finding("server: from submit to start", start_seconds * 1e3, 50, "ms"),
        Finding("server: until a second queue has its share", share_seconds * 1e3, 1000, "ms"),
        Finding(f"server: not run once, of {_JOBS:,} in {seconds:.0f} s", wrong_jobs, 0, "jobs"),
    ]


def _seconds_to_start(server: _Server) -> float:
    """From before the client starts until the job has read the clock."""
    before = time.time()
    return float(server.ask("logs", server.ask("submit", "--wait", "date", "+%s.%N"))) - before


def _seconds_to_share(server: _Server, scratch: Path) -> float:
    """Until two busy word counts both say that they have half of the workers."""
    cores = len(usable_cpus())
    block_lines = 100_000
    block = b"a b b\n" * block_lines
    stop = Event()

    def feed(pipe: Path) -> int:
        blocks = 0
        with pipe.open("wb") as sink:
            while not stop.is_set():
                blocks += sink.write(block) // len(block)
        pipe.unlink()
        return blocks * block_lines

    def await_workers(job: str, count: int) -> None:
        deadline = time.monotonic() + 10
        while server.workers(job) != count:
            if time.monotonic() > deadline:
                raise RaceError(f"job {job} did not come to have {count} workers")

    with ThreadPoolExecutor() as pool:
        lines = {}

        def count_words(queue: str) -> str:
            run("mkfifo", scratch / queue)
            job = server.ask("submit", "--queue", queue, "wordcount", scratch / queue)
            lines[job] = pool.submit(feed, scratch / queue)
            return job

        try:
            first = count_words("default")
            await_workers(first, cores)
            before = time.perf_counter()
            await_workers(count_words("other"), cores // 2)
            await_workers(first, cores - cores // 2)
            seconds = time.perf_counter() - before
        finally:
            stop.set()
    for job, fed in lines.items():
        if server.ask("logs", "--follow", job) != f"a\t{fed.result()}\nb\t{2 * fed.result()}":
            raise RaceError(f"job {job} counted wrongly")
    return seconds


def _run_many(server: _Server, scratch: Path) -> tuple[int, float]:
    """Returns how many were lost, run twice or unknown to their clients, and the time."""
    ran = scratch / "ran"
    ran.touch()

    def submit(_: int) -> str:
        while True:
            try:
                return server.ask("submit", "sh", "-c", 'echo $SPILLWAY_JOB_ID >> "$0"', ran)
            except RaceError as error:
                if "no server is running" not in str(error):
                    raise

    before = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        submissions = [pool.submit(submit, number) for number in range(_JOBS)]
        for quarter in (1, 2, 3):
            submissions[_JOBS * quarter // 4].result()
            server.kill()
            server.start()
    jobs = [submission.result() for submission in submissions]
    server.ask("wait", *jobs)
    seconds = time.perf_counter() - before
    runs = Counter(ran.read_text().split())
    return _JOBS - sum(runs[job] == 1 for job in set(jobs)) + len(runs.keys() - jobs), seconds
