//! The fields that several requests share, as the solver's types.

use crate::api::{Error, proto};
use crate::game::{Position, Side};

pub(super) fn sides(played: Vec<i32>) -> Result<Vec<Side>, Error> {
    const LEFT: i32 = proto::Side::Left as i32;
    const RIGHT: i32 = proto::Side::Right as i32;
    if let Some(index) = played
        .iter()
        .position(|value| !(LEFT..=RIGHT).contains(value))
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

impl From<proto::Game> for proto::PredictRequest {
    fn from(proto::Game { nums, played }: proto::Game) -> Self {
        Self {
            nums,
            played,
            ..Self::default()
        }
    }
}
