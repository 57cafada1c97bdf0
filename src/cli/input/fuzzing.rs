//! The reader, for `fuzz/files.rs`.

use clap::{Args, FromArgMatches};

use super::reading::{Options, Reading};

/// The games, as text. `None` if there is an error or a note.
pub fn read_silently(bytes: &[u8], flags: &[&str]) -> Option<String> {
    let command = Options::augment_args(clap::Command::new("").no_binary_name(true));
    let options = Options::from_arg_matches(&command.get_matches_from(flags)).ok()?;
    let mut reading = Reading::new(&options);
    let games = super::format::read(&super::text::decode(bytes).ok()?, &mut reading).ok()?;
    let games: Vec<_> = games.into_iter().collect::<Result<_, _>>().ok()?;
    reading.notes.is_empty().then(|| format!("{games:?}"))
}
