"""ClickHouse, through chdb, its makers' embedded build."""

import json
from collections.abc import Sequence
from pathlib import Path

from racing.contenders import clickhouse_queries as queries
from racing.contenders.base import BARE_SECONDS, DRIVERS, Command, Contender, Job, sql_string
from racing.install import npm_module
from racing.shell import require, run
from racing.workloads import Query, SortLines, SumPairs, WordCount

_IN_INPUT_ORDER = (Query.FILTER, Query.ORDERS_AS_JSON, Query.JSON_AS_CSV)


class ClickHouse(Contender):
    title = "ClickHouse"

    def __init__(self, work_dir: Path) -> None:
        require("node", "run ClickHouse")
        self._driver = ("node", DRIVERS / "run_chdb.js", npm_module(work_dir, "chdb"))

    def version(self) -> str:
        return run(*self._driver, json.dumps({"before": ["SELECT version()"]})).decode().strip()

    def command(self, job: Job) -> Command:
        lines = queries.read_lines(job.globs[0])
        output_format = "JSONEachRow" if job.task == Query.ORDERS_AS_JSON else "TSVRaw"
        sink = f"INTO OUTFILE {sql_string(job.output)} FORMAT {output_format}"
        match job.task:
            case WordCount():
                # splitByWhitespace also splits at vertical tabs, which no input here holds.
                return self._script(
                    job,
                    before=["SET input_format_parallel_parsing = 0"],
                    timed=f"SELECT arrayJoin(splitByWhitespace(line)) AS word, count() "
                    f"FROM {lines} GROUP BY word ORDER BY word {sink}",
                )
            case SortLines(memory_bytes, order):
                return self._script(
                    job,
                    before=_sort_settings(memory_bytes),
                    timed=f"{queries.sort(order, job.globs[0])} {sink}",
                )
            case SumPairs() as task:
                pairs = f"file({sql_string(job.input)}, RowBinary, 'key Int64, value Int64')"
                return self._script(
                    job,
                    before=[f"CREATE TABLE pairs ENGINE = Memory AS SELECT * FROM {pairs}"],
                    timed="CREATE TABLE sums ENGINE = Memory AS "
                    + task.sql("intDiv(key, 1000)", "quantileExactLow(0.5)(value)", "sum(value)"),
                    # One thread reads the blocks back in the order they were stored.
                    after=["SET max_threads = 1", f"SELECT * FROM sums {sink}"],
                )
            case Query() as query:
                in_order = [queries.KEEP_INPUT_ORDER] if query in _IN_INPUT_ORDER else []
                timed = f"{queries.select(query, job)} {sink}"
                return self._script(job, before=[*queries.SETTINGS, *in_order], timed=timed)

    def _script(
        self, job: Job, *, before: Sequence[str], timed: str, after: Sequence[str] = ()
    ) -> Command:
        threads = f"SET max_threads = {job.threads}"
        script = {"before": [threads, *before], "timed": timed, "after": after}
        return Command((*self._driver, json.dumps(script)), seconds_pattern=BARE_SECONDS)


def _sort_settings(memory_bytes: int | None) -> list[str]:
    # With two threads, these take about 30% off sort-log and sort-random.
    settings = ["SET input_format_parallel_parsing = 0, output_format_parallel_formatting = 0"]
    if memory_bytes:
        # The nearest setting that works: under a max_memory_usage of 256 MiB, the sort fails.
        settings.append(
            f"SET max_bytes_before_external_sort = {memory_bytes}, "
            "max_bytes_ratio_before_external_sort = 0, temporary_files_codec = 'NONE'"
        )
    return settings
