"""Checks that each engine reads the other's files, and that Streaming shuffles as Hadoop does."""

import random
from collections.abc import Iterator
from pathlib import Path

from hadoop.engines import Hadoop, visible_files
from racing.shell import run
from racing.table import print_head, print_row

Check = tuple[str, str, bool]

_CODECS = ("DefaultCodec", "GzipCodec", "BZip2Codec", "SnappyCodec", "Lz4Codec")
_LIBRARY = "org.apache.hadoop.mapred.lib"
_COMPARATOR = (
    f"mapred.output.key.comparator.class={_LIBRARY}.KeyFieldBasedComparator",
    "mapred.text.key.comparator.options={}",
)
_PARTITIONER = (
    f"mapred.partitioner.class={_LIBRARY}.KeyFieldBasedPartitioner",
    "mapred.text.key.partitioner.options={}",
)
# The last spec of a comparator tells all keys apart, as Hadoop leaves ties in no order.
_SHUFFLES = (
    (_COMPARATOR, "-k2,2nr -k3.2,3.3 -k4"),
    (_COMPARATOR, "-r -k1,1 -k2n,2 -k4,4n"),
    (_PARTITIONER, "-k1,2"),
    (_PARTITIONER, "-k3.2,3.9 -k7 -k2,2.1"),
    (_PARTITIONER[:1], "none"),
)


def compare_interchange(program: Path, hadoop: Hadoop, folder: Path) -> bool:
    """Prints a Markdown table, and returns whether all agree."""
    print_head("Check", "Case", "Result")
    all_agree = True
    for checks in (_their_files, _our_files, _shuffles):
        for check, case, agrees in checks(program, hadoop, folder):
            print_row(check, case, "same" if agrees else "DIFFERS")
            all_agree &= agrees
    return all_agree


def _definitions(*settings: str) -> list[str]:
    return [word for setting in settings for word in ("-D", setting)]


def _their_files(program: Path, hadoop: Hadoop, folder: Path) -> Iterator[Check]:
    hadoop.run_class("Interchange", "write", folder / "theirs")
    for text in sorted((folder / "theirs").glob("*.txt")):
        path = text.with_suffix("")
        kind = "SequenceFileAsTextInputFormat" if path.suffix == ".seq" else "TextInputFormat"
        flags = ("-inputformat", kind, "-reducer", "NONE", "--split-size", "50K")
        found = run(program, "streaming", "-input", path, *flags)
        yield "Spillway reads", path.name, found == text.read_bytes()


def _our_files(program: Path, hadoop: Hadoop, folder: Path) -> Iterator[Check]:
    source = folder / "theirs/text.gz.txt"
    lines = source.read_bytes().splitlines(keepends=True)
    expected = {}
    for codec in _CODECS:
        for kind in ("text", "NONE", "RECORD", "BLOCK"):
            name = f"{codec}-{kind}"
            expected[name] = b"".join(lines[:300] if name == "BZip2Codec-RECORD" else lines)
            (folder / "source").write_bytes(expected[name])
            flags = _definitions(
                "mapred.output.compress=true",
                f"mapred.output.compression.codec=org.apache.hadoop.io.compress.{codec}",
            )
            if kind != "text":
                flags += ["-outputformat", "SequenceFileOutputFormat"]
                flags += _definitions(f"mapred.output.compression.type={kind}")
            flags += ["-reducer", "NONE", "--split-size", "400K", "-input", str(folder / "source")]
            run(program, "streaming", *flags, "-output", folder / "ours" / name)
    hadoop.run_class("Interchange", "read", folder / "ours")
    for name, text in expected.items():
        yield "Hadoop reads", name, (folder / "ours" / f"{name}.txt").read_bytes() == text


def _shuffles(program: Path, hadoop: Hadoop, folder: Path) -> Iterator[Check]:
    choose = random.Random(1)

    def agree(name: str, job: str, lines: Iterator[str], *settings: str) -> bool:
        source, theirs, ours = (folder / f"{name}-{end}" for end in ("in", "theirs", "ours"))
        source.write_text("".join(f"{line}\n" for line in lines))
        flags = _definitions("mapred.reduce.tasks=3", "io.sort.mb=1", *settings)
        hadoop.run_class("Interchange", *flags, job, source, theirs)
        flags += ["-mapper", "cat", "-reducer", "aggregate" if job == "aggregate" else "cat"]
        run(program, "streaming", *flags, "-input", source, "-output", ours)
        return visible_files(ours) == visible_files(theirs)

    def keys() -> Iterator[str]:
        for row in range(3000):
            word = choose.choice(("a", "ab", "é", "𝄞", "Z"))
            number = choose.choice(("7", "-7", "10", "010.5", "2.5", "2.25", "-0.5", "12x"))
            yield f"{word}:{number}:{choose.randrange(100, 140)}:{row}\tvalue"

    for index, (settings, options) in enumerate(_SHUFFLES):
        filled = (setting.format(options) for setting in settings)
        separator = "map.output.key.field.separator=:"
        check = "Comparator" if settings == _COMPARATOR else "Partitioner"
        yield check, options, agree(str(index), "shuffle", keys(), separator, *filled)

    types = ["LongValueSum", "LongValueMax", "LongValueMin", "DoubleValueSum", "StringValueMax"]
    types += ["StringValueMin", "UniqValueCount", "ValueHistogram"]
    lines = (
        f"{choose.choice(types)}:{choose.randrange(9)}\t{choose.randrange(-20, 20)}"
        for _ in range(5000)
    )
    yield "aggregate", "all types", agree("types", "aggregate", lines)
