//! The bare wgpu loop. Nothing of it comes from Proofmark.

use std::collections::VecDeque;

use proofmark_scene::DeviceInfo;
use proofmark_scene::limits::UNIFORM_ALIGNMENT;
use wgpu::util::DeviceExt;
use wgpu::*;

use crate::{Bare, DRAWS, SIZE, WGSL, uniforms};

const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

struct Loop {
    device: Device,
    queue: Queue,
    view: TextureView,
    pipeline: RenderPipeline,
    group: BindGroup,
    submissions: VecDeque<SubmissionIndex>,
}

pub fn open(wanted: &DeviceInfo) -> Box<dyn Bare> {
    let (backends, flags) = (Backends::VULKAN, InstanceFlags::DISCARD_HAL_LABELS);
    let instance = Instance::new(InstanceDescriptor {
        backends,
        flags,
        ..InstanceDescriptor::new_without_display_handle()
    });
    let adapters = pollster::block_on(instance.enumerate_adapters(backends));
    let adapter = adapters.iter().find(|adapter| adapter.get_info().name == wanted.name).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let target = device.create_texture(&TextureDescriptor {
        label: None,
        size: Extent3d { width: SIZE.width, height: SIZE.height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let (layout, group) = bind_places(&device);
    let (view, pipeline) = (target.create_view(&Default::default()), compile(&device, &layout));
    Box::new(Loop { device, queue, view, pipeline, group, submissions: VecDeque::new() })
}

fn bind_places(device: &Device) -> (BindGroupLayout, BindGroup) {
    let (label, size) = (None, BufferSize::new(16));
    let contents = &uniforms();
    let buffer = &device.create_buffer_init(&util::BufferInitDescriptor {
        label,
        contents,
        usage: BufferUsages::UNIFORM,
    });
    let ty = BindingType::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: size,
    };
    let entry = BindGroupLayoutEntry {
        binding: 0,
        visibility: ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let layout =
        device.create_bind_group_layout(&BindGroupLayoutDescriptor { label, entries: &[entry] });
    let resource = BindingResource::Buffer(BufferBinding { buffer, offset: 0, size });
    let entries = &[BindGroupEntry { binding: 0, resource }];
    let group = device.create_bind_group(&BindGroupDescriptor { label, layout: &layout, entries });
    (layout, group)
}

fn compile(device: &Device, group: &BindGroupLayout) -> RenderPipeline {
    let (label, source) = (None, ShaderSource::Wgsl(WGSL.into()));
    let module = &device.create_shader_module(ShaderModuleDescriptor { label, source });
    let layout =
        PipelineLayoutDescriptor { bind_group_layouts: &[Some(group)], ..Default::default() };
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

impl Bare for Loop {
    fn submit(&mut self) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let ops = Operations { load: LoadOp::Clear(Color::TRANSPARENT), store: StoreOp::Store };
        let color = RenderPassColorAttachment {
            view: &self.view,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let color_attachments = &[Some(color)];
        let mut pass = encoder
            .begin_render_pass(&RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        for draw in 0..DRAWS {
            pass.set_bind_group(0, &self.group, &[draw * UNIFORM_ALIGNMENT]);
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        self.submissions.push_back(self.queue.submit([encoder.finish()]).unwrap());
    }

    fn wait(&mut self) {
        let submission_index = self.submissions.pop_front();
        self.device.poll(PollType::Wait { submission_index, timeout: None }).unwrap();
    }
}
