"""The examples of docs/python.md."""

import doctest
import os
import re
import subprocess
import sys
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import table
from documented import ROOT
from support import TIMEOUT, numbers

PAGE = (ROOT / "docs/python.md").read_text()
SPARK_ON_LOOPBACK = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_PYTHON": sys.executable,
    "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
}


def recipe(engine):
    return re.search(rf"^### {engine}$.*?^```python\n(.*?)^```", PAGE, re.M | re.S)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "clients/python/README.md"])
def test_the_sessions_print_what_the_page_shows(shared_server, page):
    blocks = re.findall(r"^```pycon\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    text = "\n".join(blocks).replace("localhost:50051", shared_server.address)
    test = doctest.DocTestParser().get_doctest(text, {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert attempted > failed == 0


ENGINES = ["polars", "DuckDB", pytest.param("Spark", marks=pytest.mark.slow)]


def results(engine, folder, games):
    """The recipe's columns but `id`, in the order of the games."""
    ids = [7 * game for game in range(len(games))]
    pq.write_table(pa.table({"id": ids, "nums": games}), folder / "games.parquet", 11_000)
    options = {"cwd": folder, "env": os.environ | SPARK_ON_LOOPBACK, "timeout": 5 * TIMEOUT}
    subprocess.run([sys.executable, "-c", recipe(engine)], check=True, **options)
    found = pq.read_table(folder / "results.parquet").sort_by("id").to_pydict()
    assert found.pop("id") == ids
    return found


@pytest.mark.parametrize("engine", ENGINES)
def test_a_recipe_turns_games_into_results(tmp_path, engine):
    nums = numbers(30_000)
    games = [nums[game : game + game % 9] for game in range(25_000)]
    margins = list(map(table.margin, games))
    expected = {"winner": [1 + (it < 0) for it in margins], "margin": margins}
    assert results(engine, tmp_path, games) == expected | {"error": [None] * len(games)}


@pytest.mark.parametrize("kind", [pa.decimal128(4, 3), pa.float64(), pa.float32()], ids=str)
@pytest.mark.parametrize("engine", ENGINES)
def test_a_recipe_takes_prices_nulls_and_bad_games(tmp_path, engine, kind):
    games = [["1.10", "1.40", "0.20"], None, ["1", None], ["0.125"], ["1", "2"]]
    found = results(engine, tmp_path, pa.array(games).cast(pa.list_(kind)))
    assert found["winner"] == [2, None, None, None, 1]
    assert found["margin"] == [Decimal("-0.1"), None, None, None, 1]
    errors = [
        None,
        None,
        "INVALID_NUMBER: nums[1] is null",
        "INVALID_NUMBER: nums[0] is 0.125",
        None,
    ]
    assert [it and it.split(",")[0] for it in found["error"]] == errors


@pytest.mark.parametrize("engine", ["polars", "DuckDB"])
def test_an_engine_shows_the_cause_of_an_error(tmp_path, engine):
    pq.write_table(pa.table({"id": [1], "nums": [[1, None]]}), tmp_path / "games.parquet")
    command = [sys.executable, "-c", recipe(engine).replace(', errors="null"', "")]
    errors = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "INVALID_NUMBER: games[0]: nums[1] is null" in errors
    assert "TypeError" not in errors
