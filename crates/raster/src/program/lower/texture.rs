//! Derivatives and texture functions. The choice of cube face and of mip level is ordinary
//! arithmetic here, so the envelope bounds it like any other.

use naga::{
    DerivativeAxis, Expression, Handle, ImageClass, ImageDimension, ImageQuery, SampleLevel,
    TypeInner,
};
use proofmark_shader::Slot;

use super::{Call, DISCARDED, Lowerer, Result, Tree, Value, intern};
use crate::program::builder::{Builder, OTHER_RESULT};
use crate::program::{Action, Op, Purpose, Reg, ZERO};
use crate::{Choices, Footprint};

/// Which face of a cube a direction points at.
struct Face {
    along_x: Reg,
    along_z: Reg,
    negative: Reg,
}

impl Face {
    fn of(b: &mut Builder, direction: &[Reg]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| b.op(Op::Abs, [direction[axis]]));
        let across = b.op(Op::Max, [x, y]);
        let (along_z, along_x) = (b.op(Op::LessEqual, [across, z]), b.op(Op::Less, [y, x]));
        let mut face = Self { along_x, along_z, negative: ZERO };
        let major = face.pick(b, [direction[0], direction[1], direction[2]]);
        face.negative = b.op(Op::Less, [major, ZERO]);
        face
    }

    fn pick(&self, b: &mut Builder, [x, y, z]: [Reg; 3]) -> Reg {
        let across = b.select(self.along_x, x, y);
        b.select(self.along_z, z, across)
    }

    fn layer(&self, b: &mut Builder) -> Reg {
        let firsts = [0, 2, 4].map(|layer| b.bits(layer));
        let first = self.pick(b, firsts);
        b.op(Op::IntSub, [first, self.negative])
    }

    /// A vector's components to the right, down and out of the face.
    fn local(&self, b: &mut Builder, vector: &[Reg]) -> [Reg; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let negated = b.op(Op::Neg, [vector[axis]]);
            b.select(self.negative, negated, vector[axis])
        });
        let (minus_z, down) = (b.op(Op::Neg, [z]), b.op(Op::Neg, [vector[1]]));
        [[minus_z, vector[0], x], [down, z, down], [x, y, z]].map(|choices| self.pick(b, choices))
    }
}

impl Builder {
    /// Whether a derivative that may be either is fine. The bounds allow for both.
    pub(super) fn prefers_fine(&self, is_coarse: fn(Choices) -> bool) -> bool {
        self.purpose != Purpose::Bounds && !is_coarse(self.purpose.choices())
    }

