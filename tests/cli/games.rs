//! Files with several games, or with one amid other text.

use serde_json::Value;

use crate::{Outcome, run};

pub const A: &str = "7 1 12 9";
pub const B: &str = "6 20 5";

/// Each game that was read, as its numbers between spaces.
pub async fn read(flags: &str, input: &str) -> (Vec<String>, Outcome) {
    let outcome = run(&format!("explain --json {flags}"), input).await;
    (games_of(&outcome), outcome)
}

/// From the output of `explain --json`.
pub fn games_of(outcome: &Outcome) -> Vec<String> {
    let numbers = |line: &str| {
        let table: Value = serde_json::from_str(line).unwrap();
        let rows = table["rows"].as_array().unwrap().iter();
        Vec::from_iter(rows.map(|row| row["leads"][0].as_str().unwrap())).join(" ")
    };
    outcome.out.lines().map(numbers).collect()
}

/// An empty `note` means that there is none.
pub async fn assert_reads(cases: &[(&str, &str, &[&str], &str)]) {
    for &(flags, input, games, note) in cases {
        let (got, outcome) = read(flags, input).await;
        assert!(
            got == games && outcome.code == 0,
            "{input:?}: {got:?}, {}",
            outcome.err
        );
        assert!(
            outcome.err.contains(note) && outcome.err.is_empty() == note.is_empty(),
            "{input:?}: {}",
            outcome.err
        );
    }
}

#[tokio::test]
async fn one_list_amid_other_text() {
    for (input, note) in [
        ("Input: nums = [7,1,12,9]\n", ""),
        ("Input: n = 4, arr[] = {7, 1, 12, 9}\n", "n = 4"),
        ("[7, 1, 12, 9]\nOutput: true\n", "line 2 is skipped"),
        ("[7, 1, 12, 9]\n19\n", "line 2 is skipped"),
        ("[7, 1, 12, 9]\n19 10\n", "line 2 is skipped"),
        (
            "The coins in the row are [7, 1, 12, 9]\n19\n",
            "line 2 is skipped",
        ),
        (
            "Example 1:\n\nInput: [7,1,12,9]\nOutput: 19\nExplanation: 19 (7 + 12), see [1].",
            "line 5 is skipped",
        ),
        ("coins = [7, 1, 12, 9]  # a small game\n", ""),
        ("nums = new int[]{7, 1, 12, 9};\n", ""),
        ("long long a[4] = {7LL, 1LL, 12LL, 9LL};", "a[4]"),
        ("nums := [4]int{7, 1, 12, 9}", "[4]int"),
        ("let nums: [i64; 4] = [7i64, 1, 12, 9];", "; 4]"),
        ("const nums: bigint[] = [7n, 1n, 12n, 9n];", ""),
        ("var nums = List.of(7L, 1L, 12L, 9L);", ""),
        (
            "nums = [7, 1, 12, 9]\nmemo = {}\ndp = [0] * n\nprint(f\"{0}\")",
            "line 2 is skipped",
        ),
        (
            "data[\"nums\"] = [7, 1, 12, 9]\nmemo = {}",
            "line 2 is skipped",
        ),
        (
            "nums = [\n 7, // the first 1\n 1, 12, # two more\n 9\n]",
            "the first 1",
        ),
        ("[7, 1, 12, 9]  # scores 19 10", "line 1 is skipped"),
        ("```text\n7 1 12 9\n```\n", ""),
        ("nums <- c(7, 1, 12, 9)", ""),
        ("(np.int64(7), np.int64(1), np.int64(12), np.int64(9))", ""),
        ("array([ 7,  1,\n       12,  9], shape=(4,))", "(4,)"),
        (
            "int main() {\n  int a[] = {7, 1, 12, 9};\n}\n",
            "line 1 is skipped",
        ),
        ("```json\n{\"nums\": [7, 1, 12, 9]}\n```\n", ""),
        ("```\n{\"nums\": [7, 1, 12, 9], \"played\": []}\n```\n", ""),
        ("```python\n[7, 1, 12, 9]\n```\n", ""),
        (
            "Scores of the seasons (2023, 2024)\n7\n1\n12\n9\n",
            "skipped as a heading",
        ),
        ("Round (4)\n7 1 12 9\n", "skipped as a heading"),
    ] {
        assert_reads(&[("", input, &[A], note)]).await;
    }
}

