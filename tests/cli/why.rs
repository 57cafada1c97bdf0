//! `why`.

use serde_json::{Value, json};

use crate::{as_json, run};

#[tokio::test]
async fn each_step_has_its_numbers_with_signs_and_decimals() {
    let printed = run("why -3 -1 -2 4.5 0 -5", "").await.out;
    for part in [
        "  0 to 2   [-3 -1 -2] 4.5 0 -5  -3 - (-1) + (-2) = -4\n",
        "  0 to 4   [-4 4.5 0] -5        -4 - 4.5 + 0 = -8.5\n",
        "a valley of 2 blocks: -8.5 -5\n",
        "  one     right  5        -5\n  two     left   0 to 4   -8.5\n",
        "margin is -5 - (-8.5) = 3.5.\n",
        "sum to -6.5, so player one scores (-6.5 + 3.5) / 2 = -1.5.\n",
    ] {
        assert!(printed.contains(part), "{part:?} in {printed}");
    }
    assert!(run("why 2 1 2", "").await.out.contains("There is no peak"));
    assert_eq!(run("why []", "").await.out.lines().count(), 1);
}

#[tokio::test]
async fn json_has_the_blocks_and_fusions_with_their_point() {
    let printed = run("why 1 5 2.5 --json", "").await.out;
    let printed: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        printed["blocks"],
        json!([{ "start": 0, "length": 3, "worth": "-1.5" }])
    );
    assert_eq!(
        printed["fusions"][0]["peak"],
        json!({ "start": 1, "length": 1, "worth": "5" })
    );
    assert_eq!(printed["prediction"]["margin"], "-1.5");
}

#[tokio::test]
async fn a_long_game_shows_its_start_and_counts_the_rest() {
    // Each 1 fuses with the 0 after it, and the rising numbers stay.
    let nums = [vec![0], [1, 0].repeat(1_000), Vec::from_iter(1..=500)].concat();
    let printed = run("why", as_json(&nums)).await.out;
    for part in [
        "... and 980 more fusions",
        "valley of 501 blocks: -1000 1 2",
        " 9 ... 491 ",
        "... and 481 more blocks",
        "- 481 + ... = -750.",
    ] {
        assert!(printed.contains(part), "{part:?} in {printed}");
    }
    assert!(printed.lines().count() < 70);
}
