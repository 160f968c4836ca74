//! A shader as a flat program over batches of lanes.
//!
//! [`lower`] executes naga's IR symbolically: calls are inlined, vectors are split into scalars,
//! variables become values, and both sides of a branch run, merged by selects. Only loops and
//! jumps over code that no lane needs remain as control flow. [`schedule`] then drops what is
//! unused and assigns registers. The nominal and the bounding machine run the same instructions.

mod builder;
pub mod lower;
mod meaning;
mod op;
mod schedule;
mod site;

pub use meaning::derivative;
pub use op::Op;
use proofmark_scene::{Pipeline, ValidResources};
use proofmark_shader::{ShaderError, Slot};
pub use site::{Construct, Site};

use crate::Choices;
use crate::native::Native;

/// A register; before scheduling, a value that is assigned once, or once per turn of a loop.
pub type Reg = u32;

/// The constant with no bit set: 0, 0.0 and false. It also pads unused operands.
pub const ZERO: Reg = 0;
/// Pads unused results.
pub const UNUSED: Reg = Reg::MAX;
/// Turns of all loops together that a shader may take. A turn counts if any of the invocations that
/// run side by side takes it.
pub const MAX_LOOP_TURNS: u32 = 1 << 16;

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Op(Op),
    /// Copies into a register that is carried around a loop: before it, or `again` after a turn.
    Carry {
        again: bool,
    },
    /// Runs one of the program's [kernels](crate::native).
    Kernel {
        index: u32,
    },
    /// The length of a buffer in bytes.
    BufferBytes {
        buffer: u8,
    },
    /// Reads four bytes of a uniform or storage buffer, at `offset` plus operand 0.
    Uniform {
        buffer: u8,
        offset: u32,
    },
    /// The difference of operand 0 across a quad; undefined unless all its lanes have operand 1.
    /// Unless it is `fine`, the value is that of the quad's first row or column, and the bounds
    /// allow for either.
    /// `after_decision` is set if the operand depends on an operation that [`Op::decides`].
    Derivative {
        vertical: bool,
        fine: bool,
        after_decision: bool,
    },
    /// The width and height at level operand 0, and the numbers of levels and of layers.
    TextureSize {
        texture: u8,
    },
    /// RGBA at operands u, v, layer and mip level. For a depth texture, the value to compare
    /// takes the place of the layer. The level is `implicit` if it comes from derivatives.
    Sample {
        texture: u8,
        implicit: bool,
    },
    /// RGBA at the integer operands x, y, mip level and layer.
    Fetch {
        texture: u8,
    },
    /// Jumps to the instruction `to` if no lane is executing.
    Skip {
        to: u32,
    },
    /// Jumps back to the instruction `to` if any lane is executing.
    Repeat {
        to: u32,
    },
}

/// One step of a program.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub action: Action,
    pub operands: [Reg; 4],
    /// The lanes that are executing, where the action needs to know.
    pub mask: Reg,
    pub results: [Reg; 4],
    /// For a sum, how many terms each side has, which a driver may add in any order.
    pub addends: [u8; 2],
    pub site: Site,
}

impl Instruction {
    pub fn reads(&self) -> impl Iterator<Item = Reg> + use<> {
        self.operands.into_iter().chain([self.mask])
    }

    pub fn writes(&self) -> impl Iterator<Item = Reg> + use<> {
        self.results.into_iter().filter(|&value| value != UNUSED)
    }
}

/// How a value gets from the vertices to a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Interpolation {
    Perspective,
    Linear,
    /// From the first vertex.
    Flat,
    /// From the first vertex or the last.
    FlatEither,
}

/// A value that the caller puts into a register before each batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// One component of an attribute or of an interpolated value.
    Location {
        location: u32,
        component: u32,
        interpolation: Interpolation,
    },
    /// One component of a fragment's `@builtin(position)`.
    Position(u32),
    FrontFacing,
    VertexIndex,
    InstanceIndex,
    /// Whether the lane holds an invocation.
    Live,
}

/// One entry point, ready to run.
#[derive(Debug, Default)]
pub struct Program {
    pub registers: usize,
    pub constants: Vec<(Reg, f32)>,
    /// What depends on the bindings alone, and runs again only when they change.
    pub prologue: Vec<Instruction>,
    pub body: Vec<Instruction>,
    /// The body with its arithmetic as machine code, if it has been compiled.
    pub native: Option<Native>,
    pub inputs: Vec<(Input, Reg)>,
    /// A vertex's position and then its varyings, or a fragment's colour.
    pub outputs: Vec<Reg>,
    /// Whether the fragment is discarded, if the shader can discard.
    pub discarded: Option<Reg>,
    /// `@builtin(frag_depth)`, if the shader writes it.
    pub depth: Option<Reg>,
    /// For [`Purpose::Survey`], the [`Site`] of the last operation outside its domain, or 0.
    pub undefined: Option<Reg>,
    pub uniforms: Vec<Slot>,
    /// Textures, each with the sampler that it is read through.
    pub textures: Vec<(Slot, Option<Slot>)>,
}

