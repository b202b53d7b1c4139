"""pandas.factorize and numpy.bincount, or cheaper calls if no inverse is needed."""

from itertools import pairwise

from task import Failure, Keys, Task, decline_if

from libraries.base import Array, Peer, StringLibrary


class Pandas(StringLibrary):
    orders = ("sorted", "first", "any")
    nan_rules = ("merge",)
    missing_dtypes = ("float16", "bfloat16")
    keeps_bool_bytes = False

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("first_index" in task.outputs, "it has no first index")

    def make_input(self, keys: Keys) -> Array:
        """Strings become a Series of the type that this version of pandas chooses for text."""
        if self.task.dtype != "string":
            return super().make_input(keys)
        offsets, data = keys.split_strings()
        try:
            texts = [str(data[begin:end], "utf-8") for begin, end in pairwise(offsets.cast("q"))]
        except UnicodeDecodeError as error:
            raise Failure("unsupported", "its strings must be UTF-8") from error
        return self.module.Series(texts, dtype=None if texts else object)

    def offsets_and_data(self, strings: Array) -> tuple[memoryview, memoryview]:
        encoded = [text.encode() for text in strings.tolist()]
        offsets = self.numpy.cumsum([0, *map(len, encoded)], dtype="i8")
        return self.to_bytes(offsets), memoryview(b"".join(encoded))

    def unique(self, keys: Array) -> dict[str, Array]:
        if self.inverse:
            inverse, values = self.module.factorize(keys, sort=self.sorted, use_na_sentinel=False)
            counts = {"counts": self.numpy.bincount(inverse)} if self.counts else {}
            return {"values": values, "inverse": inverse} | counts
        if self.counts:
            tally = self.module.Series(keys, copy=False).value_counts(sort=False, dropna=False)
            tally = tally.sort_index() if self.sorted else tally
            values = (
                tally.index if self.task.dtype == "string" else tally.index.to_numpy(keys.dtype)
            )
            return {"values": values, "counts": tally.to_numpy()}
        values = self.module.unique(keys)
        if self.sorted and self.task.dtype == "string":
            return {"values": values.take(values.argsort())}
        return {"values": self.numpy.sort(values) if self.sorted else values}


PEER = Peer("pandas", Pandas)
