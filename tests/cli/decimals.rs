//! Decimals, and whole numbers in other spellings.

use serde_json::Value;

use crate::run;

const PRICES: &str = "item,price\ntea,1.50\nbun,2.25\npie,9.99\nmint,0.10\n";

#[tokio::test]
async fn each_spelling_is_read_exactly() {
    for (text, value) in [
        ("1e18", "1000000000000000000"),
        ("2.5e6", "2500000"),
        ("1e+05", "100000"),
        ("1.25E-02", "0.0125"),
        ("\u{2212}.5", "-0.5"),
        ("0.125", "0.125"),
        ("1234.567", "1234.567"),
        ("\"1,500.25\"", "1500.25"),
        ("[1.125]", "1.125"),
        ("[np.float64(0.1)]", "0.1"),
        ("{\"nums\": [0.30000000000000004]}", "0.30000000000000004"),
        ("1e-30", "0.000000000000000000000000000001"),
    ] {
        let outcome = run("predict --json", text).await;
        assert!(
            outcome
                .out
                .contains(&format!("\"playerOneScore\":\"{value}\"")),
            "{text}: {outcome:?}"
        );
    }
    for (text, cause) in [
        ("2 1.000", "thousands separator"),
        ("1.2E+15", "rounded"),
        ("1E+15", "rounded"),
        ("[1.23456789e+15]", "rounded"),
        ("1e-39", "38 decimal places"),
        ("1e38", "38 digits"),
        ("7L", "not a number"),
        ("1e18 0.1", "`game-analyzer solve`"),
        ("5e18 -5e18", "`game-analyzer solve`"),
    ] {
        let outcome = run("predict", text).await;
        assert!(
            outcome.code == 1 && outcome.err.contains(cause),
            "{text}: {outcome:?}"
        );
    }
}

/// Every figure of `cents` is a hundred times that of `prices`, and all else is equal.
fn assert_scaled(prices: &Value, cents: &Value) {
    match (prices, cents) {
        (Value::Object(prices), Value::Object(cents)) => {
            assert!(prices.keys().eq(cents.keys()));
            prices
                .values()
                .zip(cents.values())
                .for_each(|(a, b)| assert_scaled(a, b));
        }
        (Value::Array(prices), Value::Array(cents)) => prices
            .iter()
            .zip(cents)
            .for_each(|(a, b)| assert_scaled(a, b)),
        (_, Value::String(cents)) if cents.parse::<f64>().is_ok() => {
            assert_eq!(prices, &(cents.parse::<f64>().unwrap() / 100.0).to_string());
        }
        _ => assert_eq!(prices, cents),
    }
}

#[tokio::test]
async fn json_figures_carry_the_point() {
    for command in [
        "predict",
        "trace --evaluate",
        "review --played RRLL",
        "review --played RR --summary-only",
        "explain",
    ] {
        let prices = run(&format!("{command} --json --column price"), PRICES)
            .await
            .out;
        let cents = run(&format!("{command} --json 150 225 999 10"), "")
            .await
            .out;
        assert!(!cents.is_empty() && prices.lines().count() == cents.lines().count());
        for (prices, cents) in prices.lines().zip(cents.lines()) {
            assert_scaled(
                &serde_json::from_str(prices).unwrap(),
                &serde_json::from_str(cents).unwrap(),
            );
        }
    }
}

#[tokio::test]
async fn text_figures_carry_the_point() {
    for (command, parts) in [
        (
            "predict",
            &["wins 11.49 to 2.35", "+9.14 after left, -9.14 after right"][..],
        ),
        ("solve", &["wins 11.49 to 2.35"]),
        ("trace", &["0   1.50      1.50      0.00\n"]),
        (
            "review --played R",
            &["loses 9.14", "+9.14 │", "9.14 points lost"],
        ),
        ("explain", &["  0   1.50   0.75   9.24   9.14\n"]),
    ] {
        let out = run(&format!("{command} --column price"), PRICES).await.out;
        assert!(
            parts.iter().all(|part| out.contains(part)),
            "{command}: {out}"
        );
    }
}

#[tokio::test]
async fn trace_takes_sums_past_64_bits() {
    let text = run("trace 1e20 2.25 -0.1 --played R", "").await.out;
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    assert_eq!(
        words,
        "With optimal play, player two wins 100000000000000000000 to 2.15. \
         ply player side index value one two \
         2 two left 0 100000000000000000000.00 -0.10 100000000000000000000.00 \
         3 one left 1 2.25 2.15 100000000000000000000.00"
    );
    assert_eq!(
        run("trace --json 1e20 0.5 --played L", "").await.out.trim(),
        r#"{"ply":2,"player":"PLAYER_TWO","side":"SIDE_LEFT","index":1,"value":"0.5","playerOneScore":"100000000000000000000","playerTwoScore":"0.5"}"#
    );
    for line in ["trace 1e20 0.5 --evaluate", "trace 1e37 0.5"] {
        let outcome = run(line, "").await;
        assert!(
            outcome.code == 1 && outcome.err.contains("SCORE_OVERFLOW"),
            "{outcome:?}"
        );
    }
}
