"""What must hold on two nodes, each as a row of the table."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from numa.guest import Guest
from numa.jobs import INPUT_BYTES, Job, in_background, mapping, started

NODES = ("0-1", "2-3")

_ATTEMPTS = 5
_MIN_LOCAL_SHARE = 0.9
_MIN_PAGES = 1000
_RIVALS_PER_CPU = 6
_SHARED_REPEATS = 8
_MIN_IDLE_NODE_SHARE = 0.55

# The kernel's NUMA balancer makes all of a process's pages fault once, and counts the faults that
# came from the page's own node. It then moves the others, so it must not scan a second time.
# Small pages make each fault stand for as much memory.
_PREPARE_ONE_SCAN = """
cd /sys/kernel/debug/sched/numa_balancing
echo 0 >scan_delay_ms
echo 65536 >scan_size_mb
echo 1000000 >scan_period_min_ms
echo 1000000 >scan_period_max_ms
echo never >/sys/kernel/mm/transparent_hugepage/enabled
cd /sys/fs/cgroup
echo +cpuset >cgroup.subtree_control
mkdir -p job
echo 0-1 >job/cpuset.mems
"""
_IN_CGROUP = """sh -c 'echo $$ >/sys/fs/cgroup/job/cgroup.procs; exec "$@"' sh"""


@dataclass(frozen=True)
class Row:
    check: str
    seen: str
    wanted: str
    holds: bool


@dataclass(frozen=True)
class Setting:
    """A way to start a job, and the CPUs that each of its workers should then be confined to."""

    name: str
    worker_cpus: Sequence[str]
    launcher: str = ""
    flags: str = ""


def check_output(guest: Guest, job: Job, setting: Setting) -> Row:
    digest, *complaints = guest.run(
        f"{setting.launcher} spillway {job.command} {setting.flags} {job.input.name} "
        ">output 2>errors || echo exit status $? >>errors\n"
        "sha256sum <output; cat errors; rm output"
    ).splitlines()
    wanted = "the host's"
    seen = "; ".join(complaints) or (wanted if digest.startswith(job.host_digest) else "another")
    return Row(f"`{job.name}`, {setting.name}: output", seen, wanted, seen == wanted)


def check_binding(guest: Guest, job: Job, setting: Setting) -> Row:
    with mapping(guest, job, setting.launcher, setting.flags) as watched:
        seen = ", ".join(sorted(thread.cpus for thread in watched.watch(INPUT_BYTES)))
    wanted = ", ".join(sorted(setting.worker_cpus))
    return Row(f"`{job.name}`, {setting.name}: CPUs of each worker", seen, wanted, seen == wanted)


def check_placement(guest: Guest, job: Job, misplace: bool = False) -> Row:
    """With `misplace`, all memory is moved to node 0 first, and the measure must notice."""
    # The kernel drops its scan if the job is mapping memory at that moment.
    for _ in range(_ATTEMPTS):
        pages, local_pages = _count_used_pages(guest, job, misplace)
        if pages >= _MIN_PAGES:
            break
    share = local_pages / max(pages, 1)
    return Row(
        f"`{job.name}`{', memory moved to node 0' if misplace else ''}: pages on their user's node",
        f"{share:.1%} of {pages:,}",
        f"{'under' if misplace else 'at least'} {_MIN_LOCAL_SHARE:.0%}",
        pages >= _MIN_PAGES and (share < _MIN_LOCAL_SHARE) == misplace,
    )


def _count_used_pages(guest: Guest, job: Job, misplace: bool) -> tuple[int, int]:
    """Returns how many pages the job went back to, and how many of those from their own node."""
    guest.run(_PREPARE_ONE_SCAN)
    with mapping(guest, job, _IN_CGROUP) as watched:
        if misplace:
            guest.run("echo 0 >/sys/fs/cgroup/job/cpuset.mems")
        pages_before, local_before = _hint_faults(guest)
        guest.run("sysctl kernel.numa_balancing=1")
        watched.watch(2 * INPUT_BYTES)
        pages_after, local_after = _hint_faults(guest)
    guest.run("sysctl kernel.numa_balancing=0")
    guest.run("echo always >/sys/kernel/mm/transparent_hugepage/enabled")
    return pages_after - pages_before, local_after - local_before


def _hint_faults(guest: Guest) -> tuple[int, int]:
    """Returns the number of all such faults since booting, and that of the local ones."""
    faults, local = guest.run("grep numa_hint_faults /proc/vmstat").split()[1::2]
    return int(faults), int(local)


@contextmanager
def kept_busy(guest: Guest, node: int) -> Iterator[None]:
    with ExitStack() as stack:
        for cpu in NODES[node].split("-") * _RIVALS_PER_CPU:
            stack.enter_context(in_background(guest, f"taskset -c {cpu} sha256sum /dev/zero"))
        yield


def check_sharing(guest: Guest, job: Job, busy_node: int) -> Row:
    """If each node had a fixed share of the input, neither could read more than half."""
    with started(guest, job, repeats=_SHARED_REPEATS) as watched:
        # The figures vanish with the job, so its last stretch goes uncounted.
        threads = watched.watch((_SHARED_REPEATS - 1) * INPUT_BYTES)
    idle_bytes = sum(t.read_bytes for t in threads if t.cpus == NODES[1 - busy_node])
    share = idle_bytes / (_SHARED_REPEATS * INPUT_BYTES)
    return Row(
        f"`{job.name}`, node {busy_node} kept busy: input read by the other",
        f"{share:.0%}",
        f"at least {_MIN_IDLE_NODE_SHARE:.0%}",
        share >= _MIN_IDLE_NODE_SHARE,
    )


def check_odd_worker(guest: Guest, job: Job, busy_node: int) -> Iterator[Row]:
    """The third worker goes to the node where the kernel started the job: mostly the idle one."""
    cpus = [*NODES, NODES[1 - busy_node]]
    setting = Setting(f"`-j 3`, node {busy_node} kept busy", cpus, flags="-j 3")
    yield check_output(guest, job, setting)
    for _ in range(_ATTEMPTS):
        if (row := check_binding(guest, job, setting)).holds:
            break
    yield row


def check_start_up(guest: Guest) -> Row:
    """Emulated time means little, so this asks whether the costly step is taken at all."""
    loaded = guest.run("echo a >line; LD_DEBUG=files spillway sort line 2>&1 | grep file=")
    wanted = "skipped"
    seen = "done" if "libtbbbind" in loaded else wanted
    return Row("`sort` of one line: discovery of the nodes", seen, wanted, seen == wanted)
