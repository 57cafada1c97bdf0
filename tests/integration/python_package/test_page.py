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


@pytest.mark.parametrize(
    "engine", ["polars", "DuckDB", pytest.param("Spark", marks=pytest.mark.slow)]
)
def test_a_recipe_turns_games_into_results(tmp_path, engine):
    nums = numbers(30_000)
    games = [nums[game : game + game % 9] for game in range(25_000)]
    ids = [7 * game for game in range(len(games))]
    pq.write_table(pa.table({"id": ids, "nums": games}), tmp_path / "games.parquet", 11_000)
    options = {"cwd": tmp_path, "env": os.environ | SPARK_ON_LOOPBACK, "timeout": 5 * TIMEOUT}
    subprocess.run([sys.executable, "-c", recipe(engine)], check=True, **options)
    margins = list(map(table.margin, games))
    expected = {"id": ids, "winner": [1 + (it < 0) for it in margins], "margin": margins}
    assert pq.read_table(tmp_path / "results.parquet").sort_by("id").to_pydict() == expected


@pytest.mark.parametrize("kind", [pa.decimal128(3, 2), pa.float64(), pa.float32()])
def test_duckdb_s_recipe_needs_no_cast_for_decimals(tmp_path, kind):
    games = pa.array([["1.10", "1.40", "0.20"], ["1", "2"]]).cast(pa.list_(kind))
    pq.write_table(pa.table({"id": [1, 2], "nums": games}), tmp_path / "games.parquet")
    subprocess.run([sys.executable, "-c", recipe("DuckDB")], check=True, cwd=tmp_path)
    results = pq.read_table(tmp_path / "results.parquet").to_pydict()
    assert results == {"id": [1, 2], "winner": [2, 1], "margin": [Decimal("-0.1"), 1]}


@pytest.mark.parametrize("engine", ["polars", "DuckDB"])
def test_a_recipe_shows_the_cause_of_a_bad_game(tmp_path, engine):
    pq.write_table(pa.table({"id": [1], "nums": [[1, None]]}), tmp_path / "games.parquet")
    command = [sys.executable, "-c", recipe(engine)]
    errors = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "INVALID_NUMBER: games[0]: nums[1] is null" in errors
    assert "TypeError" not in errors
