"""The command line of bench/check-numa."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from numa.checks import (
    NODES,
    Row,
    Setting,
    check_binding,
    check_odd_worker,
    check_output,
    check_placement,
    check_sharing,
    check_start_up,
    kept_busy,
)
from numa.guest import boot
from numa.image import build_initramfs, fetch_kernel
from numa.jobs import INPUT_BYTES, prepare_job
from racing.cli import add_work_dir, build_spillway
from racing.inputs import InputStore
from racing.shell import reporting_errors
from racing.table import print_head, print_row

_TWO_ON_EACH = NODES * 2
_DEFAULTS = Setting("defaults", _TWO_ON_EACH)
_OTHER_SETTINGS = (
    Setting("`-j 1`", ["0-3"], flags="-j 1"),
    Setting("`-j 2`", NODES, flags="-j 2"),
    Setting("`-j 6`", NODES * 3, flags="-j 6"),
    Setting("`taskset -c 2-3`", ["2-3", "2-3"], launcher="taskset -c 2-3"),
    Setting("`taskset -c 1-3`", ["1", "2-3", "2-3"], launcher="taskset -c 1-3"),
)
_OTHER_MACHINES = (
    (("0-3", ""), Setting("node 1 of 2 without CPUs", ["0-3"] * 4)),
    ((*NODES, ""), Setting("node 2 of 3 without CPUs", _TWO_ON_EACH)),
)


@reporting_errors
def main() -> int:
    parser = argparse.ArgumentParser(
        description="Runs jobs in a QEMU guest with two NUMA nodes, and checks their output, where "
        "their threads and buffers lie, and that one node takes work from the other. It needs "
        "qemu-system-x86 and cpio, and fetches Debian's kernel and busybox.",
        epilog="Exits with 1 if a check fails.",
    )
    parser.add_argument("--build", type=Path, metavar="DIR", help="use this finished build")
    add_work_dir(parser)
    options = parser.parse_args()
    build = options.build.absolute() if options.build else build_spillway().parent
    options.work_dir.mkdir(parents=True, exist_ok=True)
    print_head("Check", "Seen", "Wanted", "Result")
    all_hold = True
    with TemporaryDirectory(prefix="numa-", dir=options.work_dir) as scratch:
        for row in _rows(build, options.work_dir, Path(scratch)):
            print_row(row.check, row.seen, row.wanted, "ok" if row.holds else "FAILED")
            all_hold &= row.holds
    return 0 if all_hold else 1


def _rows(build: Path, work_dir: Path, scratch: Path) -> Iterator[Row]:
    spillway = build / "spillway"
    store = InputStore(work_dir / "inputs", build / "spillway-generate", INPUT_BYTES)
    sort = prepare_job("sort", "random-lines", spillway, store)
    wordcount = prepare_job("wordcount", "zipf-words", spillway, store)
    agg = prepare_job("agg --by ip --count --sum bytes", "access-log", spillway, store)
    jobs = (sort, wordcount, agg)
    kernel = fetch_kernel(work_dir)
    initramfs = build_initramfs(spillway, (job.input for job in jobs), work_dir, scratch)

    with boot(kernel, initramfs, NODES) as guest:
        for job in jobs:
            yield check_output(guest, job, _DEFAULTS)
            yield check_binding(guest, job, _DEFAULTS)
            yield check_placement(guest, job)
        yield check_placement(guest, sort, misplace=True)
        for node in range(len(NODES)):
            with kept_busy(guest, node):
                yield check_sharing(guest, wordcount, node)
                yield from check_odd_worker(guest, sort, node)
        for setting in _OTHER_SETTINGS:
            yield check_output(guest, sort, setting)
            yield check_binding(guest, sort, setting)
        yield check_start_up(guest)
    for nodes, setting in _OTHER_MACHINES:
        with boot(kernel, initramfs, nodes) as guest:
            yield check_output(guest, sort, setting)
            yield check_binding(guest, sort, setting)
