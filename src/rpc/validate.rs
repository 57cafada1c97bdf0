//! The fields that several requests share, as the solver's types.

use crate::api::{Error, proto};
use crate::game::{self, Decimal, DecimalPosition, FixedPoint, Position, Side};

pub(super) fn sides(played: Vec<i32>) -> Result<Vec<Side>, Error> {
    const LEFT: i32 = proto::Side::Left as i32;
    const RIGHT: i32 = proto::Side::Right as i32;
    let is_bad = |value: &i32| !(LEFT..=RIGHT).contains(value);
    // A search that can stop early is not vectorised.
    if played.iter().fold(false, |any, it| any | is_bad(it))
        && let Some(index) = played.iter().position(is_bad)
    {
        let value = played[index];
        return Err(Error::InvalidSide { index, value });
    }
    let side = |&value: &i32| {
        if value == LEFT {
            Side::Left
        } else {
            Side::Right
        }
    };
    Ok(played.iter().map(side).collect())
}

pub(super) fn position(nums: Vec<i64>, played: Vec<i32>) -> Result<Position, Error> {
    let sides = sides(played)?;
    Ok(Position::new(nums)?.after(&sides)?)
}

/// The number at `index` of a game. An error leaves the text out, since errors are logged and numbers never are.
#[inline]
pub(super) fn decimal(text: &[u8], index: u64) -> Result<Decimal, Error> {
    Decimal::from_bytes(text).map_err(|error| match error {
        game::Error::InvalidDecimal { cause } => {
            Error::InvalidNumber(format!("the number at index {index} {cause}"))
        }
        other => other.into(),
    })
}

pub(crate) fn decimal_position(
    nums: FixedPoint,
    played: Vec<i32>,
) -> Result<DecimalPosition, Error> {
    Ok(DecimalPosition::new(nums, &sides(played)?)?)
}

impl From<proto::Game> for proto::PredictRequest {
    fn from(proto::Game { nums, played }: proto::Game) -> Self {
        Self {
            nums,
            played,
            ..Self::default()
        }
    }
}
