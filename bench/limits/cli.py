"""The command line of bench/check-limits."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from limits.finding import Finding
from limits.library import check_library
from limits.memory import CASES, check_memory
from limits.server import check_server
from limits.small_jobs import check_small_jobs
from limits.streaming import check_streaming
from limits.workflows import check_workflows
from racing.cli import add_subset, add_work_dir, build_spillway
from racing.inputs import FULL_SIZE_BYTES, InputStore
from racing.shell import reporting_errors
from racing.table import print_head, print_row

_CASES = {case.name: case for case in CASES}


@reporting_errors
def main() -> int:
    parser = argparse.ArgumentParser(
        description="Measures peak memory under small budgets, the time of tiny jobs, the "
        "cost of streaming and of workflows, and that of the ten-line word count against the "
        "installed package. sort-10g needs 21 GB of free disk.",
        epilog="Exits with 1 if a limit is passed or a job fails.",
    )
    add_subset(
        parser, "--checks", [*_CASES, "library", "server", "small-jobs", "streaming", "workflows"]
    )
    parser.add_argument("--build", type=Path, metavar="DIR", help="use this finished build")
    add_work_dir(parser)
    options = parser.parse_args()
    build = options.build.absolute() if options.build else build_spillway().parent
    print_head("Check", "Measured", "Limit", "Result")
    all_hold = True
    for finding in _findings(options.checks, build, options.work_dir):
        figures = (f"{n:.4g} {finding.unit}" for n in (finding.measured, finding.limit))
        print_row(finding.name, *figures, "ok" if finding.holds else "OVER")
        all_hold &= finding.holds
    return 0 if all_hold else 1


def _findings(names: list[str], build: Path, work_dir: Path) -> Iterator[Finding]:
    store = InputStore(work_dir / "inputs", build / "spillway-generate", FULL_SIZE_BYTES)
    work_dir.mkdir(parents=True, exist_ok=True)
    for name in names:
        with TemporaryDirectory(prefix="limits-", dir=work_dir) as scratch:
            if name in _CASES:
                yield check_memory(_CASES[name], build, store, Path(scratch))
            elif name == "small-jobs":
                yield from check_small_jobs(build, store, Path(scratch))
            elif name == "server":
                yield from check_server(build, Path(scratch))
            elif name == "streaming":
                yield from check_streaming(build, store, Path(scratch))
            elif name == "workflows":
                yield from check_workflows(build, Path(scratch))
            else:
                yield from check_library(build, store, Path(scratch))
