//! Writes a program: functions of nested statements, over variables that are all in use.

use super::expressions::{Kind, Type};
use crate::assets::noise::Random;

const KINDS: [Kind; 6] =
    [Kind::Float, Kind::Float, Kind::Float, Kind::Signed, Kind::Unsigned, Kind::Boolean];
const DEEPEST_BLOCK: u32 = 3;
const HELPERS: usize = 2;

/// All that a program computes flows into `state`, and from there into its colour. Expressions have
/// no literal operands, so none is folded into an overflow.
const PRELUDE: &str = "
struct Inputs { floats: vec4f, integers: vec4u }
struct State { floats: array<vec4f, 2>, signed_bits: vec4i, unsigned_bits: vec4u }
@group(0) @binding(0) var<uniform> inputs: Inputs;
var<private> state: State;
var<private> place: vec4f;
var<private> pixel: vec4u;
";
const START: &str = "
@fragment fn fs_main(in: Varyings) -> @location(0) vec4f {
    place = (in.position.xyyx - vec4f(32, 32, 20, 45)) * vec4f(0.0571, 0.0613, -0.0317, 0.0431);
    pixel = vec4u(in.position.xyxy) * vec4u(1, 1, 2654435761, 40503) + inputs.integers * vec4u(0, 0, 1, 1);
    state = State(array(place, inputs.floats), vec4i(pixel) - 32, inputs.integers);
";
const COLOR: &str = "
fn color() -> vec4f {
    let bits = vec4u(state.signed_bits) ^ state.unsigned_bits;
    let hash = (dot(bits, vec4u(1, 3, 5, 7)) * 2654435761u) >> 24u;
    let floats = state.floats[0] + state.floats[1].wzyx;
    return vec4f(0.5 + 0.12 * (floats.xyz + floats.w), f32(hash) / 255.0);
}
";

/// A statement in the notation of the expressions' forms.
const ASSIGNMENTS: &[&str] = &[
    "state.floats[0] = 0.5 * (state.floats[0] + $F4);",
    "state.floats[$U1 & 1u] = $F4;",
    "state.floats[1][$U1 & 3u] = $F1;",
    "state.floats[0].y *= 0.5 * $F1;",
    "state.signed_bits += $I4;",
    "state.signed_bits[$U1 & 3u] -= $I1;",
    "state.unsigned_bits ^= $U4;",
    "state.unsigned_bits.z += $U1;",
];

struct Variable {
    name: String,
    ty: Type,
    is_mutable: bool,
}

/// Where in a program a statement is.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    in_loop: bool,
    /// How many helpers are defined by then.
    helpers: usize,
    in_helper: bool,
}

pub struct Writer {
    random: Random,
    expression_depth: u32,
    text: String,
    scope: Vec<Variable>,
}

impl Writer {
    pub fn new(random: Random, expression_depth: u32) -> Self {
        Self { random, expression_depth, text: [PRELUDE, COLOR].concat(), scope: Vec::new() }
    }

    /// A fragment entry point of `statements` statements, with the functions that it calls.
    pub fn program(mut self, statements: u32) -> String {
        for helpers in 0..HELPERS {
            self.text += &format!(
                "\nfn helper{helpers}(given: vec2f, total: ptr<function, u32>) -> f32 {{\n"
            );
            self.scope = vec![
                Variable {
                    name: "given".into(),
                    ty: Type { kind: Kind::Float, width: 2 },
                    is_mutable: false,
                },
                Variable {
                    name: "(*total)".into(),
                    ty: Type { kind: Kind::Unsigned, width: 1 },
                    is_mutable: true,
                },
            ];
            let place = Place { helpers, in_helper: true, ..Place::default() };
            self.block(place, 3);
            self.line(place, "    return $F1;\n}");
        }
        self.scope.clear();
        self.text += START;
        self.block(Place { helpers: HELPERS, ..Place::default() }, statements);
        self.text + "    return color();\n}\n"
    }

