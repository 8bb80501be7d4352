"""Peak memory under a budget: a row for each job."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from limits.finding import Finding
from racing.inputs import Generated, Input, InputStore, LinuxSource
from racing.shell import RaceError, require, run
from racing.sizes import GIB, MIB, format_size

_ALLOWANCE = 1.1


@dataclass(frozen=True)
class Case:
    name: str
    command: str  # Starts with the name of a program in the build folder.
    inputs: Sequence[Input]
    budget_bytes: int = 128 * MIB
    keeps_inputs: bool = True


# Over 20 million records, whose first field is different in each.
_TRAFFIC = Generated("traffic", 3 * GIB // 2)
_AGG = "spillway agg --format fields --delimiter tab"

CASES = (
    Case("sort-1g", "spillway sort", [Generated("random-lines")]),
    Case("sort-keys-1g", "spillway sort -k 10,10nr -k 1,1", [Generated("access-log")]),
    Case("wordcount-linux", "spillway wordcount", [LinuxSource()]),
    Case("sort-10g", "spillway sort", [Generated("random-lines", 10 * GIB)], GIB, False),
    Case("one-key-4g", "spillway-bench-one-key", [], 256 * MIB),
    Case("distinct-20m", f"{_AGG} --distinct 1", [_TRAFFIC]),
    Case("percentile-20m", f"{_AGG} --percentile 1:50,99", [_TRAFFIC]),
    Case(
        "join-1g",
        "spillway join --format csv --on customer_id=id",
        [Generated("orders"), Generated("customers")],
    ),
    Case("sessions-1g", "spillway sessions --by ip --gap 30m", [Generated("access-log")]),
)


def check_memory(case: Case, build: Path, store: InputStore, scratch: Path) -> Finding:
    """Raises RaceError if the job fails, or gives another answer with four times the budget."""
    require("time", "measure peak memory")
    store = store if case.keeps_inputs else replace(store, folder=scratch)
    program, *arguments = shlex.split(case.command)
    inputs = [source.prepare(store) for source in case.inputs]
    argv: list[str | Path] = [build / program, *arguments, *inputs, "--temp-dir", scratch]
    peak_bytes, digest = _run(argv, case.budget_bytes, scratch)
    if _run(argv, 4 * case.budget_bytes, scratch)[1] != digest:
        raise RaceError(f"the output of {case.name} depends on the budget")
    name = f"{case.name}: peak under --memory {format_size(case.budget_bytes)}"
    return Finding(name, peak_bytes / MIB, _ALLOWANCE * case.budget_bytes / MIB, "MiB")


def _run(argv: Sequence[str | Path], budget_bytes: int, scratch: Path) -> tuple[int, bytes]:
    """Returns the peak resident bytes and a digest of the output."""
    peak = scratch / "peak"
    timed = ("time", "--format=%M", "--output", peak, *argv, "--memory", str(budget_bytes))
    digest = run("bash", "-o", "pipefail", "-c", '"$@" | cksum', "bash", *timed)
    return int(peak.read_text()) * 1024, digest
