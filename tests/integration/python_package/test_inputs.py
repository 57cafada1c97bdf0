"""What counts as an array. The back ends share the code that reads them."""

import array
import ctypes
import re
from collections import deque
from decimal import Decimal
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gameanalyzer as ga
from support import numbers

NUMS = [3, 100, 7, 1, 0, 127, 9]
GAMES = [[1, 5, 2], [9, 7, 100], [4, 4, 8], [0, 127, 1]]
RAGGED = [[1, 5, 2], [], [4], [0, 127, 1, 9]]
DTYPES = [f"{order}{kind}{size}" for order in "<>" for kind in "iu" for size in (1, 2, 4, 8)]
DTYPES += ["<f2", "<f4", ">f4", "<f8", ">f8", "g", "O"]
BOOLEANS = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1], pa.int8()))


class Capsule:
    """A column that can be read only through the PyCapsule interface."""

    def __init__(self, column):
        self.__arrow_c_stream__ = pa.chunked_array([column]).__arrow_c_stream__


def read(nums, backend=ga):
    """The numbers, as the solver received them."""
    return [move.value for move in sorted(backend.trace(nums), key=lambda move: move.index)]


def read_many(games, backend=ga):
    rows = backend.export(games).sort_by("index").to_pylist()
    return sorted((row["game"], row["index"], row["value"]) for row in rows)


