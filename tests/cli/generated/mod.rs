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

async fn read(program: &str, file: &File) -> Outcome {
    let line = format!("explain --json {}", file.flags);
    finish(spawn_program(program, &line, file.text.as_bytes()).await).await
}

/// The first number that is neither used nor named, though nothing failed.
fn lost_number<'a>(file: &'a File, outcome: &Outcome) -> Option<&'a str> {
    let games = games_of(outcome).join(" ");
    let used = Vec::from_iter(games.split(' ').flat_map(str::parse).map(f64::abs));
    let notes = &outcome.err;
    let mut numbers = (1..).zip(file.text.lines()).flat_map(|(line, text)| {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
        let numbers = words.filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        numbers.filter_map(move |it| Some((line, it, it.parse::<f64>().ok()?)))
    });
    let lost = numbers.find(|&(line, text, value)| {
        // The writer's counts, ids and ages are below 10, and its games have no such numbers.
        let is_aside = ["count", "other columns"]
            .iter()
            .any(|it| notes.contains(it));
        !(used.contains(&value)
            || notes.contains(text)
            || notes.contains(&format!("line {line} is skipped"))
            || notes.contains("skipped in all")
            || (is_aside && value < 10.0)
            || (notes.contains("other columns") && !file.games.join(" ").contains(text)))
    });
    Some(lost.filter(|_| outcome.code == 0)?.1)
}

#[tokio::test]
async fn each_number_is_used_or_named_or_causes_an_error() {
    for_each_file(600, async |file| {
        let (text, outcome) = (&file.text, read(BINARY, &file).await);
        assert!(outcome.code < 2, "{text:?}: {}", outcome.err);
        assert_eq!(
            lost_number(&file, &outcome),
            None,
            "{text:?}: {}",
            outcome.err
        );
        if !file.games.is_empty() {
            assert_eq!(games_of(&outcome), file.games, "{text:?}: {}", outcome.err);
        }
    })
    .await;
}

#[tokio::test]
#[ignore = "needs the release's program in RELEASED_BINARY"]
async fn what_the_release_read_rightly_is_read_the_same() {
    let released = std::env::var("RELEASED_BINARY").unwrap();
    for_each_file(6_000, async |file| {
        let (old, new) = tokio::join!(read(&released, &file), read(BINARY, &file));
        let is_same = (old.code, games_of(&old)) == (new.code, games_of(&new));
        let is_allowed = match &file.games[..] {
            // Damage can give a file two readings, of which the release took one without a word.
            [] => {
                let names_flag = new.code == 1 && new.err.contains("; --");
                let was_heading = old.err.contains("heading") && new.err.contains("not a number");
                file.was_misread || names_flag || was_heading || lost_number(&file, &old).is_some()
            }
            games => games_of(&new) == games,
        };
        let is_lifted = old.code != 0 && lost_number(&file, &new).is_none();
        assert!(
            is_same || is_allowed || is_lifted,
            "{:?}: {old:?} {new:?}",
            file.text
        );
    })
    .await;
}
