"""A float32 or a float16 counts as it prints, in whatever container."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import gameanalyzer as ga
from support import TIMEOUT

TIE = [0.1, 0.3, 0.2]


def pd():
    return pytest.importorskip("pandas")


def pl():
    return pytest.importorskip("polars")


def dictionary(nums):
    return pa.DictionaryArray.from_arrays(np.arange(len(nums)), pa.array(nums))


def lists(values):
    return pa.ListArray.from_arrays([0, len(values)], values)


def tensors(nums):
    return pa.FixedShapeTensorArray.from_numpy_ndarray(np.array([nums]))


class Series:
    """As that of pandas 2, which has no Arrow interface."""

    def __init__(self, nums):
        self.dtype, self._nums = nums.dtype, nums

    def __array__(self, dtype=None, copy=None):
        return self._nums

    def __iter__(self):
        return iter(self._nums.tolist())


CONTAINERS = {
    "scalars": list,
    "memoryview": memoryview,
    "masked": np.ma.array,
    "no Arrow interface": Series,
    "Arrow": pa.array,
    "Arrow chunks": lambda it: pa.chunked_array([it[:1], it[1:]]),
    "Arrow dictionary": dictionary,
    "Arrow scalars": lambda it: list(pa.array(it)),
    "Arrow dictionary scalars": lambda it: list(dictionary(it)),
    "Arrow cell": lambda it: lists(pa.array(it))[0],
    "Arrow tensor": lambda it: tensors(it)[0],
    "Series": lambda it: pd().Series(it),
    "Series of Arrow": lambda it: pd().Series(pd().arrays.ArrowExtensionArray(pa.array(it))),
    "Series of a dictionary": lambda it: pd().arrays.ArrowExtensionArray(dictionary(it)),
    "polars": lambda it: pl().Series(it),
}
# Their libraries have these for float32 only.
WIDER = {
    "Arrow runs": lambda it: pc.run_end_encode(pa.array(it)),
    "Index": lambda it: pd().Index(it),
    "Categorical": lambda it: pd().Categorical(it),
    "categorical Series": lambda it: pd().Series(it, dtype="category"),
    "categorical Index": lambda it: pd().CategoricalIndex(it),
    "nullable": lambda it: pd().array(it, dtype="Float32"),
    "sparse": lambda it: pd().Series(pd().arrays.SparseArray(it)),
}
COLUMNS = {
    "memoryview": lambda it: memoryview(np.array([it])),
    "lists": lambda it: lists(pa.array(it)),
    "lists of a dictionary": lambda it: lists(dictionary(it)),
    "list views": lambda it: pa.ListViewArray.from_arrays([0], [len(it)], pa.array(it)),
    "tensors": tensors,
    "pandas": lambda it: pd().arrays.ArrowExtensionArray(lists(dictionary(it))),
    "polars": lambda it: pl().Series(lists(pa.array(it))),
}
LIMITS = {np.float32: 2**24, np.float16: 2**11}


@pytest.mark.parametrize(
    ("name", "dtype"),
    [(name, dtype) for name in CONTAINERS for dtype in LIMITS] + [(it, np.float32) for it in WIDER],
)
def test_a_container_gives_what_the_numpy_array_gives(name, dtype):
    wrap, tie = (CONTAINERS | WIDER)[name], np.array(TIE, dtype)
    assert ga.solve(wrap(tie)) == ga.solve(tie)
    assert ga.solve(wrap(tie)).tied
    assert ga.predict(wrap(tie)).tied
    assert ga.predict(wrap(np.array([1, 5, 2], dtype))).margin == -2
    with pytest.raises(ga.GameAnalyzerError, match=r"nums\[1\] is a float so large"):
        ga.predict(wrap(np.array([1, LIMITS[dtype]], dtype)))


@pytest.mark.parametrize("dtype", LIMITS)
@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_of_games_keeps_the_guard(name, dtype):
    assert ga.batch_predict(COLUMNS[name](np.array([1, 5, 2], dtype)))[0].margin == -2
    assert ga.batch_predict(COLUMNS[name](np.array(TIE, dtype)))[0].tied
    with pytest.raises(ga.GameAnalyzerError, match=r"nums\[1\] is a float so large"):
        ga.export(COLUMNS[name](np.array([1, LIMITS[dtype]], dtype)))


@pytest.mark.parametrize(
    ("absent", "nums", "printed"),
    [
        ("pyarrow", f"__import__('pandas').Series({TIE}, dtype='float32')", "True"),
        ("numpy", f"list(__import__('pyarrow').array({TIE}, 'float32'))", "TypeError"),
    ],
)
def test_a_missing_library_changes_no_answer(absent, nums, printed):
    pd()
    program = f"""
import sys
sys.modules[{absent!r}] = None
import gameanalyzer as ga
try:
    print(ga.solve({nums}).tied)
except TypeError:
    print("TypeError")
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=TIMEOUT).split() == [
        printed.encode()
    ]
