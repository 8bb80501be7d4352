"""Sizes as Spillway's command line writes them: 256M, 1G, in powers of 1024."""

import re

MIB = 1 << 20
GIB = 1 << 30
_UNITS = {"T": 1 << 40, "G": GIB, "M": MIB, "K": 1 << 10, "": 1}


def parse_size(text: str) -> int:
    match = re.fullmatch(r"([1-9][0-9]*)([KMGT]?)", text.upper())
    if not match:
        raise ValueError(f"'{text}' is not a size like 256M or 1G")
    return int(match[1]) * _UNITS[match[2]]


def format_size(size_bytes: int) -> str:
    suffix = next(suffix for suffix, unit in _UNITS.items() if size_bytes % unit == 0)
    return f"{size_bytes // _UNITS[suffix]}{suffix}"
