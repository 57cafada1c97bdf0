//! The library, on one thread.

use std::hint::black_box;

use game_analyzer::{Position, Side, predict, review};

use crate::measure::{Target, compare, seconds};
use crate::rolling_row;
use crate::support::{random, random_moves, side};

/// The published method: fuse with a stack, then take the larger end. It has
/// its stack's room set aside, as the library has.
pub fn stack_loop(nums: &[i64]) -> i64 {
    let mut stack: Vec<i64> = Vec::with_capacity(nums.len());
    for &number in black_box(nums) {
        let mut new = number;
        while let [.., x, m] = stack[..]
            && m > x
            && m >= new
        {
            new += x - m;
            stack.truncate(stack.len() - 2);
        }
        stack.push(new);
    }
    let (mut valley, mut lead, mut sign) = (&stack[..], 0, 1);
    while let (Some(&left), Some(&right)) = (valley.first(), valley.last()) {
        lead += sign * left.max(right);
        valley = if left >= right {
            &valley[1..]
        } else {
            &valley[..valley.len() - 1]
        };
        sign = -sign;
    }
    lead
}

pub fn sorted(len: usize) -> Vec<i64> {
    // Distinct, since equal neighbours would fuse.
    let mut nums = random(len);
    nums.sort_unstable();
    nums.into_iter()
        .zip(0..)
        .map(|(number, rank)| number + rank)
        .collect()
}

/// Each number goes to one arm or the other at random.
pub fn v_shaped(len: usize) -> Vec<i64> {
    let (left, right): (Vec<_>, Vec<_>) = sorted(len)
        .into_iter()
        .zip(random_moves(len))
        .partition(|&(_, side)| side == 1);
    left.into_iter()
        .rev()
        .chain(right)
        .map(|(number, _)| number)
        .collect()
}

pub async fn run() {
    let nums = random(100_000);
    let position = Position::new(nums.clone()).unwrap();
    let quadratic = || rolling_row::lead::<()>(&nums, &|| Ok(())).unwrap();
    let expected = predict(&position).margin();
    compare(
        ["Solving 100,000 random numbers", "The rolling row"],
        Target::Speed(10_000.0),
        3,
        // One solve is too short to time alone.
        async || {
            seconds(|| (0..100).for_each(|_| _ = black_box(predict(black_box(&position))))) / 100.0
        },
        async || seconds(|| assert_eq!(quadratic(), expected)),
    )
    .await;

    const LEN: usize = 10_000_000;
    let teeth = |width| (0..LEN as i64).map(|i| i % width).collect();
    type Make<'a> = &'a dyn Fn() -> Vec<i64>;
    // For random numbers, and for any other shape.
    let [most, least] = if cfg!(no_avx2) {
        [1.5, 1.0]
    } else {
        [3.0, 1.5]
    };
    let shapes: [(&str, f64, Make); 7] = [
        ("random", most, &|| random(LEN)),
        ("sorted", least, &|| sorted(LEN)),
        ("V-shaped", least, &|| v_shaped(LEN)),
        ("constant", least, &|| vec![7; LEN]),
        ("saw-tooth (width 10)", least, &|| teeth(10)),
        ("saw-tooth (width 1,000)", least, &|| teeth(1_000)),
        ("cascading", least, &|| (1..LEN as i64).chain([0]).collect()),
    ];
    for (shape, bound, make) in shapes {
        let position = Position::new(make()).unwrap();
        let nums = position.remaining();
        assert_eq!(predict(&position).margin(), stack_loop(nums));
        compare(
            [
                &format!("Solving 10 million {shape} numbers"),
                "The plain stack loop",
            ],
            Target::Speed(bound),
            11,
            async || seconds(|| predict(&position)),
            async || seconds(|| stack_loop(nums)),
        )
        .await;
    }

    for (shape, make) in [
        ("random", random as fn(usize) -> Vec<i64>),
        ("V-shaped", v_shaped),
    ] {
        let [long, short] = [2_000_000, 200_000].map(|len| {
            let moves: Vec<Side> = random_moves(len).into_iter().map(side).collect();
            let position = Position::new(make(len)).unwrap();
            async move || seconds(|| review(&position, moves.clone()).unwrap().summary())
        });
        let work = format!("Reviewing 2 million moves, {shape}");
        compare([&work, "200,000 moves"], Target::Time(16.0), 7, long, short).await;
    }
}
