//! `fuse`, held to fusing on paper and to the line.

use game_analyzer::{Position, Side, fuse, predict, trace};
use proptest::prelude::*;

use crate::arrays::{game, seeded};

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn each_fusion_is_of_the_leftmost_peak_until_none_is_left((nums, moves) in game(30)) {
        let moves = &moves[..moves.len() / 2];
        let position = Position::new(nums).unwrap().after(moves).unwrap();
        let start = moves.iter().filter(|&&side| side == Side::Left).count();
        let mut row = Vec::from_iter((start..).zip(position.remaining()).map(|(at, &worth)| (at, 1, worth)));
        let leftmost_peak = |row: &[(usize, usize, i64)]| row.windows(3).position(|it| it[1].2 > it[0].2 && it[1].2 >= it[2].2);
        let fused = fuse(&position);
        for fusion in fused.fusions {
            let [left, peak, right] = [fusion.left, fusion.peak, fusion.right].map(|it| (it.start, it.length, it.worth));
            let at = leftmost_peak(&row).unwrap();
            let block = (left.0, left.1 + peak.1 + right.1, left.2 - peak.2 + right.2);
            prop_assert_eq!(Vec::from_iter(row.splice(at..at + 3, [block])), [left, peak, right]);
        }
        prop_assert_eq!(leftmost_peak(&row), None);
        prop_assert_eq!(Vec::from_iter(fused.blocks.iter().map(|it| (it.start, it.length, it.worth))), row);
    }

    #[test]
    fn playing_the_blocks_gives_the_line_and_the_margin((nums, moves) in game(400)) {
        let position = Position::new(nums).unwrap().after(&moves[..moves.len() / 4]).unwrap();
        let blocks = fuse(&position).blocks;
        let (mut valley, mut line, mut margin) = (&blocks[..], Vec::new(), position.scores().margin());
        while let (Some(first), Some(last)) = (valley.first(), valley.last()) {
            let (side, block) = match first.worth >= last.worth {
                true => (Side::Left, valley.split_off_first().unwrap()),
                false => (Side::Right, valley.split_off_last().unwrap()),
            };
            margin += [1, -1][(position.ply() + line.len()) % 2] * block.worth;
            line.extend(vec![side; block.length]);
        }
        prop_assert_eq!(line, Vec::from_iter(trace(&position).map(|step| step.side)));
        prop_assert_eq!(margin, predict(&position).margin());
    }
}
