//! The clock behind `cpu_ms`.

use std::time::Duration;

use proofmark_results::CpuClock;

/// The clock for a driver that does or does not render in software.
///
/// A software driver's threads take the cores from the one that submits, and lavapipe blocks wgpu's
/// submission until the frame before is drawn. Wall time would count both as CPU time.
pub fn choose(software_driver: bool) -> CpuClock {
    // Some sandboxes advance a thread's clock only every few milliseconds.
    let is_fine = || (0..3).all(|_| thread_time() < thread_time());
    if software_driver && is_fine() { CpuClock::Thread } else { CpuClock::Wall }
}

/// The CPU time that the calling thread has used.
#[cfg(unix)]
pub fn thread_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
}

/// Windows counts a thread's time in whole scheduler ticks, which is of no use here.
#[cfg(not(unix))]
pub fn thread_time() -> Option<Duration> {
    None
}

/// The CPU time that all threads of this process have used.
#[cfg(unix)]
pub fn process_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().ok()
}

/// Not read on Windows, for the same reason.
#[cfg(not(unix))]
pub fn process_time() -> Option<Duration> {
    None
}
