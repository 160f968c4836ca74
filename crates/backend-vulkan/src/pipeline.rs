//! Graphics pipelines.

use std::ffi::CString;

use ash::vk;
use proofmark_scene::*;
use proofmark_shader::Stage;

use crate::conv::{self, During};
use crate::objects::Objects;
use crate::targets::render_pass;

pub struct Compiled {
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
}

pub fn compile(
    objects: &mut Objects,
    scene: &ValidResources,
    set_layouts: &[vk::DescriptorSetLayout],
    pipeline: &Pipeline,
) -> Result<Compiled, BackendError> {
    let device = &objects.device.raw;
    let mut scratch = Objects::new(objects.device);
    let mut module = |stage, entry: &str| {
        let code = scene.shader(pipeline.shader).spirv(stage, entry)?;
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: naga wrote the code from a validated module.
        let module = unsafe {
            scratch
                .own(device.create_shader_module(&info, None), ash::Device::destroy_shader_module)
        };
        Ok::<_, BackendError>((module?, CString::new(entry).during("naming an entry point")?))
    };
    let vertex = module(Stage::Vertex, &pipeline.vertex_entry)?;
    let fragment = module(Stage::Fragment, &pipeline.fragment_entry)?;
    let stages =
        [(vk::ShaderStageFlags::VERTEX, &vertex), (vk::ShaderStageFlags::FRAGMENT, &fragment)].map(
            |(stage, (module, name))| {
                vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*module).name(name)
            },
        );

    let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
    for (binding, layout) in (0..).zip(&pipeline.vertex_buffers) {
        let (stride, input_rate) = (layout.stride, conv::input_rate(layout.step));
        bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
        attributes.extend(layout.attributes.iter().map(
            |&Attribute { location, offset, format }| {
                let format = conv::vertex_format(format);
                vk::VertexInputAttributeDescription { location, binding, format, offset }
            },
        ));
    }
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(conv::cull_mode(pipeline.cull))
        .front_face(conv::front_face(pipeline.front_face))
        .line_width(1.0);
    let samples = if pipeline.target == PipelineTarget::Output { scene.output.samples } else { 1 };
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(conv::samples(samples));
    let (depth, blends) = (conv::depth(pipeline.depth), [conv::blend(pipeline.blend)]);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let pass = render_pass(
        objects,
        scene.output,
        pipeline.target,
        pipeline.depth.map(|_| vk::AttachmentStoreOp::DONT_CARE),
    )?;
    let sets: Vec<_> = pipeline.layouts.iter().map(|id| set_layouts[id.index()]).collect();

    // SAFETY: validation has matched the shaders to the layouts and attributes, within limits that
    // every device has. Both objects are new.
    unsafe {
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
        let layout = device.create_pipeline_layout(&info, None);
        let layout = objects.own(layout, ash::Device::destroy_pipeline_layout)?;
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .render_pass(pass);
        let created = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        Ok(Compiled { raw: objects.own(created, ash::Device::destroy_pipeline)?, layout })
    }
}
