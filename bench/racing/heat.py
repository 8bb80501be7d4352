"""Races the contenders on one workload and judges their outputs."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from racing.contenders.base import Command, Contender, Job, Unable
from racing.contenders.floor import Floor
from racing.inputs import files_of
from racing.measure import Failure, Sample, measure
from racing.shell import log
from racing.workloads import Workload


class Status(StrEnum):
    OK = "ok"
    UNABLE = "n/a"
    FAILED = "FAILED"
    DIFFERS = "DIFFERS"


@dataclass
class Result:
    """How one contender did on one workload."""

    title: str
    status: Status = Status.OK
    reason: str | None = None
    samples: list[Sample] = field(default_factory=list)

    @property
    def seconds(self) -> float | None:
        """The median. A wrong answer has no time."""
        if self.status != Status.OK:
            return None
        return statistics.median(sample.seconds for sample in self.samples)

    def record(self, outcome: Sample | Unable | Failure) -> None:
        if isinstance(outcome, Sample):
            self.samples.append(outcome)
        else:
            self.status = Status.UNABLE if isinstance(outcome, Unable) else Status.FAILED
            self.reason = outcome.reason


@dataclass(frozen=True)
class Heat:
    workload: Workload
    input_bytes: int
    ours: Sequence[Result]  # The first is the one that is rated.
    peers: Sequence[Result]
    floor: Result  # It gives no answer to compare.

    @property
    def results(self) -> list[Result]:
        return [*self.ours, *self.peers, self.floor]

    @property
    def sound(self) -> bool:
        return all(result.status in (Status.OK, Status.UNABLE) for result in self.results)

    @property
    def ratio(self) -> float | None:
        """The seconds of the fastest peer over Spillway's."""
        own_seconds = self.ours[0].seconds
        rival_seconds = [peer.seconds for peer in self.peers if peer.seconds is not None]
        return min(rival_seconds) / own_seconds if own_seconds and rival_seconds else None


def run_heat(
    workload: Workload,
    job: Job,
    *,
    ours: Sequence[Contender],
    peers: Sequence[Contender],
    floor: Floor,
    repeats: int,
) -> Heat:
    lanes = [(Result(contender.title), contender.command(job)) for contender in (*ours, *peers)]
    results = [result for result, _ in lanes]
    limit = Result(floor.title)

    def run_once(result: Result, command: Command | Unable) -> None:
        if result.status != Status.OK:
            return
        answers = result is not limit
        outcome = (
            measure(command, job, answers=answers) if isinstance(command, Command) else command
        )
        result.record(outcome)
        said = f"{outcome.seconds:.3f} s" if isinstance(outcome, Sample) else outcome.reason
        log(f"{workload.name}: {result.title}: {said}")

    # Taking turns spreads any drift in the machine's speed over all of the contenders.
    for _ in range(repeats):
        for result, command in lanes:
            run_once(result, command)
        output_bytes = results[0].samples[0].output_bytes if results[0].samples else 0
        run_once(limit, floor.command(job, output_bytes))
    _compare_outputs(results)
    input_bytes = sum(path.stat().st_size for path in files_of(*job.files))
    return Heat(workload, input_bytes, results[: len(ours)], results[len(ours) :], limit)


def _compare_outputs(results: Sequence[Result]) -> None:
    """Holds every output to the first one: Spillway's, unless it failed."""
    finished = [result for result in results if result.status == Status.OK]
    for result in finished:
        reference = finished[0]
        if any(sample.sha256 != reference.samples[0].sha256 for sample in result.samples):
            result.status = Status.DIFFERS
            result.reason = f"output differs from that of the first run of {reference.title}"
