//! The ledger's decisions, step by step.

use std::time::Duration;

use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::sync::oneshot::{Receiver, error::TryRecvError};
use tokio::time::Instant;

use super::Stage::{Growth, Upload, Work};
use super::{Id, Ledger, Need, Stage};
use crate::admission::Caller;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const WAITS: Result<(), TryRecvError> = Err(TryRecvError::Empty);
const REFUSED: Result<(), TryRecvError> = Err(TryRecvError::Closed);

/// With a main pool of 60 MiB and a small one of 4. Uploads share 8.
struct Bench(Ledger);

impl Bench {
    fn new() -> Self {
        Self(Ledger::new(64 * MIB))
    }

    fn ask(&mut self, caller: u64, total: usize, stage: Stage) -> (Id, Receiver<()>) {
        let id = self.0.pools.open(Caller::Token(caller));
        (id, self.grow(id, total, stage))
    }

    fn hold(&mut self, caller: u64, total: usize, stage: Stage) -> Id {
        let (id, mut granted) = self.ask(caller, total, stage);
        assert_eq!(granted.try_recv(), Ok(()));
        id
    }

    fn grow(&mut self, id: Id, total: usize, stage: Stage) -> Receiver<()> {
        self.0.wait(id, Need { total, stage }, 0).1
    }

    fn end(&mut self, id: Id) {
        self.0.keep(id, 0, Work);
    }

    fn lend(&mut self, id: Id, seconds: u64) -> Receiver<()> {
        (self.0).lend(id, Instant::now() - Duration::from_secs(seconds))
    }
}

#[test]
fn uploads_leave_room_for_work_of_thirteen_sixteenths() {
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..200 {
        let (mut bench, mut calls) = (Bench::new(), Vec::new());
        for _ in 0..20 {
            // An upload may grow, as a compressed one does.
            let first = rng.random_range(1..9);
            let upload = first + rng.random_range(1..9);
            let steps = vec![(rng.random_range(upload + 1..=44), Work), (upload, Upload)];
            let (id, granted) = bench.ask(rng.random_range(0..4), first * MIB, Upload);
            calls.push((id, granted, steps));
        }
        while !calls.is_empty() {
            assert!(bench.0.pools.used() <= 60 * MIB);
            let start = rng.random_range(0..calls.len());
            let mut places = (start..calls.len()).chain(0..start);
            let place = places.find(|&place| calls[place].1.try_recv().is_ok());
            let (id, _, mut steps) = calls.remove(place.expect("some call can go on"));
            match steps.pop() {
                Some((mib, stage)) => calls.push((id, bench.grow(id, mib * MIB, stage), steps)),
                None => bench.end(id),
            }
        }
    }
}

#[test]
fn the_largest_upload_may_have_any_size() {
    let mut bench = Bench::new();
    bench.hold(1, 8 * MIB, Upload);
    let largest = bench.hold(2, 30 * MIB, Upload);
    assert_eq!(bench.ask(3, MIB, Upload).1.try_recv(), WAITS);
    assert_eq!(bench.grow(largest, 50 * MIB, Upload).try_recv(), Ok(()));
    // The upload that waits holds back no work.
    bench.hold(4, MIB, Work);
}

#[test]
fn an_upload_makes_way_for_the_next_once_it_has_its_work_or_is_on_loan() {
    let mut bench = Bench::new();
    let first = bench.hold(1, 10 * MIB, Upload);
    let (second, mut granted) = bench.ask(2, 10 * MIB, Upload);
    let (_, mut third) = bench.ask(3, 10 * MIB, Upload);
    assert_eq!(granted.try_recv(), WAITS);
    assert_eq!(bench.grow(first, 20 * MIB, Work).try_recv(), Ok(()));
    assert_eq!([granted.try_recv(), third.try_recv()], [Ok(()), WAITS]);
    let mut eviction = bench.lend(second, 3);
    assert_eq!([eviction.try_recv(), third.try_recv()], [WAITS, Ok(())]);
}

#[test]
fn a_deadlock_costs_the_smallest_solve() {
    let mut bench = Bench::new();
    let [upload, less, more] =
        [(5, Upload), (20, Growth), (35, Growth)].map(|it| bench.hold(1, it.0 * MIB, it.1));
    let mut spared = bench.grow(upload, 10 * MIB, Work);
    let mut refused = bench.grow(less, 30 * MIB, Growth);
    assert_eq!(refused.try_recv(), WAITS);
    let mut served = bench.grow(more, 45 * MIB, Growth);
    assert_eq!(refused.try_recv(), REFUSED);
    bench.end(less);
    assert_eq!([served.try_recv(), spared.try_recv()], [Ok(()), Ok(())]);
}

#[test]
fn smaller_calls_pass_a_large_one_until_it_has_waited_its_share() {
    let mut bench = Bench::new();
    let holder = bench.hold(1, 30 * MIB, Work);
    let (_, mut large) = bench.ask(2, 50 * MIB, Work);
    // It counts as 4 MiB, and two callers share what is given out.
    for _ in 0..6 {
        let id = bench.hold(3, MIB, Work);
        bench.end(id);
    }
    let (_, mut late) = bench.ask(3, MIB, Work);
    assert_eq!(late.try_recv(), WAITS);
    bench.hold(3, 100 * KIB, Work);
    bench.end(holder);
    assert_eq!([large.try_recv(), late.try_recv()], [Ok(()), Ok(())]);
}

