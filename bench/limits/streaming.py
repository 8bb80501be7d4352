"""What spillway streaming costs beside a plain sort, and beside a shell pipeline."""

import filecmp
import shlex
import statistics
import sys
import time
from pathlib import Path

from limits.finding import Finding
from racing.inputs import Generated, InputStore
from racing.shell import RaceError, run
from racing.sizes import MIB

_MAPPER = """import sys
for line in sys.stdin:
    for word in line.split():
        sys.stdout.write(word + "\\t1\\n")
"""
_REDUCER = """import itertools, sys
pairs = (line.split("\\t") for line in sys.stdin)
for word, group in itertools.groupby(pairs, lambda pair: pair[0]):
    sys.stdout.write(f"{word}\\t{sum(int(count) for _, count in group)}\\n")
"""


def check_streaming(build: Path, store: InputStore, scratch: Path) -> list[Finding]:
    spillway = build / "spillway"
    lines = Generated("random-lines").prepare(store)
    cats = ("-mapper", "cat", "-reducer", "cat")
    over_sort = _ratio(
        (spillway, "streaming", "-input", lines, *cats), (spillway, "sort", lines), scratch
    )

    words = Generated("zipf-words", 100 * MIB).prepare(store)
    (scratch / "map.py").write_text(_MAPPER)
    (scratch / "sum.py").write_text(_REDUCER)
    mapper, reducer = (
        shlex.join((sys.executable, str(scratch / name))) for name in ("map.py", "sum.py")
    )
    pipeline = f"{mapper} <{shlex.quote(str(words))} | LC_ALL=C sort | {reducer}"
    over_pipeline = _ratio(
        (spillway, "streaming", "-input", words, "-mapper", mapper, "-reducer", reducer),
        ("sh", "-c", pipeline),
        scratch,
    )
    if not filecmp.cmp(scratch / "0", scratch / "1", shallow=False):
        raise RaceError("the streaming word count differs from the pipeline's")
    return [
        Finding("streaming: cat and cat, over spillway sort", over_sort, 2.5, "x"),
        Finding("streaming: a Python word count, over a pipeline", over_pipeline, 1, "x"),
    ]


def _ratio(ours: tuple[str | Path, ...], theirs: tuple[str | Path, ...], scratch: Path) -> float:
    """Of the medians of three turns. The outputs are left in the files 0 and 1."""

    def seconds(name: str, command: tuple[str | Path, ...]) -> float:
        (scratch / name).unlink(missing_ok=True)
        with (scratch / name).open("wb") as output:
            start = time.perf_counter()
            run(*command, stdout=output)
            return time.perf_counter() - start

    turns = [(seconds("0", ours), seconds("1", theirs)) for _ in range(3)]
    our_seconds, their_seconds = map(statistics.median, zip(*turns, strict=True))
    return float(our_seconds / their_seconds)
