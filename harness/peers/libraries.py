"""The peers. Each is called as its own users would call it, and declines what it has no option for.

A new one also needs its line in measure/abilities.cpp.
"""

import importlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from task import Failure, Task, decline_if

Array = Any  # Each library has its own type.
Call = Callable[[], object]
Stopwatch = Callable[[Call], float]


class Library(ABC):
    """One library, set up for one task."""

    #: Whether it can make all NaNs one group.
    merges_nans = False

    def __init__(self, module: ModuleType, task: Task, on_gpu: bool) -> None:
        self.module = module
        self.task = task
        self.on_gpu = on_gpu
        self.keys_on_gpu = task.residency == "device"

    @abstractmethod
    def put(self, keys: memoryview) -> Array:
        """A copy as the library's own array, where the task's keys lie."""

    @abstractmethod
    def unique(self, keys: Array) -> dict[str, Array]:
        """What is timed. The outputs end where the keys lie."""

    @abstractmethod
    def fetch(self, array: Array) -> memoryview:
        """Its bytes, on the host."""

    @abstractmethod
    def cold_stopwatch(self, flush_bytes: int) -> Stopwatch:
        """As make_cold_stopwatch in gpu/gpu.hpp."""

    @abstractmethod
    def peak_device_bytes(self, call: Call) -> int: ...


class Torch(Library):
    def __init__(self, module: ModuleType, task: Task, on_gpu: bool) -> None:
        super().__init__(module, task, on_gpu)
        decline_if("first_index" in task.outputs, "it has no first index")
        if (on_gpu or self.keys_on_gpu) and not module.cuda.is_available():
            raise Failure("unavailable", "this PyTorch cannot use a GPU")
        self.home = "cuda" if self.keys_on_gpu else "cpu"
        self.place = "cuda" if on_gpu else "cpu"
        self.names = ["values", *(name for name in ("inverse", "counts") if name in task.outputs)]
        self.options = {
            "sorted": task.order == "sorted",
            "return_inverse": "inverse" in task.outputs,
            "return_counts": "counts" in task.outputs,
        }
        all_cores = len(os.sched_getaffinity(0))
        module.set_num_threads(all_cores if task.threads == "all" else task.threads)
        # Its dtypes differ by version and device.
        try:
            self.dtype = getattr(module, task.dtype)
            module.unique(module.zeros(2, dtype=self.dtype, device=self.place))
        except (AttributeError, RuntimeError) as error:
            lacks = isinstance(error, AttributeError) or "not implemented" in str(error)
            decline_if(lacks, f"it has no unique for {task.dtype}")
            raise

    def put(self, keys: memoryview) -> Array:
        if not keys:
            return self.module.empty(0, dtype=self.dtype, device=self.home)
        return self.module.frombuffer(bytearray(keys), dtype=self.dtype).to(self.home, copy=True)

    def unique(self, keys: Array) -> dict[str, Array]:
        moves = self.place != self.home
        result = self.module.unique(keys.to(self.place) if moves else keys, **self.options)
        arrays = result if isinstance(result, tuple) else (result,)
        if moves:
            arrays = tuple(array.to(self.home) for array in arrays)
        return dict(zip(self.names, arrays, strict=True))

    def fetch(self, array: Array) -> memoryview:
        if array.numel() == 0:
            return memoryview(b"")
        return memoryview(array.contiguous().view(self.module.uint8).cpu().numpy())

    def cold_stopwatch(self, flush_bytes: int) -> Stopwatch:
        cuda = self.module.cuda
        flush = self.module.empty(flush_bytes, dtype=self.module.uint8, device="cuda")
        start, stop = cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)

        def seconds(call: Call) -> float:
            flush.zero_()
            cuda.synchronize()
            start.record()
            call()
            stop.record()
            stop.synchronize()
            return float(start.elapsed_time(stop)) / 1e3

        return seconds

    def peak_device_bytes(self, call: Call) -> int:
        if not (self.on_gpu or self.keys_on_gpu):
            return 0
        cuda = self.module.cuda
        cuda.reset_peak_memory_stats()
        before = cuda.memory_allocated()
        call()
        return int(cuda.max_memory_allocated() - before)


class CuPy(Library):
    merges_nans = True

    def __init__(self, module: ModuleType, task: Task, on_gpu: bool) -> None:
        super().__init__(module, task, on_gpu)
        decline_if(task.dtype == "bfloat16", "it has no unique for bfloat16")
        self.numpy = importlib.import_module("numpy")
        optional = ("first_index", "inverse", "counts")
        self.names = ["values", *(name for name in optional if name in task.outputs)]
        self.options = {
            "return_index": "first_index" in task.outputs,
            "return_inverse": "inverse" in task.outputs,
            "return_counts": "counts" in task.outputs,
            # It costs a pass and a wait, which integers need not pay.
            "equal_nan": task.is_float and task.nan == "merge",
        }

    def put(self, keys: memoryview) -> Array:
        array = self.numpy.frombuffer(keys, self.task.dtype).copy()
        return self.module.asarray(array) if self.keys_on_gpu else array

    def unique(self, keys: Array) -> dict[str, Array]:
        result = self.module.unique(self.module.asarray(keys), **self.options)
        arrays = result if isinstance(result, tuple) else (result,)
        if not self.keys_on_gpu:
            arrays = tuple(map(self.module.asnumpy, arrays))
        return dict(zip(self.names, arrays, strict=True))

    def fetch(self, array: Array) -> memoryview:
        return memoryview(self.module.asnumpy(array).view("u1"))

    def cold_stopwatch(self, flush_bytes: int) -> Stopwatch:
        cuda = self.module.cuda
        flush = self.module.empty(flush_bytes, "u1")
        start, stop = cuda.Event(), cuda.Event()

        def seconds(call: Call) -> float:
            flush.fill(0)
            cuda.Device().synchronize()
            start.record()
            call()
            stop.record()
            stop.synchronize()
            return float(cuda.get_elapsed_time(start, stop)) / 1e3

        return seconds

    def peak_device_bytes(self, call: Call) -> int:
        """Its pool keeps no peak, so this is how far an emptied pool grows."""
        pool = self.module.get_default_memory_pool()
        pool.free_all_blocks()
        before = pool.total_bytes()
        call()
        return int(pool.total_bytes() - before)


@dataclass
class Peer:
    module: str
    library: type[Library]
    on_gpu: bool

    def open(self, task: Task, inputs: list[memoryview]) -> Library:
        decline_if(task.order == "first", "it has no first-occurrence order")
        decline_if(bool(task.outputs) and task.index_type != "int64", "its indices are int64")
        if task.is_float:
            decline_if(task.nan == "bitwise", "it cannot compare floats by their bits")
            if task.nan == "merge" and not self.library.merges_nans:
                decline_if(any(map(task.has_nan, inputs)), "it cannot merge NaNs")
        try:
            module = importlib.import_module(self.module)
        except (ImportError, OSError) as error:
            raise Failure("unavailable", f"{self.module} does not load: {error}") from error
        return self.library(module, task, self.on_gpu)


PEERS = {
    "torch": Peer("torch", Torch, on_gpu=False),
    "torch_cuda": Peer("torch", Torch, on_gpu=True),
    "cupy": Peer("cupy", CuPy, on_gpu=True),
}
