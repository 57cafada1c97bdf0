//! Random calls against the real permits and timers, on a paused clock.

use std::sync::{Arc, Mutex};
use std::{pin::pin, time::Duration};

use bytes::Bytes;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tracing::Span;

use super::{Need, Stage};
use crate::admission::stall_timer::GRACE;
use crate::admission::{Account, Admission, Caller, Permit, StallTimer, lock};
use crate::api::Error;

const KIB: usize = 1 << 10;
const BUDGET: usize = 64 << 20;
const CALLS: usize = 40;
/// Far longer than the clients' pauses add up to.
const ETERNITY: Duration = Duration::from_hours(24);

/// What a call that waits sees of the others.
struct Watch {
    admission: Arc<Admission>,
    /// How many calls wait for memory, and when one that holds some last moved.
    state: Mutex<(usize, Instant)>,
}

impl Watch {
    /// What must hold between any two changes.
    fn check(&self) {
        let ledger = lock(&self.admission.ledger);
        let pools = &ledger.pools;
        assert!(pools.used() <= BUDGET);
        let mut in_turn = ledger.in_turn().map(|it| it.1);
        let fits = in_turn.any(|it| pools.shortfall(it.id, it.need) == 0);
        let is_small = (ledger.waiting.iter()).any(|(_, it)| pools.is_small(it.id, it.need));
        assert!(!fits && !is_small, "a need that fits waits");
    }

    /// A call's client has moved, or its wait has ended. No call waits longer than the grace for that.
    fn moved(&self) {
        let (waiting, last) = &mut *lock(&self.state);
        let still = std::mem::replace(last, Instant::now()).elapsed();
        let bound = GRACE + Duration::from_millis(1);
        assert!(
            *waiting == 0 || still <= bound,
            "calls wait {still:?} for loans"
        );
    }

    async fn wait(&self, memory: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
        self.moved();
        lock(&self.state).0 += 1;
        let _over = scopeguard::guard((), |()| {
            if !std::thread::panicking() {
                self.moved();
                lock(&self.state).0 -= 1;
            }
        });
        memory.await
    }
}

/// From a few KiB to most of the budget, with each order of magnitude alike.
fn size(rng: &mut StdRng) -> usize {
    (KIB as f64 * 2_f64.powf(rng.random_range(0.0..15.7))) as usize
}

fn pause(rng: &mut StdRng) -> Duration {
    let longest = [0, 10, 3_000, 1_000_000][rng.random_range(0..4)];
    Duration::from_millis(rng.random_range(0..=longest))
}

/// Takes some of a call's steps, in any order, with a client that pauses between them.
async fn call(watch: Arc<Watch>, mut rng: StdRng) -> Result<(), Error> {
    let account = Account::open(&watch.admission, Caller::Token(rng.random_range(0..4)));
    let mut permit = Permit::new(Arc::clone(&account), Span::none());
    let mut timer = StallTimer::new(None, Some(Arc::clone(&account)));
    for step in 0..rng.random_range(1..8) {
        let (bytes, mut queued) = (size(&mut rng), None);
        permit.stage = [Stage::Upload, Stage::Growth, Stage::Work][rng.random_range(0..3)];
        match if step == 0 { 0 } else { rng.random_range(0..7) } {
            0 | 1 => watch.wait(permit.grow(bytes, 512 * KIB)).await?,
            2 => watch.wait(permit.set_aside(0..=bytes)).await?,
            3 => permit.grow_now(bytes)?,
            4 => permit.shrink_to(bytes),
            5 => permit.keep_for_reuse(bytes),
            _ => queued = Some(account.queue(Bytes::from_static(&[0; 3 << 20]))),
        }
        watch.check();
        let waited = timer.wait(pin!(sleep(pause(&mut rng)))).await;
        watch.moved();
        drop(queued);
        watch.check();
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
        let admission = Arc::new(Admission::new(BUDGET, 2 * ETERNITY));
        let watch = Arc::new(Watch {
            admission: Arc::clone(&admission),
            state: Mutex::new((0, Instant::now())),
        });
        let mut calls = JoinSet::new();
        for _ in 0..CALLS {
            let (watch, arrival) = (Arc::clone(&watch), pause(&mut rng));
            let cancelled_after = if rng.random_bool(0.3) {
                pause(&mut rng)
            } else {
                2 * ETERNITY
            };
            let call = call(Arc::clone(&watch), StdRng::from_rng(&mut rng));
            calls.spawn(async move {
                sleep(arrival).await;
                let result = timeout(cancelled_after, call).await;
                watch.moved();
                watch.check();
                result == Ok(Ok(()))
            });
        }
        let ends = timeout(ETERNITY, calls.join_all()).await;
        let ends = ends.unwrap_or_else(|_| panic!("with seed {seed}, a call never ends"));

        let load = admission.load();
        assert_eq!((load.memory_used, load.memory_queued), (0, 0));
        let mut ledger = lock(&admission.ledger);
        let (id, total) = (ledger.pools.open(Caller::Unknown), ledger.pools.main_size());
        let stage = Stage::Upload;
        assert!(ledger.waiting.is_empty() && ledger.take(id, Need { total, stage }));
        served += ends.into_iter().filter(|&is_served| is_served).count();
        waits += load.memory_waits.ended;
        evictions += load.evictions;
    }
    assert!(
        served > 3_000 && waits > 2_000 && evictions > 300,
        "{served} {waits} {evictions}"
    );
}
