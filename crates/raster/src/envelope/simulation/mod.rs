//! Tests the bounds directly: whatever a simulated, legal driver computes must lie within them.

mod driver;
mod programs;

use std::collections::HashSet;

use bytemuck::Contiguous;
use driver::{Driver, Habits};
use fastrand::Rng;
use proofmark_scene::*;
use proofmark_shader::Shader;
use proofmark_simd::*;

use super::machine::{Bounding, Shading};
use super::span::Span;
use super::{Explore, Precision, bounds};
use crate::Reference;
use crate::geometry::DrawMachine;
use crate::program::{Input, Op, Program, Purpose, lower};

const DRIVERS_PER_INPUT: usize = 12;

/// The least and the greatest of each output, on one path.
type Ranges = [[f32; 2]; 4];

/// What came of some programs.
#[derive(Default)]
struct Trials {
    /// The multiple of their allowed errors that drivers make, if it is not the legal one.
    excess: Option<f64>,
    results: usize,
    /// Those whose bounds are finite and no wider than a hundredth of their size, or of 1.
    narrow: usize,
    escapes: Vec<String>,
    seen: HashSet<Op>,
}

impl Trials {
    /// Runs `body` on `vectors` of inputs.
    fn run(&mut self, body: &str, vectors: usize, rng: &mut Rng) {
        let source = format!(
            "@vertex fn main(@location(0) v: vec4f) -> @builtin(position) vec4f {{
                let x = v.x; let y = v.y; let z = v.z; let w = v.w; var result: vec4f;
                {body} return result; }}"
        );
        let shader = Shader::parse("s.wgsl", &source).unwrap();
        let program = &lower::vertex(&shader, "main", Purpose::Bounds, &[]).unwrap();
        for _ in 0..vectors {
            let lanes = [0; LANES].map(|_| {
                let values = programs::inputs(rng);
                let value = |&(input, _): &(Input, _)| match input {
                    Input::Location { component, .. } => values[component as usize],
                    _ => f32::from_bits(!0),
                };
                program.inputs.iter().map(value).collect::<Vec<_>>()
            });
            for (inputs, paths) in lanes.iter().zip(bound(program, &lanes)) {
                for _ in 0..DRIVERS_PER_INPUT {
                    let mut habits = Habits::new(rng);
                    habits.error *= self.excess.unwrap_or(1.0);
                    let outputs = Driver::run(program, inputs, habits, rng, &mut self.seen);
                    if !self.note(&outputs, &paths) {
                        self.escapes.push(format!(
                            "{body}\non {inputs:?} by {habits:?}\nis {outputs:?}, not in {paths:?}"
                        ));
                    }
                }
            }
        }
    }

    /// Whether some path allows `outputs`.
    fn note(&mut self, outputs: &[f64], paths: &[Ranges]) -> bool {
        let holds = |(&[low, high], &value): (&[f32; 2], &f64)| {
            high == f32::INFINITY || (low..=high).contains(&(value as f32))
        };
        let Some(path) = paths.iter().find(|path| path.iter().zip(outputs).all(holds)) else {
            return false;
        };
        let is_narrow =
            |[low, high]: &&[f32; 2]| high.is_finite() && high - low <= 0.01 * high.abs().max(1.0);
        self.results += path.len();
        self.narrow += path.iter().filter(is_narrow).count();
        true
    }

    /// Bounds that allowed anything would let nothing escape.
    #[track_caller]
    fn assert_sound_and_narrow(&self) {
        let first = self.escapes.iter().step_by(self.escapes.len() / 8 + 1);
        assert!(
            self.escapes.is_empty(),
            "{}: {}",
            self.escapes.len(),
            first.fold(String::new(), |all, one| all + one + "\n\n")
        );
        assert!(2 * self.narrow > self.results, "{} of {}", self.narrow, self.results);
    }
}

