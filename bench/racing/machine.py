"""The hardware under the race. Linux only."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Machine:
    processor: str
    cpu_count: int
    memory_bytes: int
    system: str


def usable_cpus() -> list[int]:
    return sorted(os.sched_getaffinity(0))


def confine_to_cpus(count: int) -> None:
    """Confines child processes too, since some peers run helper threads beyond their setting."""
    os.sched_setaffinity(0, usable_cpus()[:count])


def describe_machine() -> Machine:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return Machine(
        processor=model[1] if model else platform.machine(),
        cpu_count=len(usable_cpus()),
        memory_bytes=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        system=f"{platform.system()} {platform.release()}",
    )
