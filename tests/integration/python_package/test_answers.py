"""Each function on each back end, against the plain table and against the bare stubs."""

import dataclasses
import pickle
from decimal import Decimal
from fractions import Fraction
from typing import get_args

import grpc
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gameanalyzer as ga
import table
from gameanalyzer import _arguments
from gameanalyzer.v1 import game_analyzer_pb2 as pb
from gameanalyzer.v1.game_analyzer_pb2_grpc import GameAnalyzerStub
from support import numbers

GAME = [1, 5, 233, 7]
games = st.one_of(
    st.lists(st.integers(-2, 2), max_size=40),
    st.lists(st.integers(-(2**38), 2**38), max_size=40),
    st.lists(st.integers(-(2**59), 2**59), max_size=15),
)


@st.composite
def positions(draw):
    nums = draw(games)
    return nums, draw(st.lists(st.sampled_from(["left", "right"]), max_size=len(nums)))


def facts(move):
    scores = move.player_one_score, move.player_two_score
    return move.index, scores, dataclasses.astuple(move.evaluation)


def line(solution):
    return [move.side for move in solution.moves()]


@given(positions())
def test_a_trace_is_optimal_and_ends_as_predicted(backend, position):
    nums, played = position
    stream = backend.trace(nums, played, evaluate=True)
    moves, prediction = list(stream), backend.predict(nums, played)
    replay = list(table.replay(nums, played + [move.side for move in moves]))
    assert len(replay) == len(nums)
    assert list(map(facts, moves)) == replay[len(played) :]
    for ply, move in enumerate(moves, len(played) + 1):
        assert (move.ply, move.player, move.value) == (ply, 2 - ply % 2, nums[move.index])
        assert prediction.margin == (max if move.player == 1 else min)(facts(move)[2])
    one, two = replay[-1][1] if nums else (0, 0)
    first = (moves[0].player, moves[0].side, moves[0].evaluation) if moves else (None,) * 3
    expected = ga.Prediction(1 if one >= two else 2, one == two, one - two, one, two, *first)
    assert prediction == stream.prediction == expected


@given(positions())
def test_a_review_grades_by_the_table(backend, position):
    nums, played = position
    review = backend.review(nums, played)
    moves = list(review)
    assert list(map(facts, moves)) == list(table.replay(nums, played))
    for move in moves:
        margins = facts(move)[2]
        best, got = (max if move.player == 1 else min)(margins), margins[move.side == "right"]
        assert move.points_lost == abs(best - got) // 2
        is_decisive = (best < 0) != (got < 0)
        assert move.grade == ("best" if got == best else "blunder" if is_decisive else "mistake")
    assert review.summary.player_two.points_lost == sum(move.points_lost for move in moves[1::2])
    assert review.summary.before.margin == table.margin(nums)


@given(st.lists(games, max_size=30))
def test_many_games_get_what_each_gets_alone(backend, many):
    predictions = backend.batch_predict(many)
    assert [it.margin for it in predictions] == list(map(table.margin, many))
    assert predictions == list(map(ga.predict, many))
    names = ["winner", "tied", "margin", "player_one_score", "player_two_score"]
    assert backend.export(many, content="result").to_pylist() == [
        {"game": game, "best_side": it.best_side or "none"} | {n: getattr(it, n) for n in names}
        for game, it in enumerate(predictions)
    ]


@given(st.lists(positions(), max_size=4))
def test_an_export_has_the_moves_of_trace_and_review(backend, many):
    nums, played = [it[0] for it in many], [it[1] for it in many]
    for content, stream in [("line", ga.trace), ("review", ga.review)]:
        rows = backend.export(nums, played, content=content).to_pylist()
        expected = [(game, m.ply, m.index) for game, it in enumerate(many) for m in stream(*it)]
        assert [(row["game"], row["ply"], row["index"]) for row in rows] == expected
    margins = backend.export(nums, played, content="result")["margin"].to_pylist()
    assert margins == [it.margin for it in backend.batch_predict(nums, played)]
    assert margins == [ga.predict(*it).margin for it in many]


@given(
    st.lists(
        st.integers(-(10**30), 10**30)
        | st.decimals(-1000, 1000, places=4)
        | st.decimals(-1000, 1000, places=2).map(str)
        | st.integers(-(10**6), 10**6).map(lambda thousandths: thousandths / 1000),
        max_size=20,
    )
)
def test_solve_is_exact(backend, nums):
    solution, exact = backend.solve(iter(nums)), [Fraction(str(it)) for it in nums]
    assert Fraction(solution.margin) == table.margin(exact)
    scores = [(0, 0), *(scores for _, scores, _ in table.replay(exact, line(solution)))]
    assert len(scores) - 1 == solution.number_count == len(nums)
    assert scores[-1] == (Fraction(solution.player_one_score), Fraction(solution.player_two_score))


