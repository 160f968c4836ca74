//! Finds where naga has folded a constant wrongly, by comparing the module that it made alone with
//! the one whose constants were computed for it. All that is left to run time is the same in both.

use naga::{Arena, Expression, Literal, Module, Span, Statement, SwitchValue, TypeInner};

use super::ir::{self, Id};

/// Where `right` has the first constant that differs in `folded`.
pub fn first(right: &Module, folded: &Module) -> Option<Span> {
    let mut pairs = constants(right).into_iter().zip(constants(folded));
    pairs.find(|(right, folded)| right.0 != folded.0).map(|((_, span), _)| span)
}

/// Each constant that the module declares or uses, in an order that folding does not change.
fn constants(module: &Module) -> Vec<(Vec<Literal>, Span)> {
    let of = |arena: &Arena<Expression>, id: Id| {
        (ir::literals(module, arena, id).unwrap_or_default(), arena.get_span(id))
    };
    let mut all = Vec::new();
    let declared = module.constants.iter().map(|(_, constant)| constant.init);
    let initial = module.global_variables.iter().filter_map(|(_, variable)| variable.init);
    all.extend(declared.chain(initial).map(|id| of(&module.global_expressions, id)));
    // Types are left out of a module when they are not used, so only those of variables are compared.
    let length = |ty, span| match module.types[ty].inner {
        TypeInner::Array { size: naga::ArraySize::Constant(length), .. } => {
            Some((vec![Literal::U32(length.get())], span))
        }
        _ => None,
    };
    let globals = &module.global_variables;
    all.extend(globals.iter().filter_map(|(handle, it)| length(it.ty, globals.get_span(handle))));
    for function in ir::functions(module) {
        let (arena, locals) = (&function.expressions, &function.local_variables);
        let is_constant = ir::constness(arena);
        all.extend(locals.iter().filter_map(|(handle, it)| length(it.ty, locals.get_span(handle))));
        let mut used: Vec<_> = locals.iter().filter_map(|(_, local)| local.init).collect();
        for (id, expression) in arena.iter().filter(|(id, _)| !is_constant[id.index()]) {
            used.extend(ir::operands(expression));
            if let Expression::AccessIndex { index, .. } = *expression {
                all.push((vec![Literal::U32(index)], arena.get_span(id)));
            }
        }
        ir::walk(&function.body, &mut |statement, span| {
            used.extend(ir::uses(statement));
            if let Statement::Switch { cases, .. } = statement {
                let selectors = cases.iter().filter_map(|case| match case.value {
                    SwitchValue::I32(value) => Some(Literal::I32(value)),
                    SwitchValue::U32(value) => Some(Literal::U32(value)),
                    SwitchValue::Default => None,
                });
                all.push((selectors.collect(), span));
            }
        });
        all.extend(used.into_iter().filter(|id| is_constant[id.index()]).map(|id| of(arena, id)));
    }
    all
}
