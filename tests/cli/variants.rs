//! `--circle` and `--greedy`.

use serde_json::{Value, json};

use crate::run;

#[tokio::test]
async fn predict_tells_the_variant_and_its_outcome() {
    for (line, expected) in [
        (
            "3 2 10 4 --greedy two",
            "With player one at its best and player two greedy, player one wins 13 to 6.\n",
        ),
        (
            "3 2 10 4 --greedy one",
            "With player one greedy and player two at its best, player two wins 12 to 7.\n",
        ),
        (
            "0.4 0.1 0.2 1 --greedy both",
            "With both players greedy, player one wins 1.2 to 0.5.\n",
        ),
        (
            "1 5 2 --circle",
            "In a circle, with optimal play, player one wins 6 to 2.\n",
        ),
    ] {
        assert_eq!(run(&format!("predict {line}"), "").await.out, expected);
    }
    let printed = run("predict 2 8 1 10 9.5 --circle --greedy two --json", "")
        .await
        .out;
    assert_eq!(
        serde_json::from_str::<Value>(&printed).unwrap()["outcome"],
        json!({ "winner": "PLAYER_ONE", "tied": false, "margin": "6.5", "playerOneScore": "18.5", "playerTwoScore": "12" })
    );
}

#[tokio::test]
async fn trace_counts_indexes_in_the_array_as_given() {
    let printed = run("trace 2 8 1 10 9 --circle --greedy two --json", "")
        .await
        .out;
    let index = |line| serde_json::from_str::<Value>(line).unwrap()["index"].clone();
    assert_eq!(Vec::from_iter(printed.lines().map(index)), [1, 0, 2, 3, 4]);
}

#[tokio::test]
async fn what_does_not_go_with_a_variant_is_refused() {
    for variant in ["--circle", "--greedy two"] {
        for line in [
            "predict --played L",
            "predict --algorithm linear",
            "trace --played L",
            "trace --evaluate",
            "review",
            "why",
            "export",
        ] {
            let outcome = run(&format!("{line} 1 5 2 {variant}"), "").await;
            assert_eq!((outcome.code, &*outcome.out), (2, ""), "{line} {variant}");
        }
        for command in ["predict", "trace"] {
            let outcome = run(
                &format!("{command} {variant}"),
                r#"{"nums": [1, 5], "played": [1]}"#,
            )
            .await;
            assert!(
                outcome.code == 1 && outcome.err.contains("has played moves"),
                "{outcome:?}"
            );
        }
    }
}

#[tokio::test]
async fn export_gives_a_row_for_each_game() {
    let server = crate::support::Server::start(&[]).await;
    for place in [String::new(), format!("--server {}", server.address)] {
        let outcome = run(
            &format!("export [1,5,2] [] [0.5,1.25] --content result {place}"),
            "",
        )
        .await;
        assert_eq!(
            outcome.out,
            "game,winner,tied,margin,player_one_score,player_two_score,best_side\n\
             0,2,false,-2,3,5,left\n1,1,true,0,0,0,none\n2,1,false,0.75,1.25,0.5,right\n"
        );
    }
}
