"""A virtual machine with several NUMA nodes, and a shell on its serial port."""

import os
import select
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from racing.shell import RaceError, require

_QEMU = "qemu-system-x86_64"
_NODE_MIB = 768
PATIENCE_SECONDS = 120
_END = "end of script, status "


class Guest:
    def __init__(self, qemu: subprocess.Popen[bytes]) -> None:
        assert qemu.stdin and qemu.stdout
        self._keyboard = qemu.stdin
        self._screen = qemu.stdout
        self._read_until("ready", "booting")

    def run(self, script: str) -> str:
        """Returns both output streams of a shell script. Raises RaceError if it fails or hangs."""
        self._keyboard.write(f"(set -e\n{script}\n) </dev/null; echo {_END}$?\n".encode())
        self._keyboard.flush()
        output, status = self._read_until(_END, f"running\n{script}")
        if status != "0":
            raise RaceError(f"the guest got status {status} from\n{script}\n{output}")
        return output

    def _read_until(self, marker: str, doing: str) -> tuple[str, str]:
        """Returns what precedes the marker, and the rest of its line."""
        text = ""
        while marker not in text or not text.endswith("\n"):
            if not select.select([self._screen], [], [], PATIENCE_SECONDS)[0]:
                raise RaceError(f"the guest hung while {doing}\n{text}")
            if not (piece := os.read(self._screen.fileno(), 4096)):
                raise RaceError(f"the guest stopped while {doing}\n{text}")
            text += piece.decode(errors="replace")
        before, _, after = text.partition(marker)
        return before.strip(), after.strip()


@contextmanager
def boot(kernel: Path, initramfs: Path, nodes: Sequence[str]) -> Iterator[Guest]:
    """Each of `nodes` is a range of the CPUs 0 to 3, or empty for a node with only memory."""
    require(_QEMU, "emulate NUMA nodes (Debian's qemu-system-x86 has it)")
    argv = [_QEMU, "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio"]
    # Plain emulation boots in seconds, whereas KVM may hang within a virtual machine.
    argv += ["-accel", "tcg", "-cpu", "max", "-smp", "4,sockets=4", "-no-reboot"]
    argv += ["-m", f"{_NODE_MIB * len(nodes)}M", "-kernel", str(kernel), "-initrd", str(initramfs)]
    argv += ["-append", "console=ttyS0 quiet loglevel=1 panic=-1 numa_balancing=disable"]
    for node, cpus in enumerate(nodes):
        argv += ["-object", f"memory-backend-ram,id=ram{node},size={_NODE_MIB}M"]
        argv += ["-numa", f"node,memdev=ram{node}" + (f",cpus={cpus}" if cpus else "")]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as qemu:
        try:
            yield Guest(qemu)
        finally:
            qemu.kill()
