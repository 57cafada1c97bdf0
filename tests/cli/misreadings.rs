//! Files that could be taken for another game than they hold. Each is tried with every line end.

use crate::games::{A, B, assert_reads, read};
use crate::run;

const LINE_ENDS: [&str; 3] = ["\n", "\r\n", "\r"];

pub async fn reads(flags: &str, input: &str, games: &[&str], note: &str) {
    for end in LINE_ENDS {
        assert_reads(&[(flags, &input.replace('\n', end), games, note)]).await;
    }
}

pub async fn refuses(flags: &str, input: &str, causes: &[&str]) {
    for end in LINE_ENDS {
        let (games, outcome) = read(flags, &input.replace('\n', end)).await;
        let is_named = causes.iter().all(|cause| outcome.err.contains(cause));
        assert!(
            games.is_empty() && outcome.code != 0 && is_named,
            "{input:?}: {outcome:?}"
        );
    }
}

#[tokio::test]
async fn a_first_row_whose_cell_is_a_number_is_data() {
    for gap in [",", ";", "\t", " "] {
        for rows in [
            "Mon,7\nTue,1\nWed,12\nThu,9\n",
            "Été,7\n火,1\nСр,12\nДо,9",
            "Week\n\n1,7\n2,1\n3,12\n4,9\n",
        ] {
            reads(
                "--column 2",
                &rows.replace(',', gap),
                &[A],
                "is data; --header",
            )
            .await;
        }
        let years = "who,2024\na,6\nb,20\nc,5\n".replace(',', gap);
        reads("--column 2 --header", &years, &[B], "header: \"2024\"").await;
        reads("--column 2024", &years, &[B], "header: \"2024\"").await;
        reads(
            "--column 2 --no-header",
            &years,
            &["2024 6 20 5"],
            "skipped: 1",
        )
        .await;
    }
    reads("--column 2", "a,2\nb,1\nc,5\n", &["2 1 5"], "is data").await;
    reads("--column 1", "6,a\n20,b\n5,c\n", &[B], "is data").await;
    reads("--column 2", ",0\n0,6\n1,20\n2,5\n", &[B], "header").await;
    reads("--header", "0\n6\n20\n5\n", &[B], "header").await;
    reads("--column 1", "6\n20\n5\n", &[B], "").await;
    refuses("--column 2", "Mon,7x\nTue,1\nWed,12\n", &["\"7x\" is not"]).await;
    refuses(
        "--column 2 --no-header",
        "a,b\nx,1\ny,2\n",
        &["\"b\" is not"],
    )
    .await;
    refuses("--column 2 --input-format json", "{}", &["for a table"]).await;
}

#[tokio::test]
async fn numbers_beside_a_list_are_refused_or_noted() {
    for line in [
        "nums = [7, 1, 12] + [9]",
        "[7] + [1, 12, 9]",
        "[7, 1] ++ [12, 9]",
        "a = [7, 1] * 2",
        "head + [12, 9]",
        "7 [1, 12, 9]",
        "7, [1, 12, 9]",
        "[7, 1] 12 [9, 3]",
        "(7, 1, 12) 9",
    ] {
        refuses("", &format!("Title\n{line}\nEnd\n"), &["line 2", line]).await;
    }
    refuses("7 [4,5]", "", &["\"7 [4,5]\" has numbers outside"]).await;
    for (text, note) in [
        ("k = 3, nums = [6, 20, 5]", "k = 3"),
        ("1. [6, 20, 5]", "1. …"),
        ("solve(3, [6, 20, 5]) == 11", "== 11"),
        ("{'nums': [6, 20, 5], 'id': 4}", "'id': 4"),
        ("**[6, 20, 5]**", ""),
        ("Round 2: 6 20 5", "Round 2"),
        ("a\nb\nc\nd 1\n[6, 20, 5]\ne 2", "5 lines are skipped"),
    ] {
        reads("", text, &[B], note).await;
    }
}

