//! From naga's IR to a [`Program`], by executing it on symbols.

mod arithmetic;
mod builtin;
mod entry;
mod expression;
mod float_parts;
mod integer;
mod loops;
mod memory;
mod statement;
mod texture;
mod tree;

use std::collections::{HashMap, HashSet};

pub use entry::{fragment, vertex};
use naga::{Handle, Span};
use proofmark_shader::{Shader, ShaderError, Slot};
use tree::Tree;

use super::builder::Builder;
use super::{Purpose, Reg, ZERO};

/// Bounds the work of lowering, which inlining could otherwise make exponential.
const MAX_STEPS: usize = 2_000_000;
/// The most values in a program, and the most scalars in a variable.
const MAX_VALUES: usize = 200_000;
/// How deep branches, loops, calls and early exits may nest.
const MAX_DEPTH: usize = 200;

// Control flow lives in the first cells, as booleans that are true for the lanes that left.
const BROKE: usize = 0;
const CONTINUED: usize = 1;
const RETURNED: usize = 2;
const DISCARDED: usize = 3;
/// Not a boolean, but the site of the last operation that left its domain.
const UNDEFINED: usize = 4;
const EXITS: std::ops::Range<usize> = BROKE..DISCARDED;

type Result<T> = std::result::Result<T, ShaderError>;

/// What an expression evaluates to.
#[derive(Clone, Debug)]
enum Value {
    Data(Tree),
    /// A pointer into a variable: the cells that it may point to, each with its condition.
    Cells(Vec<(Reg, Tree)>),
    /// A pointer into a uniform or storage buffer, at `offset` plus the value `dynamic`.
    Uniform {
        buffer: u8,
        offset: u32,
        dynamic: Reg,
        ty: naga::TypeInner,
    },
    /// A texture or a sampler.
    Resource(Slot),
}

/// One inlined call.
struct Call<'a> {
    function: &'a naga::Function,
    info: &'a naga::valid::FunctionInfo,
    arguments: Vec<Value>,
    locals: Vec<Value>,
    /// The cells that `return` stores into.
    result: Option<Tree>,
    values: Vec<Option<Value>>,
}

struct Lowerer<'a> {
    shader: &'a Shader,
    module: &'a naga::Module,
    b: Builder,
    /// The current value of every scalar of every variable.
    cells: Vec<Reg>,
    privates: HashMap<Handle<naga::GlobalVariable>, Value>,
    /// Where each line of the source starts.
    lines: Vec<usize>,
    span: Span,
    steps: usize,
    depth: usize,
    /// Whether to try unrolling loops, and the bodies of those that would not be unrolled.
    unrolls: bool,
    rolled: HashSet<*const naga::Block>,
}

impl<'a> Lowerer<'a> {
    fn new(shader: &'a Shader, purpose: Purpose, unrolls: bool) -> Self {
        let breaks = shader.source().match_indices('\n').map(|(offset, _)| offset + 1);
        Self {
            shader,
            module: shader.module(),
            b: Builder::new(purpose),
            cells: vec![ZERO; UNDEFINED + 1],
            privates: HashMap::new(),
            lines: std::iter::once(0).chain(breaks).collect(),
            span: Span::UNDEFINED,
            steps: 0,
            depth: 0,
            unrolls,
            rolled: HashSet::new(),
        }
    }

    /// Moves on to the code at `span`.
    fn visit(&mut self, span: Span) -> Result<()> {
        if let Some(range) = span.to_range() {
            self.span = span;
            self.b.line = self.lines.partition_point(|&start| start <= range.start) as u32;
        }
        self.spend(1)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > MAX_STEPS || self.b.program.registers > MAX_VALUES {
            return self.refuse(format!("a shader of over {MAX_VALUES} operations, once inlined,"));
        }
        Ok(())
    }

    fn refuse<T>(&self, construct: impl Into<String>) -> Result<T> {
        Err(self.shader.unsupported(self.span, construct))
    }

    /// Refuses a piece of naga's IR by the name of its variant.
    fn refuse_variant<T>(&self, variant: &impl std::fmt::Debug) -> Result<T> {
        let text = format!("{variant:?}");
        let name: String = text.chars().take_while(char::is_ascii_alphanumeric).collect();
        self.refuse(format!("`{name}`"))
    }
}

/// The position of `item` in `list`, to which it is added if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> u8 {
    let index = list.iter().position(|known| *known == item).unwrap_or(list.len());
    if index == list.len() {
        list.push(item);
    }
    index as u8
}
