//! Times two things in turn, and prints their ratio.

use std::hint::black_box;
use std::time::Instant;

/// What a row's ratio means.
#[derive(Clone, Copy)]
pub enum Target {
    /// Our speed over theirs is at least this.
    Speed(f64),
    /// Our time over theirs is at most this.
    Time(f64),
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
    let (ratio, of, sign, bound, met) = match target {
        Target::Speed(bound) => (theirs / ours, "speed", '≥', bound, theirs / ours >= bound),
        Target::Time(bound) => (ours / theirs, "time", '≤', bound, ours / theirs <= bound),
    };
    let decimals = if ratio < 100.0 { 2 } else { 0 };
    let met = if met { "yes" } else { "no" };
    println!(
        "| {work} | {} | {beside} | {} | {ratio:.decimals$}× the {of} | {sign} {bound}× | {met} |",
        show(ours),
        show(theirs)
    );
}

pub fn show(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
