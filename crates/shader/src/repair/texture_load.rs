//! Keeps every `textureLoad` within its texture, so that no driver has to.
//!
//! naga's own clamp needs `textureQueryLevels`, which GLSL lacks in ES and before 4.30.

use naga::{
    BinaryOperator as Op, Expression, Function, ImageQuery, Literal, MathFunction as Fun, Module,
    Scalar, VectorSize,
};

use super::ir::{self, Id};
use super::rewrite::Rewriter;
use crate::{Language, Slot};

/// The highest level that `module` may ask `textureLoad` for in `texture`.
pub fn last_level_loaded(module: &Module, texture: Slot) -> u32 {
    let is_other = |global: naga::Handle<_>| {
        module.global_variables[global].binding.map(Slot::from) != Some(texture)
    };
    let levels = ir::functions(module).flat_map(|function| {
        function.expressions.iter().filter_map(move |(_, expression)| {
            let &Expression::ImageLoad { image, level: Some(level), .. } = expression else {
                return None;
            };
            match function.expressions[image] {
                Expression::GlobalVariable(global) if is_other(global) => None,
                // An argument may be any texture.
                _ => Some(constant_level(module, function, level).unwrap_or(u32::MAX)),
            }
        })
    });
    levels.max().unwrap_or(0)
}

fn constant_level(module: &Module, function: &Function, level: Id) -> Option<u32> {
    match ir::literals(module, &function.expressions, level)?[..] {
        [Literal::U32(level)] => Some(level),
        [Literal::I32(level)] => Some(level.cast_unsigned()),
        _ => None,
    }
}

impl Rewriter<'_> {
    /// Clamps the level, layer and coordinates of `load`, the copy of the old expression `old`.
    pub fn clamp_load(&mut self, old: Id, load: &mut Expression) {
        let (
            &Expression::ImageLoad { level: Some(old_level), .. },
            Expression::ImageLoad { image, coordinate, array_index, level: Some(level), .. },
        ) = (&self.old.expressions[old], load)
        else {
            unreachable!("only a load from a level is a site")
        };
        let (image, one) = (*image, self.add(Expression::Literal(Literal::U32(1))));
        let ones = self.add(Expression::Splat { size: VectorSize::Bi, value: one });
        let mut size = self.query(image, ImageQuery::Size { level: None });
        if constant_level(self.module, self.old, old_level) != Some(0) {
            let levels = match self.language {
                Language::Glsl(dialect) if !dialect.counts_levels() => self.full_chain(size),
                _ => self.query(image, ImageQuery::NumLevels),
            };
            *level = self.below(*level, levels, one);
            let value = self.convert(*level, Scalar::U32);
            let halvings = self.add(Expression::Splat { size: VectorSize::Bi, value });
            let halved = self.binary(Op::ShiftRight, size, halvings);
            size = self.call(Fun::Max, halved, Some(ones));
        }
        *coordinate = self.below(*coordinate, size, ones);
        if let Some(layer) = array_index {
            let layers = self.query(image, ImageQuery::NumLayers);
            *layer = self.below(*layer, layers, one);
        }
    }

    /// The number of levels in a full mip chain of `size`.
    fn full_chain(&mut self, size: Id) -> Id {
        let [width, height] =
            [0, 1].map(|index| self.add(Expression::AccessIndex { base: size, index }));
        let side = self.call(Fun::Max, width, Some(height));
        let doubled = self.binary(Op::Add, side, side);
        let one = self.add(Expression::Literal(Literal::U32(1)));
        // An odd number is no power of two, so an inexact logarithm has the same whole part.
        let odd = self.binary(Op::Add, doubled, one);
        let odd = self.convert(odd, Scalar::F32);
        let logarithm = self.call(Fun::Log2, odd, None);
        self.convert(logarithm, Scalar::U32)
    }

    /// `i32(min(u32(value), count - one))`, in which a negative value is a large one.
    fn below(&mut self, value: Id, count: Id, one: Id) -> Id {
        let (value, last) =
            (self.convert(value, Scalar::U32), self.binary(Op::Subtract, count, one));
        let clamped = self.call(Fun::Min, value, Some(last));
        self.convert(clamped, Scalar::I32)
    }

    fn query(&mut self, image: Id, query: ImageQuery) -> Id {
        self.add(Expression::ImageQuery { image, query })
    }

    fn convert(&mut self, expr: Id, target: Scalar) -> Id {
        self.add(Expression::As { expr, target })
    }

    fn call(&mut self, fun: Fun, arg: Id, arg1: Option<Id>) -> Id {
        self.add(Expression::Math { fun, arg, arg1, arg2: None, arg3: None })
    }
}

#[cfg(test)]
mod tests {
    use crate::{GlslOptions, Shader, Stage};

    fn loading(level: &str) -> Shader {
        let source = format!(
            "@group(0) @binding(0) var t: texture_2d_array<f32>;
            @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                return textureLoad(t, vec2i(p.xy), u32(p.z), {level});
            }}"
        );
        Shader::parse("s.wgsl", &source).unwrap()
    }

    #[test]
    fn glsl_clamps_a_level_to_the_textures_or_says_that_it_could_not() {
        for (version, es, level, clamps, unchecked) in [
            (430, false, "i32(p.w)", 3, 0),
            (430, false, "2", 3, 0),
            (420, false, "i32(p.w)", 3, u32::MAX),
            (320, true, "2", 3, 2),
            (300, true, "0", 2, 0),
        ] {
            let dialect =
                GlslOptions { version, es, remap_clip_space: true, draw_parameters: false };
            let glsl = loading(level).glsl(Stage::Fragment, "main", dialect).unwrap();
            let text = &glsl.source;
            assert!(text.matches("min(").count() >= clamps, "{text}");
            assert_eq!(text.contains("textureQueryLevels"), version == 430, "{text}");
            assert_eq!(glsl.textures[0].unchecked_level, unchecked, "{text}");
        }
    }

    #[test]
    fn spirv_asks_for_the_size_and_the_levels() {
        const IMAGE_QUERY_SIZE_LOD: u32 = 103;
        const IMAGE_QUERY_LEVELS: u32 = 106;
        let words = loading("i32(p.w)").spirv(Stage::Fragment, "main").unwrap();
        let next =
            |&at: &usize| Some(at + (words[at] >> 16) as usize).filter(|&at| at < words.len());
        let opcodes: Vec<_> =
            std::iter::successors(Some(5), next).map(|at| words[at] & 0xffff).collect();
        assert!(opcodes.contains(&IMAGE_QUERY_SIZE_LOD) && opcodes.contains(&IMAGE_QUERY_LEVELS));
    }
}
