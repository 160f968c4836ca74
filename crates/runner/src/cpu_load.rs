//! Who had the processor while frames were timed. Only Linux tells.

use std::fs;
use std::time::{Duration, Instant};

use proofmark_results::CpuLoad;

use crate::clock::process_time;
use crate::timing::milliseconds;

/// The unit of `/proc/stat`.
const TICK_MS: f64 = 10.0;

/// The counters at one moment, summed over the hardware threads that this process may use.
#[derive(Debug)]
pub struct Counters {
    at: Instant,
    own: Duration,
    threads: usize,
    idle_ms: f64,
    steal_ms: f64,
}

/// Whether a list such as `0-3,8` holds `number`.
fn lists(list: &str, number: usize) -> bool {
    list.trim().split(',').any(|part| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        first.parse().is_ok_and(|it: usize| it <= number)
            && last.parse().is_ok_and(|it: usize| number <= it)
    })
}

impl Counters {
    pub fn read() -> Option<Self> {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?;
        Self::parse(
            &fs::read_to_string("/proc/stat").ok()?,
            allowed,
            Instant::now(),
            process_time()?,
        )
    }

    fn parse(stat: &str, allowed: &str, at: Instant, own: Duration) -> Option<Self> {
        let mut counters = Self { at, own, threads: 0, idle_ms: 0.0, steal_ms: 0.0 };
        for line in stat.lines() {
            let Some((name, ticks)) = line.split_once(' ') else { continue };
            let number = name.strip_prefix("cpu").and_then(|number| number.parse().ok());
            if number.is_some_and(|number| lists(allowed, number)) {
                let ticks: Result<Vec<f64>, _> = ticks.split_whitespace().map(str::parse).collect();
                let [_, _, _, idle, io_wait, _, _, steal, ..] = ticks.ok()?[..] else {
                    return None;
                };
                counters.threads += 1;
                counters.idle_ms += (idle + io_wait) * TICK_MS;
                counters.steal_ms += steal * TICK_MS;
            }
        }
        // Some sandboxes give only zeros, which would read as a machine that is never idle.
        (counters.idle_ms > 0.0).then_some(counters)
    }

    /// The load since `earlier`. Others' time is what remains, since the kernel measures idle time
    /// but only samples busy time.
    pub fn since(&self, earlier: &Self) -> Option<CpuLoad> {
        let capacity_ms = milliseconds(self.at - earlier.at) * self.threads as f64;
        let own_ms = milliseconds(self.own.checked_sub(earlier.own)?);
        let (idle_ms, steal_ms) =
            (self.idle_ms - earlier.idle_ms, self.steal_ms - earlier.steal_ms);
        let other_ms = capacity_ms - own_ms - idle_ms - steal_ms;
        (self.threads == earlier.threads).then_some(CpuLoad {
            capacity_ms,
            own_ms,
            other_ms,
            steal_ms,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_idle_stolen_or_our_own_went_to_others() {
        let start = Instant::now();
        let counters = |lines: [&str; 3], wall_ms, own_ms| {
            let [a, b, c] = lines;
            let stat = format!("cpu  9 9 9 9 9 9 9 9\ncpu0 {a}\ncpu1 {b}\ncpu2 {c}\nintr 1 2\n");
            let [wall, own] = [wall_ms, own_ms].map(Duration::from_millis);
            Counters::parse(&stat, "\t0,2-3", start + wall, own)
        };
        let before = counters(["5 0 5 100 0 0 0 0 0 0"; 3], 0, 40).unwrap();
        let after = ["9 0 9 110 5 0 0 2 0 0", "5 0 5 200 0 0 0 0 0 0", "9 0 9 105 0 0 0 8 0 0"];
        let load = counters(after, 1000, 1240).unwrap().since(&before);
        let expected =
            CpuLoad { capacity_ms: 2000.0, own_ms: 1200.0, other_ms: 500.0, steal_ms: 100.0 };
        assert_eq!(load, Some(expected));
        assert!(counters(["0 0 0 0 0 0 0 0 0 0"; 3], 0, 0).is_none());
    }
}
