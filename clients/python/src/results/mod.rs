//! Decodes responses into results.

mod classes;

use game_analyzer::embed::proto::{self, batch_result::Outcome};
use game_analyzer::embed::{self, with_point};
use prost::Message;
use pyo3::types::{PyInt, PyList, PyString, PyType};
use pyo3::{IntoPyObjectExt, prelude::*, sync::PyOnceLock};

use self::classes::{Dataclass, Enum, Field};
use crate::error::{bad_response, check_memory, exception};

type Object<'py> = PyResult<Bound<'py, PyAny>>;
type Convert<'py, T> = fn(Decoder<'py>, T) -> Object<'py>;

/// Solving so many numbers needs no release of the GIL.
const SHORT_LIST: usize = 1_000;

static PLAYER: Enum = Enum::new("Player");
static SIDE: Enum = Enum::new("Side");
static GRADE: Enum = Enum::new("Grade");
static STAKES: Enum = Enum::new("Stakes");

/// An instance of the dataclass with this name, from the values of its fields in order.
macro_rules! instance {
    ($to:expr, $class:ident($($value:expr),+ $(,)?)) => {{
        static CLASS: Dataclass = Dataclass::new(stringify!($class));
        CLASS.instance($to.py, [$($value.into_object($to.py)?),+])
    }};
}

/// An `Outcome` or its subclass, with these further fields.
macro_rules! outcome_instance {
    ($to:expr, $it:expr, $class:ident($($more:expr),*)) => {
        instance!($to, $class(
            PLAYER.member($to.py, $it.winner)?,
            $it.tied,
            $to.figure($it.margin)?,
            $to.figure($it.player_one_score)?,
            $to.figure($it.player_two_score)?,
            $($more),*
        ))
    };
}

/// A `Move` or its subclass, with its evaluation and any further fields.
macro_rules! move_instance {
    ($to:expr, $it:expr, $class:ident($($more:expr),*)) => {
        instance!($to, $class(
            $it.ply,
            PLAYER.member($to.py, $it.player)?,
            SIDE.member($to.py, $it.side)?,
            $it.index,
            $to.figure($it.value)?,
            $to.figure($it.player_one_score)?,
            $to.figure($it.player_two_score)?,
            $($more),*
        ))
    };
}

/// A response of this RPC, for a game of so many decimal places.
/// For a stream of moves: the head or `None`, the moves, and how many remain.
#[pyfunction]
pub fn decode<'py>(py: Python<'py>, method: &str, response: &[u8], places: u8) -> Object<'py> {
    let to = Decoder { py, places };
    macro_rules! batch {
        ($response:ident.$head:ident, $moves:ident) => {{
            let it: proto::$response = parse(py, response)?;
            let (head, moves) = (to.optional(it.$head, $head)?, to.list(it.moves, $moves)?);
            (head, moves, integer(py, it.remaining_move_count.into())?).into_bound_py_any(py)
        }};
    }
    match method {
        "Predict" => {
            let it: proto::PredictResponse = parse(py, response)?;
            to.required(it.prediction, prediction)
        }
        "Trace" => batch!(TraceResponse.prediction, played_move),
        "TraceDecimal" => batch!(TraceDecimalResponse.solution, decimal_move),
        "Review" => batch!(ReviewResponse.summary, reviewed_move),
        "TraceVariant" => batch!(TraceVariantResponse.outcome, played_move),
        "Explain" => explanation(to, parse(py, response)?),
        "ChooseMove" => chosen_move(to, parse(py, response)?),
        "Deal" => deal(to, parse(py, response)?),
        _ => Err(bad_response(py, format!("{method} has no decoder"))),
    }
}

