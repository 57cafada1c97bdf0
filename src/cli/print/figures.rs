//! A game's figures, with their decimal point put back.

use std::fmt::{self, Display};

use serde_json::Value;

use crate::game::Decimal;

/// The JSON fields that hold points rather than counts.
const FIELDS: [&str; 9] = [
    "leads",
    "margin",
    "marginIfLeft",
    "marginIfRight",
    "playerOneScore",
    "playerTwoScore",
    "pointsLost",
    "value",
    "worth",
];

/// How many of each figure's digits belong after the point.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::cli) struct Places(pub(in crate::cli) u32);

impl Places {
    /// As short as it can be.
    pub(super) fn exact(self, units: impl Into<i128>) -> Decimal {
        Decimal::new(units.into(), self.0)
    }

    /// With every place, for a column.
    pub(super) fn aligned(self, units: impl Into<i128>) -> impl Display {
        let units: i128 = units.into();
        fmt::from_fn(move |f| match self.0 {
            0 => units.fmt(f),
            places => Decimal::padded(units, places).fmt(f),
        })
    }

    /// The width of a column for figures up to `bound` either way.
    pub(super) fn width(self, bound: i128) -> usize {
        Decimal::padded(bound, self.0).to_string().len() + 1
    }

    pub(super) fn restore(self, json: &mut Value) {
        match json {
            Value::Object(fields) => {
                let has_figures = |(name, value): &(&String, &mut Value)| {
                    !value.is_string() || FIELDS.contains(&&***name)
                };
                fields
                    .iter_mut()
                    .filter(has_figures)
                    .for_each(|(_, value)| self.restore(value));
            }
            Value::Array(values) => values.iter_mut().for_each(|value| self.restore(value)),
            Value::String(text) => {
                if let Ok(units) = text.parse::<i64>() {
                    *text = self.exact(units).to_string();
                }
            }
            _ => {}
        }
    }
}
