"""The command line of bench/compare-hadoop."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from hadoop.differences import FRAMEWORK_COUNTERS, differences
from hadoop.engines import Case, Hadoop, Spillway
from hadoop.inputs import write_inputs
from hadoop.interchange import compare_interchange
from hadoop.spills import compare_spills
from racing.cli import CHECKOUT, add_work_dir
from racing.shell import log, reporting_errors, run
from racing.table import print_head, print_row

CASES = (
    *(Case("wordcount", ("wordcount",), "text", reducers) for reducers in (1, 3, 10)),
    *(Case("flow", ("example", "flow"), "traffic", reducers) for reducers in (1, 4)),
    *(Case("flow-regions", ("example", "flow-regions"), "traffic", count) for count in (1, 5, 6)),
    *(Case("flow-sort", ("example", "flow-sort"), "flow-4", reducers) for reducers in (1, 3)),
    Case("flow-sort-regions", ("example", "flow-sort", "--regions"), "flow-4", 5),
    Case("clean-log", ("example", "clean-log"), "log", 0),
)


@reporting_errors
def main() -> int:
    parser = argparse.ArgumentParser(
        description="Installs Hadoop and a JDK, runs the same jobs on Hadoop's local runner and "
        "on Spillway, and compares their part files and counters.",
        epilog="Exits with 1 if anything differs.",
    )
    parser.add_argument(
        "--spills",
        action="store_true",
        help="instead, check the spilled records that --like-hadoop predicts, over many settings",
    )
    parser.add_argument(
        "--interchange",
        action="store_true",
        help="instead, check SequenceFiles, codecs and Streaming's key fields and aggregate",
    )
    parser.add_argument("--seed", type=int, default=1, help="of the inputs (default: %(default)s)")
    parser.add_argument("--spillway", type=Path, metavar="PATH", help="skip the build")
    add_work_dir(parser)
    options = parser.parse_args()
    program = options.spillway.absolute() if options.spillway else _build()
    options.work_dir.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="hadoop-", dir=options.work_dir) as name:
        folder = Path(name)
        hadoop = Hadoop(options.work_dir, folder)
        print(f"Against {hadoop.version()}\n")
        if options.spills:
            return 0 if compare_spills(program, hadoop, options.work_dir, folder) else 1
        if options.interchange:
            return 0 if compare_interchange(program, hadoop, folder) else 1
        write_inputs(folder, options.seed)
        return 0 if _compare(Spillway(program, "--partitioner=hadoop"), hadoop, folder) else 1


def _build() -> Path:
    log("building Spillway")
    run(CHECKOUT / "tools/build", "release", "spillway_cli", "spillway-generate")
    return CHECKOUT / "build/spillway"


def _compare(spillway: Spillway, hadoop: Hadoop, folder: Path) -> bool:
    """Prints a Markdown table with Hadoop's counters, and returns whether all cases agree."""
    print_head("Job", "Reducers", "Map in", "Map out", "Groups", "Reduce out", "Result")
    all_agree = True
    for case in CASES:
        theirs = hadoop.run(case, folder / case.input, folder / case.name)
        ours = spillway.run(case, folder / case.input, folder / f"spillway-{case.name}")
        found = list(differences(case, ours, theirs))
        counts = (theirs.counters.get(name, 0) for name in FRAMEWORK_COUNTERS)
        print_row(case.job, case.reducers, *counts, "; ".join(found) or "same")
        all_agree &= not found
    return all_agree
