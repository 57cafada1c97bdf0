//! An input has one reading, or is an error that names the flag for each.

use crate::games::{A, B, games_of};
use crate::misreadings::{reads, refuses};
use crate::run;

#[tokio::test]
async fn a_count_on_top_of_a_column_needs_a_flag() {
    for column in [
        "3\n6\n20\n5\n",
        "\n\"3\"\n\"6\"\n\"20\"\n\"5\"",
        "3,\n6,\n20,\n5,\n",
    ] {
        refuses("", column, &["--drop-count", "--keep-count"]).await;
        reads("--drop-count", column, &[B], "").await;
        reads("--keep-count", column, &["3 6 20 5"], "").await;
    }
    let column = "3\n6\n20\n5\n";
    for flags in [
        "--input-format column",
        "--input-format plain",
        "--no-header",
    ] {
        refuses(flags, column, &["--drop-count", "--keep-count"]).await;
    }
    reads("--column 1", column, &["3 6 20 5"], "kept").await;
    reads("", &format!("points\n{column}"), &["3 6 20 5"], "kept").await;
    reads("", "3 6 20 5", &["3 6 20 5"], "kept").await;
    reads("", "0\n", &["0"], "").await;
}

#[tokio::test]
async fn lines_of_one_form_are_read_alike() {
    for text in [
        "a=5\nb=7\n",
        "Title\nAl:5\nBo:9\n\nCy:7",
        "a: 5 points\nb: 7",
    ] {
        refuses("", text, &["no heading", "--each-line"]).await;
    }
    reads("", "Al: 6\nBo: 20\nCy: 5", &[B], "is data").await;
    reads("--each-line", "a=5\nb=7\n", &["5", "7"], "").await;
    reads("", "n = 3\nnums = 6 20 5\n", &[B], "as a heading").await;
}

#[tokio::test]
async fn a_total_is_labelled_by_the_word_itself_and_must_be_right() {
    let table = |last: &str| format!("name,points\nAl,1\nBo,2\n{last}\n");
    let flags = "--column points";
    for name in ["Sum Lee", "Lee Sum", "Summer"] {
        reads(
            flags,
            &table(&format!("{name},3")),
            &["1 2 3"],
            "other columns",
        )
        .await;
    }
    for label in [
        "Total",
        "SUM:",
        "Grand total",
        "Total (EUR)",
        "Total points",
    ] {
        reads(
            flags,
            &table(&format!("{label},3")),
            &["1 2"],
            "as the total",
        )
        .await;
        let wrong = table(&format!("{label},4"));
        refuses(
            flags,
            &wrong,
            &["line 4", "says that it is a total", "--keep-total"],
        )
        .await;
        reads(
            "--column points --keep-total",
            &wrong,
            &["1 2 4"],
            "other columns",
        )
        .await;
    }
    for rows in ["Subtotal,3\nCy,4", "Total,3\nMean,1.5", "Total for May,3"] {
        refuses(flags, &table(rows), &["line 4", "--keep-total"]).await;
    }
    reads(flags, &table("Total Recall,4"), &["1 2 4"], "other columns").await;
    let thirds = "name,points\nAl,0.3333\nBo,0.3333\nTotal,0.6666\n";
    reads("--round 2", thirds, &["0.33 0.33"], "as the total").await;
    let large = "name,points\nAl,9e18\nBo,9e18\nTotal,18e18\n";
    assert!(run("solve", large).await.err.contains("as the total"));
}

