//! Built-in functions of floats, each as the formula from which WGSL derives its accuracy.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use naga::{MathFunction as Fun, ScalarKind};

use super::Tree;
use super::float_parts::HALF_SIGN;
use crate::program::builder::{Builder, OTHER_RESULT};
use crate::program::{Op, Purpose, Reg, ZERO};

/// From here on `tanh` is 1 as nearly as a float can be, and from there on its formula overflows.
const TANH_SATURATES: f32 = 20.0;
const TANH_OVERFLOWS: f32 = 89.0;

impl Builder {
    /// `None` if the reference does not have `fun`.
    pub(super) fn float_builtin(&mut self, fun: Fun, arguments: &[Tree]) -> Option<Tree> {
        let [a, b, c] = [0, 1, 2].map(|index| arguments.get(index).unwrap_or(&arguments[0]));
        Some(match fun {
            Fun::Dot => Tree::Leaf(self.dot(a, b)),
            Fun::Length => Tree::Leaf(self.length(a)),
            Fun::Distance => {
                let between = self.each(Op::Sub, [a, b]);
                Tree::Leaf(self.length(&between))
            }
            Fun::Normalize => {
                let squared = self.dot(a, a);
                let scale = self.op(Op::InverseSqrt, [squared]);
                self.scaled(a, scale)
            }
            Fun::Cross => {
                let (a, b) = (a.leaves(), b.leaves());
                Tree::vector(
                    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| self.minor([a[i], b[j]], [a[j], b[i]])),
                )
            }
            Fun::Reflect => {
                let along = self.dot(b, a);
                let twice = self.with(Op::Mul, along, 2.0);
                let push = self.scaled(b, twice);
                self.each(Op::Sub, [a, &push])
            }
            Fun::Refract => self.refract(a, b, c.scalar()),
            Fun::FaceForward => {
                let along = self.dot(b, c);
                let (facing, flipped) = (self.op(Op::Less, [along, ZERO]), self.each(Op::Neg, [a]));
                self.each(Op::Select, [&Tree::Leaf(facing), a, &flipped])
            }
            Fun::Transpose => a.transposed(),
            Fun::Determinant => Tree::Leaf(
                self.determinant(&a.members().iter().map(Tree::leaves).collect::<Vec<_>>()),
            ),
            Fun::Modf => {
                let whole = self.each(Op::Trunc, [a]);
                Tree::Node(vec![self.each(Op::Sub, [a, &whole]), whole])
            }
            Fun::Frexp => self.frexp(a),
            Fun::Pack2x16float => {
                let halves = a.map(|x| {
                    let bits = self.half_bits(x);
                    self.with_either_zero(bits, HALF_SIGN)
                });
                self.pack(&halves)
            }
            Fun::QuantizeToF16 => a.map(|x| {
                let bits = self.half_bits(x);
                self.half_value(bits)
            }),
            Fun::Pack4x8unorm | Fun::Pack2x16unorm => self.pack_normalized(a, false),
            Fun::Pack4x8snorm | Fun::Pack2x16snorm => self.pack_normalized(a, true),
            _ => {
                let mut known = true;
                let tree = Tree::zip([a, b, c], &mut |operands| {
                    self.componentwise(fun, operands).unwrap_or_else(|| {
                        known = false;
                        ZERO
                    })
                });
                known.then_some(tree)?
            }
        })
    }

    fn componentwise(&mut self, fun: Fun, [a, b, c]: [Reg; 3]) -> Option<Reg> {
        let one = self.float(1.0);
        Some(match fun {
            Fun::Abs => self.op(Op::Abs, [a]),
            Fun::Min => self.op(Op::Min, [a, b]),
            Fun::Max => self.op(Op::Max, [a, b]),
            Fun::Clamp => {
                let clamped = self.clamp(a, b, c);
                // Between reversed limits, WGSL also allows the median of the three. GLSL and
                // SPIR-V leave the result undefined, and a driver that lowers first gives `b`.
                self.either(clamped, |this| {
                    let (reversed, median) = (this.op(Op::Less, [c, b]), this.clamp(a, c, b));
                    [reversed, this.either(median, |_| [reversed, b])]
                })
            }
            Fun::Saturate => self.clamp(a, ZERO, one),
            Fun::Floor => self.op(Op::Floor, [a]),
            Fun::Trunc => self.op(Op::Trunc, [a]),
            Fun::Round => self.op(Op::Round, [a]),
            Fun::Ceil => self.chain(a, [Op::Neg, Op::Floor, Op::Neg]),
            Fun::Fract => {
                let whole = self.op(Op::Floor, [a]);
                let part = self.op(Op::Sub, [a, whole]);
                self.op(Op::Within, [part, ZERO, one])
            }
            Fun::Sign => {
                let (above, below) = (self.op(Op::Less, [ZERO, a]), self.op(Op::Less, [a, ZERO]));
                let minus_one = self.float(-1.0);
                let not_above = self.select(below, minus_one, ZERO);
                self.select(above, one, not_above)
            }
            Fun::Step => {
                let reached = self.op(Op::LessEqual, [a, b]);
                self.select(reached, one, ZERO)
            }
            Fun::Fma => self.multiply_add(a, b, c),
            Fun::Mix => {
                let span = self.op(Op::Sub, [b, a]);
                let mixed = self.multiply_add(span, c, a);
                self.op(Op::Mixed, [mixed, a, b, c])
            }
            Fun::SmoothStep => {
                let (along, span) = (self.op(Op::Sub, [c, a]), self.op(Op::Sub, [b, a]));
                let t = self.op(Op::Div, [along, span]);
                let t = self.clamp(t, ZERO, one);
                let (square, rest) = (self.op(Op::Square, [t]), self.affine(t, -2.0, 3.0));
                let (smooth, two) = (self.op(Op::Mul, [square, rest]), self.float(2.0));
                // It may be rounded past 1, but no arrangement takes it below 0.
                self.op(Op::Within, [smooth, ZERO, two])
            }
            Fun::Radians => self.with(Op::Mul, a, PI / 180.0),
            Fun::Degrees => self.with(Op::Mul, a, 180.0 / PI),
            Fun::Sqrt => self.op(Op::Sqrt, [a]),
            Fun::InverseSqrt => self.op(Op::InverseSqrt, [a]),
            Fun::Exp2 => self.op(Op::Exp2, [a]),
            Fun::Log2 => self.op(Op::Log2, [a]),
            Fun::Exp => self.exp(a, 1.0),
            Fun::Log => self.ln(a),
            Fun::Pow => {
                let log = self.op(Op::PowLog2, [a, b]);
                let scaled = self.op(Op::Mul, [log, b]);
                self.op(Op::Exp2, [scaled])
            }
            Fun::Ldexp => {
                let scale = self.chain(b, [Op::FromSint, Op::Exp2]);
                self.op(Op::Mul, [a, scale])
            }
            _ => return self.trigonometric(fun, a, b),
        })
    }

    fn trigonometric(&mut self, fun: Fun, a: Reg, b: Reg) -> Option<Reg> {
        Some(match fun {
            Fun::Sin => self.op(Op::Sin, [a]),
            Fun::Cos => self.op(Op::Cos, [a]),
            Fun::Tan => self.quotient(Fun::Sin, Fun::Cos, a)?,
            Fun::Atan2 => self.op(Op::Atan2, [a, b]),
            Fun::Atan => self.with(Op::Atan2, a, 1.0),
            Fun::Asin => {
                let square = self.op(Op::Square, [a]);
                let one = self.float(1.0);
                let rest = self.op(Op::Sub, [one, square]);
                let cosine = self.op(Op::Sqrt, [rest]);
                let angle = self.op(Op::Atan2, [a, cosine]);
                self.op(Op::InverseSine, [angle])
            }
            Fun::Acos => {
                let angle = self.trigonometric(Fun::Asin, a, b)?;
                self.affine(angle, -1.0, FRAC_PI_2)
            }
            Fun::Sinh | Fun::Cosh => {
                let halves = [self.exp(a, 1.0), self.exp(a, -1.0)];
                let twice = self.op(if fun == Fun::Sinh { Op::Sub } else { Op::Add }, halves);
                self.with(Op::Mul, twice, 0.5)
            }
            Fun::Tanh => self.tanh(a)?,
            Fun::Asinh | Fun::Acosh => {
                let square = self.op(Op::Square, [a]);
                let square = self.with(Op::Add, square, if fun == Fun::Asinh { 1.0 } else { -1.0 });
                let root = self.op(Op::Sqrt, [square]);
                let sum = self.op(Op::Add, [a, root]);
                self.ln(sum)
            }
            Fun::Atanh => {
                let sides = [self.affine(a, 1.0, 1.0), self.affine(a, -1.0, 1.0)];
                let ratio = self.op(Op::Div, sides);
                let log = self.ln(ratio);
                self.with(Op::Mul, log, 0.5)
            }
            _ => return None,
        })
    }

    /// Where its formula overflows, the nominal value is the 1 or -1 that most drivers give.
    fn tanh(&mut self, x: Reg) -> Option<Reg> {
        let mut within = x;
        if self.purpose != Purpose::Bounds {
            let (low, high) = (self.float(-TANH_SATURATES), self.float(TANH_SATURATES));
            within = self.clamp(x, low, high);
        }
        // Its divisor is never 0, and the exponentials are flagged below.
        let before = self.undefined;
        let quotient = self.quotient(Fun::Sinh, Fun::Cosh, within)?;
        self.undefined = before;
        let result = self.op(Op::HyperbolicTangent, [quotient]);
        Some(self.undefined_where(result, OTHER_RESULT, |b| {
            let sides = [b.float(TANH_OVERFLOWS), b.op(Op::Abs, [x])];
            b.op(Op::Less, sides)
        }))
    }

    fn quotient(&mut self, above: Fun, below: Fun, x: Reg) -> Option<Reg> {
        let sides = [self.trigonometric(above, x, x)?, self.trigonometric(below, x, x)?];
        Some(self.op(Op::Div, sides))
    }

    fn chain<const N: usize>(&mut self, x: Reg, ops: [Op; N]) -> Reg {
        ops.into_iter().fold(x, |x, op| self.op(op, [x]))
    }

    pub(super) fn clamp(&mut self, x: Reg, low: Reg, high: Reg) -> Reg {
        let raised = self.op(Op::Max, [x, low]);
        self.op(Op::Min, [raised, high])
    }

    fn multiply_add(&mut self, a: Reg, b: Reg, c: Reg) -> Reg {
        let product = self.op(Op::Mul, [a, b]);
        self.op(Op::Add, [product, c])
    }

    /// `x * scale + offset`.
    pub(super) fn affine(&mut self, x: Reg, scale: f32, offset: f32) -> Reg {
        let scaled = self.with(Op::Mul, x, scale);
        self.with(Op::Add, scaled, offset)
    }

    /// The product of one pair less the product of the other.
    pub(super) fn minor(&mut self, plus: [Reg; 2], minus: [Reg; 2]) -> Reg {
        let products = [self.op(Op::Mul, plus), self.op(Op::Mul, minus)];
        self.op(Op::Sub, products)
    }

    fn exp(&mut self, x: Reg, sign: f32) -> Reg {
        let scaled = self.with(Op::Mul, x, sign * LOG2_E);
        self.op(Op::Exp2, [scaled])
    }

    fn ln(&mut self, x: Reg) -> Reg {
        let log = self.op(Op::Log2, [x]);
        self.with(Op::Mul, log, LN_2)
    }

    fn scaled(&mut self, vector: &Tree, scale: Reg) -> Tree {
        self.each(Op::Mul, [vector, &Tree::Leaf(scale)])
    }

    pub(super) fn length(&mut self, vector: &Tree) -> Reg {
        let squared = self.dot(vector, vector);
        self.op(Op::Sqrt, [squared])
    }

    fn refract(&mut self, incident: &Tree, normal: &Tree, ratio: Reg) -> Tree {
        let cosine = self.dot(normal, incident);
        let (cosine2, ratio2) = (self.op(Op::Square, [cosine]), self.op(Op::Square, [ratio]));
        let (minus_sine2, one) = (self.with(Op::Sub, cosine2, 1.0), self.float(1.0));
        let k = self.multiply_add(ratio2, minus_sine2, one);
        let (reflects, k) = (self.op(Op::Less, [k, ZERO]), self.op(Op::Max, [k, ZERO]));
        let root = self.op(Op::Sqrt, [k]);
        let along = self.multiply_add(ratio, cosine, root);
        Tree::zip([incident, normal], &mut |[incident, normal]| {
            let bent = self.minor([ratio, incident], [along, normal]);
            self.select(reflects, ZERO, bent)
        })
    }

    /// By expansion along the first column.
    fn determinant(&mut self, columns: &[Vec<Reg>]) -> Reg {
        let [first, rest @ ..] = columns else { return self.float(1.0) };
        first.iter().enumerate().fold(ZERO, |sum, (row, &entry)| {
            let without_row = |column: &Vec<Reg>| [&column[..row], &column[row + 1..]].concat();
            let minor = self.determinant(&rest.iter().map(without_row).collect::<Vec<_>>());
            let term = self.op(Op::Mul, [entry, minor]);
            self.op(if row % 2 == 0 { Op::Add } else { Op::Sub }, [sum, term])
        })
    }

    fn pack_normalized(&mut self, vector: &Tree, signed: bool) -> Tree {
        let bits = 32 / vector.members().len() as u32;
        let largest = ((1u32 << (bits - u32::from(signed))) - 1) as f32;
        let (low, high) = (self.float(if signed { -1.0 } else { 0.0 }), self.float(1.0));
        let fields = vector.map(|x| {
            let x = self.clamp(x, low, high);
            let scaled = self.affine(x, largest, 0.5);
            let whole = self.op(Op::Floor, [scaled]);
            self.convert(whole, ScalarKind::Float, ScalarKind::Sint)
        });
        self.pack(&fields)
    }
}
