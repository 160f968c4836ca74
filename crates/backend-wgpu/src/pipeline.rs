//! Shader modules and render pipelines.

use std::borrow::Cow;

use proofmark_scene::*;
use proofmark_shader::{RUNTIME_CHECKS, Shader, catch_panic};

use crate::conv;

/// Compiles every pipeline of `scene`.
pub fn compile_all(
    device: &wgpu::Device,
    scene: &ValidResources,
    layouts: &[wgpu::BindGroupLayout],
) -> Result<Vec<wgpu::RenderPipeline>, BackendError> {
    let shaders = (0..scene.shaders.len() as u32).map(|id| scene.shader(ShaderId(id)));
    let modules =
        shaders.map(|shader| create_module(device, shader)).collect::<Result<Vec<_>, _>>()?;
    let compile = |pipeline: &Pipeline| {
        let groups: Vec<_> = pipeline.layouts.iter().map(|id| Some(&layouts[id.index()])).collect();
        let descriptor =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() };
        let layout = device.create_pipeline_layout(&descriptor);
        compile(device, scene.output, pipeline, &modules[pipeline.shader.index()], &layout)
    };
    catch_panic(|| scene.pipelines.iter().map(compile).collect())
        .map_err(|message| BackendError::Driver(format!("wgpu panicked: {message}")))
}

pub fn create_module(
    device: &wgpu::Device,
    shader: &Shader,
) -> Result<wgpu::ShaderModule, BackendError> {
    // Like the raw backends, wgpu starts from the parsed module. Given the text while validating, it
    // would embed it under a source language that older validation layers reject.
    let source = wgpu::ShaderSource::Naga(Cow::Owned(shader.for_wgpu()?.module().clone()));
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(shader.name()), source };
    let checks = wgpu::ShaderRuntimeChecks {
        bounds_checks: RUNTIME_CHECKS.bounds,
        force_loop_bounding: RUNTIME_CHECKS.loop_bounding,
        int_div_checks: RUNTIME_CHECKS.integer_division,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: the module's indices are clamped already, and it can write only its outputs. An
    // endless loop hangs the driver, as it does under the raw backends.
    Ok(unsafe { device.create_shader_module_trusted(descriptor, checks) })
}

fn compile(
    device: &wgpu::Device,
    output: Output,
    pipeline: &Pipeline,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
) -> wgpu::RenderPipeline {
    let attribute = |attribute: &Attribute| wgpu::VertexAttribute {
        format: conv::vertex_format(attribute.format),
        offset: attribute.offset.into(),
        shader_location: attribute.location,
    };
    let attributes: Vec<Vec<_>> = (pipeline.vertex_buffers.iter())
        .map(|layout| layout.attributes.iter().map(attribute).collect())
        .collect();
    let buffers = pipeline.vertex_buffers.iter().zip(&attributes).map(|(layout, attributes)| {
        let (array_stride, step_mode) = (layout.stride.into(), conv::step_mode(layout.step));
        Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
    });
    let (format, count) = match pipeline.target {
        PipelineTarget::Output => (output.format, output.samples),
        PipelineTarget::Texture(format) => (format, 1),
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(&pipeline.label),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(&pipeline.vertex_entry),
            compilation_options: Default::default(),
            buffers: &buffers.collect::<Vec<_>>(),
        },
        primitive: wgpu::PrimitiveState {
            front_face: conv::front_face(pipeline.front_face),
            cull_mode: pipeline.cull.map(conv::face),
            ..Default::default()
        },
        depth_stencil: pipeline.depth.map(conv::depth),
        multisample: wgpu::MultisampleState { count, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(&pipeline.fragment_entry),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState {
                format: conv::format(format),
                blend: pipeline.blend.map(conv::blend),
                write_mask: wgpu::ColorWrites::ALL,
            })],
        }),
        multiview_mask: None,
        cache: None,
    })
}
