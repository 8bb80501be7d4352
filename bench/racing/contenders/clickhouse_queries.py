"""ClickHouse's SQL for each query over records."""

from racing.contenders.base import Job, sql_string
from racing.workloads import SESSION_GAP_SECONDS, TIMING_PATTERN, LineOrder, Query

SETTINGS = (
    "SET format_tsv_null_representation = '', date_time_output_format = 'iso'",
    # With two threads, these take up to a third off.
    "SET input_format_parallel_parsing = 0, join_algorithm = 'hash'",
)
KEEP_INPUT_ORDER = "SET parallelize_output_from_storages = 0"
# It takes the value after the first floor(level * n), so a hair less is nearest-rank.
_PERCENTILES = "quantilesExact(0.5 - 1e-12, 0.99 - 1e-12)"


def read_lines(source: str) -> str:
    return _read(source, "LineAsString", "line")


def sort(order: LineOrder, source: str) -> str:
    lines = read_lines(source)
    match order:
        case LineOrder.BYTES:
            return f"SELECT line FROM {lines} ORDER BY line"
        case LineOrder.UNIQUE:
            return _grouped("line", lines)
        case LineOrder.NUMERIC:
            return f"SELECT n FROM {_read(source, 'TSV', 'n:Int64')} ORDER BY n"
        case LineOrder.SECOND_FIELD:
            return f"SELECT line FROM {lines} ORDER BY splitByChar('\t', line, 2)[2], line"


def select(query: Query, job: Job) -> str:
    source = job.globs[0]
    lines = read_lines(source)
    # Twice as fast as reading the log as CSV.
    log = (
        "(SELECT splitByChar(' ', line, 10) AS f, f[1] AS ip, f[4] || f[5] AS time, f[7] AS url, "
        f"toUInt16(f[9]) AS status, toUInt64OrNull(f[10]) AS bytes FROM {lines})"
    )
    customers = _read(source, "CSVWithNames", "customer_id:UInt32")
    match query:
        case Query.BY_STATUS:
            return _grouped("status, count(), sum(bytes)", log)
        case Query.BY_CLIENT:
            return _grouped("ip, count(), sum(bytes)", log)
        case Query.TSV_BY_PHONE:
            traffic = _read(source, "TSV", "id phone:UInt64 ip host up:UInt32 down:UInt32 status")
            return _grouped("phone, sum(up), sum(down)", traffic)
        case Query.JSON_BY_PATH | Query.EVENTS_BY_PATH:
            # Twice as fast as JSONEachRow, as it validates nothing.
            path = "simpleJSONExtractString(line, 'path')"
            return _grouped(f"{path}, count(), sum(simpleJSONExtractUInt(line, 'bytes'))", lines)
        case Query.LOGFMT_BY_PATH:
            pairs = f"(SELECT splitByChar(' ', line, 6) AS f FROM {lines})"
            return _grouped("substring(f[4], 6), count(), sum(toUInt64(substring(f[6], 7)))", pairs)
        case Query.CSV_BY_PRODUCT:
            reviews = _read(source, "CSVWithNames", "product votes:UInt32")
            return _grouped("product, count(), sum(votes)", reviews)
        case Query.NGINX_BY_HOST:
            tails = f"""(SELECT splitByChar(' ', splitByChar('"', line)[7]) AS f FROM {lines})"""
            return _grouped("f[2], count(), sum(toDecimal32(f[3], 3))", tails)
        case Query.REGEX_BY_OPERATION:
            found = f"extractGroups(line, {sql_string(TIMING_PATTERN)})"
            timings = f"(SELECT {found} AS f FROM {lines}) WHERE notEmpty(f)"
            return _grouped("f[1], count(), max(toUInt64(f[2]))", timings)
        case Query.PERCENTILES:
            ranks = f"{_PERCENTILES}(bytes)"
            cells = (f"if(count(bytes) > 0, {ranks}[{place}], NULL)" for place in (1, 2))
            return _grouped(f"cutQueryString(url), {', '.join(cells)}", log)
        case Query.DISTINCT:
            return _grouped("status, uniqExact(ip)", log)
        case Query.ONE_GROUP_PERCENTILES:
            return f"SELECT p[1], p[2] FROM (SELECT {_PERCENTILES}(customer_id) p FROM {customers})"
        case Query.FIRST_AND_LAST:  # The orders are numbered in time order.
            orders = _read(source, "CSVWithNames", "order:UInt32 product_id:UInt32 total")
            ends = "argMin(total, `order`), argMax(total, `order`)"
            rows = f"SELECT product_id, {ends} FROM {orders} GROUP BY 1"
            return f"{rows} ORDER BY toString(product_id)"
        case Query.TOP_CUSTOMERS:
            counts = f"SELECT customer_id, count() FROM {customers} GROUP BY 1"
            return f"{counts} ORDER BY 2 DESC, toString(customer_id) LIMIT 10"
        case Query.FILTER:
            return f"SELECT line FROM {lines} WHERE splitByChar(' ', line, 9)[9] >= '500'"
        case Query.JOIN_CUSTOMERS:
            return _join(job, "customer_id", "name email street city phone")
        case Query.JOIN_PRODUCTS:
            return _join(job, "product_id", "name category price")
        case Query.SESSIONS:
            return _sessions(log)
        case Query.ORDERS_AS_JSON:
            columns = "order time customer_id product_id quantity total"
            return f"SELECT * FROM {_read(source, 'CSVWithNames', columns)}"
        case Query.JSON_AS_CSV:  # Its own CSV quotes every text.
            texts = (
                f"simpleJSONExtractString(line, '{name}')" for name in ("ip", "method", "path")
            )
            status = "simpleJSONExtractRaw(line, 'status')"
            size = "ifNull(nullIf(simpleJSONExtractRaw(line, 'bytes'), 'null'), '')"
            return f"SELECT concat_ws(',', {', '.join(texts)}, {status}, {size}) FROM {lines}"
        case Query.SURVEY_BY_ANSWER:
            survey = _read(source, "CSVWithNames", "q11:Nullable(UInt32) q30 q77:Nullable(UInt32)")
            return _grouped("q30, count(), sum(q11), max(q77)", survey)
        case Query.AMOUNTS_BY_SHOP:
            payments = _read(source, "CSVWithNames", "shop amount:Decimal64(4) fee:Decimal64(4)")
            return _grouped("shop, sum(amount), sum(fee)", payments)
        case Query.PAYMENTS_BY_HOUR:  # All times are in UTC, so they need not be parsed.
            hours = _grouped("left(time, 13) h, count() n", _read(source, "CSVWithNames", "time"))
            return f"SELECT h || ':00:00Z', n FROM ({hours})"
        case Query.SYSLOG_BY_PROGRAM:
            tag = "splitByChar(' ', substring(line, 17, 64), 2)[2]"
            return _grouped(f"splitByChar('[', left({tag}, -1), 1)[1], count()", lines)
        case Query.ONE_GROUP_DISTINCT:
            return f"SELECT uniqExact(customer_id) FROM {customers}"