#[test]
fn a_call_passes_its_own_callers_larger_one() {
    let mut bench = Bench::new();
    bench.hold(1, 30 * MIB, Work);
    let _large = bench.ask(1, 50 * MIB, Work);
    bench.hold(1, MIB, Work);
}

#[test]
fn a_caller_leaves_room_in_the_small_pool_for_others() {
    let mut bench = Bench::new();
    bench.hold(0, 60 * MIB, Work);
    // Each size takes what the one before has left.
    let flood = Vec::from_iter((0..4_000).rev().map(|it| bench.ask(1, 1 + 64 * it, Work)));
    assert!(bench.0.pools.used() > 61 * MIB);
    bench.hold(2, 100 * KIB, Work);
    drop(flood);
}

#[test]
fn many_callers_of_small_calls_leave_room_for_tiny_ones() {
    let mut bench = Bench::new();
    bench.hold(0, 60 * MIB, Work);
    for caller in 1..200 {
        bench.ask(caller, 33 * KIB, Work);
    }
    for caller in 200..230 {
        bench.hold(caller, 10 * KIB, Work);
    }
}

#[test]
fn a_small_call_is_woken_when_another_outgrows_the_small_pool() {
    let mut bench = Bench::new();
    bench.hold(1, 50 * MIB, Work);
    let grower = bench.hold(1, 5 * MIB, Growth);
    let _first_in_line = bench.grow(grower, 20 * MIB, Growth);
    let first = bench.hold(2, 250 * KIB, Growth);
    let _own = [(); 20].map(|()| bench.ask(2, 60 * MIB, Work));
    let (_, mut second) = bench.ask(2, 250 * KIB, Work);
    assert_eq!(second.try_recv(), WAITS);
    // Only a call that cannot wait takes memory out of turn.
    let (total, stage) = (2 * MIB, Growth);
    assert!(bench.0.take(first, Need { total, stage }));
    assert_eq!(second.try_recv(), Ok(()));
}

#[test]
fn the_costliest_loans_are_called_in_one_at_a_time_until_there_is_room() {
    let mut bench = Bench::new();
    let loans = [(30, 4), (10, 20), (15, 10)].map(|(mib, seconds)| {
        let id = bench.hold(1, mib * MIB, Work);
        (id, bench.lend(id, seconds))
    });
    let [(_, mut largest), (oldest, mut first), (next, mut second)] = loans;
    let (_, mut waiting) = bench.ask(2, 25 * MIB, Work);
    assert_eq!([first.try_recv(), second.try_recv()], [Ok(()), WAITS]);
    bench.end(oldest);
    assert_eq!(second.try_recv(), Ok(()));
    bench.end(next);
    assert_eq!([waiting.try_recv(), largest.try_recv()], [Ok(()), WAITS]);
}

#[test]
fn no_loan_is_called_in_while_all_together_are_too_little() {
    let mut bench = Bench::new();
    let (working, slow) = (bench.hold(1, 40 * MIB, Work), bench.hold(2, 15 * MIB, Work));
    let mut eviction = bench.lend(slow, 5);
    let (_, mut waiting) = bench.ask(3, 30 * MIB, Work);
    bench.end(working);
    assert_eq!([waiting.try_recv(), eviction.try_recv()], [Ok(()), WAITS]);
}

#[test]
fn unread_replies_stop_small_calls_too_and_go_one_at_a_time() {
    let mut bench = Bench::new();
    let unread = [(); 7].map(|()| bench.0.pools.open(Caller::Token(1)));
    let mut seconds = 60;
    let mut evictions = unread.map(|id| {
        bench.0.set_queued(id, 9_700 * KIB);
        seconds -= 1;
        bench.lend(id, seconds)
    });
    bench.hold(2, 10 * KIB, Work);
    assert!(evictions.iter_mut().all(|it| it.try_recv() == WAITS));

    let (_, mut small) = bench.ask(2, 200 * KIB, Work);
    let _large = bench.ask(3, 30 * MIB, Work);
    assert_eq!(small.try_recv(), WAITS);
    bench.0.set_queued(unread[0], 0);
    assert_eq!(small.try_recv(), Ok(()));
    let [first, second, third, ..] = &mut evictions;
    assert_eq!([first.try_recv(), second.try_recv()], [Ok(()), WAITS]);
    bench.0.close(unread[0]);
    assert_eq!([second.try_recv(), third.try_recv()], [Ok(()), WAITS]);
}

#[test]
fn a_small_stalled_reader_is_cut_only_if_its_queued_pieces_are_in_the_way() {
    let mut bench = Bench::new();
    let reader = bench.hold(1, 100 * KIB, Work);
    let mut eviction = bench.lend(reader, 60);
    let large = bench.hold(1, 20 * MIB, Work);
    let _loan = bench.lend(large, 3);
    let (first, _) = bench.ask(2, 50 * MIB, Work);
    bench.end(large);
    bench.end(first);
    assert_eq!(eviction.try_recv(), WAITS);

    bench.0.set_queued(reader, 20 * MIB);
    let _waiting = bench.ask(2, 50 * MIB, Work);
    assert_eq!(eviction.try_recv(), Ok(()));
}