#[tokio::test]
async fn several_lists_are_several_games() {
    for input in [
        "[7,1,12,9]\n[6,20,5]\n",
        "a = [7, 1, 12, 9], b = [6, 20, 5]",
        "[[7, 1, 12, 9], [6, 20, 5]]",
        "[\n  [\n    7, 1,\n    12, 9\n  ],\n  [6, 20, 5]\n]",
        "int g[][] = {{7, 1, 12, 9}, {6, 20, 5}};",
        "[(7, 1, 12, 9), (6, 20, 5)]",
        "{\"nums\": [7, 1, 12, 9]}\n{\"nums\": [6, 20, 5]}\n",
        "[{\"nums\": [7, 1, 12, 9]}, {\"nums\": [6, 20, 5]}]",
        "{\"games\": [{\"nums\": [7, 1, 12, 9]}, {\"nums\": [\"6\", \"20\", \"5\"]}]}",
    ] {
        assert_reads(&[("", input, &[A, B], "")]).await;
    }
    assert_reads(&[
        ("", "[ 7  1\n 12  9]", &[A], ""),
        ("", "[[7 1]\n [12 9]]", &["7 1", "12 9"], ""),
        ("", "[1, 2] [3] []", &["1 2", "3", ""], ""),
        ("", "a = [1, 2]\nb = [3]\n[]", &["1 2", "3", ""], ""),
        (
            "--each-line",
            "Game 1: 5\nGame 2: 3 4",
            &["5", "3 4"],
            "Game 2",
        ),
        ("", "[[], [5], []]", &["", "5", ""], ""),
        ("", r#"{"games": [{}, {"nums": [5]}]}"#, &["", "5"], ""),
    ])
    .await;
}

#[tokio::test]
async fn a_judge_s_file_is_its_games() {
    let rows = "7,1,12,9\n6,20,5\n3,3,14,2,8\n";
    assert_reads(&[
        ("", "2\n3\n6 20 5\n4\n7 1 12 9\n", &[B, A], "2 games"),
        (
            "",
            "2\n3 6 20 5\n4 7 1\n12 9\n",
            &[B, A],
            "under a count of games",
        ),
        ("", "1\n4\n7 1 12 9\n", &[A], "1 game after"),
        ("", "2\n2\n5 300\n1\n7\n", &["5 300", "7"], "2 games"),
        ("", "2\n2\n5,3\n4\n7,1,12,9\n", &["5 3", A], "2 games"),
        (
            "",
            "4 7 1 12 9\n2 6 11\n0\n",
            &[A, "6 11"],
            "above a last line of 0",
        ),
        ("", "4\n7 1 12 9\n0\n", &[A], "above a last line of 0"),
        ("", "4\n7 1 12 9\n\n3\n6 20 5\n", &[A, B], "--keep-count"),
        ("--keep-count", "1\n3\n6 20 5\n", &["1 3 6 20 5"], ""),
        // The counts must account for everything, and each must start a line.
        (
            "",
            "3\n2\n6 20 5\n5\n7 1 12 9\n",
            &["3 2 6 20 5 5 7 1 12 9"],
            "--each-line",
        ),
        (
            "",
            "4 7 1 12 9\n2 6 11\n",
            &["4 7 1 12 9 2 6 11"],
            "--each-line",
        ),
        ("", "2 7 1 1 9\n0\n", &["2 7 1 1 9 0"], ""),
        ("", "1 2 7 5", &["1 2 7 5"], ""),
        ("", "1\n2\n7\n5\n", &["1 2 7 5"], ""),
        ("", "0\n7\n1\n12\n9\n", &["0 7 1 12 9"], ""),
        ("", rows, &["7 1 12 9 6 20 5 3 3 14 2 8"], "--each-line"),
        ("--each-line", rows, &[A, B, "3 3 14 2 8"], ""),
        (
            "--each-line",
            "a,b,c,d\n7,1,12,9\n\n6,20,5,\n",
            &[A, B],
            "heading",
        ),
        (
            "--each-line --drop-count",
            "4 7 1 12 9\n3 6 20 5\n",
            &[A, B],
            "",
        ),
    ])
    .await;
}

#[tokio::test]
async fn tables_lose_no_row() {
    let indexed = ",0\n0,7\n1,1\n2,12\n3,9\n";
    let points = "--column points";
    assert_reads(&[
        ("--column 2", indexed, &[A], "as the header"),
        (
            points,
            "season,points\nwinter,1\nspring,2\nsummer,3\n",
            &["1 2 3"],
            "season",
        ),
        (
            points,
            "who,points\na,1\nb,2\nconsumer,3\n",
            &["1 2 3"],
            "who",
        ),
        (
            points,
            "who,points\na,0.5\nb,2\nGrand total:,2.50\n",
            &["0.5 2"],
            "the total",
        ),
        (
            points,
            "points,name\n7,\"a\nb\"\n1,5\" disk\n12,\"\"\"c\"\"\"\n9,d\n",
            &[A],
            "name",
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_refusal_names_the_true_cause() {
    let points = "--column points";
    for (flags, input, error) in [
        ("", ",0\n0,7\n1,1\n2,12\n3,9\n", r#"--column: "", "0""#),
        (
            points,
            "points,name\n7,a\n1,\"b\n12,c\n9,d\n",
            "line 3: \"\\\"b\" has a quote that is not closed",
        ),
        (
            points,
            "points,name\n7,a\n1,\"b\n12,c\n9,\"d\n5,e\n",
            "line 3",
        ),
        (points, "name,points\na,7\nb,\"1", "line 3"),
        (points, "name;points\na;\"7\"5\nb;1\n", "line 2"),
        (
            "",
            "points\n1,500\n",
            "line 2: \"1,500\" may be one number or several",
        ),
        ("", "points\n7,5\n", "decimal comma"),
        ("", "price\n1,500.25\n3\n", "may be one number"),
        ("", "price\n1 500,25\n3\n", "decimal comma"),
        (
            "",
            "nums = [7, 1, x, 9]  # coins",
            "line 1: \"x\" is not a number",
        ),
        (
            "",
            "5\n3\n7\nSource: Smith (2019, 2020)\n",
            "numbers outside brackets",
        ),
        (
            "",
            "4\n5 3 7 10\nOutput: [15, 10]\n",
            "numbers outside brackets",
        ),
        (
            "",
            "nums: 5 3 7 10 # range [1, 100]",
            "numbers outside brackets",
        ),
        (
            "",
            "item,price\n\"pen [1, 2]\",5\nink,7\npad,3\n",
            "--column",
        ),
        ("--column b", "a;b\nx;1,50\ny;2\n", "decimal comma"),
        ("", "[[1, 5, 2], null, [3]]", "a game that is missing"),
        ("", "[[1, 5, 2],\n 7,\n [3]]", "line 2"),
        ("", "[7, 1, 12] 9 x", "numbers outside"),
        (
            "",
            "[[7, 1],\n [12, 9],\n",
            "line 2: \" [12, 9],\" should end in a closing bracket",
        ),
        ("", "[{\"nums\": [7]},\n", "closing bracket"),
        ("", "[[7 1]\n ...\n [12 9]]", "left out"),
        (
            "",
            "\n\n{\"nums\": [7,\n 1,]}",
            "line 4: it is not a request's JSON: ",
        ),
        ("", "{\"games\": []}", "no game"),
    ] {
        let outcome = run(&format!("predict {flags}"), input).await;
        assert_eq!((outcome.code, &*outcome.out), (1, ""), "{input:?}");
        assert!(outcome.err.contains(error), "{input:?}: {}", outcome.err);
    }
}

#[tokio::test]
async fn a_bad_game_is_reported_and_the_others_are_answered() {
    for (flags, input, cause) in [
        ("", "[7,1,12,9]\n[1,x,3]\n[6,20,5]\n", "line 2: \"x\""),
        (
            "",
            "[[7,1,12,9], [\"a\", \"b\"], [6,20,5]]",
            "\"a\" is not a number",
        ),
        (
            "",
            "{\"nums\":[7,1,12,9]}\n{\"nums\":[1,\n{\"nums\":[6,20,5]}\n",
            "line 2",
        ),
        (
            "",
            r#"{"games": [{"nums":[7,1,12,9]}, {"nums":[true]}, {"nums":[6,20,5]}]}"#,
            "\"true\"",
        ),
        ("", "[7,1,12,9]\n[3,x,y]\n[6,20,5]\n", "line 2: \"x\""),
        (
            "",
            "{\"nums\":[7,1,12,9]}\n{\"nums\":[1,5\n\n{\"nums\":[6,20,5]}\n",
            "line 2",
        ),
        ("--each-line", "7 1 12 9\n1 1O\n6 20 5\n", "line 2: \"1O\""),
        (
            "--each-line",
            "7 1 12 9\n5e18 5e18\n6 20 5\n",
            "game-analyzer solve",
        ),
    ] {
        let (games, outcome) = read(flags, input).await;
        assert!(
            games == [A, B] && outcome.code == 1,
            "{input:?}: {outcome:?}"
        );
        assert!(
            outcome.err.starts_with("error: game 1: ") && outcome.err.contains(cause),
            "{outcome:?}"
        );
        assert!(
            outcome
                .out
                .lines()
                .nth(1)
                .unwrap()
                .starts_with("{\"game\":2,")
        );
    }
}

#[tokio::test]
async fn each_command_answers_each_file_as_it_would_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, absent] =
        ["a", "b", "absent"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&a, A).unwrap();
    std::fs::write(&b, B).unwrap();
    for command in ["predict", "trace --played R", "review --played LR", "solve"] {
        let files = format!("--file {a} --file {absent} --file {b}");
        let alone = async |flags: &str| {
            [
                run(&format!("{command} {flags}"), A).await.out,
                run(&format!("{command} {flags}"), B).await.out,
            ]
        };
        let ([first, last], all) = (
            alone("").await,
            run(&format!("{command} {files}"), "").await,
        );
        assert_eq!(
            (all.code, all.out),
            (1, format!("Game 0\n{first}\nGame 2\n{last}"))
        );
        assert!(
            all.err
                .starts_with(&format!("error: game 1: cannot read {absent}"))
        );

        let tagged = |game, out: &str| {
            String::from_iter(
                out.lines()
                    .map(|line| format!("{{\"game\":{game},{}\n", &line[1..])),
            )
        };
        let ([first, last], all) = (
            alone("--json").await,
            run(&format!("{command} --json {files}"), "").await,
        );
        assert_eq!(all.out, tagged(0, &first) + &tagged(2, &last));
    }
}