    fn below(&mut self, end: usize) -> usize {
        (self.random.bits() % end as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn line(&mut self, place: Place, form: &str) {
        let line = self.fill(form, 1, self.expression_depth);
        self.text += &format!("{}{line}\n", "    ".repeat(place.depth as usize));
    }

    fn block(&mut self, outside: Place, statements: u32) {
        let (place, outer) = (Place { depth: outside.depth + 1, ..outside }, self.scope.len());
        (0..statements).for_each(|_| self.statement(place));
        for Variable { name, ty, .. } in self.scope.split_off(outer) {
            let all = if ty.width == 1 {
                name
            } else {
                format!("{name}.{}", ["xyyx", "xyzz", "xyzw"][ty.width - 2])
            };
            let sink = match ty.kind {
                Kind::Float => {
                    format!("state.floats[1] = mix(state.floats[1], vec4f({all}), 0.4);")
                }
                _ => format!("state.unsigned_bits += vec4u(vec4({all}));"),
            };
            self.line(place, &sink);
        }
    }

    fn nested(&mut self, place: Place, opening: &str, closing: &str) {
        self.line(place, opening);
        let statements = 1 + self.below(3) as u32;
        self.block(place, statements);
        if !closing.is_empty() {
            self.line(place, closing);
        }
    }

    /// Brings a new name into scope after `declare` has used it.
    fn declare(
        &mut self,
        ty: Type,
        is_mutable: bool,
        declare: impl FnOnce(&mut Self, &str),
    ) -> String {
        let name = format!("v{}", self.text.len());
        declare(self, &name);
        self.scope.push(Variable { name: name.clone(), ty, is_mutable });
        name
    }

    fn statement(&mut self, place: Place) {
        let may_nest = place.depth < DEEPEST_BLOCK;
        match self.below(16) {
            0..=2 => {
                let ty = Type { kind: self.pick(&KINDS), width: 1 + self.below(4) };
                let (keyword, value) =
                    (self.pick(&["let", "var", "var"]), self.expression(ty, self.expression_depth));
                self.declare(ty, keyword == "var", |writer, name| {
                    writer.line(place, &format!("{keyword} {name} = {value};"))
                });
            }
            3 | 4 => self.reassign(place),
            5 | 6 if may_nest => {
                self.nested(place, "if $B1 {", "");
                let otherwise = self.pick(&["} else {", "} else if $B1 {"]);
                self.nested(place, otherwise, "}");
            }
            7 if may_nest => self.repeat(place),
            8 if may_nest => {
                self.line(place, "switch $U1 & 7u {");
                for case in ["case 0u, 5u: {", "default: {", "case 2u: {"] {
                    self.nested(place, case, "}");
                }
                self.line(place, "}");
            }
            9 | 10 if place.in_loop => {
                let jump = self.pick(&["if $B1 { break; }", "if $B1 { continue; }"]);
                self.line(place, jump);
            }
            11 if place.depth > 1 => {
                let exits = ["if $B1 { return color(); }", "if $B1 && pixel.x < 16u { discard; }"];
                let exit =
                    if place.in_helper { "if $B1 { return $F1; }" } else { self.pick(&exits) };
                self.line(place, exit);
            }
            12 | 13 if place.helpers > 0 => {
                let (helper, total) =
                    (self.below(place.helpers), Type { kind: Kind::Unsigned, width: 1 });
                self.declare(total, true, |writer, name| {
                    writer.line(place, &format!("var {name} = $U1;"));
                    writer
                        .line(place, &format!("state.floats[0].z = helper{helper}($F2, &{name});"));
                });
            }
            _ => {
                let assignment = self.pick(ASSIGNMENTS);
                self.line(place, assignment);
            }
        }
    }

    fn reassign(&mut self, place: Place) {
        let mutable: Vec<_> =
            (0..self.scope.len()).filter(|&index| self.scope[index].is_mutable).collect();
        if !mutable.is_empty() {
            let index = self.pick(&mutable);
            let value = self.expression(self.scope[index].ty, self.expression_depth);
            self.line(place, &format!("{} = {value};", self.scope[index].name));
        }
    }

    /// A loop of at most three turns, in one of WGSL's forms.
    fn repeat(&mut self, place: Place) {
        let (inside, counter) =
            (Place { in_loop: true, ..place }, Type { kind: Kind::Signed, width: 1 });
        let (opening, closing) = self.pick(&[
            ("for (var N = 0; N < ($I1 & 3); N++) {", "}"),
            ("for (var N = 3; N > 0; N -= 1) {", "}"),
            ("var N = 0; while N < 3 && $B1 { N += 1;", "}"),
            ("var N = 0; loop {", "continuing { N += 1; break if N > 2 || $B1; } }"),
        ]);
        let name = self.declare(counter, false, |writer, name| {
            writer.line(place, &opening.replace('N', name))
        });
        self.nested(inside, "{", "}");
        self.scope.pop();
        self.line(place, &closing.replace('N', &name));
    }

    /// Replaces the marks of a form.
    fn fill(&mut self, form: &str, width: usize, depth: u32) -> String {
        let (mut text, mut rest) = (String::new(), form.chars().peekable());
        while let Some(mark) = rest.next() {
            let Some(letter) = rest.next_if(|_| matches!(mark, '$' | '#')) else {
                text.push(mark);
                continue;
            };
            let digit = rest.next_if(char::is_ascii_digit).and_then(|digit| digit.to_digit(10));
            let ty =
                Type { kind: Kind::of(letter), width: digit.map_or(width, |digit| digit as usize) };
            text += &if mark == '#' { ty.name() } else { self.expression(ty, depth) };
        }
        text
    }

    fn expression(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.below(4) == 0 {
            return self.operand(ty);
        }
        let form = self.pick(&ty.forms());
        self.fill(form, ty.width, depth - 1)
    }

    /// A variable, swizzled to the right width.
    fn operand(&mut self, ty: Type) -> String {
        let globals: &[&str] = match ty.kind {
            Kind::Float => {
                &["place", "place", "inputs.floats", "state.floats[0]", "state.floats[1]"]
            }
            Kind::Signed => &["state.signed_bits", "(vec4i(pixel) - 20)"],
            Kind::Unsigned => &["pixel", "inputs.integers", "state.unsigned_bits"],
            Kind::Boolean => &["(pixel % 3u == vec4u())", "(place > inputs.floats)"],
        };
        let locals = self.scope.iter().filter(|variable| variable.ty.kind == ty.kind);
        let mut sources: Vec<_> =
            locals.map(|variable| (variable.name.clone(), variable.ty.width)).collect();
        sources.extend(globals.iter().map(|&name| (name.into(), 4)));
        let index = self.below(sources.len());
        match sources.swap_remove(index) {
            (name, 1) => format!("{}({name})", ty.name()),
            (name, width) => {
                let swizzle: String =
                    (0..ty.width).map(|_| self.pick(&['x', 'y', 'z', 'w'][..width])).collect();
                format!("{name}.{swizzle}")
            }
        }
    }
}
