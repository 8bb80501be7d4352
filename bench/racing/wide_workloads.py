"""Workloads on data and settings that nothing was tuned for, to find cliffs."""

from racing.inputs import FULL_SIZE_BYTES, Generated, Scattered
from racing.sizes import MIB
from racing.workloads import (
    Delivery,
    LineOrder,
    PairJob,
    Query,
    SortLines,
    SumPairs,
    WordCount,
    Workload,
)

_SIZE_BYTES = FULL_SIZE_BYTES // 4
_COUNTED_SHAPES = ("tiny", "long", "any-length", "prefixed", "equal", "distinct", "one-hot")
_SORTED_SHAPES = ("sorted", "reversed", "nearly-sorted")


def _input(kind: str) -> list[Generated]:
    return [Generated(kind, _SIZE_BYTES)]


_LOG = _input("access-log")

WIDE_WORKLOADS = (
    *(
        Workload(f"wide-count-{shape}", WordCount(), _input(f"keys-{shape}"))
        for shape in (*_COUNTED_SHAPES, "shifting")
    ),
    *(
        Workload(f"wide-sort-{shape}", SortLines(), _input(f"keys-{shape}"))
        for shape in (*_COUNTED_SHAPES, *_SORTED_SHAPES)
    ),
    Workload("wide-sort-k", SortLines(order=LineOrder.SECOND_FIELD), _input("traffic")),
    Workload("wide-sort-n", SortLines(order=LineOrder.NUMERIC), _input("keys-numbers")),
    Workload("wide-sort-u", SortLines(order=LineOrder.UNIQUE), _input("keys-shifting")),
    *(
        Workload(f"wide-pairs-{job}", SumPairs(1_000_000, job), _input("pairs-1000000"))
        for job in PairJob
        if job != PairJob.SUM
    ),
    Workload("wide-columns", Query.SURVEY_BY_ANSWER, _input("survey")),
    Workload("wide-escapes", Query.CSV_BY_PRODUCT, _input("escaped-reviews")),
    Workload("wide-decimals", Query.AMOUNTS_BY_SHOP, _input("payments")),
    Workload("wide-time-buckets", Query.PAYMENTS_BY_HOUR, _input("payments")),
    Workload("wide-syslog", Query.SYSLOG_BY_PROGRAM, _input("syslog")),
    Workload("wide-distinct-one-group", Query.ONE_GROUP_DISTINCT, _input("orders")),
    Workload("wide-csv-to-json", Query.ORDERS_AS_JSON, _input("orders")),
    Workload("wide-json-to-csv", Query.JSON_AS_CSV, _input("json-log")),
    Workload("wide-small-files", Query.BY_STATUS, [Scattered(_LOG[0], file_count=100_000)]),
    Workload("wide-pipe", Query.BY_CLIENT, _LOG, delivery=Delivery.PIPE),
    Workload("wide-cold", Query.BY_CLIENT, _LOG, delivery=Delivery.COLD),
    Workload("wide-small-budget", SortLines(memory_bytes=51 * MIB), [Generated("random-lines")]),
)
