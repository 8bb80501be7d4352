"""The command line of bench/race."""

import argparse
import fnmatch
import os
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from racing.contenders.base import Contender, Job
from racing.contenders.clickhouse import ClickHouse
from racing.contenders.duckdb import DuckDb
from racing.contenders.floor import Floor
from racing.contenders.gnu import GnuSort
from racing.contenders.polars import Polars
from racing.contenders.spillway import Spillway, SyncedSpillway
from racing.heat import run_heat
from racing.inputs import FULL_SIZE_BYTES, InputStore
from racing.machine import confine_to_cpus, describe_machine, usable_cpus
from racing.report import Conditions, to_json, to_markdown
from racing.shell import RaceError, log, reporting_errors, run
from racing.sizes import format_size, parse_size
from racing.wide_workloads import WIDE_WORKLOADS
from racing.workloads import WORKLOADS

CHECKOUT = Path(__file__).resolve().parents[2]
DEFAULT_WORK_DIR = f"{os.environ.get('XDG_CACHE_HOME') or '~/.cache'}/spillway-bench"
ALL_WORKLOADS = {workload.name: workload for workload in (*WORKLOADS, *WIDE_WORKLOADS)}

# Constructing a peer installs it in the given work folder.
PEERS: dict[str, Callable[[Path], Contender]] = {
    "clickhouse": ClickHouse,
    "duckdb": DuckDb,
    "polars": Polars,
    "gnu-sort": GnuSort,
}


@reporting_errors
def main() -> int:
    options = _parser().parse_args()
    return 0 if _race(options) else 1


def _race(options: argparse.Namespace) -> bool:
    """Returns whether every contender that could run finished with the same output."""
    program = options.spillway or build_spillway()
    if not program.is_file():
        raise RaceError(f"there is no Spillway program at {program}")
    ours = [Spillway(program), *([SyncedSpillway(program)] if options.synced else [])]
    peers = [PEERS[name](options.work_dir) for name in options.peers]
    workloads = [ALL_WORKLOADS[name] for name in options.workloads]
    floor = Floor(program, options.work_dir)
    versions = {contender.title: contender.version() for contender in (ours[0], *peers)}
    conditions = Conditions(
        describe_machine(), versions, options.threads, options.repeats, options.size
    )

    # Inputs come first, so that a missing tool stops the race before any time is spent on it.
    generator = program.with_name("spillway-generate")
    store = InputStore(options.work_dir / "inputs", generator, options.size)
    inputs = [[source.prepare(store) for source in workload.inputs] for workload in workloads]

    confine_to_cpus(options.threads)
    heats = []
    for workload, paths in zip(workloads, inputs, strict=True):
        with TemporaryDirectory(prefix="heat-", dir=options.work_dir) as folder:
            output = Path(folder) / "output"
            job = Job(
                workload.task, paths, output, output.parent, options.threads, workload.delivery
            )
            heat = run_heat(
                workload, job, ours=ours, peers=peers, floor=floor, repeats=options.repeats
            )
            heats.append(heat)

    print(to_markdown(conditions, heats))
    if options.json:
        options.json.write_text(to_json(conditions, heats))
    return all(heat.sound for heat in heats)


def build_spillway() -> Path:
    log("building Spillway")
    run(CHECKOUT / "tools/build", cwd=CHECKOUT)
    return CHECKOUT / "build/spillway"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Installs the peers, builds Spillway, races them and prints a Markdown table.",
        epilog="Exits with 1 if a contender fails or outputs differ; a missed target is no error.",
    )
    add_subset(parser, "--workloads", ALL_WORKLOADS, [workload.name for workload in WORKLOADS])
    add_subset(parser, "--peers", PEERS)
    add_size(parser)
    parser.add_argument(
        "--threads",
        type=parse_count,
        default=len(usable_cpus()),
        metavar="N",
        help="threads and CPUs for each contender (default: %(default)s)",
    )
    parser.add_argument(
        "--synced", action="store_true", help="also time Spillway with -o, which syncs to disk"
    )
    parser.add_argument(
        "--json", type=_path, metavar="FILE", help="also write every run's time, RSS and digest"
    )
    add_program(parser)
    add_work_dir(parser)
    return parser


def add_size(
    parser: argparse.ArgumentParser,
    default_bytes: int = FULL_SIZE_BYTES,
    meaning: str = "50 million pairs in memory and the whole of the Linux source",
) -> None:
    """Adds the flags for how much to measure."""
    parser.add_argument(
        "--size",
        type=_size,
        default=format_size(default_bytes),
        help=f"scales the inputs (default: %(default)s, which means {meaning})",
    )
    parser.add_argument(
        "--repeats",
        type=parse_count,
        default=3,
        metavar="N",
        help="runs to take the median of (default: %(default)s)",
    )


def add_program(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spillway",
        type=_path,
        metavar="PATH",
        help="skip the build; the benchmark programs must be beside PATH",
    )


def add_work_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--work-dir",
        type=_path,
        default=DEFAULT_WORK_DIR,
        metavar="DIR",
        help="holds the peers, inputs and temporary files (default: %(default)s)",
    )


def add_subset(
    parser: argparse.ArgumentParser, flag: str, known: Collection[str], usual: Collection[str] = ()
) -> None:
    def parse(text: str) -> list[str]:
        chosen = set()
        for pattern in text.split(","):
            if not (matches := fnmatch.filter(known, pattern)):
                raise argparse.ArgumentTypeError(f"'{pattern}' is not one of {', '.join(known)}")
            chosen.update(matches)
        return [name for name in known if name in chosen]

    default = list(usual or known)
    description = f"names or globs (default: {', '.join(default)})"
    if others := [name for name in known if name not in default]:
        description += f"; there are also {', '.join(others)}"
    parser.add_argument(flag, type=parse, default=default, metavar="A,B", help=description)


def parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def _size(text: str) -> int:
    try:
        return parse_size(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _path(text: str) -> Path:
    return Path(text).expanduser().absolute()
