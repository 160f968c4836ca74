//! Probes of the shading language, which set WGSL expressions beside answers that were worked out
//! without it. Each expression is an object of its own, so a failure quotes it.

use bytemuck::NoUninit;

use super::sketch::*;
use crate::scenes::parts::Uniforms;

/// The operands that expressions can name: `a` lies within 1 of 0, and `b` above 1.
const A: [f32; 4] = [0.25, -0.75, 0.625, -0.125];
const B: [f32; 4] = [1.5, 2.25, 3.0, 1.125];
const C: [f32; 4] = [-2.5, 3.5, -0.5, 1.75];
const I: [i32; 4] = [7, -7, -2_147_483_647, 100];
const J: [i32; 4] = [2, 2, -3, -9];
const U: [u32; 4] = [0xf0f0_1234, 1, 0, 0x8000_0000];
const V: [u32; 4] = [4, 31, 7, 1];

/// One component of each operand.
#[derive(Clone, Copy)]
pub struct Operands {
    pub a: f64,
    pub b: f64,
    pub c: f64,
    pub i: i32,
    pub j: i32,
    pub u: u32,
    pub v: u32,
}

fn components<T>(answer: impl Fn(Operands) -> T) -> [T; 4] {
    std::array::from_fn(|k| {
        let [a, b, c] = [A, B, C].map(|operand| operand[k].into());
        answer(Operands { a, b, c, i: I[k], j: J[k], u: U[k], v: V[k] })
    })
}

/// An expression and its answer.
pub struct Question {
    expression: &'static str,
    answer: Answer,
}

enum Answer {
    Floats([f64; 4]),
    Integers([u32; 4]),
    InQuad([i32; 4]),
}

/// A `vec4f`, or a scalar that stands for all four components.
pub fn floats(expression: &'static str, answer: [f64; 4]) -> Question {
    Question { expression, answer: Answer::Floats(answer) }
}

/// A `vec4f` whose components each follow from those of the operands.
pub fn each_float(expression: &'static str, answer: fn(Operands) -> f64) -> Question {
    floats(expression, components(answer))
}

/// Four integers or booleans, of which the low 32 bits count.
pub fn integers(expression: &'static str, answer: [i64; 4]) -> Question {
    Question { expression, answer: Answer::Integers(answer.map(|value| value as u32)) }
}

/// Four integers or booleans that each follow from the components of the operands.
pub fn each_integer<T: Into<i64>>(expression: &'static str, answer: fn(Operands) -> T) -> Question {
    integers(expression, components(answer).map(Into::into))
}

/// An `i32` that depends on `n`, which is 0, 1, 2 and 3 in the pixels of a quad.
pub fn for_each_n(expression: &'static str, answer: [i32; 4]) -> Question {
    Question { expression, answer: Answer::InQuad(answer) }
}

#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
struct Block {
    float_operands: [[f32; 4]; 3],
    signed_operands: [[i32; 4]; 2],
    unsigned_operands: [[u32; 4]; 2],
    floats: [f32; 4],
    integers: [u32; 4],
    number: [u32; 4],
}

impl Question {
    fn block(&self, number: u32) -> Block {
        let (floats, integers) = match self.answer {
            Answer::Floats(values) => (values.map(|value| value as f32), [0; 4]),
            Answer::Integers(values) => ([0.0; 4], values),
            Answer::InQuad(values) => ([0.0; 4], values.map(i32::cast_unsigned)),
        };
        Block {
            float_operands: [A, B, C],
            signed_operands: [I, J],
            unsigned_operands: [U, V],
            floats,
            integers,
            number: [number; 4],
        }
    }

    fn comparison(&self) -> String {
        let expression = self.expression;
        match self.answer {
            Answer::Floats(_) => format!("compare_floats(vec4f({expression}))"),
            Answer::Integers(_) => format!("compare_integers(vec4u({expression}))"),
            Answer::InQuad(_) => format!("compare_in_quad({expression}, n)"),
        }
    }
}

/// Draws a square for each question.
pub fn ask(sketch: &mut Sketch, questions: &[Question]) {
    ask_with(sketch, "", None, questions);
}

/// [`ask`], for expressions that use `declarations`, and perhaps a uniform at group 1.
pub fn ask_with(
    sketch: &mut Sketch,
    declarations: &str,
    uniform: Option<Uniforms>,
    questions: &[Question],
) {
    let numbered = || (0u32..).zip(questions);
    let branches: String = numbered()
        .map(|(k, question)| {
            format!("    if number == {k}u {{ return {}; }}\n", question.comparison())
        })
        .collect();
    let mut pipeline = sketch.fragment(&format!(
        "{}\n{declarations}\n\
         fn ask(number: u32, n: i32, a: vec4f, b: vec4f, c: vec4f, i: vec4i, j: vec4i, u: vec4u, v: vec4u) -> vec4f {{\n\
         {branches}    return WRONG;\n}}\n",
        proofmark_shaders::probes::ANSWERS
    ));
    let blocks: Vec<_> = numbered().map(|(number, question)| question.block(number)).collect();
    let blocks = Uniforms::fixed_slots(&mut sketch.resources, "questions", &blocks);
    pipeline.layouts = [blocks].iter().chain(&uniform).map(|group| group.layout).collect();
    for (number, question) in numbered() {
        let square = solid(cell(number as usize, questions.len()), [0.0; 4]);
        let draw = sketch.draw(&format!("`{}`", question.expression), &pipeline, &square);
        draw.bind_groups[0] = Some(blocks.slot(number));
        draw.bind_groups[1] = uniform.map(|uniform| uniform.group.into());
    }
}
