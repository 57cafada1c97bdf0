//! Times two things in turn, and prints their ratio.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

static MISSES: AtomicUsize = AtomicUsize::new(0);

/// What a row's ratio means.
#[derive(Clone, Copy)]
pub enum Target {
    /// Our speed over theirs is at least this.
    Speed(f64),
    /// Our time over theirs is at most this.
    Time(f64),
    /// Our time over theirs is only reported.
    None,
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

pub async fn seconds_of<T>(work: impl Future<Output = T>) -> f64 {
    let start = Instant::now();
    black_box(work.await);
    start.elapsed().as_secs_f64()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn print_header() {
    println!(
        "| Work | Time | Beside | Time | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|---|"
    );
}

/// Each side reports the seconds that it took. The sides alternate, so that both meet the same noise.
pub async fn compare(
    [work, beside]: [&str; 2],
    target: Target,
    rounds: usize,
    mut ours: impl AsyncFnMut() -> f64,
    mut theirs: impl AsyncFnMut() -> f64,
) {
    let (mut our_times, mut their_times) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        our_times.push(ours().await);
        their_times.push(theirs().await);
    }
    let (ours, theirs) = (median(our_times), median(their_times));
    let (ratio, of) = match target {
        Target::Speed(_) => (theirs / ours, "speed"),
        Target::Time(_) | Target::None => (ours / theirs, "time"),
    };
    print_row(
        [work, &show(ours), beside, &show(theirs)],
        ratio,
        of,
        target,
    );
}

/// `sides` are our work and its figure, and then theirs.
pub fn print_row(sides: [&str; 4], ratio: f64, of: &str, target: Target) {
    let word = |is_met: bool| {
        MISSES.fetch_add(usize::from(!is_met), Ordering::Relaxed);
        if is_met { "yes" } else { "no" }
    };
    let verdict = match target {
        Target::Speed(bound) => format!("≥ {bound}× | {}", word(ratio >= bound)),
        Target::Time(bound) => format!("≤ {bound}× | {}", word(ratio <= bound)),
        Target::None => "|".to_owned(),
    };
    let decimals = if ratio < 100.0 { 2 } else { 0 };
    println!(
        "| {} | {ratio:.decimals$}× the {of} | {verdict} |",
        sides.join(" | ")
    );
}

/// Fails if any row has missed its target.
pub fn verdict() -> Result<(), String> {
    match MISSES.load(Ordering::Relaxed) {
        0 => Ok(()),
        misses => Err(format!("targets missed: {misses}")),
    }
}

pub fn show(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
