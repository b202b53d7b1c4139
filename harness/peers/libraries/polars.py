"""Polars has two ways to an inverse: a join with the groups, and for sorted order a dense rank."""

import os

from task import Task, decline_if

from libraries.base import Array, HostLibrary


class Polars(HostLibrary):
    orders: tuple[str, ...] = ("sorted", "first", "any")
    index_types = ("int32", "int64")
    nan_rules = ("merge",)
    lacks = ("float16", "bfloat16")

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        os.environ["POLARS_MAX_THREADS"] = str(task.thread_count)
        os.environ.setdefault("POLARS_THP", "1")  # Huge pages, as ours and NumPy's have.

    def check_timing(self) -> None:
        super().check_timing()
        started = self.module.thread_pool_size()
        decline_if(started != self.task.thread_count, f"it has started {started} threads")

    def put(self, keys: memoryview) -> Array:
        return self.module.Series("values", super().put(keys))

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


class PolarsRank(Polars):
    """Faster than the join when there are many groups."""

    orders = ("sorted", "any")

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("inverse" not in task.outputs, "it is a way to the inverse")
        decline_if("first_index" in task.outputs, "it has no first index")

    def unique(self, keys: Array) -> dict[str, Array]:
        np = self.numpy
        ranks = keys.rank("dense")
        inverse = np.subtract(ranks.to_numpy(), 1, dtype=self.task.index_type, casting="unsafe")
        values = np.empty(ranks.max() or 0, self.task.dtype)
        values[inverse[::-1]] = keys.to_numpy()[::-1]  # From the back, so that the first stays.
        outputs = {"values": values, "inverse": inverse}
        if self.counts:
            outputs["counts"] = np.bincount(inverse).astype(self.task.index_type, copy=False)
        return outputs
