"""pandas.factorize and numpy.bincount, or cheaper calls if no inverse is needed."""

from task import Task, decline_if

from libraries.base import Array, HostLibrary, Peer


class Pandas(HostLibrary):
    orders = ("sorted", "first", "any")
    nan_rules = ("merge",)
    missing_dtypes = ("float16", "bfloat16")
    keeps_bool_bytes = False

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("first_index" in task.outputs, "it has no first index")

    def unique(self, keys: Array) -> dict[str, Array]:
        if self.inverse:
            inverse, values = self.module.factorize(keys, sort=self.sorted, use_na_sentinel=False)
            counts = {"counts": self.numpy.bincount(inverse)} if self.counts else {}
            return {"values": values, "inverse": inverse} | counts
        if self.counts:
            tally = self.module.Series(keys, copy=False).value_counts(sort=False, dropna=False)
            tally = tally.sort_index() if self.sorted else tally
            return {"values": tally.index.to_numpy(keys.dtype), "counts": tally.to_numpy()}
        values = self.module.unique(keys)
        return {"values": self.numpy.sort(values) if self.sorted else values}


PEER = Peer("pandas", Pandas)
