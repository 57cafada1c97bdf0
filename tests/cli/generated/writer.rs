//! Writes random games in every form that is read, with titles and notes, and damages them.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

pub struct File {
    pub flags: &'static str,
    pub text: String,
    /// Each one's numbers, between spaces.
    pub games: Vec<String>,
    /// The counts or the closing remark that it holds beside the games.
    pub others: Vec<usize>,
    /// For a table: the border, and into how many cells to split a row so that the second is the game's.
    pub table: Option<(&'static str, usize)>,
}

fn pick<T: Copy>(rng: &mut StdRng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

/// No number has three digits, which beside a comma or a space has two readings.
fn game(rng: &mut StdRng, has_decimals: bool) -> Vec<String> {
    let len = rng.random_range(3..9);
    let number = |_| {
        let digits = pick(rng, &[2, 2, 4, 7, 8, 9, 14]);
        let whole = rng.random_range(10_i64.pow(digits - 1)..10_i64.pow(digits));
        let fraction = pick(rng, &["", "", ".5", ".25"]);
        let fraction = if has_decimals { fraction } else { "" };
        format!("{}{whole}{fraction}", pick(rng, &["", "", "-"]))
    };
    (0..len).map(number).collect()
}

fn lines(games: &[Vec<String>], line: impl Fn(usize, &[String]) -> String) -> String {
    String::from_iter((1..).zip(games).map(|(id, game)| line(id, game) + "\n"))
}

pub fn file(rng: &mut StdRng) -> File {
    let (form, has_decimals) = (rng.random_range(0..15), rng.random_bool(0.3));
    let count = if form < 7 { 1 } else { rng.random_range(2..5) };
    let games = Vec::from_iter((0..count).map(|_| game(rng, has_decimals)));
    let (first, cells) = (
        &games[0],
        Vec::from_iter(games[0].iter().map(|it| vec![it.clone()])),
    );
    let gap = pick(rng, &[" ", ",", ", ", "\t", ";", "; "]);
    let (comma, border) = (pick(rng, &[",", ", "]), pick(rng, &[",", ";", "\t"]));
    let request = |game: &[String]| format!(r#"{{"nums": [{}]}}"#, game.join(comma));
    let (flags, text) = match form {
        0 => (
            "",
            format!(
                "{}{}\n",
                pick(rng, &["", "scores: ", "Round 3: "]),
                first.join(gap)
            ),
        ),
        1 => (
            "",
            format!("{}{}\n", pick(rng, &["", "points\n"]), first.join("\n")),
        ),
        2 => {
            let amount = |it: &str| {
                it.strip_prefix('-')
                    .map_or(it.to_owned(), |it| format!("({it})"))
            };
            (
                "",
                "amount\n".to_owned() + &lines(&cells, |_, it| amount(&it[0])),
            )
        }
        3 => {
            let (before, after) = pick(
                rng,
                &[
                    ("[", "]"),
                    ("nums = [", "];"),
                    ("int a[8] = {", "};"),
                    ("Input: k = 2, nums = [", "]"),
                    ("array([", "], dtype=float64)"),
                    ("c(", ")"),
                    ("```python\n[", "]\n```"),
                ],
            );
            let gap = pick(rng, &[", ", ",", " ", ",\n  "]);
            ("", format!("{before}{}{after}\n", first.join(gap)))
        }
        4 => {
            let rows = lines(&cells, |id, it| {
                format!("p{id}{border}{}{border}{id}", it[0])
            });
            let flags = pick(rng, &["--column points", "--column 2"]);
            (flags, format!("who{border}points{border}age\n{rows}"))
        }
        5 => (
            "--column 2",
            lines(&cells, |_, it| format!("day{border}{}", it[0])),
        ),
        6 => ("", format!("{}\n{}\n", first.len(), first.join(" "))),
        7 => ("--each-line", lines(&games, |_, it| it.join(gap))),
        8 => {
            let split = pick(rng, &["\n", " "]);
            let body = lines(&games, |_, it| {
                format!("{}{split}{}", it.len(), it.join(" "))
            });
            (
                "",
                if rng.random() {
                    format!("{count}\n{body}")
                } else {
                    body + "0\n"
                },
            )
        }
        9 => (
            "",
            lines(&games, |id, it| format!("game_{id} = [{}]", it.join(comma))),
        ),
        10 => {
            let lists = Vec::from_iter(games.iter().map(|it| format!("[{}]", it.join(comma))));
            (
                "",
                format!("[{}]\n", lists.join(pick(rng, &[", ", ",\n "]))),
            )
        }
        11 => ("", lines(&games, |_, it| request(it))),
        12 | 13 => {
            let all = Vec::from_iter(games.iter().map(|it| request(it)));
            let all = format!("[{}]", all.join(pick(rng, &[", ", ",\n  "])));
            (
                "",
                if form == 12 {
                    all
                } else {
                    format!(r#"{{"games": {all}}}"#)
                } + "\n",
            )
        }
        _ => {
            let row = |id, it: &[String]| format!("{id}{border}\"[{}]\"{border}RL", it.join(comma));
            (
                "",
                format!("id{border}nums{border}played\n{}", lines(&games, row)),
            )
        }
    };
    let title = pick(
        rng,
        &[
            "",
            "",
            "Spring games\n",
            "Die Spiele der Saison 2024, so wie sie am Ende gespielt wurden\n\n",
        ],
    );
    let takes_notes = matches!(form, 3 | 9..=13);
    let note = pick(rng, &["", "Output: 19\n", "See page 12 of the rules.\n"]);
    let lengths = games.iter().map(Vec::len);
    let others = match form {
        6 => vec![first.len()],
        8 => lengths.chain([count, 0]).collect(),
        _ if takes_notes => note.split_whitespace().flat_map(str::parse).collect(),
        _ => Vec::new(),
    };
    let table = match form {
        4 | 5 => Some((border, 3)),
        14 => Some((border, 2)),
        _ => None,
    };
    File {
        flags,
        others,
        table,
        text: format!("{title}{text}{}", if takes_notes { note } else { "" }),
        games: games.iter().map(|it| it.join(" ")).collect(),
    }
}

/// Cuts the text off, drops a character or a line, or adds something.
pub fn damage(rng: &mut StdRng, text: &mut String) {
    let at = rng.random_range(0..text.len());
    let line = text[..at].rfind('\n').map_or(0, |it| it + 1);
    match rng.random_range(0..7) {
        0 => text.truncate(at),
        1 => _ = text.remove(at),
        2 => _ = text.drain(line..text[at..].find('\n').map_or(text.len(), |it| at + it + 1)),
        3 => text.insert_str(
            line,
            pick(
                rng,
                &["98765\n", "98765 ", "see 98765\n", "\n", "98765 43\n"],
            ),
        ),
        _ => text.insert_str(
            at,
            pick(
                rng,
                &[
                    " 98765 ", ",98765,", "x", ",", "\n", "]", "[", "\"", "(98765)",
                ],
            ),
        ),
    }
}