@given(games)
def test_explain_has_the_table(backend, nums):
    leads, ends = table.leads(nums), range(len(nums) + 1)
    assert backend.explain(nums).rows == [[leads[i, j] for j in ends[i + 1 :]] for i in ends[:-1]]


@given(games.filter(len))
def test_a_circle_opens_where_it_gains_most(backend, nums):
    best = max(it - table.margin(nums[i + 1 :] + nums[:i]) for i, it in enumerate(nums))
    stream = backend.trace_variant(nums, shape="circle")
    last = list(stream)[-1]
    assert stream.outcome.margin == last.player_one_score - last.player_two_score == best


def agrees(result, message):
    """Whether each field of a result is the message's field of that name."""
    for field in dataclasses.fields(result):
        value, holder = getattr(result, field.name), message
        name = "chosen_move" if field.name == "move" else field.name
        if not hasattr(holder, name):
            holder = message.played_move
        other = getattr(holder, name)
        if enum := holder.DESCRIPTOR.fields_by_name[name].enum_type:
            assert enum.values_by_number[other].name.endswith(f"_{value.name}")
        elif dataclasses.is_dataclass(value):
            assert agrees(value, other)
        elif name in ("blocks", "fusions"):
            assert all(agrees(*pair) for pair in zip(value, other, strict=True))
        else:
            assert value == ([row.leads for row in other] if name == "rows" else other)
    return True


def test_results_have_the_fields_of_the_messages(backend, shared_server):
    nums, played = numbers(11, bound=99), "RLLRRLRL"
    game = {"nums": nums, "played": [1 + (side == "R") for side in played]}
    with grpc.insecure_channel(shared_server.address) as channel:
        stub = GameAnalyzerStub(channel)
        assert agrees(backend.explain(nums), stub.Explain(pb.ExplainRequest(nums=nums)))
        for seed in [0, 1, 2, 3, 2**64 - 1]:
            chosen = stub.ChooseMove(
                pb.ChooseMoveRequest(**game, level="LEVEL_BEGINNER", seed=seed)
            )
            assert agrees(backend.choose_move(nums, played, level="beginner", seed=seed), chosen)
        puzzle = {"length": 9, "max_value": 30, "seed": 7}
        dealt = stub.Deal(pb.DealRequest(**puzzle, difficulty="DIFFICULTY_HARD"))
        assert agrees(backend.deal(**puzzle, difficulty="hard"), dealt)

        [response] = stub.Review(pb.ReviewRequest(**game, batch_size=99))
        review = backend.review(nums, played)
        assert agrees(review.summary, response.summary)
        assert all(agrees(*pair) for pair in zip(review, response.moves, strict=True))
        request = pb.TraceVariantRequest(nums=nums, player_two="STRATEGY_GREEDY", outcome_only=True)
        variant = backend.trace_variant(nums, player_two="greedy", outcome_only=True)
        assert agrees(variant.outcome, next(stub.TraceVariant(request)).outcome)
        assert list(variant) == []


def test_the_package_covers_the_proto():
    for method in pb.DESCRIPTOR.services_by_name["GameAnalyzer"].methods:
        name = "".join(f"_{it.lower()}" if it.isupper() else it for it in method.name)[1:]
        name = name.removesuffix("_decimal")
        assert all(getattr(owner, name).__doc__ for owner in [ga, ga.Client, ga.AsyncClient])
    for name, enum in pb.DESCRIPTOR.enum_types_by_name.items():
        words = [value.name.split("_", 1)[1].lower() for value in enum.values[1:]]
        if hasattr(ga, name):
            assert [member.name.lower() for member in getattr(ga, name)] == words
        else:
            assert list(get_args(getattr(_arguments, name))) == words


def test_a_stream_may_skip_moves_and_be_read_in_pieces(backend):
    nums = numbers(2_500)
    moves = list(ga.trace(nums))
    stream = backend.trace(nums, resume_after_ply=400)
    first = next(iter(stream))
    assert [first, *stream] == moves[400:]
    assert list(stream) == []
    review = backend.review(nums, [move.side for move in moves], summary_only=True)
    assert (review.summary.player_one.best_count, list(review)) == (1_250, [])


def test_the_runs_of_several_responses_are_the_line(backend):
    # Both arms of a V make many runs.
    arms = numbers(200_000)
    nums = sorted(arms[::2], reverse=True) + sorted(arms[1::2])
    solution = backend.solve(nums)
    assert len(solution.run_lengths) > 2**16
    assert line(solution) == ga.export([nums])["side"].to_pylist()


