//! Generated files: an undamaged one gives its games, and no number of any is lost without a word.

mod writer;

use futures_util::{StreamExt, stream};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use self::writer::File;
use crate::support::BINARY;
use crate::{Outcome, finish, games::games_of, spawn_program};

/// Every other one is damaged, and has no games to expect.
async fn for_each_file(count: u64, check: impl AsyncFn(File)) {
    let files = stream::iter(0..count).map(|seed| {
        let rng = &mut StdRng::seed_from_u64(seed);
        let mut file = writer::file(rng);
        if seed % 2 == 1 {
            writer::damage(rng, &mut file.text);
            file.games.clear();
        }
        if rng.random_bool(0.2) {
            file.text = file.text.replace('\n', "\r\n");
        }
        file
    });
    files.for_each_concurrent(2, |file| check(file)).await;
}

async fn read(file: &File) -> Outcome {
    let line = format!("explain --json {}", file.flags);
    finish(spawn_program(BINARY, &line, file.text.as_bytes()).await).await
}

/// The first number that is neither used nor named, though nothing failed. Each use stands for one number.
fn lost_number<'a>(file: &'a File, outcome: &Outcome) -> Option<&'a str> {
    let games = games_of(outcome).join(" ");
    let mut left = Vec::from_iter(games.split(' ').flat_map(str::parse).map(f64::abs));
    let notes = &outcome.err;
    if notes.contains("count") || notes.contains("skipped in all") {
        left.extend(file.others.iter().map(|&it| it as f64));
    }
    let table = file.table.filter(|_| notes.contains("other columns"));
    let mut numbers = (1..).zip(file.text.lines()).flat_map(|(line, text)| {
        let cell = table.and_then(|(border, cells)| text.splitn(cells, border).nth(1));
        numbers_in(cell.unwrap_or(text))
            .filter_map(move |it| Some((line, it, it.parse::<f64>().ok()?)))
    });
    let lost = numbers.find(|&(line, text, value)| {
        let is_named = numbers_in(notes).any(|it| it == text)
            || notes.contains(&format!("line {line} is skipped"))
            || notes.contains(&format!("empty from line {line} on"));
        let place = || left.iter().position(|&it| it == value);
        !is_named && place().map(|it| left.swap_remove(it)).is_none()
    });
    Some(lost.filter(|_| outcome.code == 0)?.1)
}

fn numbers_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    words.filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}

#[tokio::test]
async fn each_number_is_used_or_named_or_causes_an_error() {
    for_each_file(600, async |file| {
        let (text, outcome) = (&file.text, read(&file).await);
        assert!(outcome.code < 2, "{text:?}: {}", outcome.err);
        let lost = lost_number(&file, &outcome);
        assert_eq!(lost, None, "{text:?}: {}", outcome.err);
        if !file.games.is_empty() {
            assert_eq!(games_of(&outcome), file.games, "{text:?}: {}", outcome.err);
        }
    })
    .await;
}
