"""The jobs that the guest runs, and what its kernel says about one that is running."""

import hashlib
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from numa.guest import PATIENCE_SECONDS, Guest
from racing.inputs import Generated, InputStore
from racing.shell import RaceError, run
from racing.sizes import MIB

INPUT_BYTES = 24 * MIB

# A watched job reads its input this often, which keeps it in the map phase until it is killed.
_REPEATS = 16
# With pread, the kernel counts the input bytes of each thread. The small budget reuses the rings.
_WATCHED_FLAGS = "--read pread --split-size 1M --memory 128M"


@dataclass(frozen=True)
class Job:
    command: str
    input: Path
    host_digest: str

    @property
    def name(self) -> str:
        return self.command.split()[0]


def prepare_job(command: str, kind: str, spillway: Path, store: InputStore) -> Job:
    path = Generated(kind).prepare(store)
    output = run(spillway, *shlex.split(command), path)
    return Job(command, path, hashlib.sha256(output).hexdigest())


@dataclass(frozen=True)
class Thread:
    cpus: str  # Those it may run on, like "0-1".
    read_bytes: int


class WatchedJob:
    def __init__(self, guest: Guest, pid: int) -> None:
        self._guest = guest
        self._pid = pid

    def watch(self, input_bytes: int) -> list[Thread]:
        """Waits while the job reads this much more, and returns the threads that read it."""
        before = self._threads()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(0.1)
            readers = []
            for tid, thread in self._threads().items():
                earlier_bytes = before[tid].read_bytes if tid in before else 0
                if thread.read_bytes > earlier_bytes:
                    readers.append(Thread(thread.cpus, thread.read_bytes - earlier_bytes))
            if sum(thread.read_bytes for thread in readers) >= input_bytes:
                return readers
        raise RaceError("a job in the guest stopped reading its input")

    def _threads(self) -> dict[str, Thread]:
        text = self._guest.run(
            f"cd /proc/{self._pid}/task || {{ cat errors; exit 1; }}\n"
            "grep -e Cpus_allowed_list -e rchar */status */io"
        )
        cpus = dict(re.findall(r"(\d+)/status:\S+\s+(\S+)", text))
        reads = re.findall(r"(\d+)/io:\S+ (\d+)", text)
        return {tid: Thread(cpus[tid], int(count)) for tid, count in reads if tid in cpus}


@contextmanager
def in_background(guest: Guest, command: str) -> Iterator[int]:
    """Yields the id of a process in the guest, and kills it afterwards."""
    pid = int(guest.run(f"{command} >/dev/null 2>errors & echo $!"))
    yield pid
    guest.run(f"kill -KILL {pid}")


@contextmanager
def started(
    guest: Guest, job: Job, launcher: str = "", flags: str = "", repeats: int = _REPEATS
) -> Iterator[WatchedJob]:
    inputs = " ".join([job.input.name] * repeats)
    command = f"{launcher} spillway {job.command} {flags} {_WATCHED_FLAGS} {inputs}"
    with in_background(guest, command) as pid:
        yield WatchedJob(guest, pid)


@contextmanager
def mapping(guest: Guest, job: Job, launcher: str = "", flags: str = "") -> Iterator[WatchedJob]:
    """Yields a job that is well into its map phase."""
    with started(guest, job, launcher, flags) as watched:
        watched.watch(INPUT_BYTES)
        yield watched
