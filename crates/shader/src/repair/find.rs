//! Finds the constructs that naga's writers get wrong.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, BinaryOperator, Expression, Function, ImageDimension, MathFunction, Module, ScalarKind,
    Span, Statement, TypeInner,
};

use super::ir::{self, Id};
use super::{Construct, range};
use crate::Language;

/// One construct in one function.
pub struct Site {
    pub construct: Construct,
    pub span: Span,
    /// The expression. For a loop, those of its body that `continuing` needs.
    pub expressions: BTreeSet<Id>,
}

/// The validator's findings for each of [`ir::functions`].
pub fn infos<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = &'a FunctionInfo> {
    let entries = (0..module.entry_points.len()).map(|index| info.get_entry_point(index));
    module.functions.iter().map(|(handle, _)| &info[handle]).chain(entries)
}

pub fn sites(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    language: Language,
) -> Vec<Site> {
    let finder =
        Finder { module, function, info, is_constant: ir::constness(&function.expressions) };
    let mut sites = Vec::new();
    for (id, _) in function.expressions.iter() {
        if let Some(construct) = finder.construct(id, language) {
            let span = function.expressions.get_span(id);
            sites.push(Site { construct, span, expressions: [id].into() });
        }
    }
    if matches!(language, Language::Glsl(_)) {
        ir::walk(&function.body, &mut |statement, span| {
            let expressions = finder.needed_by_continuing(statement);
            if !expressions.is_empty() {
                sites.push(Site { construct: Construct::Continuing, span, expressions });
            }
        });
    }
    sites
}

/// Whether `id`, which is constant, is a vector whose components naga's SPIR-V writer does not find.
pub fn is_nested_constant(module: &Module, arena: &Arena<Expression>, id: Id) -> bool {
    let Expression::Compose { ty, ref components } = arena[id] else { return false };
    let found = || naga::proc::flatten_compose(ty, components, arena, &module.types).count();
    matches!(module.types[ty].inner, TypeInner::Vector { size, .. } if found() != size as usize)
}

struct Finder<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
    is_constant: Vec<bool>,
}

impl Finder<'_> {
    fn ty(&self, id: Id) -> &TypeInner {
        self.info[id].ty.inner_with(&self.module.types)
    }

    /// The values that an integer expression may have. A guard that can never act would still
    /// change the code, so it could hide a driver's bug, and get naga blamed for it.
    fn range(&self, id: Id) -> Option<RangeInclusive<i64>> {
        range::of(self.module, &self.function.expressions, id)
    }

    fn construct(&self, id: Id, language: Language) -> Option<Construct> {
        use {BinaryOperator as Op, MathFunction as Fun, ScalarKind as Kind};
        let (arena, kind) = (&self.function.expressions, |id| self.ty(id).scalar_kind());
        let is_integer = matches!(kind(id), Some(Kind::Sint | Kind::Uint));
        Some(match (&arena[id], language) {
            // What naga writes for Direct3D and Metal has not been examined.
            (_, Language::Wgsl) => return None,
            (&Expression::Binary { op: Op::ShiftLeft | Op::ShiftRight, right, .. }, _)
                if self.range(right).is_none_or(|counts| *counts.end() >= 32) =>
            {
                Construct::Shift
            }
            (
                Expression::Math {
                    fun:
                        Fun::Pack4x8snorm | Fun::Pack4x8unorm | Fun::Pack2x16snorm | Fun::Pack2x16unorm,
                    ..
                },
                _,
            ) => Construct::PackNormalized,
            // No other kind of texture that can be loaded from can be bound.
            (&Expression::ImageLoad { image, level: Some(_), .. }, _)
                if matches!(self.ty(image), TypeInner::Image { dim: ImageDimension::D2, .. }) =>
            {
                Construct::TextureLoad
            }
            (Expression::Compose { .. }, Language::SpirV)
                if self.is_constant[id.index()] && is_nested_constant(self.module, arena, id) =>
            {
                Construct::NestedConstant
            }
            (&Expression::Binary { op: Op::Divide | Op::Modulo, right, .. }, Language::Glsl(_))
                if is_integer
                    && self.range(right).is_none_or(|it| it.contains(&0) || it.contains(&-1)) =>
            {
                Construct::Division
            }
            (&Expression::As { expr, .. }, Language::Glsl(_))
                if is_integer && kind(expr) == Some(Kind::Float) =>
            {
                Construct::FloatToInteger
            }
            (Expression::Math { fun, .. }, Language::Glsl(dialect)) => match fun {
                Fun::Abs if kind(id) == Some(Kind::Uint) => Construct::UnsignedAbs,
                Fun::Pack4xU8 | Fun::Pack4xU8Clamp => Construct::PackBytes,
                Fun::CountLeadingZeros if !dialect.has_bit_functions() => Construct::LeadingZeros,
                Fun::CountOneBits
                | Fun::CountLeadingZeros
                | Fun::CountTrailingZeros
                | Fun::FirstLeadingBit
                | Fun::FirstTrailingBit
                | Fun::QuantizeToF16
                | Fun::Unpack2x16float
                | Fun::Unpack4x8snorm
                | Fun::Unpack4x8unorm
                    if dialect.es =>
                {
                    Construct::LowPrecision
                }
                Fun::Unpack4x8snorm if !dialect.has_bit_functions() => Construct::UnpackSigned,
                Fun::Unpack2x16snorm if !dialect.es && dialect.version < 420 => {
                    Construct::UnpackSigned
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// If `statement` is a loop: the values and pointers of its body that `continuing` uses, with
    /// the values from which those pointers were made.
    fn needed_by_continuing(&self, statement: &Statement) -> BTreeSet<Id> {
        let mut needed = BTreeSet::new();
        let Statement::Loop { body, continuing, break_if } = statement else { return needed };
        let arena = &self.function.expressions;
        let mut used = Vec::from_iter(*break_if);
        ir::walk(continuing, &mut |statement, _| {
            used.extend(ir::uses(statement));
            used.extend(ir::results(statement).into_iter().flat_map(|id| ir::operands(&arena[id])));
        });
        let of_body: HashSet<Id> = body.iter().flat_map(ir::results).collect();
        while let Some(id) = used.pop() {
            let is_new =
                of_body.contains(&id) && !self.is_constant[id.index()] && needed.insert(id);
            if is_new && self.ty(id).pointer_space().is_some() {
                used.extend(ir::operands(&arena[id]));
            }
        }
        needed
    }
}
