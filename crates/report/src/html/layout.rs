//! Arranges cases in rows of workloads and columns of backends.
//!
//! Shards fill in one grid, and machines stand side by side. Where one machine ran a case more than
//! once, the grid holds the latest, and the trend shows the rest.

use std::collections::HashMap;

use itertools::Itertools;
use proofmark_results::{Case, Machine, REFERENCE, Run, Side, Standing, Workload};
use serde::Serialize;

use crate::units::{Names, distinct};

/// The backends that have a colour of their own in report.css.
const COLOURED: [&str; 6] = ["wgpu-vulkan", "vulkan", "wgpu-gl", "gl", "gles", "cpu"];
/// The number of colours there.
const COLOURS: usize = 10;

/// One backend on one device of one machine.
#[derive(Serialize)]
pub struct Column {
    /// The backend, with its side in an A/B run.
    pub backend: String,
    /// The machine and the device, where the backend's name alone would be ambiguous.
    pub place: String,
    /// Both.
    pub name: String,
    /// The number of its colour.
    pub colour: usize,
    pub is_reference: bool,
}

/// One workload.
pub struct Row<'a> {
    pub name: String,
    pub workload: &'a Workload,
    /// One for each column.
    pub cells: Vec<Option<&'a Standing<'a>>>,
}

pub struct Layout<'a> {
    pub names: Names<'a>,
    pub columns: Vec<Column>,
    pub rows: Vec<Row<'a>>,
    /// The column of each of the run's cases.
    pub column_of: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ColumnKey<'a> {
    machine: usize,
    backend: &'a str,
    device: (usize, &'a str),
    side: Option<Side>,
}

/// A run records no host name, so the processor stands for the machine.
fn identity(machine: &Machine) -> (&str, &str, usize) {
    (&machine.cpu, &machine.architecture, machine.threads)
}

impl<'a> Layout<'a> {
    pub fn new(run: &'a Run, standings: &'a [Standing<'a>]) -> Self {
        let machines = distinct(run.origins().map(|origin| identity(&origin.machine)));
        let key = |case: &'a Case| ColumnKey {
            machine: (machines.iter())
                .position(|&machine| machine == identity(&run.origin_of(case).machine))
                .unwrap_or_default(),
            backend: &case.backend,
            device: (case.device.index, &case.device.name),
            side: case.side,
        };
        let mut keys = distinct(run.cases.iter().map(key));
        keys.sort_by_key(|key| key.machine);
        let column_of: Vec<usize> = (run.cases.iter().map(key))
            .map(|own| keys.iter().position(|&key| key == own).unwrap_or_default())
            .collect();

        let names = Names::new(run);
        let (mut rows, mut row_of) = (Vec::new(), HashMap::new());
        for (standing, &column) in standings.iter().zip(&column_of) {
            let (case, workload) = (standing.case, &standing.case.workload);
            let row = *row_of.entry(workload).or_insert_with(|| {
                rows.push(Row { name: names.scene(case), workload, cells: vec![None; keys.len()] });
                rows.len() - 1
            });
            let cell = &mut rows[row].cells[column];
            if cell
                .is_none_or(|held| run.origin_of(held.case).started <= run.origin_of(case).started)
            {
                *cell = Some(standing);
            }
        }
        Self {
            names,
            columns: columns(&keys, machines.iter().map(|it| it.0).collect()),
            rows,
            column_of,
        }
    }
}

fn columns(keys: &[ColumnKey], processors: Vec<&str>) -> Vec<Column> {
    let has_twins = !keys.iter().map(|key| key.backend).all_unique();
    let column = |(position, key): (usize, &ColumnKey)| {
        let backend = match key.side {
            Some(side) => format!("{} ({side})", key.backend),
            None => key.backend.into(),
        };
        let is_other_device =
            |other: &ColumnKey| other.backend == key.backend && other.device != key.device;
        let machine = (processors.len() > 1)
            .then(|| format!("machine {}: {}", key.machine + 1, processors[key.machine]));
        let device = keys.iter().any(is_other_device).then(|| key.device.1.to_owned());
        let place = machine.into_iter().chain(device).join(", ");
        let own_colour = COLOURED.iter().position(|&name| name == key.backend);
        Column {
            name: if place.is_empty() { backend.clone() } else { format!("{backend}, {place}") },
            colour: match own_colour {
                _ if has_twins => position % COLOURS,
                Some(colour) => colour,
                None => COLOURED.len() + position % (COLOURS - COLOURED.len()),
            },
            is_reference: key.backend == REFERENCE,
            backend,
            place,
        }
    };
    keys.iter().enumerate().map(column).collect()
}

impl<'a> Row<'a> {
    /// The cases that have times, each with the number of its column.
    pub fn timed(&self) -> impl Iterator<Item = (usize, &'a Standing<'a>)> {
        let cells = self.cells.iter().enumerate();
        cells.filter_map(|(column, cell)| Some((column, cell.filter(|it| it.figures.frames > 0)?)))
    }
}
