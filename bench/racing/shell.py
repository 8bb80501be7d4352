"""Work with programs and files, and the error that stops a race."""

import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO


class RaceError(Exception):
    """The race cannot go on. The message is written for the user."""


def log(message: str) -> None:
    """Shows progress, away from standard output, which carries the report alone."""
    print(message, file=sys.stderr, flush=True)


def reporting_errors(main: Callable[[], int]) -> Callable[[], int]:
    """Turns what stops a command into a message and an exit code."""

    def guarded() -> int:
        try:
            return main()
        except (RaceError, OSError) as error:
            log(f"{Path(sys.argv[0]).name}: {error}")
            return 1
        except KeyboardInterrupt:
            return 130

    return guarded


def require(program: str, purpose: str) -> None:
    if not shutil.which(program):
        raise RaceError(f"{program} is not on PATH; it is needed to {purpose}")


def run(*argv: str | Path, cwd: Path | None = None, stdout: IO[bytes] | None = None) -> bytes:
    """Returns the program's output unless it is sent to `stdout`. Raises RaceError on failure."""
    command = shlex.join(map(str, argv))
    try:
        done = subprocess.run(
            argv,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise RaceError(f"running {command}: {error.strerror}") from error
    output = done.stdout or b""
    if done.returncode != 0:
        details = (output + done.stderr).decode(errors="replace").rstrip()
        raise RaceError(f"{command} exited with {done.returncode}\n{details}")
    return output


def timed(*argv: str | Path) -> tuple[float, bytes]:
    """Returns a program's seconds and its output."""
    start = time.perf_counter()
    output = run(*argv)
    return time.perf_counter() - start, output


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yields a name to build `path` under, so that half-made work is never taken for cached."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".staging-", dir=path.parent) as folder:
        draft = Path(folder) / path.name
        yield draft
        draft.replace(path)
