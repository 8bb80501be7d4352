"""Where the processes that this one has started accept connections."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spark.cluster import children_of

_LISTENING = "0A"


def listeners() -> Iterator[tuple[str, int]]:
    """Yields each address and port."""
    opened = set(_open_files(os.getpid()))
    for table in Path("/proc/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if row[3] == _LISTENING and f"socket:[{row[9]}]" in opened:
                address, port = row[1].split(":")
                yield _address_text(address), int(port, 16)


def _open_files(process: int) -> Iterator[str]:
    with suppress(OSError):  # The process has ended.
        for descriptor in list(Path(f"/proc/{process}/fd").iterdir()):
            with suppress(OSError):
                yield str(descriptor.readlink())
    for child in children_of(process):
        yield from _open_files(child)


def _address_text(digits: str) -> str:
    words = (int(digits[at : at + 8], 16) for at in range(0, len(digits), 8))
    packed = b"".join(word.to_bytes(4, sys.byteorder) for word in words)
    family = socket.AF_INET if len(packed) == 4 else socket.AF_INET6
    return socket.inet_ntop(family, packed).removeprefix("::ffff:")
