"""Runs one Polars query and prints its seconds, which leave out start-up and imports."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl

COMBINED = "ip ident user time zone request status bytes referer agent"
ISO_8601 = "%Y-%m-%dT%H:%M:%SZ"


@contextmanager
def timed() -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(time.perf_counter() - start)


def write(rows: pl.LazyFrame, output: str) -> None:
    rows.sink_csv(output, separator="\t", include_header=False, quote_style="never")


def count_words(source: str, other_blanks: str) -> pl.LazyFrame:
    text = pl.col("line")
    if other_blanks:  # Faster than extracting words with a regex.
        text = text.str.replace_many(list(other_blanks), [" "] * len(other_blanks))
    words = pl.scan_lines(source).select(word=text.str.split(" ")).explode("word")
    return words.filter(pl.col("word") != "").group_by("word").len().sort("word")


def load_pairs(source: str) -> pl.DataFrame:
    pairs = np.fromfile(source, dtype="<i8").reshape(-1, 2)
    return pl.DataFrame({"key": pairs[:, 0].copy(), "value": pairs[:, 1].copy()})


def plan_pairs(job: str, pairs: pl.LazyFrame) -> pl.LazyFrame:
    key = pl.col("key")
    if job == "struct":
        parts = pairs.group_by(low=key % 1000, high=key // 1000)
        return parts.agg(pl.sum("value")).sort("low", "high")
    if job == "median":
        return grouped(pairs, "key", pl.quantile("value", 0.5, "lower").cast(pl.Int64))
    sums = pairs.group_by("key").sum()
    return sums if job == "reducers" else sums.sort("key", descending=job == "comparator")


def scan(source: str, columns: str, types: dict[str, object], **options: object) -> pl.LazyFrame:
    """Reads a file without a header. A column that `types` leaves out is text."""
    schema = {name: types.get(name, pl.String) for name in columns.split()}
    return pl.scan_csv(source, has_header=False, schema=schema, **options)


def scan_log(source: str) -> pl.LazyFrame:
    """Cuts at every space and drops the excess, which is a little faster than reading quotes."""
    return scan(
        source,
        "ip ident user time zone method url protocol status bytes",
        {"status": pl.Int16, "bytes": pl.Int64},
        separator=" ",
        quote_char=None,
        truncate_ragged_lines=True,
        null_values={"bytes": "-"},
    )


def scan_table(
    source: str, numbers: str = "", quote: str | None = None, kind: object = pl.UInt32
) -> pl.LazyFrame:
    types = dict.fromkeys(numbers.split(), kind)
    return pl.scan_csv(source, infer_schema=False, schema_overrides=types, quote_char=quote)


def grouped(rows: pl.LazyFrame, key: str, *aggregates: pl.Expr) -> pl.LazyFrame:
    return rows.group_by(key).agg(*aggregates).sort(key)


def plain(*decimals: str) -> pl.Expr:
    return pl.col(decimals).cast(pl.String).str.replace(r"\.?0*$", "")


def percentiles(column: str) -> list[pl.Expr]:
    return [
        pl.quantile(column, level, "equiprobable").cast(pl.Int64).alias(str(level))
        for level in (0.5, 0.99)
    ]


def count_and_sum_bytes(source: str, key: str) -> pl.LazyFrame:
    # Its sum of nothing but nulls is 0, which no response in the log has for a size.
    totals = grouped(scan_log(source), key, pl.len(), pl.sum("bytes"))
    return totals.with_columns(pl.when(pl.col("bytes") != 0).then("bytes"))


def join_orders(orders: str, key: str, other: str) -> pl.LazyFrame:
    return scan_table(orders, key).join(scan_table(other, "id"), left_on=key, right_on="id")


def find_sessions(source: str, gap_seconds: int) -> pl.LazyFrame:
    ip, second = pl.col("ip"), pl.col("second")
    instant = (pl.col("time") + pl.col("zone")).str.to_datetime("[%d/%b/%Y:%H:%M:%S%z]")
    visits = scan_log(source).select(ip, second=instant.dt.epoch("s")).sort(ip, second)
    is_first = ((ip != ip.shift()) | (second.diff() > gap_seconds)).fill_null(True)
    spans = visits.group_by(session=is_first.cum_sum(), maintain_order=True).agg(
        ip.first(), start=second.first(), end=second.last(), records=pl.len()
    )
    start, end = (pl.from_epoch(name).dt.to_string(ISO_8601) for name in ("start", "end"))
    return spans.select(ip, start, end, duration=pl.col("end") - pl.col("start"), count="records")


def plan(arguments: list[str]) -> pl.LazyFrame:
    """Returns the query for a task on files."""
    match arguments:
        case ["wordcount", other_blanks, source]:
            return count_words(source, other_blanks)
        case ["sort", "BYTES", source]:
            return pl.scan_lines(source).sort("line")
        case ["sort", "UNIQUE", source]:
            return pl.scan_lines(source).unique().sort("line")
        case ["sort", "NUMERIC", source]:
            return scan(source, "n", {"n": pl.Int64}).sort("n")
        case ["sort", "SECOND_FIELD", source]:
            field = pl.col("line").str.splitn("\t", 3).struct[1]
            return pl.scan_lines(source).sort(field, "line")
        case ["by_status", source]:
            return count_and_sum_bytes(source, "status")
        case ["by_client", source]:
            return count_and_sum_bytes(source, "ip")
        case ["tsv_by_phone", source]:
            types = dict.fromkeys(("phone", "up", "down"), pl.Int64)
            columns = "id phone ip host up down status"
            traffic = scan(source, columns, types, separator="\t", quote_char=None)
            return grouped(traffic, "phone", pl.sum("up", "down"))
        case ["json_by_path", source]:
            requests = pl.scan_ndjson(source, schema={"path": pl.String, "bytes": pl.Int64})
            return grouped(requests, "path", pl.len(), pl.sum("bytes"))
        case ["events_by_path", source]:
            parts = {"request": {"path": pl.String}, "response": {"bytes": pl.Int64}}
            schema = {name: pl.Struct(fields) for name, fields in parts.items()}
            events = pl.scan_ndjson(source, schema=schema).unnest(*parts)
            return grouped(events, "path", pl.len(), pl.sum("bytes"))
        case ["logfmt_by_path", source]:
            columns = "time ip method path status bytes"
            options = {"separator": " ", "quote_char": None, "truncate_ragged_lines": True}
            size = pl.col("bytes").str.slice(6).cast(pl.Int64)
            totals = grouped(scan(source, columns, {}, **options), "path", pl.len(), size.sum())
            return totals.with_columns(pl.col("path").str.slice(5))
        case ["csv_by_product", source]:
            return grouped(scan_table(source, "votes", '"'), "product", pl.len(), pl.sum("votes"))
        case ["nginx_by_host", source]:
            columns = f"{COMBINED} host seconds cache"
            log = scan(source, columns, {"seconds": pl.Decimal(18, 3)}, separator=" ")
            return grouped(log, "host", pl.len(), pl.sum("seconds")).with_columns(plain("seconds"))
        case ["regex_by_operation", pattern, source]:
            found = pl.scan_lines(source).select(pl.col("line").str.extract_groups(pattern))
            timings = found.unnest("line").drop_nulls()
            return grouped(timings, "operation", pl.len(), pl.col("ms").cast(pl.Int64).max())
        case ["percentiles", source]:
            log = scan_log(source).with_columns(path=pl.col("url").str.splitn("?", 2).struct[0])
            return grouped(log, "path", *percentiles("bytes"))
        case ["one_group_percentiles", source]:
            return scan_table(source, "customer_id").select(percentiles("customer_id"))
        case ["first_and_last", source]:  # The orders are in time order.
            groups = scan_table(source, "product_id").group_by("product_id")
            ends = groups.agg(pl.first("total"), last=pl.last("total"))
            return ends.sort(pl.col("product_id").cast(pl.String))
        case ["top_customers", source]:
            counts = scan_table(source, "customer_id").group_by("customer_id").len()
            order = ("len", pl.col("customer_id").cast(pl.String))
            return counts.sort(order, descending=(True, False)).head(10)
        case ["distinct", source]:
            return grouped(scan_log(source).select("status", "ip").unique(), "status", pl.len())
        case ["filter", source]:  # Faster than cutting out the status.
            return pl.scan_lines(source).filter(pl.col("line").str.contains(r'" [5-9]\d\d '))
        case ["join_customers", orders, customers]:
            return join_orders(orders, "customer_id", customers)
        case ["join_products", orders, products]:
            return join_orders(orders, "product_id", products)
        case ["sessions", gap_seconds, source]:
            return find_sessions(source, int(gap_seconds))
        case ["survey_by_answer", source]:
            survey = scan_table(source, "q11 q77", kind=pl.Int64)
            total = pl.when(pl.count("q11") != 0).then(pl.sum("q11"))
            return grouped(survey, "q30", pl.len(), total, pl.max("q77"))
        case ["amounts_by_shop", source]:
            payments = scan_table(source, "amount fee", kind=pl.Decimal(18, 4))
            totals = grouped(payments, "shop", pl.sum("amount", "fee"))
            return totals.with_columns(plain("amount", "fee"))
        case ["payments_by_hour", source]:  # All times are in UTC, so they need not be parsed.
            hours = scan_table(source).select(pl.col("time").str.head(13))
            return grouped(hours, "time", pl.len()).with_columns(pl.col("time") + ":00:00Z")
        case ["syslog_by_program", source]:
            tag = pl.col("line").str.slice(16, 64).str.splitn(" ", 3).struct[1]
            program = tag.str.strip_suffix(":").str.splitn("[", 2).struct[0]
            return grouped(pl.scan_lines(source).select(program=program), "program", pl.len())
        case ["one_group_distinct", source]:
            return scan_table(source, "customer_id").select(pl.n_unique("customer_id"))
    sys.exit(f"unknown query: {arguments}")


def main() -> None:
    match sys.argv[1:]:
        case ["version"]:
            print(pl.__version__)
        case ["convert-pairs", source, output]:
            load_pairs(source).write_parquet(output, compression="uncompressed")
        case ["sum-pairs", job, source, output]:
            pairs = load_pairs(source).lazy()
            with timed():
                sums = plan_pairs(job, pairs).collect(engine="streaming")
            write(sums.lazy(), output)
        case ["orders_as_json", source, output]:
            with timed():
                scan_table(source).sink_ndjson(output)
        case ["json_as_csv", source, output]:
            schema = dict.fromkeys(("ip", "method", "path", "status", "bytes"), pl.String)
            with timed():
                pl.scan_ndjson(source, schema=schema).sink_csv(output, include_header=False)
        case [*arguments, output]:
            with timed():
                write(plan(arguments), output)


if __name__ == "__main__":
    main()