/// Each lane's ranges on each of its paths.
fn bound(program: &Program, lanes: &[Vec<f32>; LANES]) -> Vec<Vec<Ranges>> {
    // A machine belongs to a pass, though these programs read nothing of it.
    let resources = ValidResources::new(Resources::new(Output::new(Size::new(1, 1)))).unwrap();
    let pass =
        Pass { target: Target::Output, clear_color: [0.0; 4], clear_depth: None, draws: vec![] };
    let frame = ValidFrame::new(&resources, Frame { uploads: vec![], passes: vec![pass] }).unwrap();
    let (precision, mut paths) = (Precision::default(), vec![Vec::new(); LANES]);
    let run = |bounder: &super::Bounder| {
        let shading = Shading { context: bounder.context, precision, vertex_blames: &[] };
        dispatch!(InstructionSet::best(), simd => {
            let mut machine = Bounding::new(simd, shading, program);
            machine.bind(&Draw::new(ObjectId(0), PipelineId(0), 0..3))?;
            for (index, &(_, register)) in program.inputs.iter().enumerate() {
                machine.get(register).set_exact(Floats::from_fn(simd, |lane| lanes[lane][index]));
            }
            machine.explore(!0, Explore::All, |machine, finished| {
                let ranges = [0, 1, 2, 3].map(|output| machine.range(program.outputs[output]));
                for lane in bits(finished.into()) {
                    paths[lane].push(ranges.map(|range| range.map(|end| end[lane])));
                }
            })?
        });
        Ok(())
    };
    Reference::new(&resources).unwrap().with_bounder(&frame, &[&[]], precision, run).unwrap();
    paths
}

#[test]
fn each_operation_stays_within_its_bounds() {
    let (mut trials, rng) = (Trials::default(), &mut Rng::with_seed(1));
    for template in programs::OPERATIONS {
        for is_exact in [true, false] {
            trials.run(&programs::single(template, is_exact), 12, rng);
        }
    }
    trials.assert_sound_and_narrow();
    let all = (Op::MIN_VALUE..=Op::MAX_VALUE).flat_map(Op::from_integer);
    let unseen: Vec<_> = all.filter(|op| !trials.seen.contains(op)).collect();
    assert_eq!(unseen, [Op::MipLevel, Op::CubeLevel]);
}

#[test]
fn so_do_random_programs() {
    let count = std::env::var("PROOFMARK_SIMULATED_PROGRAMS").map_or(200, |n| n.parse().unwrap());
    let mut trials = Trials::default();
    for seed in 0..count {
        let rng = &mut Rng::with_seed(seed);
        trials.run(&programs::random(rng), 2, rng);
    }
    trials.assert_sound_and_narrow();
}

#[test]
fn a_driver_with_several_times_the_allowed_error_escapes() {
    for template in ["A / B", "sqrt(A)", "exp2(A)", "log2(A)", "sin(A)", "atan2(A, B)", "tanh(A)"] {
        let mut trials = Trials { excess: Some(4.0), ..Trials::default() };
        trials.run(&programs::single(template, true), 12, &mut Rng::with_seed(2));
        assert!(!trials.escapes.is_empty(), "{template}");
    }
}

#[test]
fn every_formula_for_the_mip_level_stays_within_its_bounds() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let sides @ [a, b, c, d] = [0; 4].map(|_| (rng.f32() - 0.5) * 2f32.powi(rng.i32(-4..10)));
        let [low, high] = dispatch!(InstructionSet::best(), simd => {
            bounds::mip_level(sides.map(|side| Span::exact(floats(simd, side)))).map(|end| end[0])
        });
        let scales = [
            a.hypot(b).max(c.hypot(d)),
            sides.iter().fold(0.0, |most, side| side.abs().max(most)),
            a.abs().max(c.abs()).hypot(b.abs().max(d.abs())),
            0.5 * ((a + d).hypot(b - c) + (a - d).hypot(b + c)),
        ];
        assert!(scales.iter().all(|scale| (low..=high).contains(&scale.log2())), "{sides:?}");
        assert!(high - low < 1.7, "{sides:?}");
    }
}