#[tokio::test]
async fn what_has_two_readings_names_the_flag_for_each() {
    for gap in [" ", "\t", ";", ", ", "\n", "\u{a0}"] {
        let text = ["1,5", "-2,5", "3,75"].join(gap);
        refuses(
            "",
            &text,
            &["\"1,5\"", "--decimal-mark comma", "--input-format plain"],
        )
        .await;
        reads("--decimal-mark comma", &text, &["1.5 -2.5 3.75"], "").await;
        reads(
            "--input-format plain --keep-count",
            &text,
            &["1 5 -2 5 3 75"],
            "",
        )
        .await;
    }
    for gap in [",", " ", "\u{a0}", "\u{202f}"] {
        let text = format!("12\n1{gap}500\n7\n");
        refuses(
            "",
            &text,
            &["--input-format plain", "--input-format column"],
        )
        .await;
        reads("--input-format column", &text, &["12 1500 7"], "").await;
        reads("--input-format plain", &text, &["12 1 500 7"], "no count").await;
    }
    refuses("", "1\u{a0}500 2\u{a0}300", &["may be one number"]).await;
    refuses("", "1.250\n7", &["--decimal-mark"]).await;
    reads("--decimal-mark point", "1.250\n7", &["1.25 7"], "").await;
    reads(
        "--decimal-mark comma",
        "1.250\n7\n1.000,5",
        &["1250 7 1000.5"],
        "",
    )
    .await;
    refuses("--decimal-mark comma", "1.5\n7", &["\"1.5\" is not"]).await;
    let table = "a;b\nx;1,50\ny;(2,25)\n";
    refuses("--column b", table, &["--decimal-mark comma"]).await;
    reads(
        "--column b --decimal-mark comma",
        table,
        &["1.5 -2.25"],
        "negative",
    )
    .await;
}

#[tokio::test]
async fn a_number_in_parentheses_is_negative() {
    for (flags, text, game) in [
        (
            "",
            "amount\n120\n(45)\n(30)\n80\n(15)\n",
            "120 -45 -30 80 -15",
        ),
        ("", "(45)\n(30)\n", "-45 -30"),
        ("", "120\t(45)\t(0.5)", "120 -45 -0.5"),
        ("", "Betrag\n\"1,200.00\"\n\"(1,045.00)\"\n", "1200 -1045"),
        ("", "(1,045.00)\n80\n", "-1045 80"),
        ("--column b", "a,b\nx,\"(1,200)\"\ny,(3)\n", "-1200 -3"),
        ("--input-format column", "80\n(1,200)\n", "80 -1200"),
    ] {
        reads(flags, text, &[game], "negative").await;
    }
    refuses("", "80\n(1,200)\n", &["--input-format column or brackets"]).await;
    refuses("", "80\n(-45)\n", &["line 2"]).await;
    reads("", "(7,200)", &["7 200"], "").await;
}

#[tokio::test]
async fn an_answer_in_brackets_is_not_taken_for_the_game() {
    for text in [
        "Input: 9 14 2 6\nOutput: 20 (6, 14)\n",
        "Eingabe: 9 14 2 6\nAusgabe: [6, 14]\n",
        "Output: (6, 14)\nInput: 9 14 2 6\n",
        "9 14 2 6\nThe picks are {6, 14}\n",
    ] {
        refuses("", text, &["9 14 2 6", "6, 14", "--input-format"]).await;
    }
    let picks = "Input: [6, 20, 5]\nOutput: 6 20 5\n";
    reads("", picks, &[B], "line 2").await;
    reads(
        "--input-format brackets",
        "7 1 12 9\n[6, 20, 5]",
        &[B],
        "line 1",
    )
    .await;
}

