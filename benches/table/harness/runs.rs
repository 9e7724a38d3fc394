//! Alternating runs, and their medians.

use std::time::Instant;

use futures_util::future::try_join_all;

use super::{Result, memory};

/// Runs each side in turn, `rounds` times, so that a slow spell of the machine falls on all of
/// them. Gives each side's results.
pub async fn alternate<S: Copy, T, const N: usize>(
    rounds: usize,
    sides: [S; N],
    mut run: impl AsyncFnMut(S) -> Result<T>,
) -> Result<[Vec<T>; N]> {
    let mut results = sides.map(|_| Vec::new());
    for round in 0..rounds {
        for turn in (0..N).map(|turn| (turn + round) % N) {
            results[turn].push(run(sides[turn]).await?);
        }
    }
    Ok(results)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

pub async fn seconds<T>(work: impl Future<Output = Result<T>>) -> Result<f64> {
    let start = Instant::now();
    work.await?;
    Ok(start.elapsed().as_secs_f64())
}

/// The seconds that `clients` take to share `count` numbered calls.
pub async fn share(clients: usize, count: usize, call: impl AsyncFn(usize) -> Result<()>) -> Result<f64> {
    let client = async |first: usize| {
        for number in (first..count).step_by(clients) {
            call(number).await?;
        }
        Ok(())
    };
    seconds(try_join_all((0..clients).map(client))).await
}

/// What `work` gives, and this process's peak memory while it ran.
pub async fn with_memory<T>(work: impl Future<Output = Result<T>>) -> Result<(T, Option<f64>)> {
    let is_reset = std::fs::write("/proc/self/clear_refs", "5").is_ok();
    Ok((work.await?, memory::peak().filter(|_| is_reset)))
}
