"""The command line of bench/chart: a bar for each workload, from a tie to its ratio."""

import argparse
import json
import math
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path

_WIDTH, _ROW_HEIGHT, _TOP, _LEFT, _RIGHT = 760, 15, 48, 190, 50
_TICKS = (0.5, 1, 2, 3, 4, 8)
_GOAL = 2


def main() -> int:
    parser = argparse.ArgumentParser(description="Prints an SVG chart of the results of races.")
    parser.add_argument("results", nargs="+", type=Path, help="files from bench/race --json")
    ratios = {
        name: workload["ratio"]
        for path in parser.parse_args().results
        for name, workload in json.loads(path.read_text())["workloads"].items()
        if workload["ratio"]
    }
    print(*_elements(ratios), sep="\n")
    return 0


def _x(ratio: float) -> float:
    low, high = _TICKS[0], _TICKS[-1]
    share = math.log(min(max(ratio, low), high) / low, high / low)
    return round(_LEFT + share * (_WIDTH - _LEFT - _RIGHT), 1)


def _text(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'


def _elements(ratios: Mapping[str, float]) -> Iterator[str]:
    bottom = _TOP + len(ratios) * _ROW_HEIGHT
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom + 8}" '
        'font-family="sans-serif" font-size="11" fill="#222">'
    )
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield _text(_WIDTH / 2, 16, "middle", "The fastest peer's time over Spillway's (log scale)")
    for tick in _TICKS:
        stroke = "#222" if tick == 1 else "#ccc"
        yield f'<path d="M{_x(tick)} {_TOP - 6}V{bottom}" stroke="{stroke}"/>'
        yield _text(_x(tick), _TOP - 10, "middle", f"{tick}x")
    for row, name in enumerate(sorted(ratios, key=lambda name: -ratios[name])):
        ratio, y = ratios[name], _TOP + row * _ROW_HEIGHT
        left, right = sorted((_x(1), _x(ratio)))
        colour = "#0072b2" if ratio >= _GOAL else "#e69f00" if ratio >= 1 else "#b2182b"
        yield _text(_LEFT - 8, y + 10, "end", name)
        yield f'<rect x="{left}" y="{y}" width="{right - left:.1f}" height="12" fill="{colour}"/>'
        yield _text(right + 4, y + 10, "start", f"{ratio:.2f}x")
    yield "</svg>"
