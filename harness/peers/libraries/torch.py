"""torch.unique, on the CPU and the GPU."""

import os
from types import ModuleType

from task import Failure, Task, decline_if

from libraries.base import Array, Call, Library, Stopwatch


class Torch(Library):
    orders = ("sorted", "any", "consecutive")

    @classmethod
    def prepare(cls, task: Task) -> None:
        decline_if("first_index" in task.outputs, "it has no first index")
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # Huge pages, as ours and NumPy's have.

    def __init__(self, module: ModuleType, task: Task, on_gpu: bool) -> None:
        super().__init__(module, task, on_gpu)
        if (on_gpu or self.keys_on_gpu) and not module.cuda.is_available():
            raise Failure("unavailable", "this PyTorch cannot use a GPU")
        self.home = "cuda" if self.keys_on_gpu else "cpu"
        self.place = "cuda" if on_gpu else "cpu"
        self.names = ["values", *(name for name in ("inverse", "counts") if name in task.outputs)]
        self.options = {
            "return_inverse": "inverse" in task.outputs,
            "return_counts": "counts" in task.outputs,
        }
        self.operator = module.unique_consecutive
        if task.order != "consecutive":
            self.operator = module.unique
            self.options["sorted"] = task.order == "sorted"
        module.set_num_threads(task.thread_count)
        # Its dtypes differ by version, device and size: from 2^15 keys it takes another sort.
        probe_size = max(2, min(task.size, 2**16))
        try:
            self.dtype = getattr(module, task.dtype)
            self.operator(module.zeros(probe_size, dtype=self.dtype, device=self.place))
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
        result = self.operator(keys.to(self.place) if moves else keys, **self.options)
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
