"""Seeded inputs, with the bytes and line endings at which two implementations could part ways."""

from collections.abc import Callable
from pathlib import Path
from random import Random

LINES_PER_FILE = 20_000
# Hadoop's hash takes bytes as signed, and its order takes them as unsigned.
LETTERS = "abcdeZ09-\0\vé水🌊"


def write_inputs(folder: Path, seed: int) -> None:
    """Makes the folders text, traffic and log."""
    for name, make_line in (("text", _text_line), ("traffic", _traffic_line), ("log", _log_line)):
        _write_files(folder / name, Random(seed), make_line)


def _write_files(folder: Path, random: Random, make_line: Callable[[Random], str]) -> None:
    def lines(ending: str) -> str:
        return ending.join(make_line(random) for _ in range(LINES_PER_FILE))

    files = {
        "crlf-and-mark": "\ufeff" + lines("\r\n") + "\r\n",
        "cr": lines("\r") + "\r",
        "empty": "",
        "lf": lines("\n") + "\n",
        "unterminated": lines("\n"),
        "_hidden": "not to be read\n",
    }
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())


def _word(random: Random) -> str:
    return "".join(random.choices(LETTERS, k=random.choice((1, 2, 2, 3, 4, 40))))


def _text_line(random: Random) -> str:
    blanks = (" ", " ", "  ", "\t", "\f")
    return "".join(_word(random) + random.choice(blanks) for _ in range(random.randrange(9)))


def _traffic_line(random: Random) -> str:
    def amount() -> int:
        # Small ones make equal totals, and large ones totals past 32 bits.
        return random.randrange(random.choice((3, 3, 3, 1000, 1 << 40)))

    if random.randrange(100) == 0:
        return ""
    phone = f"{random.randrange(134, 142)}{random.randrange(3000):08}"
    host = random.choice(("", "\t", "\t\t", "example.com\t"))
    return f"{random.randrange(10**6)}\t{phone}\t192.0.2.1\t{host}{amount()}\t{amount()}\t200"


def _log_line(random: Random) -> str:
    return "".join(_word(random) + random.choice((" ", "  ")) for _ in range(random.randrange(20)))
