//! Answers, for people and for programs.

mod accuracy;
mod answers;
mod chart;
mod export;
mod figures;
mod file;
mod output;
mod table;
mod words;

pub(super) use self::answers::{explanation, prediction, review, solution, trace};
pub(super) use self::export::{Format, TableWriter};
pub(super) use self::{figures::Places, file::write_whole, output::Output, table::MoveTable};