#[tokio::test]
async fn a_damaged_judge_s_file_is_not_one_game() {
    for (text, cause) in [
        (
            "2\n4 2 0\n7 1 12 9\n3 2 1\n6 20 5\n",
            "more numbers on its line",
        ),
        ("4 2\n7 1 12 9\n", "more numbers on its line"),
        (
            "3\n4\n7 1 12 9\n3\n6 20 5\n4\n8 2\n",
            "game 2 has the count 4, and 2 follow",
        ),
        (
            "3\n4\n7 1 12 9\n4\n8 2\n3\n6 20 5\n",
            "game 1 has the count 4, and 2 follow",
        ),
        (
            "3\n4 7 1 12 9\n3 6 20 5\n4 8 2\n",
            "game 2 has the count 4, and 2 follow",
        ),
        (
            "4\n7 1 12 9\n3\n6 20\n",
            "game 1 has the count 3, and 2 follow",
        ),
        (
            "2\n4\n7 1 12 9\n3\n",
            "game 1 has the count 3, and 0 follow",
        ),
        ("3\n3\n6 20 5\n4\n7 1 12 9\n", "counts 3 games, and has 2"),
    ] {
        refuses("", text, &[cause, "--keep-count"]).await;
        refuses(
            "",
            &format!("Sample\n{}", text.replace(' ', "\t")),
            &[cause],
        )
        .await;
        let all = Vec::from_iter(text.split_whitespace()).join(" ");
        reads("--keep-count", text, &[&all], "").await;
    }
}

#[tokio::test]
async fn a_column_of_lists_is_one_game_a_row() {
    for flags in ["", "--column nums", "--column 1"] {
        for text in [
            "nums\texpected\n[7, 1, 12, 9]\t19\n[6, 20, 5]\t11\n",
            "nums,expected\n\"[7, 1, 12, 9]\",19\n\"[6, 20, 5]\",11\n",
            "nums,expected\n[7,1,12,9],19\n[6,20,5],11\n",
            "Cases\n\nnums;expected\n(7, 1, 12, 9);19\n(6, 20, 5);11\n",
        ] {
            reads(flags, text, &[A, B], "skipped: \"expected\"").await;
        }
    }
    reads(
        "--column 2",
        "a\t[7, 1, 12, 9]\nb\t[6, 20, 5]",
        &[A, B],
        "is data",
    )
    .await;
    refuses(
        "",
        "id,a,b\n1,\"[1]\",\"[2]\"\n2,\"[3]\",\"[4]\"",
        &["--column"],
    )
    .await;
}

