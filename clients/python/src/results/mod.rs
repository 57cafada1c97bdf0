//! Decodes responses into results.

mod classes;

use game_analyzer::embed::proto::{self, batch_result::Outcome};
use prost::Message;
use pyo3::{IntoPyObjectExt, prelude::*, types::PyList};

use self::classes::{Dataclass, Enum, Field};
use crate::error::{bad_response, check_memory, exception};

type Object<'py> = PyResult<Bound<'py, PyAny>>;

static PLAYER: Enum = Enum::new("Player");
static SIDE: Enum = Enum::new("Side");
static GRADE: Enum = Enum::new("Grade");
static STAKES: Enum = Enum::new("Stakes");

/// An instance of the dataclass with this name, from the values of its fields in order.
macro_rules! instance {
    ($py:expr, $class:ident($($value:expr),+ $(,)?)) => {{
        static CLASS: Dataclass = Dataclass::new(stringify!($class));
        CLASS.instance($py, &[$($value.into_object($py)?),+])
    }};
}

/// A response of this RPC. For a stream of moves: the head or `None`, the moves, and how many remain.
#[pyfunction]
pub fn decode<'py>(py: Python<'py>, method: &str, response: &[u8]) -> Object<'py> {
    macro_rules! batch {
        ($response:ident.$head:ident, $moves:ident) => {{
            let it: proto::$response = parse(py, response)?;
            let (head, moves) = (optional(py, it.$head, $head)?, list(py, it.moves, $moves)?);
            (head, moves, it.remaining_move_count).into_bound_py_any(py)
        }};
    }
    match method {
        "Predict" => {
            let it: proto::PredictResponse = parse(py, response)?;
            required(py, it.prediction, prediction)
        }
        "BatchPredict" => results(py, parse(py, response)?),
        "Trace" => batch!(TraceResponse.prediction, played_move),
        "Review" => batch!(ReviewResponse.summary, reviewed_move),
        "TraceVariant" => batch!(TraceVariantResponse.outcome, played_move),
        "Explain" => explanation(py, parse(py, response)?),
        "ChooseMove" => chosen_move(py, parse(py, response)?),
        "Deal" => deal(py, parse(py, response)?),
        _ => Err(bad_response(py, format!("{method} has no decoder"))),
    }
}

