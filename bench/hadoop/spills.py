"""Checks the SPILLED_RECORDS that --like-hadoop predicts against those of Hadoop itself."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from hadoop.engines import Case, Hadoop, Spillway
from racing.inputs import FULL_SIZE_BYTES, Generated, InputStore
from racing.sizes import MIB
from racing.table import print_head, print_row

TOLERANCE = 0.05
JOBS = {"sort": Generated("random-lines", 80 * MIB), "wordcount": Generated("zipf-words", 40 * MIB)}


@dataclass(frozen=True)
class Setting:
    sort_mb: int
    spill_percent: float
    factor: int
    block_mb: int = 32
    reducers: int = 1
    heap_mb: int = 820

    def case(self, job: str) -> Case:
        definitions = (
            f"mapreduce.task.io.sort.mb={self.sort_mb}",
            f"mapreduce.map.sort.spill.percent={self.spill_percent}",
            f"mapreduce.task.io.sort.factor={self.factor}",
            f"fs.local.block.size={self.block_mb * MIB}",
            f"mapreduce.reduce.memory.totalbytes={self.heap_mb * MIB}",
        )
        return Case(job, (job,), "", self.reducers, definitions)


GRID = (
    Setting(100, 0.8, 10),
    Setting(40, 0.8, 10),
    Setting(16, 0.8, 10),
    Setting(16, 0.5, 2),
    Setting(4, 0.8, 3),
    Setting(4, 0.95, 10),
    Setting(4, 0.3, 10),
    Setting(2, 0.8, 100),
    Setting(2, 0.6, 5),
    Setting(1, 1.0, 10),
    Setting(1, 0.8, 2),
    Setting(2, 0.8, 10, reducers=7),
    Setting(8, 0.7, 4, block_mb=128, reducers=3),
    Setting(1, 0.8, 3, block_mb=2),
)
# Reducers that run out of memory. This is only estimated, so the error is shown but not judged.
SHORT_HEAPS = (
    Setting(8, 0.8, 3, block_mb=2, heap_mb=6),
    Setting(8, 0.8, 2, block_mb=1, reducers=2, heap_mb=5),
)


def compare_spills(program: Path, hadoop: Hadoop, work_dir: Path, folder: Path) -> bool:
    """Prints a Markdown table, and returns whether every prediction is near enough."""
    spillway = Spillway(program, "--like-hadoop")
    store = InputStore(work_dir / "inputs", program.with_name("spillway-generate"), FULL_SIZE_BYTES)
    titles = ("Buffer", "Threshold", "Factor", "Block", "Reducers", "Heap")
    print_head("Job", *titles, "Hadoop", "Spillway", "Error", "Output")
    all_agree = True
    for job, generated in JOBS.items():
        source = generated.prepare(store)
        for setting in (*GRID, *SHORT_HEAPS):
            case = setting.case(job)
            theirs = hadoop.run(case, source, folder / "theirs")
            ours = spillway.run(case, source, folder / "ours")
            for output in ("theirs", "ours"):
                shutil.rmtree(folder / output)
            real, predicted = (result.counters["SPILLED_RECORDS"] for result in (theirs, ours))
            error = predicted / real - 1
            is_same = ours.files == theirs.files
            results = (f"{real:,}", f"{predicted:,}", f"{error:+.2%}")
            print_row(job, *vars(setting).values(), *results, "same" if is_same else "differs")
            all_agree &= is_same and (abs(error) <= TOLERANCE or setting in SHORT_HEAPS)
    return all_agree