#[tokio::test]
async fn a_field_that_would_change_the_answer_is_never_ignored() {
    for (field, advice) in [
        (r#""shape": "SHAPE_CIRCLE""#, "--circle"),
        (r#""shape": 2"#, "--circle"),
        (r#""playerTwo": "STRATEGY_GREEDY""#, "--greedy"),
        (r#""player_one": 2"#, "--greedy"),
        (r#""Played": "RL""#, "--played"),
        (r#""decimalNums": ["1.5"]"#, "nums"),
        (r#""resumeAfterPly": 2"#, "skip"),
    ] {
        let causes = ["would change the answer", advice];
        let game = format!(r#"{{"nums": [6, 20, 5], {field}}}"#);
        refuses("", &game, &causes).await;
        refuses("", &format!(r#"{{"games": [{game}]}}"#), &causes).await;
        refuses(
            "",
            &format!(r#"{{"games": [{{"nums": [6]}}], {field}}}"#),
            &causes,
        )
        .await;
    }
    for (text, cause) in [
        (r#"{"games": [{"nums": [6]}], "played": "L"}"#, "--played"),
        (r#"{"nums": [6], "games": [{"nums": [7]}]}"#, "`games`"),
        ("{'nums': [6, 20, 5], 'played': 'RL'}", "--played"),
        ("{'nums': [6, 20, 5], 'shape': 'circle'}", "--circle"),
        ("nums,shape\n\"[6, 20, 5]\",SHAPE_CIRCLE\n", "--circle"),
    ] {
        refuses("", text, &[cause]).await;
    }
    let harmless = r#"{"id": 7, "nums": [6, 20, 5], "shape": "SHAPE_ROW", "playerOne": 0}"#;
    reads("", harmless, &[B], "\"id\"").await;
    let outcome = run("solve", r#"{"nums": [6, 20, 5], "played": "R"}"#).await;
    assert!(outcome.code == 1 && outcome.err.contains("has played moves"));
}

#[tokio::test]
async fn rounding_does_not_tell_what_a_point_means() {
    refuses("--round 2", "1.000\n2.500\n", &["--decimal-mark"]).await;
    reads(
        "--round 2 --decimal-mark point",
        "1.000\n2.500\n",
        &["1 2.5"],
        "kept",
    )
    .await;
}

#[tokio::test]
async fn the_only_column_with_numbers_needs_no_flag() {
    for gap in [",", ";", "\t", " "] {
        let table = "name,points\nAl,7\nBo,1\nCy,12\nDi,9\n".replace(',', gap);
        reads("", &table, &[A], "skipped: \"name\"").await;
    }
    reads(
        "",
        "day,n\n2024-01-05,6\n2024-01-06,20\n2024-01-07,5\n",
        &[B],
        "\"day\"",
    )
    .await;
    reads("", "Mon,6\nTue,20\nWed,5\n", &[B], "is data").await;
    let late = format!("a,b\n{}9,7\n", "x,7\n".repeat(40));
    for table in ["id,price\n1,USD 5\n2,USD 7\n", ",name\n0,Al\n1,Bo\n", &late] {
        refuses("", table, &["--column"]).await;
    }
}

#[tokio::test]
async fn a_spoilt_first_row_is_no_header() {
    for gap in [",", ";", "\t", " "] {
        let table = |top: &str| format!("{top}\nBo,6\nCy,20\nDi,5\n").replace(',', gap);
        for spoilt in ["Al,n/a", "Al,~7", "Al,", "Al,n/a\nEd,n/a"] {
            let table = table(&format!("name,points\n{spoilt}"));
            for flags in ["", "--column 2"] {
                refuses(flags, &table, &["line 1", "--column by its name"]).await;
            }
            refuses("--column points", &table, &["line 2"]).await;
        }
        reads(
            "--column points",
            &table("My,scores\nname,points"),
            &[B],
            "heading",
        )
        .await;
        reads("", &table("My,scores\n\nname,points"), &[B], "heading").await;
    }
    refuses("", "id,game\na,oops\nb,[6 20 5]\n", &["line 1", "--column"]).await;
}

#[tokio::test]
async fn an_empty_first_cell_is_no_heading() {
    for flags in ["", "--column 1"] {
        reads(
            flags,
            "\"\"\n7\n1\n12\n9\n",
            &[A],
            "line 1 is skipped as an empty cell",
        )
        .await;
    }
    reads(
        "",
        "points\n\"\"\n7\n1\n12\n9\n",
        &[A],
        "line 2 is skipped as an empty cell",
    )
    .await;
}

#[tokio::test]
async fn another_encoding_matters_only_within_a_number() {
    for text in [
        &b"Gr\xf6\xdfe\n6\n20\n5\n"[..],
        b"\xc9quipe: 6 20 5",
        b"nom;points\nZo\xe9;6\nL\xe9a;20\n\xc9ric;5\n",
    ] {
        assert_eq!(games_of(&run("explain --json", text).await), [B]);
    }
    for (flags, text) in [
        ("", &b"\x965\n20\n"[..]),
        ("", b"points\n\x965\n20\n"),
        ("", b"12\xa0-5\xa01500"),
        ("", b"[6, \x965]"),
        ("", b"a,b\nx,1\xa0500\ny,7\n"),
        ("", b"1\x002\x00,\x005\x00"),
        ("--column Größe", b"id,Gr\xf6\xdfe\n1,6\n2,20\n"),
    ] {
        let outcome = run(&format!("predict {flags}"), text).await;
        assert!(
            outcome.code == 1 && outcome.err.contains("UTF-8"),
            "{outcome:?}"
        );
    }
}
