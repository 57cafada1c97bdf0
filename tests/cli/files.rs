//! Arrays as people save them.

use crate::run;

/// The array that was read, and the notes.
async fn read(flags: &str, input: impl AsRef<[u8]>) -> (Vec<i64>, String) {
    let outcome = run(&format!("explain --json {flags}"), &input).await;
    assert_eq!(
        outcome.code,
        0,
        "{:?}: {}",
        String::from_utf8_lossy(input.as_ref()),
        outcome.err
    );
    let table: game_analyzer::proto::ExplainResponse = serde_json::from_str(&outcome.out).unwrap();
    (
        table.rows.iter().map(|row| row.leads[0]).collect(),
        outcome.err,
    )
}

#[tokio::test]
async fn every_spelling_gives_the_same_array_without_a_note() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let encoded: [Vec<u8>; 2] = [
        utf16("\u{feff}12\r\n-5\r\n1500\r\n", u16::to_le_bytes),
        utf16("\u{feff}12 \u{2212}5 1500", u16::to_be_bytes),
    ];
    let texts = [
        "[12, -5, 1500]",
        "[\n\t\t12,\n\t\t-5,\n\t\t1500\n]\n",
        "nums = [12,-5,1500];",
        "int a[] = {12, -5, 1500};",
        "scores: 12 -5 1500",
        "[  12   -5\n 1500]",
        "array([  12.,   -5., 1500.], dtype=float32)",
        "[np.int64(12), np.int64(-5), np.int64(1500)]",
        "1.200000000000000000e+01\n-5.000000000000000000e+00\n1.500000000000000000e+03\n",
        r#"{"nums": ["12", "-5", 1500]}"#,
        "12,-5,1500,\n",
        "12; -5; 1500;;",
        "12\t-5\t1500",
        "\n\n12\r\n\r\n-5\r\n,,\r\n1500\r\n\r\n",
        "12\r-5\r1500",
        "\u{feff}+12\u{a0}\u{2212}5\u{202f}1500",
        "12.0 -5.00 \"1,500\"",
        "\"12\"\n\"-5\"\n\"1,500\"\n",
    ];
    for input in texts.map(Vec::from).into_iter().chain(encoded) {
        assert_eq!(
            read("", &input).await,
            (vec![12, -5, 1500], String::new()),
            "{input:?}"
        );
    }
}

#[tokio::test]
async fn headings_counts_and_columns() {
    let table = "Round 7\n\nname,Points,age\nx,\"1,500\",30\ny,-5,40\n";
    for (flags, input, nums, note) in [
        ("", "points\n7\n5\n", &[7, 5][..], "line 1 is skipped"),
        (
            "",
            "Game 3 of the final\n\nScores, in order:\n7 5 3",
            &[7, 5, 3],
            "line 3 is skipped",
        ),
        ("", "2024 final scores\n7,5", &[7, 5], "line 1 is skipped"),
        ("", "a,b,c\n7,5,3", &[7, 5, 3], "line 1 is skipped"),
        ("", "3\n1 5 2\n", &[1, 5, 2], "dropped"),
        ("", "2\n1 500\n", &[1, 500], "dropped"),
        ("", "3\n100,200,300\n", &[100, 200, 300], "dropped"),
        ("--keep-count", "3\n1 5 2\n", &[3, 1, 5, 2], ""),
        ("", "4\n1 5 2\n", &[4, 1, 5, 2], "no count"),
        ("", "3 1 5 2", &[3, 1, 5, 2], "--drop-count"),
        ("--drop-count", "3\n1\n5\n2", &[1, 5, 2], ""),
        ("--column points", table, &[1500, -5], "line 1 is skipped"),
        ("--column 3", table, &[30, 40], "line 1 is skipped"),
        (
            "--column b",
            "a;b\n1;7\n2;5\n3;\n",
            &[7, 5],
            "empty from line 4",
        ),
        (
            "--column b",
            "a   b\n1   7\n2   5\n",
            &[7, 5],
            "skipped: \"a\"",
        ),
        ("--column points", "points\n7\n5\n", &[7, 5], ""),
        (
            "--column b",
            "a,b\nx,7\ny,5\nTotal,12\n",
            &[7, 5],
            "skipped as the total",
        ),
        ("", "100,200,300", &[100, 200, 300], ""),
        ("", "1 5 233 7", &[1, 5, 233, 7], ""),
        (
            "",
            "7 5\n4 2\n9 9\n",
            &[7, 5, 4, 2, 9, 9],
            "one after another",
        ),
        ("", "[]", &[], ""),
        ("", "[9007199254740993.0]", &[9_007_199_254_740_993], ""),
        (
            "",
            r#"{"nums": [7], "batchSize": 5}"#,
            &[7],
            "ignored: \"batchSize\"",
        ),
    ] {
        let (got, notes) = read(flags, input).await;
        assert_eq!(got, nums, "{input:?}");
        assert!(
            notes.contains(note) && notes.is_empty() == note.is_empty(),
            "{input:?}: {notes}"
        );
    }
}

