//! The table of what wgpu costs over the raw API.

use proofmark_results::Overhead;
use proofmark_results::stats::Interval;

use crate::units::{NONE, distinct, range, times};
use crate::{Cell, Table};

/// With fewer draws than this, the cost of a draw is lost in that of the frame.
const MANY_DRAWS: u64 = 100;

/// Marks a figure whose interval does not rule out `no_difference`.
fn marked(figure: String, interval: Option<Interval>, no_difference: f64) -> String {
    if interval.is_some_and(|it| !it.contains(no_difference)) {
        figure
    } else {
        format!("~{figure}")
    }
}

pub fn table(overheads: &[Overhead]) -> Table {
    let numbers =
        ["Draws", "us a frame", "ns a draw", "CPU ratio", "Range", "Frame ratio", "Range"];
    let mut table = Table::new(&["Scene", "Backends"], &numbers);
    let has_devices = distinct(overheads.iter().map(|each| (each.backend, each.device))).len()
        > distinct(overheads.iter().map(|each| each.backend)).len();
    for overhead in overheads {
        let device = if has_devices { format!(" on {}", overhead.device) } else { String::new() };
        let per_draw = overhead.ns_per_draw.filter(|_| overhead.draws >= MANY_DRAWS);
        let row = [
            overhead.scene.into(),
            format!("{} / {}{device}", overhead.backend, overhead.raw_backend),
            overhead.draws.to_string(),
            marked(format!("{:+.1}", overhead.us_per_frame), overhead.us_per_frame_interval, 0.0),
            per_draw.map_or(NONE.into(), |ns| format!("{ns:+.0}")),
            marked(times(overhead.cpu_ratio), overhead.cpu_ratio_interval, 1.0),
            range(overhead.cpu_ratio_interval, |ratio| format!("{ratio:.2}")),
            marked(times(overhead.frame_ratio), overhead.frame_ratio_interval, 1.0),
            range(overhead.frame_ratio_interval, |ratio| format!("{ratio:.2}")),
        ];
        table.rows.push(row.map(Cell::from).into());
    }
    table
}
