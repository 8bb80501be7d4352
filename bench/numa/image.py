"""The guest's kernel and its initial file system."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from racing.install import unpack_debian_package
from racing.shell import RaceError, require, run, staged

_KERNEL_PACKAGE = "linux-image-cloud-amd64"

_INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /dev /proc /sys /var/tmp
mount -t devtmpfs none /dev
mount -t proc none /proc
mount -t sysfs none /sys
mount -t debugfs none /sys/kernel/debug
mount -t cgroup2 none /sys/fs/cgroup
exec </dev/ttyS0 >/dev/ttyS0 2>&1
stty raw -echo
echo ready
exec sh /dev/ttyS0
"""


def fetch_kernel(work_dir: Path) -> Path:
    require("apt-cache", "find Debian's kernel")
    depends = run("apt-cache", "depends", _KERNEL_PACKAGE).decode()
    package = re.search(r"Depends: (linux-image-\S+)", depends)
    if not package:
        raise RaceError(f"apt-cache names no kernel for {_KERNEL_PACKAGE}; try apt-get update")
    return next(_unpacked(package[1], work_dir).glob("boot/vmlinuz-*"))


def build_initramfs(spillway: Path, inputs: Iterable[Path], work_dir: Path, scratch: Path) -> Path:
    """Returns an archive of busybox, the program and its libraries, with the inputs in /."""
    require("cpio", "pack the guest's files")
    files = {
        "bin/busybox": _unpacked("busybox-static", work_dir) / "bin/busybox",
        "bin/spillway": spillway,
        **{path.name: path for path in inputs},
        **{str(path.relative_to("/")): path for path in _libraries(spillway)},
    }
    root = scratch / "root"
    for name, source in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / name)
    (root / "init").write_text(_INIT)
    (root / "init").chmod(0o755)
    archive = scratch / "initramfs"
    with archive.open("wb") as file:
        run("sh", "-c", "find . | cpio --create --format=newc", cwd=root, stdout=file)
    return archive


def _unpacked(package: str, work_dir: Path) -> Path:
    folder = work_dir / "guest" / package
    if not folder.exists():
        with staged(folder) as draft:
            draft.mkdir()
            unpack_debian_package(package, draft)
    return folder


def _libraries(spillway: Path) -> set[Path]:
    linked = _linked(spillway)
    # oneTBB loads these from its own folder at run time.
    folders = {path.parent for path in linked if path.name.startswith("libtbb")}
    loaded = {path for folder in folders for path in folder.glob("libtbb[bm]*.so.?")}
    return linked.union(loaded, *map(_linked, loaded))


def _linked(binary: Path) -> set[Path]:
    return set(map(Path, re.findall(r"(/\S+) \(0x", run("ldd", binary).decode())))
