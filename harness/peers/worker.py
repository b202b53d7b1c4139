"""Serves Python libraries as backends, over the protocol of docs/workers.md.

worker.py                      serves the peers.
worker.py FILE NAME            serves only the user's function NAME.
worker.py --package FRAMEWORK  serves the backends of the package uniqbench, on that peer's arrays.
"""

import functools
import gc
import json
import mmap
import os
import socket
import statistics
import struct
import sys
import time
from collections.abc import Callable
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any

import heap
from libraries import find_peers
from libraries.adapters import open_peer
from libraries.base import Call, Library, Peer, Stopwatch
from libraries.function import function_peer, import_function
from libraries.package import package_peer
from task import OPTIONAL_OUTPUTS, OUTPUTS, Failure, Keys, Task

PROTOCOL = 2
SOCKET_FD = 3
#: The size of each guard in the shared outputs, and of each header. Outputs are aligned to it.
GUARD = 64

Message = dict[str, Any]


def read_inputs(keys_file: int, directory_file: int, count: int, offsets: int) -> list[Keys]:
    """The directory has uint64 words for each input: its start, its bytes, its extents, and then
    that many `offsets` of its segments.
    """

    def mapped(file: int) -> memoryview:
        empty = os.fstat(file).st_size == 0
        return memoryview(b"" if empty else mmap.mmap(file, 0, mmap.MAP_PRIVATE, mmap.PROT_READ))

    shared, words = mapped(keys_file), mapped(directory_file).cast("Q").tolist()
    stride = len(words) // count
    inputs = []
    for at in range(0, len(words), stride):
        begin, size, *shape = words[at : at + stride - offsets]
        segments = words[at + stride - offsets : at + stride]
        inputs.append(Keys(shared[begin : begin + size], tuple(shape), tuple(segments)))
    return inputs


@functools.cache
def user_function() -> Callable[..., object]:
    return import_function(Path(sys.argv[1]), sys.argv[2])


def serves_package() -> bool:
    return sys.argv[1:2] == ["--package"]


def find_peer(name: str) -> Peer:
    if serves_package():
        return package_peer(name, framework=sys.argv[2])
    return function_peer(user_function()) if sys.argv[1:] else find_peers()[name]


