"""The state of this process's allocators, and the memory that a call takes.

It does for the Python worker what harness/worker does for the C++ worker.
"""

import ctypes
import mmap
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PR_SET_THP_DISABLE = 41
PR_GET_THP_DISABLE = 42
M_MMAP_MAX = -4
DEFAULT_MMAP_MAX = 65536
HUGE_PAGE = 2 << 20


class MallocInfo(ctypes.Structure):
    """glibc's `struct mallinfo`, of which only the total of free bytes is read."""

    _fields_ = (
        ("before", ctypes.c_uint * 8),
        ("free_bytes", ctypes.c_uint),
        ("after", ctypes.c_uint),
    )


libc = ctypes.CDLL(None)
libc.mallinfo.restype = MallocInfo
libc.malloc.restype = ctypes.c_void_p
libc.malloc.argtypes = libc.malloc_trim.argtypes = (ctypes.c_size_t,)
libc.free.argtypes = (ctypes.c_void_p,)
libc.madvise.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
libc.prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)


def allow_huge_pages(allowed: bool) -> bool:
    """Turns huge pages on or off for this process, and returns whether the kernel allowed it."""
    return bool(libc.prctl(PR_SET_THP_DISABLE, not allowed, 0, 0, 0) == 0)


@contextmanager
def without_huge_pages() -> Iterator[None]:
    were_allowed = libc.prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) <= 0
    allow_huge_pages(False)
    try:
        yield
    finally:
        allow_huge_pages(were_allowed)


def prepare_cold_heap() -> None:
    """Stops Polars' allocator from keeping freed pages, since it cannot release them on demand."""
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:0,muzzy_decay_ms:0"


def release_top_of_heap() -> None:
    """Releases the huge page that malloc_trim may leave at the top of the heap.

    A block that is larger than all free memory must start at the top of the heap. So this
    allocates such a block, without mmap, and tells the kernel to drop the block's pages.
    """
    libc.mallopt(M_MMAP_MAX, 0)
    block = libc.malloc(size := libc.mallinfo().free_bytes + 2 * mmap.PAGESIZE)
    libc.mallopt(M_MMAP_MAX, DEFAULT_MMAP_MAX)
    if block:
        start = block + -block % mmap.PAGESIZE
        libc.madvise(start, (size // mmap.PAGESIZE - 1) * mmap.PAGESIZE, mmap.MADV_DONTNEED)
        libc.free(block)


def release_free_memory() -> None:
    """Returns free memory to the kernel, so the next call faults in every page that it uses."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if release_ours := getattr(sys.modules.get("uniqbench"), "release_kept_memory", None):
        release_ours()
    release_top_of_heap()
    libc.malloc_trim(0)


def proc_bytes(file: str, field: str) -> int:
    """Reads a field of a file in /proc/self, which gives it in KiB."""
    lines = Path("/proc/self", file).read_text().splitlines()
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(field + ":"))


def peak_host_bytes(call: Callable[[], object]) -> int | None:
    """Makes the call, and returns how far it raised the resident set, or None if unknown."""
    # This worker's whole heap uses huge pages, with which one byte could count as 2 MiB.
    with without_huge_pages():
        release_free_memory()
        try:
            Path("/proc/self/clear_refs").write_text("5")  # Resets VmHWM.
            before = proc_bytes("smaps_rollup", "Anonymous")
        except OSError:  # Some sandboxed kernels have neither file.
            call()
            return None
        _outputs = call()  # They stay allocated while the memory is read.
        not_private = proc_bytes("status", "RssFile") + proc_bytes("status", "RssShmem")
        high_water = proc_bytes("status", "VmHWM") - not_private
        peak = max(proc_bytes("smaps_rollup", "Anonymous"), high_water)
    # Polars' allocator serves a call from the pages of earlier calls, so its peak would be too low.
    return None if "polars" in sys.modules else max(0, peak - before)
