//! Faults in fixed-function state, bindings and the parameters of draws.

use proofmark_scene::*;

use super::{Action, Dose, Fault};

pub const FAULTS: &[Fault] = &[
    Fault::in_scene("nearest-filter", "Nearest filtering in place of linear", |still, _| {
        samplers(still).for_each(|sampler| sampler.filter = Filter::Nearest);
    }),
    Fault::in_scene("nearest-mip", "Mip levels are not blended", |still, _| {
        samplers(still).for_each(|sampler| sampler.mip_filter = Filter::Nearest);
    }),
    Fault::in_scene("clamp-for-repeat", "Textures clamp where they should repeat", |still, _| {
        let modes = samplers(still).flat_map(|s| [&mut s.address_u, &mut s.address_v]);
        modes.for_each(|mode| *mode = AddressMode::ClampToEdge);
    }),
    Fault::in_scene("depth-test-off", "Every fragment passes the depth test", |still, _| {
        let states = pipelines(still).flat_map(|pipeline| &mut pipeline.depth);
        states.for_each(|depth| depth.compare = Compare::Always);
    }),
    Fault::in_scene("wrong-winding", "Front and back faces change places", |still, _| {
        pipelines(still).for_each(reverse_winding);
    }),
    Fault::in_scene("blending-off", "Fragments replace what they should blend with", |still, _| {
        pipelines(still).for_each(|pipeline| pipeline.blend = None);
    }),
    Fault::in_scene("msaa-off", "One sample a pixel in place of four", |still, _| {
        still.resources.output.samples = 1;
    }),
    Fault::in_scene("srgb-not-encoded", "An sRGB output is written as linear", |still, _| {
        still.resources.output.format = Format::Rgba8Unorm;
    }),
    Fault::in_scene("first-instance", "The first instance is taken as 0", |still, _| {
        draws(still).for_each(|draw| draw.instances = 0..draw.instances.len() as u32);
    }),
    Fault::in_scene("base-vertex", "The base vertex is taken as 0", |still, _| {
        draws(still).flat_map(|draw| &mut draw.indices).for_each(|indices| indices.base_vertex = 0);
    }),
    Fault::in_scene(
        "stale-material",
        "One draw keeps a binding of the draw before",
        stale_material,
    )
    .local(),
    Fault::in_scene("wrong-shader", "One small object has another's shader", wrong_shader).local(),
    Fault::new(
        "previous-frame",
        "The frame before, or for frame 0 the one after",
        Action::PreviousFrame,
    ),
];

fn samplers(still: &mut Still) -> impl Iterator<Item = &mut Sampler> {
    still.resources.samplers.iter_mut()
}

fn pipelines(still: &mut Still) -> impl Iterator<Item = &mut Pipeline> {
    still.resources.pipelines.iter_mut()
}

fn draws(still: &mut Still) -> impl Iterator<Item = &mut Draw> {
    still.frame.passes.iter_mut().flat_map(|pass| &mut pass.draws)
}

pub fn reverse_winding(pipeline: &mut Pipeline) {
    pipeline.front_face = match pipeline.front_face {
        FrontFace::Ccw => FrontFace::Cw,
        FrontFace::Cw => FrontFace::Ccw,
    };
}

/// Between two draws that share a pipeline, the last group that changes does not.
fn stale_material(still: &mut Still, dose: Dose) {
    let Some(Pass { draws, .. }) = still.frame.passes.last_mut() else { return };
    let last_change = |index: usize| {
        let (before, draw) = (&draws[index - 1], &draws[index]);
        let changed = |&slot: &usize| before.bind_groups[slot] != draw.bind_groups[slot];
        let slot = (0..draw.bind_groups.len()).rfind(changed)?;
        (before.pipeline == draw.pipeline).then_some((index, slot))
    };
    let changes: Vec<_> = (1..draws.len()).filter_map(last_change).collect();
    if let Some(&(index, slot)) = changes.get(dose.among(changes.len())) {
        draws[index].bind_groups[slot] = draws[index - 1].bind_groups[slot];
    }
}

/// The sites are the draws, from the one with the fewest triangles up.
fn wrong_shader(still: &mut Still, dose: Dose) {
    let Some(Pass { draws, .. }) = still.frame.passes.last_mut() else { return };
    let mut by_size: Vec<_> = draws.iter_mut().collect();
    by_size.sort_by_key(|draw| draw.triangles());
    let Some(draw) = by_size.get_mut(dose.site as usize) else { return };
    let right = &still.resources[draw.pipeline];
    let fits = |other: &Pipeline| {
        other != right
            && (&other.layouts, &other.vertex_buffers, other.target, other.depth)
                == (&right.layouts, &right.vertex_buffers, right.target, right.depth)
    };
    if let Some(wrong) = still.resources.pipelines.iter().position(fits) {
        draw.pipeline = PipelineId(wrong as u32);
    }
}
