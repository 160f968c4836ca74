//! Estimates and intervals. Every function takes its values in any order.

use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

/// A range that holds the true value with a stated probability.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The probability.
    pub confidence: f64,
}

impl Interval {
    /// Both ends through an increasing function.
    #[must_use]
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self { low: function(self.low), high: function(self.high), ..self }
    }

    /// Whether it holds `value`.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The sample standard deviation.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// The middle value, or the mean of the middle two.
pub fn median(values: &[f64]) -> Option<f64> {
    let (sorted, last) = (sorted(values), values.len().checked_sub(1)?);
    Some(sorted[last / 2].midpoint(sorted[last.div_ceil(2)]))
}

/// The nearest-rank percentile that leaves one value in `one_in` above it: 100 gives p99.
/// With fewer than `one_in` values there is none.
pub fn percentile(values: &[f64], one_in: usize) -> Option<f64> {
    let above = values.len() / one_in;
    (above > 0).then(|| sorted(values)[values.len() - above - 1])
}

/// The mean of the values above that [`percentile`].
pub fn tail_mean(values: &[f64], one_in: usize) -> Option<f64> {
    mean(&sorted(values)[values.len() - values.len() / one_in..])
}

/// The change from the first value to the last along the Theil-Sen line, which outliers do not move.
pub fn trend(series: &[f64]) -> Option<f64> {
    let pairs = (0..series.len()).flat_map(|late| (0..late).map(move |early| (early, late)));
    let slope =
        |(early, late): (usize, usize)| (series[late] - series[early]) / (late - early) as f64;
    Some(median(&pairs.map(slope).collect::<Vec<_>>())? * (series.len() - 1) as f64)
}

/// An interval for the median of independent values, from their order alone: the narrowest with
/// 95% confidence or, from five values, their range with 93.75%. Fewer give none.
pub fn median_interval(values: &[f64]) -> Option<Interval> {
    let count = values.len();
    let below_median = Binomial::new(0.5, count as u64).ok().filter(|_| count >= 5)?;
    let confidence = |skipped: usize| 1.0 - 2.0 * below_median.cdf(skipped as u64);
    let skipped = (1..count / 2).take_while(|&skipped| confidence(skipped) >= 0.95).count();
    let sorted = sorted(values);
    // The distribution function is computed to about twelve digits.
    let confidence = (confidence(skipped) * 1e9).round() / 1e9;
    Some(Interval { low: sorted[skipped], high: sorted[count - 1 - skipped], confidence })
}

/// The Hodges-Lehmann centre of paired differences, and the exact signed-rank interval around it
/// if there are enough of them for `confidence`. It assumes only that they are independent and
/// symmetric about the centre, which giving the two sides random turns brings about.
pub fn signed_rank(differences: &[f64], confidence: f64) -> Option<(f64, Option<Interval>)> {
    let mut averages = Vec::new();
    for (position, first) in differences.iter().enumerate() {
        averages.extend(differences[position..].iter().map(|second| first.midpoint(*second)));
    }
    let averages = sorted(&averages);
    // The chance of each sum of ranks, when every rank counts with a chance of one half.
    let mut chances = vec![0.0f64; averages.len() / 2 + 1];
    chances[0] = 1.0;
    for rank in 1..=differences.len() {
        for sum in (0..chances.len()).rev() {
            let with_rank = sum.checked_sub(rank).map_or(0.0, |rest| chances[rest]);
            chances[sum] = chances[sum].midpoint(with_rank);
        }
    }
    let mut tail = 0.0;
    let within_tail = chances.iter().take_while(|&chance| {
        tail += chance;
        2.0 * tail <= 1.0 - confidence
    });
    let interval = within_tail.count().checked_sub(1).map(|skipped| Interval {
        low: averages[skipped],
        high: averages[averages.len() - 1 - skipped],
        confidence,
    });
    Some((median(&averages)?, interval))
}

/// Student's interval around `centre`, whose standard error has `freedom` degrees of freedom.
pub fn student(centre: f64, error: f64, freedom: f64, confidence: f64) -> Option<Interval> {
    let reach = error * StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.5 + confidence / 2.0);
    Some(Interval { low: centre - reach, high: centre + reach, confidence })
}
