//! A contest file: each game starts a line with its count, and the counts account for everything.

use super::content::{Array, as_count};

/// Follows the lines of a list, in constant memory, for as long as they could be such a file.
#[derive(Default)]
pub(super) struct ContestFile {
    /// The first line, if it could be a count of games.
    heading: Option<usize>,
    from_first_line: Counts,
    from_second_line: Counts,
    lines: usize,
    has_row: bool,
}

/// What tells that the counts are counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    UnderCountOfGames,
    AboveZero,
    CountsAlone,
}

#[derive(Default)]
struct Counts {
    is_broken: bool,
    /// How many numbers the current game still lacks.
    missing: usize,
    games: usize,
    empty_games: usize,
    last_is_empty: bool,
    shares_a_line: bool,
}

impl Counts {
    fn add(&mut self, first: Option<usize>, mut width: usize) {
        if self.missing == 0 {
            self.is_broken |= first.is_none();
            self.missing = first.unwrap_or(0);
            self.last_is_empty = self.missing == 0;
            self.games += 1;
            self.empty_games += usize::from(self.last_is_empty);
            self.shares_a_line |= width > 1;
            width -= 1;
        }
        self.is_broken |= width > self.missing;
        self.missing = self.missing.saturating_sub(width);
    }

    fn add_up(&self) -> bool {
        !self.is_broken && self.missing == 0
    }
}

impl ContestFile {
    /// Takes a line of `width` numbers, of which the `first` could count so many.
    pub(super) fn add(&mut self, first: Option<usize>, width: usize) {
        match self.lines {
            0 => self.heading = first.filter(|_| width == 1),
            _ => self.from_second_line.add(first, width),
        }
        self.from_first_line.add(first, width);
        self.lines += 1;
        self.has_row |= width > 1;
    }

    /// A single line or a single column has none.
    pub(super) fn form(&self) -> Option<Form> {
        let (all, below) = (&self.from_first_line, &self.from_second_line);
        if self.lines < 2 || !self.has_row {
            None
        } else if below.add_up() && self.heading == Some(below.games) {
            Some(Form::UnderCountOfGames)
        } else if all.add_up() && all.last_is_empty && all.empty_games == 1 {
            Some(Form::AboveZero)
        } else {
            (all.add_up() && !all.shares_a_line).then_some(Form::CountsAlone)
        }
    }
}

impl Form {
    /// The games, without their counts, and a note that says so.
    pub(super) fn split(self, nums: &Array) -> (Vec<Array>, String) {
        let (mut games, mut at) = (Vec::new(), usize::from(self == Self::UnderCountOfGames));
        while let Some(count) = nums.get(at).and_then(as_count) {
            games.push(nums.slice(at + 1..at + 1 + count));
            at += 1 + count;
        }
        games.truncate(games.len() - usize::from(self == Self::AboveZero));
        let frame = match (self, &games[..]) {
            (Self::CountsAlone, [only]) => {
                let count = only.len();
                return (
                    games,
                    format!(
                        "the first line, {count}, is taken as a count and dropped; --keep-count keeps it"
                    ),
                );
            }
            (Self::CountsAlone, _) => "",
            (Self::UnderCountOfGames, _) => ", under a count of games",
            (Self::AboveZero, _) => ", above a last line of 0",
        };
        let what = match games.len() {
            1 => "1 game after its count".to_owned(),
            many => format!("{many} games, each after its count"),
        };
        (
            games,
            format!("it is read as {what}{frame}; --keep-count reads it as one list"),
        )
    }
}