#[tokio::test]
async fn moves_are_read_as_letters_or_names() {
    let first = run("review --json 7 1 12 9 --played RL", "").await.out;
    let expected = first.replace("{\"playedMove", "{\"game\":0,\"playedMove");
    for moves in [
        "RL",
        "r l",
        "SIDE_RIGHT SIDE_LEFT",
        "['SIDE_RIGHT', 'SIDE_LEFT']",
        "[2, 1]",
    ] {
        for text in [
            format!("id,nums,played\na17,\"[7, 1, 12, 9]\",\"{moves}\"\nb02,\"[6, 20, 5]\",\n"),
            format!("Played\tid\tzahlen\r\n{moves}\t17\t[7, 1, 12, 9]\r\n\t2\t[6, 20, 5]"),
            format!(
                r#"[{{"id": 1, "nums": [7, 1, 12, 9], "played": "{moves}"}}, {{"nums": [6]}}]"#
            )
            .replace("\"[2, 1]\"", "[2, 1]"),
        ] {
            let outcome = run("review --json", &text).await;
            assert!(
                outcome.out == expected && outcome.err.contains("\"id\""),
                "{text}: {outcome:?}"
            );
        }
    }
    refuses(
        "",
        "nums,played\n\"[7, 1]\",yes\n",
        &["line 2", "neither L nor R"],
    )
    .await;
    refuses("", r#"{"nums": [7, 1], "played": 1}"#, &["neither L nor R"]).await;
}

#[tokio::test]
async fn a_gap_in_a_column_is_noted() {
    for flags in ["", "--column points"] {
        reads(flags, "points\n\n7\n1\n12\n9\n", &[A], "line 2 is skipped").await;
        reads(flags, "points\n7\n1\n\n12\n9\n", &[A], "line 4 is skipped").await;
        reads(
            flags,
            "points\n7\n \n1\n12\n9\n\n",
            &[A],
            "line 3 is skipped",
        )
        .await;
    }
}

#[tokio::test]
async fn another_number_shows_what_a_point_means() {
    for flags in ["", "--column price"] {
        reads(
            flags,
            "price\n0.5\n1.125\n",
            &["0.5 1.125"],
            if flags.is_empty() { "heading" } else { "" },
        )
        .await;
        refuses(flags, "price\n5\n1.125\n", &["line 3", "--decimal-mark"]).await;
    }
    reads("", "1.125; 7; 2.50", &["1.125 7 2.5"], "").await;
}

#[tokio::test]
async fn a_bad_game_spoils_no_other() {
    let (a, b) = (r#"{"nums": [7, 1, 12, 9]}"#, r#"{"nums": [6, 20, 5]}"#);
    let mut texts = vec!["id,nums\n1,\"[7, 1, 12, 9]\"\n2,\n3,\"[6, 20, 5]\"".to_owned()];
    for bad in [
        r#"{"nums": [1, NaN]}"#,
        r#"{"nums": [1,]}"#,
        r#"{"nums": [1}"#,
        r#"{"a": "}"}"#,
    ] {
        texts.push(format!("[{a}, {bad}, {b}]"));
        texts.push(format!("[\r\n  {a},\r\n  {bad},\r\n  {b}\r\n]"));
        texts.push(format!(r#"{{"games": [{a}, {bad}, {b}]}}"#));
    }
    for text in texts {
        let (games, outcome) = read("", &text).await;
        let is_counted =
            outcome.err.contains("error: game 1: ") && outcome.err.contains("1 of the 3");
        assert!(games == [A, B] && is_counted, "{text}: {outcome:?}");
    }
}

#[tokio::test]
async fn numbers_are_rounded_only_when_asked() {
    let noise = "0.30000000000000004";
    for text in [
        format!("[{noise}, 250.5, 0.1]"),
        format!("{noise}\n250.5\n0.1"),
        format!(r#"{{"nums": [{noise}, 250.5, 0.1]}}"#),
    ] {
        refuses("", &text, &[noise, "--round"]).await;
        reads("--round 2", &text, &["0.3 250.5 0.1"], "").await;
    }
    for (places, numbers, rounded) in [
        (0, "0.5 1.5 2.5 -2.5 -3.5 2.5000001 9.5", "0 2 2 -2 -4 3 10"),
        (
            2,
            "0.125 0.135 0.005 0.0051 99.995 7",
            "0.12 0.14 0 0.01 100 7",
        ),
        (
            1,
            "1.2345678901234567e-30 1.25e+03 5e-2 15e-2",
            "0 1250 0 0.2",
        ),
    ] {
        reads(
            &format!("--round {places} -- {numbers}"),
            "",
            &[rounded],
            "",
        )
        .await;
    }
}

#[tokio::test]
async fn a_header_may_be_of_any_length() {
    let names = String::from_iter((0..9_000).map(|it| format!("column_{it},")));
    let rows = String::from_iter([6, 20, 5].map(|it| format!("{}{it}\n", "0,".repeat(9_000))));
    let text = format!("{names}last\n{rows}");
    for flags in ["--column last", "--column 9001"] {
        assert_reads(&[(flags, &text, &[B], "and 8980 more")]).await;
    }
    assert!(read("", &text).await.1.err.contains("it is a table"));
}

#[tokio::test]
async fn a_well_known_binary_file_is_named() {
    let arrow = tempfile::NamedTempFile::with_suffix(".arrow").unwrap();
    run(&format!("export 1 5 -o {}", arrow.path().display()), "").await;
    for (bytes, words) in [
        (std::fs::read(arrow.path()).unwrap(), ["Arrow", "Python"]),
        (b"PAR1\x15\x04\x15\x00".to_vec(), ["Parquet", "Python"]),
        (
            b"\x93NUMPY\x01\x00v\x00{'descr': '<i8'".to_vec(),
            [".npy", "Python"],
        ),
        (b"PK\x03\x04\x14\x00\x06\x00".to_vec(), [".xlsx", "CSV"]),
        (
            crate::support::raw::gzip(b"1 5 2").to_vec(),
            ["gzip", "gzip -dc"],
        ),
    ] {
        let outcome = run("predict", bytes).await;
        assert!(
            outcome.code == 1 && words.iter().all(|it| outcome.err.contains(it)),
            "{outcome:?}"
        );
    }
    reads("--column PAR1", "PAR1\n6\n20\n5", &[B], "").await;
}
