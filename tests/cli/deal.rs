//! `deal`.

use crate::run;

#[tokio::test]
async fn a_puzzle_can_be_piped_on_as_text_or_as_json() {
    let text = run("deal --seed 1", "").await;
    assert_eq!(
        text.out,
        "[75, 37, 44, 95, 21, 59, 46, 19, 32, 88, 51, 53]\n"
    );
    assert_eq!((text.code, &*text.err), (0, ""));
    let predicted = run("predict", &text.out).await;
    assert!(predicted.out.contains("player one wins"), "{predicted:?}");
    let json = run("deal --seed 1 --json", "").await;
    assert_eq!(run("predict", &json.out).await.out, predicted.out);
}

#[tokio::test]
async fn a_random_puzzle_tells_its_seed() {
    let (first, second) = (run("deal", "").await, run("deal", "").await);
    assert_ne!(first.out, second.out);
    let seed = first.err.split(' ').nth(2).unwrap();
    assert_eq!(run(&format!("deal --seed {seed}"), "").await.out, first.out);
}
