"""DuckDB's SQL for each query over records."""

from racing.contenders.base import Job, sql_string
from racing.workloads import SESSION_GAP_SECONDS, TIMING_PATTERN, LineOrder, Query

# Reading the quotes is faster than cutting at every space and dropping the excess.
_COMBINED = "ip ident name time zone request status:SMALLINT bytes:BIGINT referer agent"
_LOG_OPTIONS = "header = false, delim = ' ', quote = '\"', nullstr = '-'"
_PLAIN_CSV = "header = true, quote = ''"


def read_lines(source: str) -> str:
    # No input holds the delimiter, so each line is one field.
    return _read(source, "line", "header = false, delim = chr(1), quote = '', escape = ''")


def sort(order: LineOrder, source: str) -> str:
    lines = read_lines(source)
    match order:
        case LineOrder.BYTES:
            return f"FROM {lines} ORDER BY line"
        case LineOrder.UNIQUE:
            return _grouped("line", lines)
        case LineOrder.NUMERIC:
            return f"FROM {_read(source, 'n:BIGINT', 'header = false')} ORDER BY n"
        case LineOrder.SECOND_FIELD:
            return f"FROM {lines} ORDER BY split_part(line, chr(9), 2), line"


def select(query: Query, job: Job) -> str:
    source = job.globs[0]
    log = _read(source, _COMBINED, _LOG_OPTIONS)
    numbered = "number:UINTEGER time customer_id:UINTEGER product_id:UINTEGER quantity total"
    orders = _read(source, numbered, _PLAIN_CSV)
    payments = _read(source, "payment time shop amount:DECIMAL(18,4) fee:DECIMAL(9,4)", _PLAIN_CSV)
    match query:
        case Query.BY_STATUS:
            return _grouped("status, count(*), sum(bytes)::BIGINT", log)
        case Query.BY_CLIENT:
            return _grouped("ip, count(*), sum(bytes)::BIGINT", log)
        case Query.TSV_BY_PHONE:
            columns = "id phone:BIGINT ip host up:INTEGER down:INTEGER status"
            traffic = _read(source, columns, "header = false, delim = '\t', quote = ''")
            return _grouped("phone, sum(up)::BIGINT, sum(down)::BIGINT", traffic)
        case Query.JSON_BY_PATH:
            columns = "{path: 'VARCHAR', bytes: 'BIGINT'}"
            requests = f"read_ndjson({sql_string(source)}, columns = {columns})"
            return _grouped("path, count(*), sum(bytes)::BIGINT", requests)
        case Query.EVENTS_BY_PATH:
            columns = "{request: 'STRUCT(path VARCHAR)', response: 'STRUCT(bytes BIGINT)'}"
            events = f"read_ndjson({sql_string(source)}, columns = {columns})"
            return _grouped("request.path, count(*), sum(response.bytes)::BIGINT", events)
        case Query.LOGFMT_BY_PATH:
            options = "header = false, delim = ' ', quote = '', strict_mode = false"
            pairs = _read(source, "time ip method path status bytes", options)
            return _grouped("path[6:], count(*), sum(bytes[7:]::BIGINT)::BIGINT", pairs)
        case Query.CSV_BY_PRODUCT:
            options = "header = true, quote = '\"', escape = '\"'"
            reviews = _read(source, "review product stars text votes:INTEGER", options)
            return _grouped("product, count(*), sum(votes)::BIGINT", reviews)
        case Query.NGINX_BY_HOST:
            log = _read(source, f"{_COMBINED} host seconds:DECIMAL(9,3) cache", _LOG_OPTIONS)
            return _grouped(f"host, count(*), {_plain('sum(seconds)')}", log)
        case Query.REGEX_BY_OPERATION:
            found = f"regexp_extract(line, {sql_string(TIMING_PATTERN)}, ['operation', 'ms'])"
            timings = f"(SELECT unnest({found}) FROM {read_lines(source)}) WHERE ms <> ''"
            return _grouped("operation, count(*), max(ms::BIGINT)", timings)
        case Query.PERCENTILES:
            path = "split_part(split_part(request, ' ', 2), '?', 1) AS path"
            ranks = f"SELECT {path}, quantile_disc(bytes, [0.5, 0.99]) AS p FROM {log} GROUP BY 1"
            return f"SELECT path, p[1], p[2] FROM ({ranks}) ORDER BY path"
        case Query.DISTINCT:
            return _grouped("status, count(DISTINCT ip)", log)
        case Query.ONE_GROUP_PERCENTILES:
            ranks = f"SELECT quantile_disc(customer_id, [0.5, 0.99]) AS p FROM {orders}"
            return f"SELECT p[1], p[2] FROM ({ranks})"
        case Query.FIRST_AND_LAST:  # The orders are numbered in time order.
            ends = "arg_min(total, number), arg_max(total, number)"
            rows = f"SELECT product_id, {ends} FROM {orders} GROUP BY 1"
            return f"{rows} ORDER BY product_id::VARCHAR"
        case Query.TOP_CUSTOMERS:
            counts = f"SELECT customer_id, count(*) FROM {orders} GROUP BY 1"
            return f"{counts} ORDER BY 2 DESC, customer_id::VARCHAR LIMIT 10"
        case Query.FILTER:  # Faster than cutting out the status.
            return rf"""FROM {read_lines(source)} WHERE regexp_matches(line, '" [5-9]\d\d ')"""
        case Query.JOIN_CUSTOMERS:
            return _join(job, "customer_id", "name email street city phone")
        case Query.JOIN_PRODUCTS:
            return _join(job, "product_id", "name category price")
        case Query.SESSIONS:
            return _sessions(log)
        case Query.ORDERS_AS_JSON:
            columns = "order time customer_id product_id quantity total"
            return f"FROM {_read(source, columns, _PLAIN_CSV)}"
        case Query.JSON_AS_CSV:
            columns = "{ip: 'TEXT', method: 'TEXT', path: 'TEXT', status: 'INT', bytes: 'BIGINT'}"
            return f"FROM read_ndjson({sql_string(source)}, columns = {columns})"
        case Query.SURVEY_BY_ANSWER:
            columns = " ".join(f"q{n}:UINTEGER" if n % 3 else f"q{n}" for n in range(1, 101))
            survey = _read(source, columns, _PLAIN_CSV)
            return _grouped("q30, count(*), sum(q11)::BIGINT, max(q77)", survey)
        case Query.AMOUNTS_BY_SHOP:
            return _grouped(f"shop, {_plain('sum(amount)')}, {_plain('sum(fee)')}", payments)
        case Query.PAYMENTS_BY_HOUR:  # All times are in UTC, so they need not be parsed.
            hours = _grouped("time[:13] AS h, count(*) AS n", payments)
            return f"SELECT h || ':00:00Z', n FROM ({hours})"
        case Query.SYSLOG_BY_PROGRAM:
            tag = "split_part(split_part(line, ': ', 1)[17:], ' ', 2)"
            return _grouped(f"split_part({tag}, '[', 1), count(*)", read_lines(source))
        case Query.ONE_GROUP_DISTINCT:
            return f"SELECT count(DISTINCT customer_id) FROM {orders}"


