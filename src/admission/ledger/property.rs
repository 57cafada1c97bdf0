//! Random calls against the real permits and timers, on a paused clock.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::Span;

use super::Need;
use crate::admission::{Account, Admission, Caller, Direction, Permit, StallTimer, lock};
use crate::api::Error;

const KIB: usize = 1 << 10;
const BUDGET: usize = 64 << 20;
const CALLS: usize = 40;
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
/// Far longer than the clients' pauses and the timeouts of one call add up to.
const ETERNITY: Duration = Duration::from_hours(24);

/// What must hold between any two changes.
fn check(admission: &Admission) {
    let mut ledger = lock(&admission.ledger);
    let ledger = &mut *ledger;
    assert!(ledger.pools.used() <= BUDGET);
    let first = ledger
        .starting
        .first()
        .filter(|_| ledger.growing.is_empty());
    for waiter in ledger.growing.iter().chain(first) {
        assert!(
            !ledger.pools.fits(waiter.id, waiter.need),
            "a need that fits waits"
        );
    }
    let small =
        (ledger.starting).pop_first_that(|it| ledger.pools.take_small(it.id, it.need.total));
    assert!(small.is_none(), "a small need that fits waits");
}

/// From a few KiB to most of the budget, with each order of magnitude alike.
fn size(rng: &mut StdRng) -> usize {
    (KIB as f64 * 2_f64.powf(rng.random_range(0.0..15.7))) as usize
}

fn pause(rng: &mut StdRng) -> Duration {
    let longest = [0, 10, 3_000, 100_000][rng.random_range(0..4)];
    Duration::from_millis(rng.random_range(0..=longest))
}

/// Takes some of a call's steps, in any order, with a client that pauses between them.
async fn call(admission: Arc<Admission>, mut rng: StdRng) -> Result<(), Error> {
    let account = Account::open(&admission, Caller::Token(rng.random_range(0..4)));
    let mut permit = Permit::new(Arc::clone(&account), Span::none());
    let direction = [Direction::Upload, Direction::Reply][rng.random_range(0..2)];
    let mut timer = StallTimer::new(direction, Some(STALL_TIMEOUT), Some(Arc::clone(&account)));
    let mut queued = Vec::new();
    for step in 0..rng.random_range(1..8) {
        let (bytes, later) = (size(&mut rng), size(&mut rng) * rng.random_range(0..3));
        match if step == 0 { 0 } else { rng.random_range(0..8) } {
            0 | 1 => permit.grow(bytes, later, 512 * KIB).await?,
            2 => permit.set_aside(0..=bytes, later).await?,
            3 => permit.grow_now(bytes)?,
            4 => permit.shrink_to(bytes),
            5 => {
                permit.keep_for_reuse(bytes);
                permit.lend();
            }
            6 => queued.push(account.queue(Bytes::from_static(&[0; 3 << 20]))),
            _ => queued.clear(),
        }
        check(&admission);
        let waited = timer.wait(pin!(sleep(pause(&mut rng)))).await;
        check(&admission);
        waited?;
        timer.moved(size(&mut rng));
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn memory_is_bounded_promptly_granted_and_all_returned() {
    let (mut served, mut waits, mut evictions) = (0, 0, 0);
    for seed in 0..300 {
        let mut rng = StdRng::seed_from_u64(seed);
        // No wait ends by its time, so a call that is never woken never ends.
        let (admission, mut calls) = (
            Arc::new(Admission::new(BUDGET, 2 * ETERNITY)),
            JoinSet::new(),
        );
        for _ in 0..CALLS {
            let (admission, arrival) = (Arc::clone(&admission), pause(&mut rng));
            let cancelled_after = if rng.random_bool(0.3) {
                pause(&mut rng)
            } else {
                2 * ETERNITY
            };
            let call = call(Arc::clone(&admission), StdRng::from_rng(&mut rng));
            calls.spawn(async move {
                sleep(arrival).await;
                let result = timeout(cancelled_after, call).await;
                check(&admission);
                result == Ok(Ok(()))
            });
        }
        let ends = timeout(ETERNITY, calls.join_all()).await;
        let ends = ends.unwrap_or_else(|_| panic!("with seed {seed}, a call never ends"));

        let load = admission.load();
        assert_eq!((load.memory_used, load.memory_queued), (0, 0));
        let mut ledger = lock(&admission.ledger);
        let (id, total) = (ledger.pools.open(Caller::Unknown), ledger.pools.main_size());
        assert!(!ledger.has_waiters() && ledger.unread == 0);
        assert!(ledger.take(
            id,
            Need {
                total,
                later: Some(0)
            }
        ));
        served += ends.into_iter().filter(|&is_served| is_served).count();
        waits += load.memory_waits.ended;
        evictions += load.evictions;
    }
    assert!(
        served > 3_000 && waits > 3_000 && evictions > 300,
        "{served} {waits} {evictions}"
    );
}
