"""What is raced: a row for each workload. A new kind of task needs a case in each contender."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from racing.inputs import FULL_SIZE_BYTES, Gcide, Generated, Gzipped, Input, LinuxSource
from racing.sizes import MIB


@dataclass(frozen=True)
class WordCount:
    """Writes `word TAB count LF` in byte order. Words end at space, tab, CR, LF and FF."""

    # Those of tab, CR and FF that the input holds. Peers are spared a pass for each of the rest.
    other_blanks: str = ""


class LineOrder(StrEnum):
    """Each is given as the flags of GNU sort, in the C locale."""

    BYTES = ""
    UNIQUE = "-u"
    NUMERIC = "-n"
    SECOND_FIELD = "-t\t -k2,2"

    @property
    def flags(self) -> list[str]:
        return self.split(" ") if self else []


@dataclass(frozen=True)
class SortLines:
    memory_bytes: int | None = None
    order: LineOrder = LineOrder.BYTES


class PairJob(StrEnum):
    SUM = auto()
    STRUCT = auto()  # By two fields: the key's remainder and quotient by 1,000.
    COMPARATOR = auto()  # In descending order, which Spillway is given as a function.
    MEDIAN = auto()  # The lower one in place of the sum, so nothing can be combined.
    REDUCERS = auto()  # In 1,000 parts for Spillway, and in any order for the peers.


@dataclass(frozen=True)
class SumPairs:
    """Sums int64 pairs by key, from memory to memory, in key order.

    Loading the pairs is not timed, nor is writing `key TAB sum LF` for the comparison.
    """

    key_count: int
    job: PairJob = PairJob.SUM

    def sql(self, quotient: str, median: str, total: str) -> str:
        """The query over pairs(key, value), given a dialect's expressions."""
        keys = f"key % 1000 AS low, {quotient} AS high" if self.job == PairJob.STRUCT else "key"
        order = {PairJob.COMPARATOR: "ORDER BY key DESC", PairJob.REDUCERS: ""}
        result = median if self.job == PairJob.MEDIAN else total
        return f"SELECT {keys}, {result} AS result FROM pairs GROUP BY ALL " + order.get(
            self.job, "ORDER BY 1, 2" if self.job == PairJob.STRUCT else "ORDER BY 1"
        )


class Query(StrEnum):
    """A question about records. Its Spillway command, in contenders/spillway.py, defines it.

    The answer is TSV without a header, in byte order of the keys, with an empty cell for null.
    The last two keep the input's order, and name their format.
    """

    BY_STATUS = auto()
    BY_CLIENT = auto()
    TSV_BY_PHONE = auto()
    JSON_BY_PATH = auto()
    EVENTS_BY_PATH = auto()
    LOGFMT_BY_PATH = auto()
    CSV_BY_PRODUCT = auto()
    NGINX_BY_HOST = auto()
    REGEX_BY_OPERATION = auto()
    PERCENTILES = auto()
    ONE_GROUP_PERCENTILES = auto()
    DISTINCT = auto()
    FIRST_AND_LAST = auto()
    TOP_CUSTOMERS = auto()
    FILTER = auto()
    JOIN_CUSTOMERS = auto()
    JOIN_PRODUCTS = auto()
    SESSIONS = auto()
    SURVEY_BY_ANSWER = auto()
    AMOUNTS_BY_SHOP = auto()
    PAYMENTS_BY_HOUR = auto()
    SYSLOG_BY_PROGRAM = auto()
    ONE_GROUP_DISTINCT = auto()
    ORDERS_AS_JSON = auto()
    JSON_AS_CSV = auto()


# Peers may give the rows of these in any order. Every output is sorted, untimed, to be compared.
UNORDERED_QUERIES = (Query.JOIN_CUSTOMERS, Query.JOIN_PRODUCTS)
TIMING_PATTERN = "finished (?P<operation>[a-z.]+) in (?P<ms>[0-9]+) ms"
SESSION_GAP_SECONDS = 30 * 60

Task = WordCount | SortLines | SumPairs | Query


def is_unordered(task: Task) -> bool:
    if isinstance(task, SumPairs):
        return task.job == PairJob.REDUCERS
    return task in UNORDERED_QUERIES


class Delivery(StrEnum):
    WARM = auto()  # From files in the page cache.
    COLD = auto()
    PIPE = auto()  # From cat, on standard input.


@dataclass(frozen=True)
class Workload:
    name: str
    task: Task
    inputs: Sequence[Input]
    target_ratio: float | None = 2  # Over the fastest peer. None where only agreement is checked.
    delivery: Delivery = Delivery.WARM


def _sum_pairs(name: str, key_count: int) -> Workload:
    pairs = Generated(f"pairs-{key_count}", full_size_bytes=50_000_000 * 16)
    return Workload(name, SumPairs(key_count), [pairs])


_LOG = Generated("access-log")
_ORDERS = Generated("orders", FULL_SIZE_BYTES // 2)
_CUSTOMERS = Generated("customers", FULL_SIZE_BYTES // 2)

WORKLOADS = (
    Workload("wordcount-zipf", WordCount(), [Generated("zipf-words")]),
    Workload("wordcount-linux", WordCount(other_blanks="\t\f"), [LinuxSource()]),
    Workload("wordcount-gcide", WordCount(), [Gcide()], target_ratio=None),
    Workload("sort-random", SortLines(), [Generated("random-lines")], target_ratio=3),
    Workload("sort-log", SortLines(), [_LOG]),
    Workload("sort-log-256m", SortLines(memory_bytes=256 * MIB), [_LOG]),
    _sum_pairs("pairs-1k", 1_000),
    _sum_pairs("pairs-1m", 1_000_000),
    _sum_pairs("pairs-25m", 25_000_000),
    Workload("agg-status", Query.BY_STATUS, [_LOG]),
    Workload("agg-client", Query.BY_CLIENT, [_LOG]),
    Workload("agg-tsv", Query.TSV_BY_PHONE, [Generated("traffic")]),
    Workload("agg-json", Query.JSON_BY_PATH, [Generated("json-log")]),
    Workload("agg-json-mixed", Query.EVENTS_BY_PATH, [Generated("json-events")]),
    Workload("agg-logfmt", Query.LOGFMT_BY_PATH, [Generated("logfmt-log")]),
    Workload("agg-gzip", Query.BY_STATUS, [Gzipped(_LOG)], target_ratio=1.5),
    Workload("agg-200-gzips", Query.BY_STATUS, [Gzipped(_LOG, file_count=200)]),
    Workload("agg-quoted-csv", Query.CSV_BY_PRODUCT, [Generated("reviews")]),
    Workload("agg-nginx", Query.NGINX_BY_HOST, [Generated("nginx-log")]),
    Workload("agg-regex", Query.REGEX_BY_OPERATION, [Generated("service-log")]),
    Workload("percentiles", Query.PERCENTILES, [_LOG]),
    Workload("percentiles-one-group", Query.ONE_GROUP_PERCENTILES, [_ORDERS]),
    Workload("distinct", Query.DISTINCT, [_LOG]),
    Workload("first-last", Query.FIRST_AND_LAST, [_ORDERS]),
    Workload("top", Query.TOP_CUSTOMERS, [_ORDERS]),
    Workload("filter", Query.FILTER, [_LOG]),
    Workload("join-large", Query.JOIN_CUSTOMERS, [_ORDERS, _CUSTOMERS]),
    Workload("join-small", Query.JOIN_PRODUCTS, [_ORDERS, Generated("products", 4 * MIB)]),
    Workload("sessions", Query.SESSIONS, [_LOG]),
)
