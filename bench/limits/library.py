"""What the ten-line word count costs someone who has installed the package."""

import shlex
import statistics
from pathlib import Path

from limits.finding import Finding
from racing.cli import CHECKOUT
from racing.inputs import Generated, InputStore
from racing.shell import RaceError, run, timed

_REPEATS = 3


def check_library(build: Path, store: InputStore, scratch: Path) -> list[Finding]:
    run("cmake", "--install", build, "--prefix", scratch)
    search_path = f"PKG_CONFIG_PATH={next(scratch.rglob('spillway.pc')).parent}"
    flags = shlex.split(
        run("env", search_path, "pkg-config", "--cflags", "--libs", "spillway").decode()
    )
    source = CHECKOUT / "tests/package/project/word_count.cc"
    program = scratch / "word_count"
    compile_seconds, _ = timed("g++", "-std=c++23", "-O2", source, "-o", program, *flags)

    text = Generated("zipf-words").prepare(store)
    ratios = []
    for _ in range(_REPEATS):
        bundled_seconds, expected = timed(build / "spillway", "wordcount", text)
        seconds, counts = timed(program, text)
        if counts != expected:
            raise RaceError("the ten-line word count differs from spillway wordcount")
        ratios.append(seconds / bundled_seconds)
    return [
        Finding("library: compiling and linking word count with -O2", compile_seconds, 8, "s"),
        Finding("library: its time over spillway wordcount's", statistics.median(ratios), 1.1, "x"),
    ]
