"""The least time that a job could take on many cores, from the trace of a run with as many threads.

The run may have had fewer cores, so work is taken as CPU time. Memory bandwidth is left out.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# Within a job, each of these ends before the next begins.
_PHASES = (("read", "map", "sort", "spill"), ("merge",), ("reduce",))
# One thread at a time inflates a stream or writes the output, while the others go on.
_STREAMS = ("read", "write")


@dataclass(frozen=True)
class Span:
    name: str
    begin: float
    end: float
    cpu_seconds: float


@dataclass(frozen=True)
class Projection:
    serial_seconds: float  # In which no thread had a task.
    longest_seconds: float  # Of any one span.
    stream_seconds: float
    least_seconds: float


def project(trace: Path, cores: int, input_streams: int) -> Projection:
    everything = _read_spans(trace)
    jobs = [span for span in everything if span.name.startswith("job ")]
    spans = [span for span in everything if span not in jobs and span.name != "wait"]
    serial = _gap_seconds(spans, max(span.end for span in everything))
    serial += _cpu_seconds(spans, "commit")

    least = serial
    stream = 0.0
    for job in jobs:
        own = [span for span in spans if job.begin <= span.begin < job.end]
        reading = _cpu_seconds(own, "read") / input_streams
        writing = _cpu_seconds(own, "write")
        stream += reading + writing
        mapping, merging, reducing = (_phase_seconds(own, names, cores) for names in _PHASES)
        if reducing == 0:  # A map-only job writes while it maps.
            least += max(mapping, reading, writing)
        else:
            least += max(mapping, reading) + merging + max(reducing, writing)
    longest = max(span.cpu_seconds for span in spans if span.name not in _STREAMS)
    return Projection(serial, longest, stream, least)


def _read_spans(trace: Path) -> list[Span]:
    return [
        Span(e["name"], e["ts"] / 1e6, (e["ts"] + e["dur"]) / 1e6, e["args"]["cpu_us"] / 1e6)
        for e in json.loads(trace.read_text())["traceEvents"]
        if e["ph"] == "X"
    ]


def _cpu_seconds(spans: Sequence[Span], name: str) -> float:
    return sum(span.cpu_seconds for span in spans if span.name == name)


def _phase_seconds(spans: Sequence[Span], names: Sequence[str], cores: int) -> float:
    work = [span.cpu_seconds for span in spans if span.name in names]
    return max(sum(work) / cores, max(work, default=0))


def _gap_seconds(spans: Sequence[Span], end: float) -> float:
    gaps = covered_until = 0.0
    for span in sorted(spans, key=lambda span: span.begin):
        gaps += max(0, span.begin - covered_until)
        covered_until = max(covered_until, span.end)
    return gaps + end - covered_until
