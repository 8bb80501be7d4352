"""What the race asks of a contender."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from racing.workloads import Delivery, Task

DRIVERS = Path(__file__).parent.parent / "drivers"


@dataclass(frozen=True)
class Job:
    task: Task
    files: Sequence[Path]
    output: Path
    temp_dir: Path
    threads: int
    delivery: Delivery = Delivery.WARM

    @property
    def inputs(self) -> Sequence[Path]:
        """What a contender is to read."""
        return [Path("/dev/stdin")] if self.delivery == Delivery.PIPE else self.files

    @property
    def input(self) -> Path:
        """The only input."""
        (path,) = self.inputs
        return path

    @property
    def globs(self) -> list[str]:
        """The inputs for a peer, which takes no folder."""
        return [str(path / "*" if path.is_dir() else path) for path in self.inputs]


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    env: Mapping[str, str] = field(default_factory=dict)
    # Set if the result comes on standard output, not by the program opening Job.output.
    prints_result: bool = False
    # Finds the seconds on standard output. Without it, the whole process is timed.
    seconds_pattern: str | None = None
    # Error messages that mean a known limit of the program, each with the reason to report.
    limits: Mapping[str, str] = field(default_factory=dict)


BARE_SECONDS = r"^([0-9][0-9.e+-]*)$"
NEEDS_UTF8 = "rejects text that is not valid UTF-8"


@dataclass(frozen=True)
class Unable:
    """Why a contender cannot run a job as it stands."""

    reason: str


class Contender(ABC):
    title: str

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def command(self, job: Job) -> Command | Unable:
        """Returns the fastest known way to run the job, after any untimed preparation."""


def sql_string(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"
