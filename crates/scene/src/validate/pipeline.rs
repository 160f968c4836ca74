//! Rules that tie a pipeline to its shader.

use std::collections::HashSet;

use proofmark_shader::{Interface, Number, ResourceKind, Shader, Stage};

use super::{InvalidScene, lookup};
use crate::limits::*;
use crate::*;

pub(super) fn check(
    resources: &Resources,
    shaders: &[Shader],
    pipeline: &Pipeline,
) -> Result<(), InvalidScene> {
    let shader = lookup(shaders, pipeline.shader.index(), "shader")?;
    let vertex = shader.interface(Stage::Vertex, &pipeline.vertex_entry)?;
    let fragment = shader.interface(Stage::Fragment, &pipeline.fragment_entry)?;
    if let PipelineTarget::Texture(format) = pipeline.target {
        super::resources::check_target(format)?;
    }
    check_attributes(pipeline, &vertex)?;
    check_bindings(resources, pipeline, [&vertex, &fragment])?;
    for output in &vertex.outputs {
        ensure!(output.location < MAX_LOCATIONS, "a location is not below {MAX_LOCATIONS}");
    }
    for input in &fragment.inputs {
        ensure!(
            vertex.outputs.contains(input),
            "no vertex output matches the fragment input at location {}",
            input.location
        );
    }
    ensure!(
        matches!(fragment.outputs[..], [out] if (out.location, out.number, out.components) == (0, Number::Float, 4)),
        "the fragment shader must write one vec4f, at location 0"
    );
    for component in pipeline.blend.iter().flat_map(|blend| [blend.color, blend.alpha]) {
        let weighted = !matches!(component.operation, BlendOperation::Min | BlendOperation::Max);
        let ones = (component.src, component.dst) == (BlendFactor::One, BlendFactor::One);
        ensure!(weighted || ones, "min and max blending take factors of one");
    }
    Ok(())
}

fn check_attributes(pipeline: &Pipeline, vertex: &Interface) -> Result<(), InvalidScene> {
    let layouts = &pipeline.vertex_buffers;
    ensure!(layouts.len() <= MAX_VERTEX_BUFFERS, "it has over {MAX_VERTEX_BUFFERS} vertex buffers");
    let mut locations = HashSet::new();
    for &VertexLayout { stride, ref attributes, .. } in layouts {
        ensure!(
            (1..=MAX_VERTEX_STRIDE).contains(&stride) && stride.is_multiple_of(4),
            "stride {stride} is not a multiple of 4 up to {MAX_VERTEX_STRIDE}"
        );
        for &Attribute { location, offset, format } in attributes {
            ensure!(location < MAX_LOCATIONS, "location {location} is not below {MAX_LOCATIONS}");
            ensure!(locations.insert(location), "two attributes have location {location}");
            ensure!(
                offset.is_multiple_of(4) && offset.saturating_add(format.bytes()) <= stride,
                "the attribute at location {location} is misaligned or ends past the stride"
            );
        }
    }
    for input in &vertex.inputs {
        let feeds = |attribute: &Attribute| {
            let integer = attribute.format == VertexFormat::Uint32;
            let number = if integer { Number::Uint } else { Number::Float };
            (attribute.location, number) == (input.location, input.number)
        };
        ensure!(
            layouts.iter().flat_map(|layout| &layout.attributes).any(feeds),
            "no attribute of the right type feeds the vertex input at location {}",
            input.location
        );
    }
    Ok(())
}

fn check_bindings(
    resources: &Resources,
    pipeline: &Pipeline,
    stages: [&Interface; 2],
) -> Result<(), InvalidScene> {
    ensure!(pipeline.layouts.len() <= MAX_BIND_GROUPS, "it has over {MAX_BIND_GROUPS} bind groups");
    let layout = |id: &LayoutId| lookup(&resources.layouts, id.index(), "layout");
    let layouts = pipeline.layouts.iter().map(layout).collect::<Result<Vec<_>, _>>()?;
    let entries = || layouts.iter().flat_map(|layout| &layout.entries);
    for entry in entries() {
        let alike = entries().filter(|other| other.kind() == entry.kind()).count();
        ensure!(
            alike <= MAX_BINDINGS_OF_A_KIND,
            "it has over {MAX_BINDINGS_OF_A_KIND} bindings of a kind"
        );
    }
    for resource in stages.iter().flat_map(|stage| &stage.resources) {
        let layout = layouts.get(resource.slot.group as usize);
        let entry = layout.and_then(|layout| layout.entries.get(resource.slot.binding as usize));
        let fits = match (resource.kind, entry) {
            (
                ResourceKind::Uniform { bytes: needed },
                Some(&BindingType::Uniform { bytes, .. }),
            ) => bytes >= needed,
            (ResourceKind::Texture2d, Some(BindingType::Texture(Dimension::D2)))
            | (ResourceKind::TextureCube, Some(BindingType::Texture(Dimension::Cube)))
            | (ResourceKind::Texture2dArray, Some(BindingType::Texture(Dimension::D2Array)))
            | (ResourceKind::TextureDepth2d, Some(BindingType::Depth))
            | (ResourceKind::ComparisonSampler, Some(BindingType::ComparisonSampler))
            | (ResourceKind::Sampler, Some(BindingType::Sampler)) => true,
            (ResourceKind::Storage { bytes }, Some(BindingType::Storage)) => {
                // Any group of this layout may be bound, so each must be long enough.
                let layout = pipeline.layouts[resource.slot.group as usize];
                for group in resources.bind_groups.iter().filter(|group| group.layout == layout) {
                    let Binding::Storage(id) = group.entries[resource.slot.binding as usize] else {
                        continue;
                    };
                    let (buffer, name) = (&resources[id], &resource.name);
                    ensure!(
                        buffer.bytes() >= bytes as usize,
                        "`{name}` needs {bytes} bytes, but `{}` holds {}",
                        buffer.label,
                        buffer.bytes()
                    );
                }
                true
            }
            _ => false,
        };
        ensure!(
            fits,
            "`{}` needs {:?}, but its layout has {entry:?}",
            resource.name,
            resource.kind
        );
    }
    Ok(())
}
