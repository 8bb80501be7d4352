"""The results of a race, as Markdown and as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from racing.heat import Heat, Result
from racing.machine import Machine
from racing.sizes import GIB, format_size


@dataclass(frozen=True)
class Conditions:
    machine: Machine
    versions: Mapping[str, str]
    threads: int
    repeats: int
    size_bytes: int


def to_markdown(conditions: Conditions, heats: Sequence[Heat]) -> str:
    machine = conditions.machine
    header = ["Workload", *(result.title for result in heats[0].results), "Ratio", "Target"]
    lines = [
        f"{machine.processor}, {machine.cpu_count} CPUs, {machine.memory_bytes / GIB:.0f} GiB, "
        f"{machine.system}.",
        ", ".join(f"{title} {version}" for title, version in conditions.versions.items()) + ".",
        f"Seconds, median of {conditions.repeats}; threads: {conditions.threads}; "
        f"size: {format_size(conditions.size_bytes)}.",
        "Ratio is the fastest peer's time over Spillway's. Only `Spillway -o` syncs its output.",
        "Limit is the time just to read the input and write as much output, or to inflate it.",
        "",
        *_table([header, *map(_row, heats)]),
    ]
    if notes := _notes(heats):
        lines += ["", *notes]
    return "\n".join(lines)


def to_json(conditions: Conditions, heats: Sequence[Heat]) -> str:
    workloads = {
        heat.workload.name: {
            "input_bytes": heat.input_bytes,
            "ratio": heat.ratio,
            "target_ratio": heat.workload.target_ratio,
            "contenders": {result.title: _result_json(result) for result in heat.results},
        }
        for heat in heats
    }
    return json.dumps({**asdict(conditions), "workloads": workloads}, indent=2) + "\n"


def _result_json(result: Result) -> dict[str, object]:
    return {
        "status": result.status,
        "reason": result.reason,
        "seconds": result.seconds,
        "peak_rss_bytes": max((sample.peak_rss_bytes for sample in result.samples), default=None),
        "samples": [asdict(sample) for sample in result.samples],
    }


def _row(heat: Heat) -> list[str]:
    target = heat.workload.target_ratio
    return [
        heat.workload.name,
        *map(_seconds_cell, heat.results),
        f"{heat.ratio:.2f}x" if heat.ratio else "n/a",
        f"{target:.2g}x" if target else "agree",
    ]


def _seconds_cell(result: Result) -> str:
    if result.seconds is None:
        return result.status
    return f"{result.seconds:#.3g}"


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Pads the cells, so that the table can be read on a terminal too."""
    first_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    rule = ["-" * first_width, *("-" * (width - 1) + ":" for width in widths)]
    return [
        "| " + " | ".join([first.ljust(first_width), *map(str.rjust, rest, widths)]) + " |"
        for first, *rest in (rows[0], rule, *rows[1:])
    ]


def _notes(heats: Sequence[Heat]) -> list[str]:
    """Gives the reason for each cell that has no time, once for all the workloads that share it."""
    workloads: dict[tuple[str, str], list[str]] = {}
    for heat in heats:
        for result in heat.results:
            if result.reason:
                workloads.setdefault((result.title, result.reason), []).append(heat.workload.name)
    return [
        f"- {title} on {', '.join(names)}: {reason}" for (title, reason), names in workloads.items()
    ]
