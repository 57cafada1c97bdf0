//! The ledger's decisions, step by step.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::sync::oneshot::{Receiver, error::TryRecvError};
use tokio::time::Instant;

use super::{Candidate, Id, Ledger, Need, Pace, Usage};
use crate::admission::Caller;

const MIB: usize = 1 << 20;
const WAITS: Result<(), TryRecvError> = Err(TryRecvError::Empty);
const REFUSED: Result<(), TryRecvError> = Err(TryRecvError::Closed);

/// A `later` of 0 is no forecast.
fn need(total: usize, later: usize) -> Need {
    let later = (later > 0).then_some(later);
    Need { total, later }
}

/// With a main pool of 60 MiB and a small one of 4.
struct Bench(Ledger);

impl Bench {
    fn new() -> Self {
        Self(Ledger::new(64 * MIB))
    }

    fn ask(&mut self, caller: u64, total: usize, later: usize) -> (Id, Receiver<()>) {
        let id = self.0.pools.open(Caller::Token(caller));
        (id, self.0.wait(id, need(total, later), 0))
    }

    fn hold(&mut self, caller: u64, total: usize, later: usize) -> Id {
        let (id, mut granted) = self.ask(caller, total, later);
        assert_eq!(granted.try_recv(), Ok(()));
        id
    }

    fn grow(&mut self, id: Id, total: usize) -> Receiver<()> {
        self.0.wait(id, need(total, 0), 0)
    }

    fn end(&mut self, id: Id) {
        self.0.shrink(id, need(0, 0));
    }

    fn lag(&mut self, id: Id, pace: Pace) -> Receiver<()> {
        let candidate = Candidate {
            has_ended: self.0.pools.entry(id).held == Usage::default(),
            stalled_since: Instant::now(),
            id,
        };
        self.0.add_candidate(candidate, pace)
    }

    /// A call that has ended, with this much of its reply unread.
    fn unread(&mut self, caller: u64, bytes: usize) -> Id {
        let id = self.0.pools.open(Caller::Token(caller));
        self.0.set_queued(id, bytes);
        id
    }
}

#[test]
fn calls_that_keep_within_their_forecasts_all_finish() {
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..200 {
        let (mut bench, mut calls) = (Bench::new(), Vec::new());
        for _ in 0..20 {
            let (upload, work) = (rng.random_range(2..20), rng.random_range(1..40));
            let later = rng.random_range(work..=60 - upload);
            let (id, granted) = bench.ask(rng.random_range(0..4), upload * MIB, later * MIB);
            calls.push((id, granted, Some((upload + work) * MIB)));
        }
        while !calls.is_empty() {
            assert!(bench.0.pools.used() <= 60 * MIB);
            let start = rng.random_range(0..calls.len());
            let mut places = (start..calls.len()).chain(0..start);
            let place = places.find(|&place| calls[place].1.try_recv().is_ok());
            match calls.remove(place.expect("some call can go on")) {
                (id, _, Some(total)) => calls.push((id, bench.grow(id, total), None)),
                (id, _, None) => bench.end(id),
            }
        }
    }
}

#[test]
fn a_forecast_alone_holds_up_no_lone_upload() {
    let mut bench = Bench::new();
    bench.hold(1, 30 * MIB, 0);
    let first = bench.hold(2, 5 * MIB, 55 * MIB);
    let (_, mut second) = bench.ask(3, 5 * MIB, 55 * MIB);
    assert_eq!(second.try_recv(), WAITS);
    assert_eq!(bench.lag(first, Pace::Stalled).try_recv(), Ok(()));
    bench.end(first);
    assert_eq!(second.try_recv(), Ok(()));
}

#[test]
fn the_next_upload_starts_once_the_one_before_has_all_that_it_needs() {
    let mut bench = Bench::new();
    let first = bench.hold(1, 5 * MIB, 55 * MIB);
    let (_, mut second) = bench.ask(2, 5 * MIB, 55 * MIB);
    assert!(bench.0.take_in_turn(first, need(10 * MIB, 0)));
    assert_eq!(second.try_recv(), Ok(()));
}

#[test]
fn a_deadlock_costs_the_call_that_holds_least() {
    let mut bench = Bench::new();
    let (less, more) = (bench.hold(1, 20 * MIB, 0), bench.hold(2, 35 * MIB, 0));
    let mut refused = bench.grow(less, 30 * MIB);
    let mut served = bench.grow(more, 45 * MIB);
    assert_eq!(refused.try_recv(), REFUSED);
    bench.end(less);
    assert_eq!(served.try_recv(), Ok(()));
}

#[test]
fn forecasts_that_cannot_be_met_are_waived_one_at_a_time() {
    let mut bench = Bench::new();
    let calls = [(); 4].map(|()| bench.hold(1, 2 * MIB, MIB));
    let mut waits = calls.map(|id| bench.0.wait(id, need(6 * MIB, 54 * MIB), 0));
    for (id, wait) in calls.into_iter().zip(&mut waits) {
        assert_eq!(wait.try_recv(), Ok(()));
        assert_eq!(bench.grow(id, 54 * MIB).try_recv(), Ok(()));
        bench.end(id);
    }
}