def test_more_games_than_a_request_holds_keep_their_indexes(backend):
    many = [[game, 1, -game % 7] for game in range(20_001)]
    margins = list(map(table.margin, many))
    assert [it.margin for it in backend.batch_predict(many)] == margins
    results = backend.export(many, content="result")
    assert results.schema == ga.export([], content="result").schema
    assert results.schema.field(0) == pa.field("game", pa.int32(), nullable=False)
    assert results["margin"].to_pylist() == margins
    assert results["game"].to_pylist() == list(range(len(many)))
    assert backend.export(many)["game"].to_pylist()[-4:] == [19_999, 20_000, 20_000, 20_000]

    many[10_003] = [2**63 - 1, 1]
    assert backend.batch_predict(many)[10_003].reason == "SCORE_OVERFLOW"
    for content in ["result", "line"]:
        with pytest.raises(ga.GameAnalyzerError, match=r"^SCORE_OVERFLOW: games\[10003\]: the abs"):
            backend.export(many, content=content)


@pytest.mark.parametrize(
    ("reason", "call"),
    [
        ("SCORE_OVERFLOW", lambda it: it.predict([2**63 - 1, 1])),
        ("SCORE_OVERFLOW", lambda it: it.solve([10**5000])),
        ("SCORE_OVERFLOW", lambda it: it.solve([Decimal("1e999999999")])),
        ("TOO_MANY_MOVES", lambda it: it.trace([1], "LL")),
        ("TOO_MANY_MOVES", lambda it: it.export([[1]], ["LL"], content="result")),
        ("INVALID_SIDE", lambda it: it.review(GAME, "LX")),
        ("INVALID_SIDE", lambda it: it.export([GAME], [[1]])),
        ("UNKNOWN_ALGORITHM", lambda it: it.predict(GAME, algorithm="fast")),
        ("TOO_LARGE_FOR_ALGORITHM", lambda it: it.predict(range(25), algorithm="minimax")),
        ("TOO_LARGE_FOR_ALGORITHM", lambda it: it.explain(range(501))),
        ("INVALID_RESUME_PLY", lambda it: it.trace(GAME, resume_after_ply=5)),
        ("INVALID_RESUME_PLY", lambda it: it.trace(GAME, resume_after_ply=2**32)),
        ("INVALID_NUMBER", lambda it: it.solve(["1,5"])),
        ("UNKNOWN_CONTENT", lambda it: it.export([GAME], content="all")),
        ("UNKNOWN_LEVEL", lambda it: it.choose_move(GAME, level="expert")),
        ("GAME_OVER", lambda it: it.choose_move([1], "L")),
        ("INVALID_DEAL", lambda it: it.deal(length=7)),
        ("INVALID_DEAL", lambda it: it.deal(seed=-1)),
        ("UNKNOWN_VARIANT", lambda it: it.trace_variant(GAME, shape="square")),
        ("DEADLINE_EXCEEDED", lambda it: it.predict(GAME, timeout=0)),
    ],
)
def test_an_error_is_the_same_everywhere(backend, reason, call):
    with pytest.raises(ga.GameAnalyzerError) as here:
        call(ga)
    with pytest.raises(ga.GameAnalyzerError) as there:
        call(backend)
    assert there.value == here.value
    codes = {"SCORE_OVERFLOW": "OUT_OF_RANGE", "DEADLINE_EXCEEDED": "DEADLINE_EXCEEDED"}
    assert (here.value.reason, here.value.code.name) == (
        reason,
        codes.get(reason, "INVALID_ARGUMENT"),
    )


def test_numbers_that_break_off_get_no_answer(backend):
    def nums():
        yield from range(20_000)
        raise failure

    for failure in [OSError("the disk failed"), grpc.RpcError(), KeyboardInterrupt()]:
        with pytest.raises(type(failure)) as raised:
            backend.solve(nums())
        assert raised.value is failure


def test_results_print_compare_and_pickle(backend):
    review = backend.review(GAME, "RRLL")
    printable = [backend.predict(GAME), backend.deal(), backend.choose_move(GAME), review.summary]
    printable += [*review, *backend.trace(GAME), backend.trace_variant(GAME).outcome]
    for result in printable:
        assert eval(repr(result), vars(ga)) == result
    others = [backend.explain(GAME), backend.solve(GAME), *backend.batch_predict([[1]], ["LL"])]
    for result in printable + others:
        stored = pickle.dumps(result)
        assert pickle.loads(stored) == result != printable[0 if result is not printable[0] else 1]
        assert b"gameanalyzer._" not in stored
    with pytest.raises(dataclasses.FrozenInstanceError):
        printable[0].margin = 0
