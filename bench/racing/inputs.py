"""Makes the input files and keeps them for later races."""

import gzip
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol

from racing.install import unpack_debian_package
from racing.shell import log, run, staged
from racing.sizes import GIB, format_size

FULL_SIZE_BYTES = GIB


@dataclass(frozen=True)
class InputStore:
    folder: Path
    generator: Path
    size_bytes: int


class Input(Protocol):
    def prepare(self, store: InputStore) -> Path:
        """Returns the file or folder, making it first unless the store has it."""


@dataclass(frozen=True)
class Generated:
    """The output of spillway-generate, scaled by --size."""

    kind: str
    full_size_bytes: int = FULL_SIZE_BYTES

    def prepare(self, store: InputStore) -> Path:
        size_bytes = max(1, self.full_size_bytes * store.size_bytes // FULL_SIZE_BYTES)
        path = store.folder / f"{self.kind}-{format_size(size_bytes)}"
        # Comparing the first records notices a generator that has changed since the file was made.
        start = run(store.generator, self.kind, str(min(size_bytes, 64 << 10)))
        if not _starts_with(path, start):
            log(f"generating {path}")
            with staged(path) as draft, draft.open("wb") as out:
                run(store.generator, self.kind, str(size_bytes), stdout=out)
        return path


@dataclass(frozen=True)
class Scattered:
    """Another input, cut at line ends into a folder of files."""

    plain: Input
    file_count: int

    def prepare(self, store: InputStore) -> Path:
        plain = self.plain.prepare(store)
        path = plain.with_name(plain.name + self._ending())
        if not path.exists() or path.stat().st_mtime < plain.stat().st_mtime:
            log(f"making {path}")
            shutil.rmtree(path, ignore_errors=True)
            with staged(path) as draft, plain.open("rb") as text:
                self._write(text, plain.stat().st_size, draft)
        return path

    def _ending(self) -> str:
        return f"-as-{self.file_count}"

    def _write(self, text: BinaryIO, size_bytes: int, path: Path) -> None:
        path.mkdir()
        for number in range(self.file_count):
            end = size_bytes * (number + 1) // self.file_count
            if text.tell() < end:
                piece = text.read(end - text.tell()) + text.readline()
                self._write_piece(path / f"{number:06}.log", piece)

    def _write_piece(self, path: Path, piece: bytes) -> None:
        path.write_bytes(piece)


@dataclass(frozen=True)
class Gzipped(Scattered):
    """Another input as one gzip stream, or as a folder of gzip files."""

    file_count: int = 1

    def _ending(self) -> str:
        return ".gz" if self.file_count == 1 else f"-in-{self.file_count}"

    def _write(self, text: BinaryIO, size_bytes: int, path: Path) -> None:
        if self.file_count > 1:
            super()._write(text, size_bytes, path)
        else:
            with _new_gzip_file(path) as out:
                shutil.copyfileobj(text, out)

    def _write_piece(self, path: Path, piece: bytes) -> None:
        with _new_gzip_file(path.with_suffix(".log.gz")) as out:
            out.write(piece)


class LinuxSource:
    """The kernel's .c and .h files in name order; only the first ones below the full size."""

    def prepare(self, store: InputStore) -> Path:
        whole = store.size_bytes >= FULL_SIZE_BYTES
        path = store.folder / f"linux-source-{'all' if whole else format_size(store.size_bytes)}"
        if not path.exists():
            with staged(path) as draft, draft.open("wb") as out:
                for source in self._unpack(draft.parent):
                    text = source.read_bytes()
                    out.write(text if text.endswith(b"\n") else text + b"\n")
                    if not whole and out.tell() >= store.size_bytes:
                        break
        return path

    @staticmethod
    def _unpack(folder: Path) -> list[Path]:
        package = "linux-source-6.1"
        unpack_debian_package(package, folder)
        run("tar", "-xf", f"usr/src/{package}.tar.xz", "--wildcards", "*.[ch]", cwd=folder)
        paths = (folder / package).rglob("*.[ch]")
        return sorted((path for path in paths if path.is_file() and not path.is_symlink()), key=str)


class Gcide:
    """A 40 MB English dictionary, whatever the size. A few of its bytes are not UTF-8."""

    def prepare(self, store: InputStore) -> Path:
        path = store.folder / "gcide"
        if not path.exists():
            with staged(path) as draft, draft.open("wb") as out:
                unpack_debian_package("dict-gcide", draft.parent)
                with gzip.open(draft.parent / "usr/share/dictd/gcide.dict.dz") as text:
                    shutil.copyfileobj(text, out)
        return path


def files_of(*inputs: Path) -> list[Path]:
    return [file for path in inputs for file in (path.iterdir() if path.is_dir() else [path])]


def _new_gzip_file(path: Path) -> gzip.GzipFile:
    return gzip.GzipFile(path, "wb", compresslevel=6, mtime=0)  # As gzip and logrotate compress.


def _starts_with(path: Path, start: bytes) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start
