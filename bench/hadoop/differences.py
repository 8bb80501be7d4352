"""Compares two results, allowing for only what Hadoop leaves open."""

from collections.abc import Iterator
from itertools import groupby, zip_longest

from hadoop.engines import Case, Result

# The others depend on when spills happen.
FRAMEWORK_COUNTERS = (
    "MAP_INPUT_RECORDS",
    "MAP_OUTPUT_RECORDS",
    "REDUCE_INPUT_GROUPS",
    "REDUCE_OUTPUT_RECORDS",
)


def differences(case: Case, ours: Result, theirs: Result) -> Iterator[str]:
    user_counters = {name for name in ours.counters | theirs.counters if "." in name}
    for name in (*FRAMEWORK_COUNTERS, *sorted(user_counters)):
        mine, other = ours.counters.get(name, 0), theirs.counters.get(name, 0)
        if mine != other:
            yield f"{name}: Spillway {mine}, Hadoop {other}"

    for (name, lines), (other_name, other_lines) in zip_longest(
        _comparable(case, ours), _comparable(case, theirs), fillvalue=("nothing", [])
    ):
        if name != other_name:
            yield f"Spillway wrote {name} where Hadoop wrote {other_name}"
        elif lines != other_lines:
            first = next(pair for pair in zip_longest(lines, other_lines) if pair[0] != pair[1])
            yield f"{name}: Spillway has {first[0]!r} where Hadoop has {first[1]!r}"


def _comparable(case: Case, result: Result) -> list[tuple[str, list[bytes]]]:
    files = {name: text.splitlines(keepends=True) for name, text in result.files.items()}
    if case.reducers == 0:
        # Hadoop writes a part for each split, numbered by size.
        parts = [files.pop(name) for name in list(files) if name.startswith("part-m-")]
        files["part-m-*"] = sorted(line for part in parts for line in part)
    elif case.job.startswith("flow-sort"):
        files = {name: _with_ties_sorted(lines) for name, lines in files.items()}
    return list(files.items())


def _with_ties_sorted(lines: list[bytes]) -> list[bytes]:
    ties = groupby(lines, key=lambda line: line.rpartition(b"\t")[2])
    return [line for _, tied in ties for line in sorted(tied)]