ARRAYS = {
    "tuple": lambda: tuple(NUMS),
    "iterator": lambda: iter(NUMS),
    "deque": lambda: deque(NUMS),
    "array": lambda: array.array("H", NUMS),
    "ctypes": lambda: (ctypes.c_int32 * 7)(*NUMS),
    "scalars": lambda: [
        np.int8(3),
        100.0,
        Decimal("7.0"),
        Fraction(1),
        np.float32(0),
        pa.scalar(127),
        9,
    ],
    **{f"numpy {it}": lambda it=it: np.array(NUMS, dtype=it) for it in DTYPES},
    "reversed": lambda: np.array(NUMS[::-1])[::-1],
    "strided": lambda: np.array([NUMS, NUMS], dtype=">i2").T.copy()[:, 1],
    "unaligned": lambda: np.frombuffer(b"\0" + np.array(NUMS).tobytes(), np.int64, offset=1),
    "unmasked": lambda: np.ma.array(NUMS),
    "pandas": lambda: pd.Series(NUMS, index=range(7, 0, -1)),
    "pandas nullable": lambda: pd.Series(NUMS, dtype="UInt8"),
    "pandas objects": lambda: pd.Series(NUMS, dtype=object),
    "pandas categories": lambda: pd.Series(NUMS, dtype="category"),
    "polars": lambda: pl.concat([pl.Series(NUMS[:2]), pl.Series(NUMS[2:])], rechunk=False),
    "polars 128": lambda: pl.Series(NUMS, dtype=pl.Int128),
    "arrow sliced": lambda: pa.array([None, *NUMS, None], pa.int16())[1:-1],
    "arrow chunked": lambda: pa.chunked_array([NUMS[:3], [], NUMS[3:]]),
    "arrow dictionary": lambda: pa.array(NUMS).dictionary_encode(),
    "arrow cell": lambda: pa.array([NUMS])[0],
    "capsule": lambda: Capsule(pa.array(NUMS, pa.float32())),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_is_read_in_order(backend, name):
    assert read(ARRAYS[name](), backend) == NUMS
    assert backend.solve(ARRAYS[name]()) == ga.solve(NUMS)


COLUMNS = {
    "generators": (RAGGED, lambda: (iter(game) for game in RAGGED)),
    "arrays": (RAGGED, lambda: [np.array(game) for game in RAGGED]),
    "2-D": (GAMES, lambda: np.array(GAMES, dtype=">u2")),
    "by column": (GAMES, lambda: np.asfortranarray(GAMES)),
    "2-D reversed": (GAMES, lambda: np.flip(np.flip(GAMES).copy())),
    "no columns": ([[], []], lambda: np.zeros((2, 0), int)),
    "no rows": ([], lambda: np.zeros((0, 3), int)),
    "list": (RAGGED, lambda: Capsule(pa.array([None, [None], *RAGGED, [None]])[2:-1])),
    "large list": (RAGGED, lambda: Capsule(pa.array(RAGGED, pa.large_list(pa.int8())))),
    "fixed list": (GAMES, lambda: pa.array([[0] * 3, *GAMES], pa.list_(pa.int64(), 3))[1:]),
    "list view": (RAGGED, lambda: pa.array(RAGGED, pa.list_view(pa.int64()))),
    "untyped": ([[], []], lambda: pa.array([[], []])),
    "chunked": (RAGGED, lambda: pa.chunked_array([RAGGED[:1], [], RAGGED[1:]])),
    "pandas": (RAGGED, lambda: pd.Series(RAGGED)),
    "polars": (RAGGED, lambda: pl.Series([[7], *RAGGED])[1:]),
    "polars array": (GAMES, lambda: pl.Series(GAMES, dtype=pl.Array(pl.UInt32, 3))),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_many_games_are_read_in_order(backend, name):
    games, column = COLUMNS[name]
    cells = [(game, *cell) for game, nums in enumerate(games) for cell in enumerate(nums)]
    assert read_many(column(), backend) == cells
    margins = backend.export(column(), content="result")["margin"].to_pylist()
    assert margins == [ga.predict(nums).margin for nums in games]


def test_long_arrays_are_read_whole():
    nums = numbers(260_000)
    expected, solution = ga.predict(nums), ga.solve(nums)
    assert solution.margin == expected.margin
    for column in [np.array(nums), pa.array(nums), pa.chunked_array([nums[:9], nums[9:]])]:
        assert (ga.predict(column), ga.solve(column)) == (expected, solution)
    assert ga.solve(np.array(nums, dtype=float)) == solution
    for width in [13, 130_000]:
        rows = np.array(nums).reshape(-1, width)
        assert ga.batch_predict(rows) == ga.batch_predict(rows.tolist())


@pytest.mark.parametrize(
    ("nums", "cause"),
    [
        ([0.5, "1,5"], "is not a decimal"),
        ([1, Fraction(1, 3)], "is not a decimal"),
        ([1, Decimal("1e-39")], "has more than 38 decimal places"),
        (np.array([1, np.nan]), "is NaN"),
        ([1, -np.inf], "is -inf"),
        ([1, 2.0**53], "is a float so large"),
        (np.array([1, -(2**24)], np.float32), "is a float so large"),
        ([1, np.float32(123_456_789)], "is a float so large"),
        (np.array([2047, -2049], np.float16), "is a float so large"),
        ([1, None], "is null"),
        (pa.array([1, None]), "is null"),
        (pl.Series([1, None]), "is null"),
        (pd.Series([1, None], dtype="Int64"), "is null"),
        (np.ma.array([1, 2], mask=[0, 1]), "must be a number, not MaskedConstant"),
        ([1, True], "must be a number, not bool"),
        ([1, np.True_], "must be a number, not bool"),
        ([1, 2j], "must be a number, not complex"),
        ([1, np.timedelta64(2, "ns")], "must be a number, not timedelta64"),
        ([1, [2]], "must be a number, not list"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_bad_number_is_named_by_its_game_and_place(nums, cause):
    cause = re.escape(f"nums[1] {cause}")
    with pytest.raises(ga.GameAnalyzerError, match=f"^INVALID_NUMBER: {cause}") as raised:
        ga.predict(nums)
    assert ga.batch_predict([nums, [1]]) == [raised.value, ga.predict([1])]
    with pytest.raises(ga.GameAnalyzerError, match=rf"^INVALID_NUMBER: games\[2\]: {cause}"):
        ga.export([[1], [], nums])


@pytest.mark.parametrize(
    "nums",
    [np.array([1, 2**63], np.uint64), pa.array([1, 2**64 - 1], pa.uint64()), [1, -(2**63) - 1]],
)
def test_an_integer_past_64_bits_is_not_wrapped(nums):
    assert read(nums) == [int(str(it)) for it in nums]
    with pytest.raises(ga.GameAnalyzerError, match=r"^SCORE_OVERFLOW: "):
        ga.predict(nums)


@pytest.mark.parametrize(
    ("games", "message"),
    [
        (np.array([[1, 2], [3, 4], [5, np.inf]]), "nums[1] is inf"),
        (pa.chunked_array([[[1]], [[], [3, None]]]), "nums[1] is null"),
        (pa.array([[9], [1], [], [2**63]], pa.list_(pa.uint64()))[1:], "the absolute values"),
        (pa.array([[1], [], [3, None]], pa.list_(pa.decimal128(9, 2))), "nums[1] is null"),
        (pa.array([[1], [], [10**20]], pa.list_(pa.decimal128(38, 2))), "the absolute values"),
        (pd.Series([[1], [], [np.float16(4096), 2]]), "nums[0] is a float so"),
        (pd.Series([[1], [], [1.0, np.uint64(2**64 - 1)]]), "the absolute values"),
        (pd.Series([[1], [], [1.0, True]]), "nums[1] must be a number"),
        (pd.Series([[1], [], np.ma.array([1, 2], mask=[0, 1])]), "nums[1] must be a number"),
        (pa.ListArray.from_arrays([0, 0, 0, 1], BOOLEANS), "nums[0] must be a number"),
        ([[1], [], BOOLEANS], "nums[0] must be a number"),
        ([[1], [], pd.Series([pd.Period("2020-01-01")])], "nums[0] must be a number"),
    ],
)
def test_a_bad_cell_of_a_column_is_named(games, message):
    with pytest.raises(ga.GameAnalyzerError, match=re.escape(f"games[2]: {message}")) as raised:
        ga.export(games, content="result")
    assert raised.value.game == 2


@pytest.mark.parametrize(
    ("nums", "margin"),
    [
        ([0.1, 0.3], "0.2"),
        (np.array([0.1, 0.3], np.float32), "0.2"),
        ([np.float32(0.1), 1e-7], "0.0999999"),
        ([1e22, 1], "9999999999999999999999"),
        (np.array([2**64 - 1, 1], np.uint64), str(2**64 - 2)),
        ([10**37, "0"], "1e37"),
        (pa.array([Decimal("1.25"), Decimal("9.99")]), "8.74"),
        (pl.Series(["1.25", "9.99"]), "8.74"),
    ],
)
def test_solve_takes_a_number_as_it_prints(nums, margin):
    assert ga.solve(nums).margin == Decimal(margin)


@pytest.mark.parametrize(("dtype", "bits"), [(np.float64, 53), (np.float32, 24)])
def test_solve_prints_a_float_as_python_does_also_between_two_decimals(dtype, bits):
    mantissas = np.random.default_rng(1).integers(2 ** (bits - 1), 2**bits, 40)
    for shift in range(-4, 12):
        for number in (mantissas / 2.0**shift).astype(dtype):
            assert ga.solve(np.array([number])).margin == Decimal(str(number))


@pytest.mark.parametrize(
    "bad", [np.nan, None, "", "1" * 101, "\ud800", Decimal("NaN"), 1e-39, True], ids=ascii
)
def test_solve_names_the_place_of_a_bad_number(bad):
    with pytest.raises(ga.GameAnalyzerError, match=r"^INVALID_NUMBER: nums\[9000\] "):
        ga.solve([1] * 9000 + [bad])


@pytest.mark.parametrize(
    "value",
    [
        "152",
        b"152",
        bytearray(3),
        {1: 5},
        {1, 5},
        7,
        None,
        np.array(7),
        np.datetime64("2020-01-01"),
        pd.DataFrame({0: [1]}),
        pl.DataFrame({"a": [1]}),
        pa.table({"a": [1]}),
    ],
    ids=lambda it: type(it).__name__,
)
def test_what_is_no_array_is_refused(value):
    for call in [ga.predict, ga.solve]:
        with pytest.raises(TypeError, match=r"^nums must be an array of numbers, not "):
            call(value)
    with pytest.raises(TypeError, match=r"^games must be a sequence of arrays, not "):
        ga.batch_predict(value)


def test_played_takes_letters_words_and_sides():
    for played in ["rL", ["R", "left"], [ga.Side.RIGHT, ga.Side.LEFT], pa.array(["right", "left"])]:
        assert [move.index for move in ga.review(NUMS, played)] == [6, 0]
    assert ga.batch_predict(GAMES[:2], pl.Series(["R", ""]))[0] == ga.predict(GAMES[0], "R")
    for played, found in [([""], "1"), (iter(str, None), "more")]:
        with pytest.raises(ValueError, match=f"each of the 4 games, but has {found}"):
            ga.batch_predict(GAMES, played)
    with pytest.raises(TypeError, match="played must be a sequence with the moves of each game"):
        ga.batch_predict(GAMES, "LLLL")
    with pytest.raises(TypeError, match="seed must be an integer, not float"):
        ga.deal(seed=1.5)


def test_a_damaged_column_is_refused():
    offsets = np.array([0, 1, 2, 3], np.int32)
    column = pa.ListArray.from_arrays(pa.array(offsets), pa.array([1, 2, 3]))
    offsets[1] = 10**9
    with pytest.raises(ValueError, match="damaged offsets"):
        ga.export(column)

    class Mislabelled:
        def __arrow_c_stream__(self):
            return pa.int64().__arrow_c_schema__()

    class Spent:
        def __arrow_c_array__(self, capsules=pa.array([1]).__arrow_c_array__()):  # noqa: B008
            return capsules

    assert ga.predict(Spent()).margin == 1
    for value in [Mislabelled(), Spent()]:
        with pytest.raises(TypeError):
            ga.predict(value)


@pytest.mark.parametrize("call", [ga.predict, ga.solve, ga.batch_predict, ga.export])
def test_a_stream_of_the_wrong_type_is_left_unread(call):
    class Chunks:
        """A column that can be read once, as nanoarrow and arro3 have."""

        def __init__(self):
            self.chunks = [pa.array([True])]

        def __arrow_c_schema__(self):
            return pa.bool_().__arrow_c_schema__()

        def __arrow_c_stream__(self, requested_schema=None):
            return pa.chunked_array([self.chunks.pop()]).__arrow_c_stream__()

        def __iter__(self):
            return self

        def __next__(self):
            return self.chunks.pop()

    tables, chunks = duckdb.connect().sql("SELECT [1, 5, 2] nums").to_arrow_reader(), Chunks()
    with pytest.raises(TypeError, match="not RecordBatchReader; pass one column"):
        call(tables)
    with pytest.raises(TypeError, match="not Chunks, an Arrow stream of another type"):
        call(chunks)
    assert (tables.read_all().num_rows, len(chunks.chunks)) == (1, 1)
