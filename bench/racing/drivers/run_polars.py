"""Runs one Polars query and prints its seconds, which leave out start-up and imports."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import polars as pl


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


def main() -> None:
    match sys.argv[1:]:
        case ["version"]:
            print(pl.__version__)
        case ["convert-pairs", source, output]:
            load_pairs(source).write_parquet(output, compression="uncompressed")
        case ["wordcount", other_blanks, source, output]:
            with timed():
                write(count_words(source, other_blanks), output)
        case ["sort", source, output]:
            with timed():
                write(pl.scan_lines(source).sort("line"), output)
        case ["sum-pairs", source, output]:
            pairs = load_pairs(source).lazy()
            with timed():
                sums = pairs.group_by("key").sum().sort("key").collect(engine="streaming")
            write(sums.lazy(), output)
        case arguments:
            sys.exit(f"unknown query: {arguments}")


if __name__ == "__main__":
    main()
