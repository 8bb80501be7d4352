"""What is raced: a row for each workload. A new kind of task needs a case in each contender."""

from dataclasses import dataclass

from racing.inputs import Gcide, Generated, Input, LinuxSource
from racing.sizes import MIB


@dataclass(frozen=True)
class WordCount:
    """Writes `word TAB count LF` in byte order. Words end at space, tab, CR, LF and FF."""

    # Those of tab, CR and FF that the input holds. Peers are spared a pass for each of the rest.
    other_blanks: str = ""


@dataclass(frozen=True)
class SortLines:
    """Writes the lines in byte order."""

    memory_bytes: int | None = None


@dataclass(frozen=True)
class SumPairs:
    """Sums int64 pairs by key, from memory to memory, in key order.

    Loading the pairs is not timed, nor is writing `key TAB sum LF` for the comparison.
    """

    key_count: int


Task = WordCount | SortLines | SumPairs


@dataclass(frozen=True)
class Workload:
    name: str
    task: Task
    input: Input
    target_ratio: float | None  # Over the fastest peer. None where only agreement is checked.


def _sum_pairs(name: str, key_count: int) -> Workload:
    pairs = Generated(f"pairs-{key_count}", full_size_bytes=50_000_000 * 16)
    return Workload(name, SumPairs(key_count), pairs, 2)


WORKLOADS = (
    Workload("wordcount-zipf", WordCount(), Generated("zipf-words"), 2),
    Workload("wordcount-linux", WordCount(other_blanks="\t\f"), LinuxSource(), 2),
    Workload("wordcount-gcide", WordCount(), Gcide(), None),
    Workload("sort-random", SortLines(), Generated("random-lines"), 3),
    Workload("sort-log", SortLines(), Generated("access-log"), 2),
    Workload("sort-log-256m", SortLines(memory_bytes=256 * MIB), Generated("access-log"), 2),
    _sum_pairs("pairs-1k", 1_000),
    _sum_pairs("pairs-1m", 1_000_000),
    _sum_pairs("pairs-25m", 25_000_000),
)
