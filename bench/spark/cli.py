"""The command line of bench/race-spark."""

import argparse
import hashlib
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from racing.cli import add_program, add_size, add_subset, add_work_dir, build_spillway
from racing.inputs import InputStore, files_of
from racing.machine import describe_machine
from racing.measure import settle
from racing.shell import RaceError, log, reporting_errors, timed
from racing.sizes import GIB, MIB, format_size
from racing.table import print_head, print_row
from spark.cluster import LAUNCHER, WORKERS, Cluster, started_cluster
from spark.queries import QUERIES

RUN_SQL = Path(__file__).with_name("run_sql.py")


@dataclass(frozen=True)
class Turn:
    our_seconds: float
    sql_seconds: float
    query_seconds: float  # Spark SQL's, without starting its session.


@reporting_errors
def main() -> int:
    options = _parser().parse_args()
    program = options.spillway or build_spillway()
    generator = program.with_name("spillway-generate")
    store = InputStore(options.work_dir / "inputs", generator, options.size)
    inputs = {name: QUERIES[name].input.prepare(store) for name in options.queries}

    machine = describe_machine()
    cores = max(1, machine.cpu_count // WORKERS)
    # The other half caches the input.
    memory = f"{machine.memory_bytes // 2 // WORKERS // MIB}m"
    # Spark SQL's default of 200 is meant for a larger cluster.
    settings = {"spark.sql.shuffle.partitions": str(max(WORKERS * cores, options.size >> 27))}
    with (
        TemporaryDirectory(prefix="spark-", dir=options.work_dir) as folder,
        started_cluster(options.work_dir, Path(folder), cores, memory, settings) as cluster,
    ):
        print(f"{machine.processor}, {machine.cpu_count} CPUs, {machine.memory_bytes // GIB} GiB.")
        print(f"Spark {cluster.version()}, {WORKERS} workers; cores: {cores}, heap: {memory} each.")
        print(f"Seconds of spark-submit, median of {options.repeats}; {format_size(options.size)}.")
        print()
        print_head("Query", "Spillway", "Spark SQL", "Ratio", "Spark SQL without start-up")
        for name, path in inputs.items():
            turns = [
                _take_turn(name, cluster, program, path, Path(folder))
                for _ in range(options.repeats)
            ]
            ours = statistics.median(turn.our_seconds for turn in turns)
            theirs = statistics.median(turn.sql_seconds for turn in turns)
            query = statistics.median(turn.query_seconds for turn in turns)
            print_row(name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.2f}x", f"{query:.1f}")
    return 0


def _take_turn(name: str, cluster: Cluster, program: Path, source: Path, scratch: Path) -> Turn:
    query, output = QUERIES[name], scratch / "output"

    def submit(title: str, script: Path, *arguments: str | Path) -> tuple[float, bytes, str]:
        settle([source, *cluster.home.glob("jars/*.jar")])
        seconds, printed = timed(*cluster.submit(script, *arguments))
        log(f"{name}: {title}: {seconds:.1f} s")
        return seconds, printed, _take_digest(output)

    ours: list[str | Path] = ["--work-dir", scratch, program, *query.arguments, "-o", output]
    our_seconds, _, our_digest = submit("Spillway", LAUNCHER, *ours, source)
    sql_seconds, printed, sql_digest = submit("Spark SQL", RUN_SQL, *query.sql(source, output))
    if our_digest != sql_digest:
        raise RaceError(f"{name}: the answers differ")
    return Turn(our_seconds, sql_seconds, float(printed.split()[-1]))


def _take_digest(output: Path) -> str:
    """Of a file, or of a folder's parts in order. Removes the output."""
    digest = hashlib.sha256()
    for path in sorted(files_of(output)):
        if not path.name.startswith((".", "_")):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
    if output.is_dir():
        shutil.rmtree(output)
    else:
        output.unlink()
    return digest.hexdigest()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Starts a Spark with two workers on loopback, and races Spillway's launcher "
        "against Spark SQL on them. The target is twice the speed.",
        epilog="Exits with 1 if either fails or their answers differ; a missed target is no error.",
    )
    add_subset(parser, "--queries", QUERIES)
    add_size(parser, 5 * GIB, "that much for each query")
    add_program(parser)
    add_work_dir(parser)
    return parser