impl Program {
    /// Whether a fragment's depth test must wait until it has been shaded.
    pub fn affects_visibility(&self) -> bool {
        self.discarded.is_some() || self.depth.is_some()
    }

    /// The registers that the caller reads after a batch.
    pub fn results(&self) -> impl Iterator<Item = Reg> {
        self.outputs
            .iter()
            .copied()
            .chain([self.discarded, self.depth, self.undefined].into_iter().flatten())
    }

    /// Whether an invocation reads the others of its quad.
    pub fn has_derivatives(&self) -> bool {
        self.body.iter().any(|step| matches!(step.action, Action::Derivative { .. }))
    }

    /// The register of [`Input::Live`], if the program reads it.
    pub fn live(&self) -> Option<Reg> {
        self.inputs
            .first()
            .filter(|(input, _)| *input == Input::Live)
            .map(|&(_, register)| register)
    }
}

/// What a program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// One value per result, as an implementation with these choices gives it.
    Values(Choices),
    /// The values of the default choices, and [`Program::undefined`].
    Survey,
    /// Bounds on each result. Hints are kept, and nothing that a driver may round is folded.
    Bounds,
}

impl Purpose {
    pub fn choices(self) -> Choices {
        match self {
            Self::Values(choices) => choices,
            Self::Survey | Self::Bounds => Choices::default(),
        }
    }
}

/// A pipeline's two programs. The vertex program computes only what the fragment program reads.
#[derive(Debug)]
pub struct Linked {
    pub vertex: Program,
    pub fragment: Program,
    /// For each vertex output after the position, its interpolation and its fragment register.
    pub varyings: Vec<(Interpolation, Reg)>,
    /// The fragment program's inputs of position and facing.
    pub built_ins: Vec<(Input, Reg)>,
}

impl Linked {
    pub fn new(
        resources: &ValidResources,
        pipeline: &Pipeline,
        purpose: Purpose,
    ) -> Result<Self, ShaderError> {
        let shader = resources.shader(pipeline.shader);
        let fragment = lower::fragment(shader, &pipeline.fragment_entry, purpose)?;
        let (mut wanted, mut varyings, mut built_ins) = (Vec::new(), Vec::new(), Vec::new());
        for &(input, register) in &fragment.inputs {
            if let Input::Location { location, component, interpolation } = input {
                wanted.push((location, component));
                varyings.push((interpolation, register));
            } else if input != Input::Live {
                built_ins.push((input, register));
            }
        }
        let vertex = lower::vertex(shader, &pipeline.vertex_entry, purpose, &wanted)?;
        Ok(Self { vertex, fragment, varyings, built_ins })
    }
}

/// A loop that went past [`MAX_LOOP_TURNS`].
#[derive(Clone, Copy, Debug)]
pub struct EndlessLoop {
    pub line: u32,
}

/// Something that runs programs.
pub trait Machine {
    /// Whether any lane of the boolean register `mask` needs more work.
    fn any(&self, mask: Reg) -> bool;

    /// Carries out an instruction that is not a jump. A kernel's loops draw on `turns_left`.
    fn execute(
        &mut self,
        instruction: &Instruction,
        turns_left: &mut u32,
    ) -> Result<(), EndlessLoop>;

    /// Runs `code` from its start to its end.
    #[inline(always)]
    fn interpret(&mut self, code: &[Instruction]) -> Result<(), EndlessLoop> {
        let (mut next, mut turns_left) = (0, MAX_LOOP_TURNS);
        while let Some(instruction) = code.get(next) {
            next += 1;
            match instruction.action {
                Action::Skip { to } if !self.any(instruction.mask) => next = to as usize,
                Action::Repeat { to } if self.any(instruction.mask) => {
                    let endless = EndlessLoop { line: instruction.site.line() };
                    turns_left = turns_left.checked_sub(1).ok_or(endless)?;
                    next = to as usize;
                }
                Action::Skip { .. } | Action::Repeat { .. } => {}
                _ => self.execute(instruction, &mut turns_left)?,
            }
        }
        Ok(())
    }
}
