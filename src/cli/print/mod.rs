//! Answers, for people and for programs.

mod answers;
mod chart;
mod export;
mod figures;
mod file;
mod output;
mod table;
mod why;
mod words;

pub(super) use self::answers::{
    explanation, headline, moves, outcome, prediction, review, solution, solution_headline,
};
pub(super) use self::export::{Format, TableWriter};
pub(super) use self::file::{discard_partial, write_whole};
pub(super) use self::{figures::Places, output::Output, table::MoveTable, why::why};