def _read(source: str, file_format: str, columns: str) -> str:
    """Each of `columns` is NAME:TYPE, or a name alone for text."""
    pairs = (column.partition(":") for column in columns.split())
    schema = ", ".join(f"{name} {kind or 'String'}" for name, _, kind in pairs)
    return f"file({sql_string(source)}, {file_format}, '{schema}')"


def _grouped(columns: str, table: str) -> str:
    return f"SELECT {columns} FROM {table} GROUP BY 1 ORDER BY 1"


def _join(job: Job, key: str, right_columns: str) -> str:
    left_columns = "order time customer_id product_id quantity total"
    left = _read(job.globs[0], "CSVWithNames", left_columns.replace(key, f"{key}:UInt32"))
    right = _read(job.globs[1], "CSVWithNames", f"id:UInt32 {right_columns}")
    return f"SELECT l.*, r.* EXCEPT id FROM {left} l JOIN {right} r ON {key} = id"


def _sessions(log: str) -> str:
    times = "arraySort(groupArray(parseDateTime(time, '[%d/%b/%Y:%H:%i:%S%z]', 'UTC'))) AS times"
    cuts = f"arraySplit((t, gap) -> gap > {SESSION_GAP_SECONDS}, times, arrayDifference(times))"
    return (
        f"SELECT ip, s[1], s[-1], s[-1] - s[1], length(s) FROM ({_grouped(f'ip, {times}', log)}) "
        f"ARRAY JOIN {cuts} AS s"
    )
