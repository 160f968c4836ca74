//! Faults in shaders.

use proofmark_scene::*;
use proofmark_shader::Stage;

use super::{Dose, Fault, wgsl};

pub const FAULTS: &[Fault] = &[
    Fault::in_scene("pixel-offset", "Geometry lands down and to the right", pixel_offset)
        .graded(&[0.5, 0.25, 0.125, 0.0625, 0.03125], " px"),
    Fault::in_scene("texel-offset", "Textures are read down and to the right", texel_offset)
        .graded(&[0.5, 0.25, 0.125, 0.0625, 0.03125], " texel"),
    Fault::in_scene("gain", "Colours are too dark by a share", |still, dose| {
        recolor(still, &format!("value.rgb * {:?}, value.a", 1.0 - dose.strength / 100.0));
    })
    .graded(&[2.0, 1.0, 0.5, 0.25], "%"),
    Fault::in_scene("bias", "Colours are too light by a constant", |still, dose| {
        recolor(still, &format!("value.rgb + {:?}, value.a", dose.strength / 255.0));
    })
    .graded(&[2.0, 1.0, 0.5], " lv"),
    Fault::in_scene("gamma", "Colours are encoded with a gamma", |still, dose| {
        let power = 1.0 / dose.strength;
        recolor(still, &format!("pow(max(value.rgb, vec3f(1e-9)), vec3f({power:?})), value.a"));
    })
    .graded(&[2.2, 1.1, 1.02, 1.01, 1.005], ""),
    Fault::in_scene("swapped-channels", "Red and blue change places", |still, _| {
        recolor(still, "value.bgra");
    }),
    Fault::in_scene("wrong-alpha", "Alpha is too low", |still, dose| {
        recolor(still, &format!("value.rgb, value.a - {:?}", dose.strength / 255.0));
    })
    .graded(&[16.0, 4.0, 2.0, 1.0], " lv"),
    Fault::in_scene("exponent", "The exponent of `pow` is too large", |still, dose| {
        let factor = 1.0 + dose.strength / 100.0;
        edit_calls(still, "pow", |[base, exponent]| {
            format!("pow({base}, ({exponent}) * {factor:?})")
        });
    })
    .graded(&[12.5, 6.0, 3.0, 1.5], "%"),
    Fault::in_scene("no-perspective", "Values are interpolated without perspective", |still, _| {
        filter_results(still, Stage::Vertex, |_| true, "value / abs(value.w)");
    }),
    Fault::in_scene("mip-bias", "A smaller mip level is read", mip_bias)
        .graded(&[2.0, 1.5, 1.0, 0.5], " mip"),
    Fault::in_scene("flipped-bitangent", "`cross` has the wrong hand", |still, _| {
        edit_calls(still, "cross", |[a, b]| format!("cross({b}, {a})"));
    }),
    Fault::in_scene("not-normalized", "`normalize` does nothing", |still, _| {
        edit_calls(still, "normalize", |[vector]| format!("({vector})"));
    }),
    Fault::in_scene("flipped-derivative", "`dpdy` has the wrong sign", |still, _| {
        edit_calls(still, "dpdy", |[value]| format!("(-dpdy({value}))"));
    }),
    Fault::in_scene("ignored-discard", "`discard` does nothing", |still, _| {
        for shader in &mut still.resources.shaders {
            shader.wgsl = shader.wgsl.replace("discard;", "");
        }
    }),
    Fault::in_scene("flipped-target", "Rendered textures are upside down", flipped_target),
];

fn edit_calls<const N: usize>(
    still: &mut Still,
    function: &str,
    edit: impl Fn(&[String; N]) -> String,
) {
    for shader in &mut still.resources.shaders {
        let replace = |arguments: &[String]| Some(edit(arguments.try_into().ok()?));
        shader.wgsl = wgsl::replace_calls(&shader.wgsl, function, &replace);
    }
}

/// Gives each chosen pipeline a shader of its own, whose position or colour is `expression`.
fn filter_results(
    still: &mut Still,
    stage: Stage,
    chosen: fn(&Pipeline) -> bool,
    expression: &str,
) {
    let Resources { pipelines, shaders, .. } = &mut still.resources;
    for pipeline in pipelines.iter_mut().filter(|pipeline| chosen(pipeline)) {
        let entry = match stage {
            Stage::Vertex => &pipeline.vertex_entry,
            Stage::Fragment => &pipeline.fragment_entry,
        };
        let source = &shaders[pipeline.shader.index()];
        if let Some(wgsl) = wgsl::filter_result(&source.wgsl, stage, entry, expression) {
            pipeline.shader = ShaderId(shaders.len() as u32);
            shaders.push(ShaderSource { name: source.name.clone(), wgsl });
        }
    }
}

fn draws_output(pipeline: &Pipeline) -> bool {
    pipeline.target == PipelineTarget::Output
}

fn recolor(still: &mut Still, components: &str) {
    filter_results(still, Stage::Fragment, draws_output, &format!("vec4f({components})"));
}

fn pixel_offset(still: &mut Still, dose: Dose) {
    let Size { width, height } = still.resources.output.size;
    let [x, y] = [width, height].map(|side| 2.0 * dose.strength / f64::from(side));
    let moved = format!("value + vec4f({x:?}, -{y:?}, 0.0, 0.0) * value.w");
    filter_results(still, Stage::Vertex, draws_output, &moved);
}

fn flipped_target(still: &mut Still, _: Dose) {
    let flipped = "value * vec4f(1.0, -1.0, 1.0, 1.0)";
    filter_results(still, Stage::Vertex, |pipeline| !draws_output(pipeline), flipped);
    let pipelines = still.resources.pipelines.iter_mut();
    pipelines.filter(|pipeline| !draws_output(pipeline)).for_each(super::state::reverse_winding);
}

fn texel_offset(still: &mut Still, dose: Dose) {
    for shader in &mut still.resources.shaders {
        let unspaced: String = shader.wgsl.split_whitespace().collect();
        for suffix in ["", "Bias", "Grad", "Level"] {
            let function = format!("textureSample{suffix}");
            shader.wgsl = wgsl::replace_calls(&shader.wgsl, &function, &|arguments| {
                let mut arguments = arguments.to_vec();
                let [texture, _, place, ..] = &mut arguments[..] else { return None };
                let is_flat = unspaced.contains(&format!("{texture}:texture_2d<"));
                *place = format!(
                    "({place}) + {:?} / vec2f(textureDimensions({texture}))",
                    dose.strength
                );
                is_flat.then(|| format!("{function}({})", arguments.join(", ")))
            });
        }
    }
}

fn mip_bias(still: &mut Still, Dose { strength, .. }: Dose) {
    for function in ["textureSampleBias", "textureSampleLevel"] {
        edit_calls(still, function, |[texture, sampler, place, level]| {
            format!("{function}({texture}, {sampler}, {place}, ({level}) + {strength:?})")
        });
    }
    edit_calls(still, "textureSample", |[texture, sampler, place]| {
        format!("textureSampleBias({texture}, {sampler}, {place}, {strength:?})")
    });
    edit_calls(still, "textureSampleGrad", |[texture, sampler, place, x, y]| {
        let scale = format!("exp2({strength:?})");
        format!(
            "textureSampleGrad({texture}, {sampler}, {place}, ({x}) * {scale}, ({y}) * {scale})"
        )
    });
}
