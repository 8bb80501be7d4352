"""DuckDB, through its command line, timed by its own timer."""

from collections.abc import Sequence
from pathlib import Path

from racing.contenders import duckdb_queries as queries
from racing.contenders.base import NEEDS_UTF8, Command, Contender, Job, sql_string
from racing.contenders.polars import Polars
from racing.install import conda_programs
from racing.shell import run
from racing.workloads import UNORDERED_QUERIES, Query, SortLines, SumPairs, WordCount

_TSV = "FORMAT csv, HEADER false, DELIMITER '\t', QUOTE '', ESCAPE ''"
_FORMATS = {Query.ORDERS_AS_JSON: "FORMAT json", Query.JSON_AS_CSV: "FORMAT csv, HEADER false"}


class DuckDb(Contender):
    title = "DuckDB"

    def __init__(self, work_dir: Path) -> None:
        self._work_dir = work_dir
        self._program = conda_programs(work_dir, "duckdb-cli") / "duckdb"

    def version(self) -> str:
        return run(self._program, "--version").decode().split()[0].removeprefix("v")

    def command(self, job: Job) -> Command:
        lines = queries.read_lines(job.globs[0])
        match job.task:
            case WordCount(other_blanks):
                text = "line"
                for blank in other_blanks:  # Faster than translate() or a regex.
                    text = f"replace({text}, chr({ord(blank)}), ' ')"
                query = (
                    f"SELECT word, count(*) FROM (SELECT unnest(string_split({text}, ' ')) AS word "
                    f"FROM {lines}) WHERE word <> '' GROUP BY word ORDER BY word"
                )
                return self._script(job, timed=_copy(query, job.output))
            case SortLines(memory_bytes, order):
                return self._script(
                    job,
                    before=[f"SET memory_limit = '{memory_bytes}B'"] if memory_bytes else [],
                    timed=_copy(queries.sort(order, job.globs[0]), job.output),
                )
            case SumPairs(key_count) as task:
                # DuckDB has no reader for raw integers.
                parquet = job.temp_dir / "pairs.parquet"
                Polars(self._work_dir).convert_pairs(job.input, parquet)
                return self._script(
                    job,
                    before=[
                        f"CREATE TABLE pairs AS FROM read_parquet({sql_string(parquet)})",
                        # Lets it index an array by key instead of hashing, which more than
                        # halves pairs-1m and nearly halves pairs-25m.
                        f"SET perfect_ht_threshold = {(key_count + 1).bit_length()}",
                    ],
                    timed="CREATE TABLE sums AS "
                    + task.sql("key // 1000", "quantile_disc(value, 0.5)", "sum(value)::BIGINT"),
                    after=[_copy("FROM sums", job.output)],
                )
            case Query() as question:
                return self._script(
                    job,
                    before=[f"SET preserve_insertion_order = {question not in UNORDERED_QUERIES}"],
                    timed=_copy(
                        queries.select(question, job), job.output, _FORMATS.get(question, _TSV)
                    ),
                )

    def _script(
        self, job: Job, *, timed: str, before: Sequence[str] = (), after: Sequence[str] = ()
    ) -> Command:
        settings = f"SET threads = {job.threads}; SET temp_directory = {sql_string(job.temp_dir)}"
        argv = [str(self._program), "-bail", "-init", "/dev/null"]
        for statement in (settings, *before, ".timer on", timed, ".timer off", *after):
            argv += ["-c", statement]
        return Command(
            argv,
            seconds_pattern=r"^Run Time \(s\): real ([0-9.]+)",
            limits={"Invalid unicode": NEEDS_UTF8},
        )


def _copy(query: str, output: Path, options: str = _TSV) -> str:
    return f"COPY ({query}) TO {sql_string(output)} ({options})"
