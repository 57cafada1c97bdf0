//! What depends on a choice.

use game_analyzer::{Evaluation, Stakes};

#[test]
fn a_tie_counts_as_a_win_for_player_one() {
    for (a, b, stakes) in [
        (0, 0, Stakes::None),
        (-3, -3, Stakes::None),
        (0, 2, Stakes::Points),
        (-1, -3, Stakes::Points),
        (0, -2, Stakes::Game),
        (i64::MAX, -i64::MAX, Stakes::Game),
    ] {
        for (margin_if_left, margin_if_right) in [(a, b), (b, a)] {
            assert_eq!(
                Evaluation {
                    margin_if_left,
                    margin_if_right
                }
                .stakes(),
                stakes
            );
        }
    }
}