fn results(py: Python<'_>, it: proto::BatchPredictResponse) -> Object<'_> {
    list(py, it.results, |py, result| {
        required(py, result.outcome, |py, outcome| match outcome {
            Outcome::Prediction(it) => prediction(py, it),
            Outcome::Failure(it) => exception(py, it, None),
        })
    })
}

fn explanation(py: Python<'_>, it: proto::ExplainResponse) -> Object<'_> {
    let prediction = required(py, it.prediction, prediction)?;
    let rows = list(py, it.rows, |py, row| integers(py, row.leads))?;
    let (blocks, fusions) = (list(py, it.blocks, block)?, list(py, it.fusions, fusion)?);
    instance!(py, Explanation(prediction, rows, blocks, fusions))
}

fn chosen_move(py: Python<'_>, it: proto::ChooseMoveResponse) -> Object<'_> {
    let prediction = required(py, it.prediction, prediction)?;
    let chosen = required(py, it.chosen_move, played_move)?;
    instance!(py, ChosenMove(chosen, prediction))
}

fn deal(py: Python<'_>, it: proto::DealResponse) -> Object<'_> {
    let prediction = required(py, it.prediction, prediction)?;
    instance!(py, Deal(integers(py, it.nums)?, prediction))
}

fn parse<M: Message + Default>(py: Python, response: &[u8]) -> PyResult<M> {
    check_memory(0)?;
    M::decode(response).map_err(|error| bad_response(py, error))
}

type Convert<'py, T> = fn(Python<'py>, T) -> Object<'py>;

fn required<'py, T>(py: Python<'py>, field: Option<T>, convert: Convert<'py, T>) -> Object<'py> {
    convert(
        py,
        field.ok_or_else(|| bad_response(py, "a field is missing"))?,
    )
}

fn optional<'py, T>(py: Python<'py>, field: Option<T>, convert: Convert<'py, T>) -> Object<'py> {
    field.map_or_else(|| Ok(py.None().into_bound(py)), |it| convert(py, it))
}

fn list<'py, T>(py: Python<'py>, items: Vec<T>, convert: Convert<'py, T>) -> Object<'py> {
    // `PyList::empty` would panic where Python has no memory for it.
    let list = py.get_type::<PyList>().call0()?.cast_into::<PyList>()?;
    for item in items {
        list.append(convert(py, item)?)?;
    }
    Ok(list.into_any())
}

fn integers(py: Python<'_>, items: Vec<i64>) -> Object<'_> {
    list(py, items, |py, it| it.into_object(py))
}

fn evaluation(py: Python<'_>, it: proto::Evaluation) -> Object<'_> {
    instance!(py, Evaluation(it.margin_if_left, it.margin_if_right))
}

fn outcome(py: Python<'_>, it: proto::Outcome) -> Object<'_> {
    let (winner, one, two) = (
        PLAYER.member(py, it.winner)?,
        it.player_one_score,
        it.player_two_score,
    );
    instance!(py, Outcome(winner, it.tied, it.margin, one, two))
}

fn prediction(py: Python<'_>, it: proto::Prediction) -> Object<'_> {
    instance!(
        py,
        Prediction(
            PLAYER.member(py, it.winner)?,
            it.tied,
            it.margin,
            it.player_one_score,
            it.player_two_score,
            PLAYER.member(py, it.next_player)?,
            SIDE.member(py, it.best_side)?,
            optional(py, it.evaluation, evaluation)?,
        )
    )
}

/// A `Move`, or its subclass with these further fields.
macro_rules! move_instance {
    ($py:expr, $it:expr, $class:ident($($more:expr),*)) => {
        instance!($py, $class(
            $it.ply,
            PLAYER.member($py, $it.player)?,
            SIDE.member($py, $it.side)?,
            $it.index,
            $it.value,
            $it.player_one_score,
            $it.player_two_score,
            optional($py, $it.evaluation, evaluation)?,
            $($more),*
        ))
    };
}

fn played_move(py: Python<'_>, it: proto::Move) -> Object<'_> {
    move_instance!(py, it, Move())
}

fn reviewed_move(py: Python<'_>, it: proto::ReviewedMove) -> Object<'_> {
    let played = (it.played_move).ok_or_else(|| bad_response(py, "a move is missing"))?;
    let (grade, stakes) = (GRADE.member(py, it.grade)?, STAKES.member(py, it.stakes)?);
    move_instance!(py, played, ReviewedMove(grade, it.points_lost, stakes))
}

fn summary(py: Python<'_>, it: proto::ReviewSummary) -> Object<'_> {
    instance!(
        py,
        ReviewSummary(
            required(py, it.before, prediction)?,
            required(py, it.after, prediction)?,
            required(py, it.player_one, player_summary)?,
            required(py, it.player_two, player_summary)?,
        )
    )
}

fn player_summary(py: Python<'_>, it: proto::PlayerSummary) -> Object<'_> {
    instance!(
        py,
        PlayerSummary(
            it.points_lost,
            it.best_count,
            it.mistake_count,
            it.blunder_count,
            it.decision_count,
        )
    )
}

fn block(py: Python<'_>, it: proto::Block) -> Object<'_> {
    instance!(py, Block(it.start, it.length, it.worth))
}

fn fusion(py: Python<'_>, it: proto::Fusion) -> Object<'_> {
    let [left, peak, right] = [it.left, it.peak, it.right].map(|it| required(py, it, block));
    instance!(py, Fusion(left?, peak?, right?))
}
