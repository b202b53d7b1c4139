"""Arrays of ranks 0 to 4 that are rich in repeats and in special values."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

INTEGERS = [f"{kind}{width}" for kind in "iu" for width in (1, 2, 4, 8)]
NUMBERS = ["?", *INTEGERS, "f2", "f4", "f8"]
TEXT = ["S1", "S3", "S9", "U1", "U2", "U5"]
TEMPORAL = ["M8[ns]", "m8[s]"]


def elements(dtype, nans):
    if dtype.kind == "f":
        info = np.finfo(dtype)
        special = [0.0, -0.0, np.inf, -np.inf, info.max, info.min, info.smallest_subnormal]
        special += [np.nan, -np.nan] * 2 * nans
        return st.sampled_from(special) | hnp.from_dtype(dtype, allow_nan=nans)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        return st.sampled_from([info.min, info.max, 0, 1]) | hnp.from_dtype(dtype)
    if dtype.kind in "Mm":  # The least int64 is NaT.
        return elements(np.dtype("i8"), nans).map(lambda ticks: np.int64(ticks).view(dtype))
    if dtype.kind == "S":
        return st.lists(st.sampled_from(b"\0ab\x80\xff"), max_size=dtype.itemsize).map(bytes)
    if dtype.kind == "U":
        return st.text("\0ab\xff\u0100\U0001f600", max_size=dtype.itemsize // 4)
    return st.booleans()


@st.composite
def arrays(draw, dtypes, nans=True, min_dims=0, min_side=0):
    dtype = np.dtype(draw(st.sampled_from(dtypes)))
    pool = np.array(draw(st.lists(elements(dtype, nans), min_size=1, max_size=8)), dtype)
    rank = draw(st.integers(min_dims, 4))
    shape = draw(
        st.lists(st.sampled_from([2, 3, 1, 4, 5, 2, 3, min_side]), min_size=rank, max_size=rank)
    )
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    array = pool[random.integers(len(pool), size=int(np.prod(shape)))].reshape(shape)
    if array.size > 0 and rank > 0:  # Whole slices repeat too, and one axis may be long.
        axis = draw(st.integers(0, rank - 1))
        length = draw(st.sampled_from([shape[axis], 9, 70, 700]))
        array = array.take(random.integers(shape[axis], size=length), axis)
    return array


def axes(array):
    return (
        st.none() if array.ndim == 0 else st.sampled_from([None, *range(-array.ndim, array.ndim)])
    )


def unaligned(array):
    raw = np.zeros(array.nbytes + 1, np.uint8)[1:]
    result = raw.view(array.dtype).reshape(array.shape)
    result[...] = array
    return result


def strided(array):
    return np.stack([array, array], -1)[..., 0]


def reversed_strides(array):
    return np.flip(np.flip(array).copy()) if array.ndim else array


def read_only(array):
    result = array.copy()
    result.flags.writeable = False
    return result


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def fortran(array):
    return array.copy(order="F")


LAYOUTS = [np.copy, unaligned, strided, reversed_strides, read_only, swapped, fortran]
layouts = st.sampled_from(LAYOUTS)