/// The prediction for a short list of plain integers, without a request. `None` leaves all else, errors too, to that.
#[pyfunction]
pub fn predict_short<'py>(nums: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
    let (py, list) = (nums.py(), nums.cast_exact::<PyList>());
    let Some(list) = list.ok().filter(|it| it.len() <= SHORT_LIST) else {
        return Ok(None);
    };
    check_memory(0)?;
    let mut nums = Vec::with_capacity(list.len());
    nums.extend(
        list.iter()
            .map_while(|it| it.cast_exact::<PyInt>().ok()?.extract::<i64>().ok()),
    );
    let found = (nums.len() == list.len()).then(|| embed::predict(nums).ok());
    (found.flatten())
        .map(|it| prediction(Decoder { py, places: 0 }, it))
        .transpose()
}

/// A response of BatchPredict. Games past the end of `places` have none.
pub fn batch<'py>(py: Python<'py>, response: &[u8], places: &[u8]) -> Object<'py> {
    let response: proto::BatchPredictResponse = parse(py, response)?;
    let results = response.results.into_iter().enumerate();
    Decoder { py, places: 0 }.list(results, |_, (index, result)| {
        let places = places.get(index).copied().unwrap_or(0);
        Decoder { py, places }.required(result.outcome, |to, outcome| match outcome {
            Outcome::Prediction(it) => prediction(to, it),
            Outcome::Failure(it) => exception(to.py, it, None),
        })
    })
}

/// A player and a side.
pub type Turn<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

