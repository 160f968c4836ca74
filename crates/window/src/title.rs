//! The frame times in the window's title.

use std::fmt;
use std::time::Duration;

/// The times of the frames since the title was last written. They display as means.
#[derive(Default)]
pub struct Times {
    frames: u32,
    whole: Duration,
    cpu: Duration,
    /// The sum of the frames that had timestamps, and their number.
    gpu: (Duration, u32),
}

impl Times {
    pub fn add(&mut self, whole: Duration, cpu: Duration, gpu: Option<Duration>) {
        self.frames += 1;
        self.whole += whole;
        self.cpu += cpu;
        if let Some(gpu) = gpu {
            self.gpu = (self.gpu.0 + gpu, self.gpu.1 + 1);
        }
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mean = |sum: Duration, count: u32| sum.as_secs_f64() * 1e3 / f64::from(count);
        write!(
            f,
            "{:.2} ms, CPU {:.2}",
            mean(self.whole, self.frames),
            mean(self.cpu, self.frames)
        )?;
        match self.gpu {
            (_, 0) => Ok(()),
            (sum, count) => write!(f, ", GPU {:.2}", mean(sum, count)),
        }
    }
}

/// The parts that are not empty, as one line of printable text.
pub fn title(parts: &[String]) -> String {
    const LONGEST_PART: usize = 160;
    let short = |part: &String| -> String {
        let line = part.lines().next().unwrap_or_default();
        line.chars().filter(|letter| !letter.is_control()).take(LONGEST_PART).collect()
    };
    parts.iter().filter(|part| !part.is_empty()).map(short).collect::<Vec<_>>().join(" | ")
}
