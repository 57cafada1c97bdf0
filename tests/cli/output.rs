//! What is printed, and the exit status. CI checks the text for people against the docs.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::random;
use crate::{as_json, finish, run, spawn};

async fn json_lines(line: &str) -> Vec<Value> {
    let out = run(line, "").await.out;
    out.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[tokio::test]
async fn a_move_is_printed_as_its_message_is() {
    let nums = vec![
        0,
        -7,
        4_000_000_000_000_000_000,
        0,
        -4_000_000_000_000_000_000,
        12,
    ];
    let server = crate::support::Server::start(&[]).await;
    let printed = run("trace --json", crate::as_json(&nums)).await.out;
    let request = game_analyzer::proto::TraceRequest {
        nums,
        ..Default::default()
    };
    let responses = crate::support::collect(server.client().await.trace(request).await).await;
    let moves = responses.iter().flat_map(|response| &response.moves);
    let lines = moves.map(|step| serde_json::to_string(step).unwrap() + "\n");
    assert_eq!(printed, lines.collect::<String>());
}

#[tokio::test]
async fn json_is_proto3_with_zeros_and_one_move_a_line() {
    let prediction = json!({
        "winner": "PLAYER_ONE", "tied": true, "margin": "0", "playerOneScore": "0", "playerTwoScore": "0",
        "nextPlayer": "PLAYER_UNSPECIFIED", "bestSide": "SIDE_UNSPECIFIED",
    });
    assert_eq!(
        json_lines("predict [] --json").await,
        [json!({ "prediction": prediction })]
    );
    let moves = json_lines("trace 9007199254740993 -5 --json").await;
    let first = json!({
        "ply": 1, "player": "PLAYER_ONE", "side": "SIDE_LEFT", "index": 0,
        "value": "9007199254740993", "playerOneScore": "9007199254740993", "playerTwoScore": "0",
    });
    assert_eq!((moves.len(), &moves[0]), (2, &first));
    assert_eq!(
        json_lines("review 1 5 233 7 --played r --json").await[0]["grade"],
        "GRADE_BLUNDER"
    );
    let summary = json_lines("review 1 5 233 7 --played R --json --summary-only").await;
    assert_eq!(summary[0]["summary"]["playerOne"]["blunderCount"], 1);
}

#[tokio::test]
async fn the_exit_status_tells_answers_from_failures_from_wrong_usage() {
    for (line, code, text) in [
        ("predict 1 -5 2", 0, "player two wins"),
        ("predict 1 1 --algorithm rolling-row", 0, "on a tie"),
        ("predict 1,5,2 --played LRL", 0, "The game is over"),
        ("trace --help", 0, "Examples:"),
        ("predict 1 --played LL", 1, "(TOO_MANY_MOVES)"),
        ("predict -9223372036854775808", 1, "(SCORE_OVERFLOW)"),
        ("predict --file /absent", 1, "cannot read /absent"),
        ("predict 1 x", 2, "\"x\" is not a number"),
        ("predict 1 --played X", 2, "neither L nor R"),
        ("predict 1 --file a", 2, "cannot be used with"),
        ("predict 1 --server ftp://localhost", 2, "HOST:PORT"),
        ("", 2, "Usage:"),
    ] {
        let outcome = run(line, "").await;
        let told = if code == 0 {
            &outcome.out
        } else {
            &outcome.err
        };
        assert!(
            outcome.code == code && told.contains(text),
            "{line}: {outcome:?}"
        );
    }
}

#[tokio::test]
async fn a_pipe_gets_aligned_rows_without_colour() {
    let line = format!("review --played {}", "LRR".repeat(100));
    let outcome = run(&line, as_json(&random(300))).await;
    assert!(outcome.out.contains("? mistake") && !outcome.out.contains('\x1b'));
    let grade_column = outcome.out.find("grade");
    assert!(
        outcome
            .out
            .lines()
            .skip(1)
            .take(300)
            .all(|row| row.find(['b', '?']) == grade_column)
    );
    assert_eq!(outcome.err, "");
}

#[tokio::test]
async fn a_reader_that_leaves_is_no_failure() {
    for line in ["trace", "trace --json"] {
        let mut child = spawn(line, &as_json(&random(50_000))).await;
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.next_line().await.unwrap().is_some());
        drop(lines);
        let outcome = finish(child).await;
        assert_eq!((outcome.code, &*outcome.err), (0, ""));
    }
}

#[tokio::test]
async fn a_review_marks_only_winning_moves_and_counts_only_choices_with_stakes() {
    let accuracy = "Accuracy over the moves that had stakes: player one 0% (0 of 2), player two 100% (1 of 1).\n";
    let out = run("review 1 5 233 7 --played RRLL", "").await.out;
    let marked = Vec::from_iter(
        out.lines()
            .skip(1)
            .take(4)
            .map(|row| row.ends_with("best! the only winning move")),
    );
    assert!(
        marked == [false, true, false, false] && out.ends_with(accuracy),
        "{out}"
    );
    let summary = run("review 1 5 233 7 --played RRLL --summary-only", "")
        .await
        .out;
    assert!(
        summary.starts_with("With optimal play") && out.ends_with(&summary),
        "{summary}"
    );
    assert!(
        run("review 3 3 --played LL", "")
            .await
            .out
            .ends_with("player one had none, player two had none.\n")
    );
}

#[tokio::test]
async fn solve_shows_the_line_as_runs() {
    let expected = "With optimal play, player one wins 17 to 15.

from ply  side      moves
       1  left          1
       2  right         1
       3  left          4
";
    assert_eq!(run("solve 6 4 9 7 1 5", "").await.out, expected);
    assert!(
        run("solve 1 2", "")
            .await
            .out
            .ends_with("1  right         1\n       2  left          1\n")
    );
    let response = &json_lines("solve 1e20 -9223372036854775808 --json").await[0];
    assert_eq!(response["solution"]["margin"], "109223372036854775808");
}

#[tokio::test]
async fn a_capped_sum_of_points_lost_says_so() {
    // Each player in turn passes over the large number, and leaves it to the other.
    let out = run("review 4e18 0 0 0 0 0 0 --played RRRRRRL", "")
        .await
        .out;
    assert!(out.contains("at least 9223372036854775807 points"), "{out}");
    let out = run("review 4e18 0 --played RL", "").await.out;
    assert!(out.contains("; 4000000000000000000 points lost"), "{out}");
}
