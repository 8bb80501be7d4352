"""The command line of bench/scale."""

import argparse
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from racing.cli import (
    ALL_WORKLOADS,
    add_program,
    add_size,
    add_subset,
    add_work_dir,
    build_spillway,
    parse_count,
)
from racing.contenders.base import Command, Job
from racing.contenders.spillway import Spillway
from racing.inputs import InputStore, files_of
from racing.machine import usable_cpus
from racing.measure import Sample, measure
from racing.shell import RaceError, reporting_errors
from racing.sizes import MIB
from racing.table import print_head, print_row
from racing.workloads import SumPairs
from scaling.projection import project

_USUAL = ("wordcount-zipf", "sort-random", "agg-status", "agg-client", "agg-tsv", "agg-json")
_PROJECTED_CORES = (16, 64, 128)


@reporting_errors
def main() -> int:
    options = _parser().parse_args()
    program = options.spillway or build_spillway()
    generator = program.with_name("spillway-generate")
    store = InputStore(options.work_dir / "inputs", generator, options.size)
    if options.grow:
        print_head("Workload", "A tenth", "Seconds", "Growth")
    elif options.project:
        bounds = (f"Bound at {cores}" for cores in _PROJECTED_CORES)
        print_head("Workload", "One thread", "Serial", "Longest task", "Streams", *bounds)
    else:
        print_head("Workload", "Threads", "Seconds", "Speed-up", "CPU seconds", "Peak MiB")
    for name in options.workloads:
        workload = ALL_WORKLOADS[name]
        files = [source.prepare(store) for source in workload.inputs]
        with TemporaryDirectory(prefix="scale-", dir=options.work_dir) as folder:
            output = Path(folder) / "output"
            job = Job(workload.task, files, output, output.parent, 1, workload.delivery)
            if options.grow:
                smaller = replace(store, size_bytes=store.size_bytes // 10)
                tenth = replace(job, files=[source.prepare(smaller) for source in workload.inputs])
                _print_growth(name, Spillway(program), tenth, job, options.repeats)
            elif options.project:
                _print_projection(name, Spillway(program), job, options.repeats)
            else:
                _print_curve(name, Spillway(program), job, options.threads, options.repeats)
    return 0


def _run(spillway: Spillway, job: Job, threads: int, *flags: str | Path) -> Sample:
    command = spillway.command(replace(job, threads=threads))
    assert isinstance(command, Command)
    outcome = measure(replace(command, argv=(*command.argv, *flags)), job)
    if not isinstance(outcome, Sample):
        raise RaceError(outcome.reason)
    return outcome


def _median(samples: Sequence[Sample], figure: Callable[[Sample], float]) -> float:
    return statistics.median(map(figure, samples))


def _print_curve(
    name: str, spillway: Spillway, job: Job, counts: Sequence[int], repeats: int
) -> None:
    rounds = [[_run(spillway, job, threads) for threads in counts] for _ in range(repeats)]
    if len({sample.sha256 for samples in rounds for sample in samples}) > 1:
        raise RaceError(f"the output of {name} depends on the number of threads")
    by_count = list(zip(*rounds, strict=True))
    first_seconds = _median(by_count[0], lambda sample: sample.seconds)
    for threads, samples in zip(counts, by_count, strict=True):
        seconds = _median(samples, lambda sample: sample.seconds)
        cpu_seconds = _median(samples, lambda sample: sample.cpu_seconds)
        peak_mib = max(sample.peak_rss_bytes for sample in samples) // MIB
        speed_up = f"{first_seconds / seconds:.2f}x"
        print_row(name, threads, f"{seconds:.3f}", speed_up, f"{cpu_seconds:.2f}", peak_mib)


def _print_growth(name: str, spillway: Spillway, tenth: Job, job: Job, repeats: int) -> None:
    threads = len(usable_cpus())
    rounds = [
        [_run(spillway, one, threads).seconds for one in (tenth, job)] for _ in range(repeats)
    ]
    small, large = (statistics.median(seconds) for seconds in zip(*rounds, strict=True))
    print_row(name, f"{small:#.3g}", f"{large:#.3g}", f"{large / small:.1f}x")


def _print_projection(name: str, spillway: Spillway, job: Job, repeats: int) -> None:
    if isinstance(job.task, SumPairs):
        raise RaceError(f"{name} runs in memory, and writes no trace")
    alone = statistics.median(_run(spillway, job, 1).seconds for _ in range(repeats))
    trace = job.temp_dir / "trace.json"
    bounds = []
    for cores in _PROJECTED_CORES:
        projections = []
        for _ in range(repeats):
            _run(spillway, job, cores, "--trace", trace)
            projections.append(project(trace, cores, min(cores, len(files_of(*job.files)))))
        middle = sorted(projections, key=lambda one: one.least_seconds)[repeats // 2]
        bounds.append(f"{min(cores, alone / middle.least_seconds):.1f}x")
    parts = (middle.serial_seconds, middle.longest_seconds, middle.stream_seconds)
    print_row(name, f"{alone:.2f} s", *(f"{seconds / alone:.2%}" for seconds in parts), *bounds)


def _parser() -> argparse.ArgumentParser:
    cpus = len(usable_cpus())
    parser = argparse.ArgumentParser(
        description="Times the race's workloads with more and more threads, and prints a Markdown "
        "table. On a large server, give it a --size of 1G for every four cores."
    )
    add_subset(parser, "--workloads", ALL_WORKLOADS, _USUAL)
    parser.add_argument(
        "--threads",
        type=lambda text: [parse_count(count) for count in text.split(",")],
        default=sorted({cpus, *(1 << power for power in range(cpus.bit_length()))}),
        metavar="A,B",
        help="the counts to try (default: powers of two, up to all of the CPUs)",
    )
    parser.add_argument(
        "--project",
        action="store_true",
        help="instead, work out from traces the most speed-up that 16, 64 and 128 cores can give",
    )
    parser.add_argument(
        "--grow",
        action="store_true",
        help="instead, compare with a tenth of the input, on all CPUs",
    )
    add_size(parser)
    add_program(parser)
    add_work_dir(parser)
    return parser