pub fn turn(py: Python<'_>, it: proto::DecimalMove) -> PyResult<Turn<'_>> {
    Ok((PLAYER.member(py, it.player)?, SIDE.member(py, it.side)?))
}

pub fn integer(py: Python<'_>, value: i64) -> Object<'_> {
    value.into_object(py)
}

fn parse<M: Message + Default>(py: Python, response: &[u8]) -> PyResult<M> {
    check_memory(0)?;
    M::decode(response).map_err(|error| bad_response(py, error))
}

#[derive(Clone, Copy)]
struct Decoder<'py> {
    py: Python<'py>,
    /// The game's. Its figures are `int`s if it has none, and otherwise `Decimal`s.
    places: u8,
}

/// Whole units, or a decimal's text.
trait Figure {
    fn decode(self, to: Decoder<'_>) -> Object<'_>;
}

impl Figure for i64 {
    fn decode(self, to: Decoder<'_>) -> Object<'_> {
        match to.places {
            0 => self.into_object(to.py),
            places => with_point(self, places).to_string().decode(to),
        }
    }
}

impl Figure for String {
    fn decode(self, Decoder { py, places }: Decoder<'_>) -> Object<'_> {
        static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let text = PyString::from_bytes(py, self.as_bytes())?;
        match places {
            0 => py.get_type::<PyInt>().call1((text,)),
            _ => DECIMAL.import(py, "decimal", "Decimal")?.call1((text,)),
        }
    }
}

impl<'py> Decoder<'py> {
    fn figure(self, figure: impl Figure) -> Object<'py> {
        figure.decode(self)
    }

    fn none(self) -> Bound<'py, PyAny> {
        self.py.None().into_bound(self.py)
    }

    fn required<T>(self, field: Option<T>, convert: Convert<'py, T>) -> Object<'py> {
        let missing = || bad_response(self.py, "a field is missing");
        convert(self, field.ok_or_else(missing)?)
    }

    fn optional<T>(self, field: Option<T>, convert: Convert<'py, T>) -> Object<'py> {
        field.map_or_else(|| Ok(self.none()), |it| convert(self, it))
    }

    fn list<T>(
        self,
        items: impl IntoIterator<Item = T>,
        convert: impl Fn(Self, T) -> Object<'py>,
    ) -> Object<'py> {
        // `PyList::empty` would panic where Python has no memory for it.
        let list = self
            .py
            .get_type::<PyList>()
            .call0()?
            .cast_into::<PyList>()?;
        for item in items {
            list.append(convert(self, item)?)?;
        }
        Ok(list.into_any())
    }
}

fn explanation(to: Decoder<'_>, it: proto::ExplainResponse) -> Object<'_> {
    let prediction = to.required(it.prediction, prediction)?;
    let rows = to.list(it.rows, |to, row| to.list(row.leads, Decoder::figure))?;
    let (blocks, fusions) = (to.list(it.blocks, block)?, to.list(it.fusions, fusion)?);
    instance!(to, Explanation(prediction, rows, blocks, fusions))
}

fn chosen_move(to: Decoder<'_>, it: proto::ChooseMoveResponse) -> Object<'_> {
    let prediction = to.required(it.prediction, prediction)?;
    let chosen = to.required(it.chosen_move, played_move)?;
    instance!(to, ChosenMove(chosen, prediction))
}

fn deal(to: Decoder<'_>, it: proto::DealResponse) -> Object<'_> {
    let prediction = to.required(it.prediction, prediction)?;
    instance!(to, Deal(to.list(it.nums, Decoder::figure)?, prediction))
}

fn evaluation(to: Decoder<'_>, it: proto::Evaluation) -> Object<'_> {
    let (left, right) = (
        to.figure(it.margin_if_left)?,
        to.figure(it.margin_if_right)?,
    );
    instance!(to, Evaluation(left, right))
}

fn outcome(to: Decoder<'_>, it: proto::Outcome) -> Object<'_> {
    outcome_instance!(to, it, Outcome())
}

fn prediction(to: Decoder<'_>, it: proto::Prediction) -> Object<'_> {
    let (player, side) = (
        PLAYER.member(to.py, it.next_player)?,
        SIDE.member(to.py, it.best_side)?,
    );
    let evaluation = to.optional(it.evaluation, evaluation)?;
    outcome_instance!(to, it, Prediction(player, side, evaluation))
}

/// A prediction that lacks its next move.
fn solution(to: Decoder<'_>, it: proto::Solution) -> Object<'_> {
    outcome_instance!(to, it, Prediction(to.none(), to.none(), to.none()))
}

fn played_move(to: Decoder<'_>, it: proto::Move) -> Object<'_> {
    move_instance!(to, it, Move(to.optional(it.evaluation, evaluation)?))
}

fn decimal_move(to: Decoder<'_>, it: proto::DecimalMove) -> Object<'_> {
    move_instance!(to, it, Move(to.none()))
}

fn reviewed_move(to: Decoder<'_>, it: proto::ReviewedMove) -> Object<'_> {
    let played = (it.played_move).ok_or_else(|| bad_response(to.py, "a move is missing"))?;
    let (grade, stakes) = (
        GRADE.member(to.py, it.grade)?,
        STAKES.member(to.py, it.stakes)?,
    );
    let (evaluation, lost) = (
        to.required(played.evaluation, evaluation)?,
        to.figure(it.points_lost)?,
    );
    move_instance!(to, played, ReviewedMove(evaluation, grade, lost, stakes))
}

fn summary(to: Decoder<'_>, it: proto::ReviewSummary) -> Object<'_> {
    let [before, after] = [it.before, it.after].map(|it| to.required(it, prediction));
    let [one, two] = [it.player_one, it.player_two].map(|it| to.required(it, player_summary));
    instance!(to, ReviewSummary(before?, after?, one?, two?))
}

fn player_summary(to: Decoder<'_>, it: proto::PlayerSummary) -> Object<'_> {
    instance!(
        to,
        PlayerSummary(
            to.figure(it.points_lost)?,
            it.best_count,
            it.mistake_count,
            it.blunder_count,
            it.decision_count,
        )
    )
}

fn block(to: Decoder<'_>, it: proto::Block) -> Object<'_> {
    instance!(to, Block(it.start, it.length, to.figure(it.worth)?))
}

fn fusion(to: Decoder<'_>, it: proto::Fusion) -> Object<'_> {
    let [left, peak, right] = [it.left, it.peak, it.right].map(|it| to.required(it, block));
    instance!(to, Fusion(left?, peak?, right?))
}