#[tokio::test]
async fn what_is_wrong_or_doubtful_is_named_and_never_guessed() {
    for (flags, input, error) in [
        ("", "1\n7.5.1\n", r#"line 2: "7.5.1" is not a number"#),
        ("", "1O\n2\n", r#"line 1: "1O" is not a number"#),
        ("", "NaN\n2\n", r#"line 1: "NaN" is not a number"#),
        ("", "points\n#DIV/0!\n2\n", "line 2"),
        ("", "points\nabout 12\n2\n", "line 2"),
        ("", "1\ntotal\n", r#"line 2: "total" is not a number"#),
        ("", "x 1 2 3\n4", r#"line 1: "x" is not a number"#),
        (
            "",
            "9223372036854775808",
            "does not fit in a 64-bit integer",
        ),
        ("", "1\n1,,2\n", r#"line 2: "1,,2" has an empty cell"#),
        ("", "1\t\t2", "empty cell"),
        ("", "1,2\n,3", "line 2"),
        ("", "1\n\"\"\n2", "empty cell"),
        (
            "",
            "12\n1,500\n7\n",
            r#"line 2: "1,500" may be one number or several"#,
        ),
        ("", "3\n1,500\n7\n", "line 2"),
        ("", "1,500\n2,300\n", "line 1"),
        ("", "12\n1\u{a0}500\n7\n", "may be one number"),
        ("", "1,500; 2,300", "may be one number"),
        ("", "12,000", "may be one number"),
        ("", "12\n7,5\n3\n", "decimal comma"),
        ("", "7,5;2,5", "decimal comma"),
        ("", "1.000", "thousands separator"),
        ("", "1.23457E+15", "rounded"),
        ("", "[  0   1 ... 998 999]", "left out"),
        (
            "",
            "[1, 5,\n2",
            "line 2: \"2\" should end in a closing bracket",
        ),
        ("", "{\"nums\": [\n1,\nnull]}", "line 3: \"null\""),
        ("", "{\"numbers\": [1]}", "missing field `nums`"),
        ("", "", "it is empty"),
        ("", "points\n", "none follows"),
        ("", "PK\x03\x04\x14\x14\x14\x14\0\0", "not text"),
        ("", "1 \x1b[2J", r"\u{1b}"),
        (
            "--drop-count",
            "4 1 5 2",
            "the first number is 4, but 3 follow",
        ),
        ("", "id,points\n1,7\n2,5\n", r#"--column: "id", "points""#),
        ("", "name\ta\tb\nx\t7\t5\n", "--column"),
        ("--column c", "a,b\n1,7\n2,5\n", r#"only "a", "b""#),
        ("--column a", "a,a\n1,7\n2,5\n", "several columns"),
        (
            "--column b",
            "a,b\n1,7\n\n2,\n3,5\n",
            r#"line 4: "2" has an empty cell"#,
        ),
        (
            "--column b",
            "a,b\n1,7\n2,1,500\n",
            "line 3: \"2,1,500\" has 3 cells",
        ),
    ] {
        let outcome = run(&format!("predict {flags}"), input).await;
        assert_eq!((outcome.code, &*outcome.out), (1, ""), "{input:?}");
        assert!(outcome.err.contains(error), "{input:?}: {}", outcome.err);
    }
}

#[tokio::test]
async fn a_request_file_brings_its_moves() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        r#"{"nums": ["1", "5", "2"], "played": ["SIDE_RIGHT", 1]}"#,
    )
    .unwrap();
    let from_file = run(&format!("review --file {}", file.path().display()), "").await;
    assert_eq!(from_file, run("review 1 5 2 --played RL", "").await);
}

/// The board's tests take the same cases.
#[tokio::test]
async fn the_forms_that_the_board_takes_too() {
    #[derive(serde::Deserialize)]
    struct Case {
        text: String,
        nums: Option<Vec<i64>>,
    }
    let cases: Vec<Case> = serde_json::from_str(include_str!("number_cases.json")).unwrap();
    for Case { text, nums } in cases {
        match nums {
            Some(nums) => assert_eq!(read("", &text).await.0, nums, "{text:?}"),
            None => assert_eq!(run("predict", &text).await.code, 1, "{text:?}"),
        }
    }
}
