//! Holds the two-pass reader to prost. The property tests and the fuzzer share the check.

use std::fmt::Debug;

use bytes::Bytes;
use prost::Message;

use super::{GameMessage, Part, Scanned, each_game};
use crate::api::{Error, proto};
use crate::game;

/// Panics unless `bytes`, taken as each kind of request, reads as it does with prost.
pub fn check(bytes: &[u8]) {
    let bytes = Bytes::copy_from_slice(bytes);
    check_message::<proto::PredictRequest>(&bytes, |m| (m.played.len(), m.nums.len()));
    check_message::<proto::TraceRequest>(&bytes, |m| (m.played.len(), m.nums.len()));
    check_message::<proto::ReviewRequest>(&bytes, |m| (m.played.len(), m.nums.len()));
    check_message::<proto::ExplainRequest>(&bytes, |m| (0, m.nums.len()));

    let mut games = Vec::new();
    let read = each_game(&bytes, &|| Ok(()), |game| {
        games.push(well_formed(game.decode(&|| Ok(()))).ok_or(Error::malformed("game"))?);
        Ok(())
    });
    let expected = proto::BatchPredictRequest::decode(bytes).ok().map(|batch| {
        let games = batch.games.into_iter();
        games
            .map(|game| playable(game, |m| (m.played.len(), m.nums.len())))
            .collect()
    });
    assert_eq!(read.ok().map(|()| games), expected);
}

fn check_message<M: GameMessage + PartialEq + Debug>(
    bytes: &Bytes,
    lengths: fn(&M) -> (usize, usize),
) {
    let read = Scanned::<M>::new(bytes.clone(), &|| Ok(())).and_then(|scanned| {
        let size = scanned.size;
        let halves = numbers(&scanned, &[Part::FirstHalf, Part::SecondHalf]);
        assert_eq!(halves, numbers(&scanned, &[Part::Whole]));
        let message = scanned.decode(&|| Ok(()))?;
        assert_eq!((size.moves, size.numbers), lengths(&message));
        Ok(message)
    });
    let expected = M::decode(&bytes[..])
        .ok()
        .map(|message| playable(message, lengths));
    assert_eq!(well_formed(read), expected);
}

fn numbers<M: GameMessage>(scanned: &Scanned<M>, parts: &[Part]) -> Option<Vec<i64>> {
    let mut nums = Vec::new();
    for &part in parts {
        scanned
            .read(part, &|| Ok(()), |chunk| nums.extend(chunk), |_| {})
            .ok()?;
    }
    Some(nums)
}

fn well_formed<M>(read: Result<M, Error>) -> Option<Result<M, Error>> {
    (!matches!(read, Err(Error::Malformed(_)))).then_some(read)
}

fn playable<M>(message: M, lengths: fn(&M) -> (usize, usize)) -> Result<M, Error> {
    let (moves, numbers) = lengths(&message);
    game::Error::check_moves(moves, numbers)?;
    Ok(message)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use prost::encoding::encode_varint;

    use super::check;

    /// Of any length, and now and then padded, up to past the ten bytes allowed.
    fn varint(padded: u32) -> impl Strategy<Value = Vec<u8>> {
        let padding = prop_oneof![2000 => Just(0), padded => 1..=10usize];
        (any::<u64>(), 0..64, padding).prop_map(|(bits, shift, padding)| {
            let mut bytes = Vec::new();
            encode_varint(bits >> shift, &mut bytes);
            for _ in 0..padding {
                *bytes.last_mut().unwrap() |= 0x80;
                bytes.push(0);
            }
            bytes
        })
    }

    fn delimited(field: u8, value: &[u8]) -> Vec<u8> {
        let mut bytes = vec![field << 3 | 2];
        encode_varint(value.len() as u64, &mut bytes);
        [&bytes, value].concat()
    }

    fn message() -> impl Strategy<Value = Vec<u8>> {
        // What the vector code takes: up to eight bytes each, of one length or of many.
        let short_varints = (8..64, 1..30u8, vec(any::<(u64, u8)>(), 0..3000));
        let short_varints = short_varints.prop_map(|(shift, spread, values)| {
            let mut bytes = Vec::new();
            for (bits, narrowing) in values {
                encode_varint(bits >> shift >> (narrowing % spread), &mut bytes);
            }
            bytes
        });
        let field = prop_oneof![
            8 => (1..=2u8, vec(varint(4), 0..100)).prop_map(|(field, run)| delimited(field, &run.concat())),
            1 => (1..=2u8, short_varints).prop_map(|(field, run)| delimited(field, &run)),
            8 => (1..=7u8, varint(200)).prop_map(|(field, value)| [vec![field << 3], value].concat()),
            2 => (5..=9u8, vec(any::<u8>(), 0..20)).prop_map(|(field, value)| delimited(field, &value)),
            1 => (1..=15u8).prop_map(|field| vec![field << 3 | 5, 1, 2, 3, 4]),
            1 => (1..=15u8).prop_map(|field| vec![field << 3 | 3, 8, 1, field << 3 | 4]),
        ];
        vec(field, 0..6).prop_map(|fields| fields.concat())
    }

    fn request() -> impl Strategy<Value = Vec<u8>> {
        let batch = vec(message().prop_map(|game| delimited(1, &game)), 0..3);
        prop_oneof![message(), batch.prop_map(|games| games.concat())]
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn whole_damaged_and_truncated_requests(mut bytes in request(), at: Index, byte: u8) {
            check(&bytes);
            if !bytes.is_empty() {
                check(&bytes[..at.index(bytes.len())]);
                *at.get_mut(&mut bytes) = byte;
                check(&bytes);
            }
        }
    }

    #[test]
    fn groups_nest_as_deep_as_prost_allows() {
        for depth in 97..=102 {
            let groups = [vec![9 << 3 | 3; depth], vec![9 << 3 | 4; depth]].concat();
            check(&groups);
            check(&delimited(1, &groups));
        }
    }
}