    /// The level for the derivatives `du/dx, dv/dx, du/dy, dv/dy`, in texels.
    fn mip_level(&mut self, derivatives @ [a, b, c, d]: [Reg; 4]) -> Reg {
        let choices = self.purpose.choices();
        let scale = match choices.footprint {
            Footprint::LongerSide if !choices.linear_logarithm => {
                return self.op(Op::MipLevel, derivatives);
            }
            Footprint::LongerSide => {
                let sides = [[a, b], [c, d]].map(|side| self.length(&Tree::vector(side)));
                self.op(Op::Max, sides)
            }
            Footprint::LargestComponent => {
                let sizes = self.each(Op::Abs, [&Tree::vector(derivatives)]);
                self.reduce(Op::Max, &sizes)
            }
            Footprint::MajorAxis => {
                // The footprint is the sum of a rotation and a reflection, each with a scale.
                let halves = [(Op::Add, Op::Sub), (Op::Sub, Op::Add)].map(|(first, second)| {
                    let sides = Tree::vector([self.op(first, [a, d]), self.op(second, [b, c])]);
                    self.length(&sides)
                });
                let twice = self.op(Op::Add, halves);
                self.with(Op::Mul, twice, 0.5)
            }
        };
        if !choices.linear_logarithm {
            return self.op(Op::Log2, [scale]);
        }
        // The bits of a float are such a logarithm. Drivers take it of the square, to save the root.
        let square = self.op(Op::Square, [scale]);
        let bits = self.op(Op::FromSint, [square]);
        self.affine(bits, 0.5 / (1 << 23) as f32, -0.5 * 127.0)
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn derivative(&mut self, axis: DerivativeAxis, fine: bool, value: Reg) -> Reg {
        if axis == DerivativeAxis::Width {
            let sizes = [DerivativeAxis::X, DerivativeAxis::Y].map(|axis| {
                let derivative = self.derivative(axis, fine, value);
                self.b.op(Op::Abs, [derivative])
            });
            return self.b.op(Op::Add, sizes);
        }
        let (kept, vertical) = (self.b.not(self.cells[DISCARDED]), axis == DerivativeAxis::Y);
        let defined = self.b.op(Op::And, [self.b.mask, kept]);
        let derivative = self.b.derivative(value, [vertical, fine], defined);
        if Some(defined) == self.b.program.live() {
            return derivative;
        }
        self.b.undefined_where(derivative, OTHER_RESULT, |b| {
            let present = b.with_bits(Op::And, defined, 1f32.to_bits());
            let change = b.derivative(present, [vertical, true], defined);
            let alike = b.op(Op::Equal, [change, ZERO]);
            b.not(alike)
        })
    }

    fn slot(&mut self, call: &mut Call<'a>, handle: Handle<Expression>) -> Result<Slot> {
        match self.value(call, handle)? {
            Value::Resource(slot) => Ok(slot),
            _ => self.refuse("a computed texture or sampler"),
        }
    }

    fn integer_or_zero(
        &mut self,
        call: &mut Call<'a>,
        handle: Option<Handle<Expression>>,
    ) -> Result<Reg> {
        handle.map_or(Ok(ZERO), |handle| Ok(self.data(call, handle)?.scalar()))
    }

    pub(super) fn texture(&mut self, call: &mut Call<'a>, expression: &Expression) -> Result<Tree> {
        match *expression {
            Expression::ImageSample { gather: Some(_), .. } => self.refuse("`textureGather`"),
            Expression::ImageSample { offset: Some(_), .. } => self.refuse("a texel offset"),
            Expression::ImageSample { clamp_to_edge: true, .. } => {
                self.refuse("`textureSampleBaseClampToEdge`")
            }
            Expression::ImageSample { image, depth_ref: None, .. }
            | Expression::ImageLoad { image, .. }
                if matches!(
                    call.type_of(self.module, image),
                    TypeInner::Image { class: ImageClass::Depth { .. }, .. }
                ) =>
            {
                self.refuse("a read of a depth texture that is not a comparison")
            }
            Expression::ImageSample {
                image,
                sampler,
                coordinate,
                array_index,
                depth_ref,
                level,
                ..
            } => {
                let pair = (self.slot(call, image)?, Some(self.slot(call, sampler)?));
                let texture = intern(&mut self.b.program.textures, pair);
                let at = self.data(call, coordinate)?;
                if let Some(reference) = depth_ref {
                    // A depth texture has one level, so its gradients do not matter.
                    let (at, reference) = (at.leaves(), self.data(call, reference)?.scalar());
                    let [passed] = self.b.emit(
                        Action::Sample { texture, implicit: false },
                        [at[0], at[1], reference, ZERO],
                    );
                    return Ok(Tree::Leaf(passed));
                }
                let ty = call.type_of(self.module, image);
                let cube = matches!(ty, TypeInner::Image { dim: ImageDimension::Cube, .. });
                let layer = if cube { None } else { Some(self.layer(call, array_index)?) };
                self.sample(call, texture, layer, &at, level)
            }
            Expression::ImageLoad { image, coordinate, array_index, level, .. } => {
                let pair = (self.slot(call, image)?, None);
                let texture = intern(&mut self.b.program.textures, pair);
                let (at, level) =
                    (self.data(call, coordinate)?.leaves(), self.integer_or_zero(call, level)?);
                let operands = [at[0], at[1], level, self.integer_or_zero(call, array_index)?];
                let outside = |b: &mut Builder| {
                    let [width, height, levels, layers] =
                        b.emit(Action::TextureSize { texture }, [level]);
                    let sides = operands.into_iter().zip([width, height, levels, layers]);
                    let inside =
                        Tree::vector(sides.map(|(at, side)| b.op(Op::UintLess, [at, side])));
                    let inside = b.reduce(Op::And, &inside);
                    b.not(inside)
                };
                let color = self.b.emit::<4, 4>(Action::Fetch { texture }, operands);
                Ok(Tree::vector(color.map(|it| self.b.undefined_where(it, OTHER_RESULT, outside))))
            }
            Expression::ImageQuery { image, query } => {
                let pair = (self.slot(call, image)?, None);
                let action =
                    Action::TextureSize { texture: intern(&mut self.b.program.textures, pair) };
                match query {
                    ImageQuery::Size { level } => {
                        let level = self.integer_or_zero(call, level)?;
                        let [width, height, _, _] = self.b.emit(action, [level]);
                        Ok(Tree::vector([width, height]))
                    }
                    ImageQuery::NumLevels => Ok(Tree::Leaf(self.b.emit::<1, 4>(action, [ZERO])[2])),
                    ImageQuery::NumLayers => Ok(Tree::Leaf(self.b.emit::<1, 4>(action, [ZERO])[3])),
                    other => self.refuse_variant(&other),
                }
            }
            ref other => self.refuse_variant(other),
        }
    }

    /// The layer that an index picks, but for the clamp to the last, which the texture applies.
    fn layer(&mut self, call: &mut Call<'a>, index: Option<Handle<Expression>>) -> Result<Reg> {
        let layer = self.integer_or_zero(call, index)?;
        let kind = index.and_then(|index| call.type_of(self.module, index).scalar_kind());
        let negative = if kind == Some(naga::ScalarKind::Sint) {
            self.b.op(Op::SintLess, [layer, ZERO])
        } else {
            ZERO
        };
        Ok(self.b.select(negative, ZERO, layer))
    }

    /// `layer` is `None` for a cube.
    fn sample(
        &mut self,
        call: &mut Call<'a>,
        texture: u8,
        layer: Option<Reg>,
        at: &Tree,
        level: SampleLevel,
    ) -> Result<Tree> {
        let gradients = match level {
            SampleLevel::Auto | SampleLevel::Bias(_) => {
                let fine = self.b.prefers_fine(|choices| choices.coarse_mip_levels);
                let axes = [DerivativeAxis::X, DerivativeAxis::Y];
                Some(axes.map(|axis| at.map(|x| self.derivative(axis, fine, x))))
            }
            SampleLevel::Gradient { x, y } => Some([self.data(call, x)?, self.data(call, y)?]),
            SampleLevel::Zero | SampleLevel::Exact(_) => None,
        };
        let mut level = match level {
            SampleLevel::Exact(level) | SampleLevel::Bias(level) => {
                self.data(call, level)?.scalar()
            }
            _ => ZERO,
        };
        let b = &mut self.b;
        let (at, mut gradients) =
            (at.leaves(), gradients.map(|pair| pair.map(|tree| tree.leaves())));
        let (cube, mut uv, mut layer) = (layer.is_none(), [at[0], at[1]], layer.unwrap_or(ZERO));
        if cube {
            let face = Face::of(b, &at);
            let [s, t, major] = face.local(b, &at);
            let on_face = [s, t].map(|x| b.op(Op::Div, [x, major]));
            let (one, twice) = (b.float(1.0), b.with(Op::Mul, major, 2.0));
            for gradient in gradients.iter_mut().flatten() {
                let change = face.local(b, gradient);
                for axis in 0..2 {
                    let above = b.minor([change[axis], one], [on_face[axis], change[2]]);
                    gradient[axis] = b.op(Op::Div, [above, twice]);
                }
            }
            (uv, layer) = (on_face.map(|x| b.affine(x, 0.5, 0.5)), face.layer(b));
        }
        let action = Action::Sample { texture, implicit: gradients.is_some() };
        if let Some([x, y]) = gradients {
            let size = b.emit::<1, 4>(Action::TextureSize { texture }, [ZERO]);
            let in_texels = [(x[0], 0), (x[1], 1), (y[0], 0), (y[1], 1)].map(|(change, axis)| {
                let side = b.op(Op::FromUint, [size[axis]]);
                b.op(Op::Mul, [change, side])
            });
            let implied = b.mip_level(in_texels);
            let implied = if cube { b.op(Op::CubeLevel, [implied]) } else { implied };
            level = b.op(Op::Add, [implied, level]);
        }
        Ok(Tree::vector(b.emit::<4, 4>(action, [uv[0], uv[1], layer, level])))
    }
}
