"""Polars' unique or group_by. The inverse comes from a join of the keys with the groups."""

import os

from task import Task, decline_if

from libraries.base import Array, HostLibrary, Peer


class Polars(HostLibrary):
    orders: tuple[str, ...] = ("sorted", "first", "any")
    index_types = ("int32", "int64")
    nan_rules = ("merge",)
    missing_dtypes = ("float16", "bfloat16")

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        os.environ["POLARS_MAX_THREADS"] = str(task.thread_count)
        os.environ.setdefault("POLARS_THP", "1")  # Our library and NumPy use huge pages too.

    def check_timing(self) -> None:
        super().check_timing()
        started = self.module.thread_pool_size()
        decline_if(started != self.task.thread_count, f"it has started {started} threads")

    def from_bytes(self, keys: memoryview) -> Array:
        return self.module.Series("values", super().from_bytes(keys))

    def unique(self, keys: Array) -> dict[str, Array]:
        pl = self.module
        in_order = self.task.order == "first"
        if not self.task.outputs:
            values = keys.unique(maintain_order=in_order)
            return {"values": values.sort() if self.sorted else values}

        index = pl.Int32 if self.task.index_type == "int32" else pl.Int64
        rows = keys.to_frame()
        wanted = [pl.len().cast(index).alias("counts")] if self.counts else []
        if self.first_index:
            rows = rows.with_row_index("first_index")
            wanted.append(pl.col("first_index").min().cast(index))
        groups = rows.group_by("values", maintain_order=in_order).agg(wanted)
        groups = groups.sort("values") if self.sorted else groups
        outputs = {column.name: column for column in groups}
        if self.inverse:
            ids = groups.select("values", inverse=pl.int_range(pl.len(), dtype=index))
            joined = keys.to_frame().join(ids, on="values", how="left", maintain_order="left")
            outputs["inverse"] = joined["inverse"]
        return outputs


PEER = Peer("polars", Polars)
