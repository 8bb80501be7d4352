"""Spillway, run as a user would run it."""

import shlex
from pathlib import Path

from racing.contenders.base import BARE_SECONDS, Command, Contender, Job, Unable
from racing.shell import RaceError, run
from racing.sizes import format_size
from racing.workloads import (
    SESSION_GAP_SECONDS,
    TIMING_PATTERN,
    Query,
    SortLines,
    SumPairs,
    WordCount,
)

_NGINX_FORMAT = (
    '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
    '"$http_referer" "$http_user_agent" $host $request_time $upstream_cache_status'
)
_COMMANDS = {
    Query.BY_STATUS: "agg --format combined --by status --count --sum bytes",
    Query.BY_CLIENT: "agg --format combined --by ip --count --sum bytes",
    Query.TSV_BY_PHONE: "agg --format fields --delimiter tab --by 2 --sum 5 --sum 6",
    Query.JSON_BY_PATH: "agg --format jsonl --by path --count --sum bytes",
    Query.EVENTS_BY_PATH: "agg --format jsonl --by request.path --count --sum response.bytes",
    Query.LOGFMT_BY_PATH: "agg --format logfmt --by path --count --sum bytes",
    Query.CSV_BY_PRODUCT: "agg --format csv --by product --count --sum votes",
    Query.NGINX_BY_HOST: f"agg --format 'nginx:{_NGINX_FORMAT}' "
    "--by host --count --sum request_time",
    Query.REGEX_BY_OPERATION: f"agg --format 'regex:{TIMING_PATTERN}' "
    "--by operation --count --max ms",
    Query.PERCENTILES: "agg --format combined --by path --percentile bytes:50,99",
    Query.DISTINCT: "agg --format combined --by status --distinct ip",
    Query.ONE_GROUP_PERCENTILES: "agg --format csv --percentile customer_id:50,99",
    Query.FIRST_AND_LAST: "agg --format csv --by product_id --first total --last total",
    Query.TOP_CUSTOMERS: "agg --format csv --by customer_id --top 10",
    Query.FILTER: "filter --format combined --where 'status>=500'",
    Query.JOIN_CUSTOMERS: "join --format csv --on customer_id=id",
    Query.JOIN_PRODUCTS: "join --format csv --on product_id=id",
    Query.SESSIONS: f"sessions --format combined --by ip --gap {SESSION_GAP_SECONDS}s",
    Query.SURVEY_BY_ANSWER: "agg --format csv --by q30 --count --sum q11 --max q77",
    Query.AMOUNTS_BY_SHOP: "agg --format csv --by shop --sum amount --sum fee",
    Query.PAYMENTS_BY_HOUR: "agg --format csv --by time/1h --count",
    Query.SYSLOG_BY_PROGRAM: "agg --format syslog --by program --count",
    Query.ONE_GROUP_DISTINCT: "agg --format csv --distinct customer_id",
    Query.ORDERS_AS_JSON: "filter --format csv -O jsonl",
    Query.JSON_AS_CSV: "filter --format jsonl --select ip,method,path,status,bytes -O csv",
}


def query_arguments(query: Query) -> list[str]:
    return [*shlex.split(_COMMANDS[query]), "--no-header"]


class Spillway(Contender):
    """Writes to standard output, which, like the output of every peer, is not synced."""

    title = "Spillway"

    def __init__(self, program: Path) -> None:
        self._program = program

    def version(self) -> str:
        try:
            return run(self._program, "--version").decode().split()[-1]
        except (RaceError, IndexError):
            return "(unknown version)"

    def command(self, job: Job) -> Command | Unable:
        match job.task:
            case WordCount():
                return self._file_command(job, "wordcount")
            case SortLines(memory_bytes, order):
                budget = ["--memory", format_size(memory_bytes)] if memory_bytes else []
                return self._file_command(job, "sort", *order.flags, *budget)
            case SumPairs(_, pair_job):
                collect = self._program.with_name("spillway-bench-collect")
                argv = (collect, pair_job, job.input, str(job.threads), job.output)
                return Command(argv, seconds_pattern=BARE_SECONDS)
            case Query() as query:
                return self._file_command(job, *query_arguments(query))

    def _file_command(self, job: Job, *arguments: str) -> Command:
        options = (*arguments, "-j", str(job.threads))
        return Command((self._program, *options, *job.inputs), prints_result=True)


class SyncedSpillway(Spillway):
    """Writes with -o, which syncs to disk before renaming. Shown, but left out of the ratio."""

    title = "Spillway -o"

    def command(self, job: Job) -> Command | Unable:
        plain = super().command(job)
        if isinstance(plain, Command) and plain.prints_result:
            return Command((*plain.argv, "-o", job.output))
        return Unable("does not apply to a result in memory")