#[test]
fn a_call_that_gives_up_has_had_its_callers_turn() {
    let mut bench = Bench::new();
    bench.hold(1, 30 * MIB, 0);
    let (first, _) = bench.ask(2, 50 * MIB, 0);
    bench.ask(2, 50 * MIB, 0);
    let (_, mut other) = bench.ask(3, 10 * MIB, 0);
    assert_eq!(other.try_recv(), WAITS);
    bench.0.stop_waiting(first);
    assert_eq!(other.try_recv(), Ok(()));
}

#[test]
fn a_small_call_waits_only_for_the_small_pool() {
    let mut bench = Bench::new();
    bench.hold(1, 30 * MIB, 0);
    bench.ask(2, 50 * MIB, 0);
    let first = bench.hold(3, MIB, 0);
    let (_, mut second) = bench.ask(3, MIB, 0);
    assert_eq!(second.try_recv(), WAITS);
    bench.end(first);
    assert_eq!(second.try_recv(), Ok(()));
}

#[test]
fn many_callers_of_small_calls_leave_room_for_tiny_ones() {
    let mut bench = Bench::new();
    bench.hold(0, 60 * MIB, 0);
    for caller in 1..200 {
        bench.ask(caller, 33 << 10, 0);
    }
    for caller in 200..250 {
        bench.hold(caller, 10 << 10, 0);
    }
}

#[test]
fn unread_replies_stop_small_calls_too_and_go_one_at_a_time() {
    let mut bench = Bench::new();
    let unread = [(); 7].map(|()| bench.unread(1, 10 * MIB));
    let mut evictions = unread.map(|id| bench.lag(id, Pace::Stalled));
    bench.hold(2, 10 << 10, 0);
    assert!(
        evictions
            .iter_mut()
            .all(|eviction| eviction.try_recv() == WAITS)
    );

    let (_, mut small) = bench.ask(2, 100 << 10, 0);
    bench.ask(3, 30 * MIB, 0);
    assert_eq!(small.try_recv(), WAITS);
    bench.0.set_queued(unread[0], 0);
    assert_eq!(small.try_recv(), Ok(()));
    assert_eq!(
        [evictions[0].try_recv(), evictions[1].try_recv()],
        [Ok(()), WAITS]
    );
    bench.0.close(unread[0]);
    assert_eq!(
        [evictions[1].try_recv(), evictions[2].try_recv()],
        [Ok(()), WAITS]
    );
}

#[test]
fn a_small_stalled_reader_is_cut_if_its_queued_pieces_are_in_the_way() {
    let mut bench = Bench::new();
    let reader = bench.hold(1, MIB, 0);
    bench.0.set_queued(reader, 20 * MIB);
    let mut eviction = bench.lag(reader, Pace::Stalled);
    bench.ask(2, 50 * MIB, 0);
    assert_eq!(eviction.try_recv(), Ok(()));
}

#[test]
fn a_caller_keeps_its_last_slow_upload() {
    let mut bench = Bench::new();
    let uploads = [(); 2].map(|()| bench.hold(1, 25 * MIB, 0));
    let mut evictions = uploads.map(|id| bench.lag(id, Pace::Slow));
    bench.ask(2, 50 * MIB, 0);
    assert_eq!(evictions[0].try_recv(), Ok(()));
    bench.end(uploads[0]);
    assert_eq!(evictions[1].try_recv(), WAITS);
}

#[test]
fn a_large_forecast_waits_for_no_upload_that_can_finish_before_it() {
    let mut bench = Bench::new();
    bench.hold(1, 5 * MIB, 20 * MIB);
    bench.hold(2, 5 * MIB, 55 * MIB);
}

#[test]
fn a_small_call_is_woken_behind_its_own_callers_large_one() {
    let mut bench = Bench::new();
    bench.hold(1, 30 * MIB, 0);
    let first = bench.hold(2, MIB, 0);
    bench.ask(2, 50 * MIB, 0);
    let (_, mut second) = bench.ask(2, MIB, 0);
    assert_eq!(second.try_recv(), WAITS);
    bench.end(first);
    assert_eq!(second.try_recv(), Ok(()));
}

#[test]
fn a_small_call_is_woken_when_another_outgrows_the_small_pool() {
    let mut bench = Bench::new();
    bench.hold(1, 60 * MIB - MIB / 2, 0);
    let first = bench.hold(2, MIB, 0);
    let (_, mut second) = bench.ask(2, MIB, 0);
    assert_eq!(second.try_recv(), WAITS);
    // Only a call that cannot wait takes memory out of turn.
    bench.0.pools.shrink(0, need(58 * MIB, 0));
    assert!(bench.0.take(first, need(2 * MIB, 0)));
    assert_eq!(second.try_recv(), Ok(()));
}

#[test]
fn a_deadlock_spares_a_call_that_asks_for_what_it_has_lent() {
    let mut bench = Bench::new();
    let lender = bench.hold(1, 10 * MIB, 0);
    bench.0.shrink(lender, need(2 * MIB, 8 * MIB));
    let borrower = bench.hold(2, 55 * MIB, 0);
    let mut served = bench.grow(lender, 10 * MIB);
    assert_eq!(bench.grow(borrower, 59 * MIB).try_recv(), REFUSED);
    bench.end(borrower);
    assert_eq!(served.try_recv(), Ok(()));
}