def wall_seconds(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


class Loaded:
    """One backend with its inputs, as a `load` message sets it up."""

    def __init__(self, message: Message, files: list[int]) -> None:
        keys_file, outputs_file, directory_file = files
        self.task = task = Task(
            message["dtype"],
            read_inputs(
                keys_file, directory_file, message["inputs"], message.get("segments", -1) + 1
            ),
            message["thread_count"],
            stream=message["stream"],
            **message["request"],
        )
        self.cold = message["heap"] == "cold"
        if self.cold:
            heap.prepare_cold_heap()
        # On a cold heap, a small call would pay for clearing a whole huge page. The C++ backends do
        # not pay that, because they ask for huge pages only for large blocks.
        small_and_cold = self.cold and 8 * task.size < heap.HUGE_PAGE
        was_set = heap.allow_huge_pages(task.huge_pages and not small_and_cold)
        if not was_set and not task.huge_pages:
            raise Failure("unavailable", "cannot turn huge pages off")
        self.shared_outputs = mmap.mmap(outputs_file, 0)
        self.library: Library = open_peer(find_peer(message["backend"]), task)
        self.inputs = [self.library.make_input(keys) for keys in task.inputs]
        shapes_differ = any(keys.shape != task.inputs[0].shape for keys in task.inputs)
        # Where the calls differ in cost, only whole rotations through the inputs are timed.
        self.least_batch = len(self.inputs) if shapes_differ or task.stream else 1
        self.position = -1

    def call(self) -> object:
        self.position = (self.position + 1) % len(self.inputs)
        return self.library.unique(self.inputs[self.position])

    def answer(self, inputs: int | None) -> None:
        """Writes the first inputs' outputs to the shared memory, as docs/workers.md lays out."""
        at = 0
        capacities = [self.task.capacity(output) for output in OUTPUTS]
        for keys, original in zip(self.inputs[:inputs], self.task.inputs, strict=False):
            groups, outputs = self.library.output_bytes(self.library.unique(keys))
            header, at = at, at + GUARD
            sizes = []
            for output, capacity in zip(OUTPUTS, capacities, strict=True):
                data = outputs.get(output, memoryview(b""))
                if len(data) > capacity:
                    raise Failure(
                        "wrong", f"{output}: expected at most {capacity} bytes, got {len(data)}"
                    )
                sizes.append(len(data))
                if output in OPTIONAL_OUTPUTS and capacity == 0:
                    continue
                self.shared_outputs[at + GUARD : at + GUARD + len(data)] = data
                at += -(-capacity // GUARD) * GUARD + 2 * GUARD
            struct.pack_into("<q7Q", self.shared_outputs, header, groups, *sizes)
            if self.library.input_bytes(keys) != bytes(original.data):
                raise Failure("wrong", "the input was changed")

    def time_calls(self, seconds: float, flush_bytes: int) -> Message:
        """Makes calls for about `seconds`, and gives their number and the mean time of one."""
        self.library.check_timing()  # It is not checked on loading, as `verify` times nothing.
        self.time_batch(self.least_batch)  # As a warm-up.
        stopwatch = self.library.cold_stopwatch(flush_bytes) if flush_bytes else wall_seconds
        calls, total = 0, 0.0
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0 or calls == 0:
            if flush_bytes or self.cold:
                batch = self.least_batch
                total += sum(self.time_one(stopwatch) for _ in range(batch))
            else:
                # Growing batches keep the clock's own cost out of short calls.
                wanted = min(8 * calls, int(left * calls / total)) if calls else 0
                batch = (wanted // self.least_batch + 1) * self.least_batch
                total += self.time_batch(batch)
            calls += batch
        return {"ns": 1e9 * total / calls, "calls": self.least_batch + calls}

    def time_each_call(self, seconds: float) -> Message:
        self.time_batch(len(self.inputs))  # As a warm-up.
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < 2 or time.perf_counter() < end:
            times += [self.time_one(wall_seconds) for _ in self.inputs]
        cuts = statistics.quantiles(times, n=100, method="inclusive")
        return {"median_ns": 1e9 * cuts[49], "p99_ns": 1e9 * cuts[98]}

    def time_one(self, stopwatch: Stopwatch) -> float:
        if self.cold:
            heap.release_free_memory()
        return stopwatch(self.call)

    def time_batch(self, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            self.call()
        return time.perf_counter() - start

    def memory(self, calls: int) -> Message:
        """Measures the peak over the first `calls` inputs, and the time and route of the first."""
        times, routes = [], []

        def make_calls() -> object:
            for keys in self.inputs[:calls]:
                outputs = None  # One call's outputs are freed before the next.
                start = time.perf_counter_ns()
                outputs, route = self.library.unique_with_route(keys)
                times.append(time.perf_counter_ns() - start)
                routes.append(route)
            return outputs

        self.library.release_buffers()
        return {
            "peak_bytes": heap.peak_host_bytes(make_calls),
            "ns": times[0],
            "device_bytes": self.library.peak_device_bytes(make_calls),
            "scratch_bytes": 0,
            "route": routes[0],
        }


def describe_function() -> Message:
    about = (user_function().__doc__ or "").strip().partition("\n")[0] or "A Python function"
    reason = "" if util.find_spec("numpy") else "this Python has no numpy"
    backend = {"name": sys.argv[2], "description": about[:200], "device": "cpu", "reason": reason}
    return {"protocol": PROTOCOL, "backends": [backend]}


def version_of(module: str) -> str:
    """The version of the package that installed the module, or "" if no package did."""
    try:
        return metadata.version(module)
    except metadata.PackageNotFoundError:
        # The package has another name, such as tensorflow-cpu. Finding it is slow, because that
        # reads every installed package's list of files.
        packages = metadata.packages_distributions().get(module)
        return metadata.version(packages[0]) if packages else ""


def describe() -> Message:
    """Lists the backends. It does not import the peers' libraries, which would take seconds."""
    if serves_package():
        return {"protocol": PROTOCOL, "version": import_module("uniqbench").__version__}
    if sys.argv[1:]:
        return describe_function()
    backends = []
    for name, peer in find_peers().items():
        missing = [module for module in (peer.module, "numpy") if util.find_spec(module) is None]
        version = "" if peer.module in missing else version_of(peer.module)
        reason = f"this Python has no {missing[0]}" if missing else ""
        backends.append({"name": name, "reason": reason, "version": version})
    return {"protocol": PROTOCOL, "backends": backends}


class Server:
    def __init__(self) -> None:
        self.loaded: Loaded | None = None

    def handle(self, message: Message, files: list[int]) -> Message:
        op = message["op"]
        if op == "describe":
            return describe()
        if op in ("load", "unload"):
            self.loaded = None
            gc.collect()
            gc.freeze()  # Later collections skip the imported modules, which take milliseconds.
            if op == "unload":
                heap.release_free_memory()  # An idle worker should hold little memory.
                return {}
            self.loaded = Loaded(message, files)
            return {"heap": message["heap"]}
        if self.loaded is None:
            raise RuntimeError("nothing is loaded")
        if op in ("answer", "answer_as_timed"):
            self.loaded.answer(message.get("inputs"))
            return {}
        if op == "time":
            return self.loaded.time_calls(message["seconds"], message["flush_bytes"])
        if op == "time_each":
            return self.loaded.time_each_call(message["seconds"])
        if op == "memory":
            return self.loaded.memory(message["calls"])
        raise RuntimeError(f"unknown op {op}")

    def reply_to(self, message: Message, files: list[int]) -> Message:
        try:
            return self.handle(message, files) | {"status": "ok"}
        except Failure as failure:
            status, reason = failure.status, str(failure)
        except Exception as error:
            # PyTorch and CuPy report some failed allocations on the GPU as a RuntimeError, so only
            # the text shows the cause.
            no_memory = isinstance(error, MemoryError) or "out of memory" in str(error).lower()
            status = "out_of_memory" if no_memory else "crashed"
            reason = f"it threw: {type(error).__name__}: {error}"
        self.loaded = None
        return {"status": status, "reason": reason[:2000]}


def serve() -> None:
    gc.disable()  # A collection would count towards the time of some call.
    channel = socket.socket(fileno=SOCKET_FD)
    server = Server()
    while True:
        packet, files, _, _ = socket.recv_fds(channel, 1 << 16, 3)
        if not packet:
            return
        reply = server.reply_to(json.loads(packet), files)
        for file in files:
            os.close(file)
        channel.send(json.dumps(reply).encode())


if __name__ == "__main__":
    serve()
