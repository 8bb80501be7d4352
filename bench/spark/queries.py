"""What is raced on Spark: each command, and the fastest SQL found that gives the same bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from racing.contenders.base import sql_string
from racing.contenders.spillway import query_arguments
from racing.inputs import Generated
from racing.workloads import Query


@dataclass(frozen=True)
class SparkQuery:
    input: Generated
    arguments: Sequence[str]
    select: str  # From the view `lines`, whose one column is `value`, to the output's lines.

    def sql(self, source: Path, output: Path) -> list[str]:
        options = rf"path {sql_string(source)}, lineSep '\n'"
        return [
            f"CREATE TEMPORARY VIEW lines USING text OPTIONS ({options})",
            f"INSERT OVERWRITE DIRECTORY {sql_string(output)} USING text {self.select}",
        ]


_LOG = Generated("access-log")

QUERIES = {
    # Cutting at spaces checks nothing. The CSV reader, patterns and substring_index are no faster.
    "agg": SparkQuery(
        _LOG,
        query_arguments(Query.BY_CLIENT),
        r"SELECT concat_ws('\t', ip, count(*), coalesce(string(sum(bytes)), '')) "
        "FROM (SELECT words[0] AS ip, try_cast(nullif(words[9], '-') AS BIGINT) AS bytes "
        "FROM (SELECT split(value, ' ', 11) AS words FROM lines)) GROUP BY ip ORDER BY ip",
    ),
    "wordcount": SparkQuery(
        Generated("zipf-words"),
        ["wordcount"],
        r"SELECT concat_ws('\t', word, count(*)) "
        "FROM (SELECT explode(split(value, ' ')) AS word FROM lines) "
        "WHERE word <> '' GROUP BY word ORDER BY word",
    ),
    "sort": SparkQuery(_LOG, ["sort"], "SELECT value FROM lines ORDER BY value"),
}