def _read(source: str, columns: str, options: str) -> str:
    """Each of `columns` is NAME:TYPE, or a name alone for text."""
    pairs = (column.partition(":") for column in columns.split())
    schema = ", ".join(f"'{name}': '{kind or 'VARCHAR'}'" for name, _, kind in pairs)
    return f"read_csv({sql_string(source)}, columns = {{{schema}}}, auto_detect = false, {options})"


def _grouped(columns: str, table: str) -> str:
    return f"SELECT {columns} FROM {table} GROUP BY 1 ORDER BY 1"


def _plain(decimal: str) -> str:
    return f"rtrim(rtrim({decimal}::VARCHAR, '0'), '.')"


def _join(job: Job, key: str, right_columns: str) -> str:
    left_columns = "number time customer_id product_id quantity total"
    left = _read(job.globs[0], left_columns.replace(key, f"{key}:UINTEGER"), _PLAIN_CSV)
    right = _read(job.globs[1], f"id:UINTEGER {right_columns}", _PLAIN_CSV)
    return f"SELECT l.*, r.* EXCLUDE (id) FROM {left} l JOIN {right} r ON {key} = id"


def _sessions(log: str) -> str:
    """Cuts a sorted list for each client, which takes a quarter less than window functions."""
    second = "epoch(strptime(time || zone, '[%d/%b/%Y:%H:%M:%S%z]'))::BIGINT"
    is_last = f"coalesce(t[i + 1] - t[i] > {SESSION_GAP_SECONDS}, true)"
    start, end = (
        f"strftime(make_timestamp(t[{place}] * 1000000), '%Y-%m-%dT%H:%M:%SZ')" for place in "ab"
    )
    return f"""
        WITH clients AS (SELECT ip, list_sort(list({second})) AS t FROM {log} GROUP BY ip),
        cuts AS (SELECT *, [i FOR i IN range(1, len(t) + 1) IF {is_last}] AS ends FROM clients),
        spans AS (
            SELECT ip, t, unnest([1] || [i + 1 FOR i IN ends[:-2]]) AS a, unnest(ends) AS b
            FROM cuts)
        SELECT ip, {start}, {end}, t[b] - t[a], b - a + 1 FROM spans ORDER BY ip, a"""
