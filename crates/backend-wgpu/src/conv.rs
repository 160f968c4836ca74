//! The scene's words in wgpu's terms. Both follow WebGPU, so most are the same.

use proofmark_scene::*;

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

macro_rules! same_names {
    ($($name:ident: $from:ident => $to:ident { $($variant:ident)* })*) => {$(
        pub fn $name(value: $from) -> wgpu::$to {
            match value {
                $($from::$variant => wgpu::$to::$variant,)*
            }
        }
    )*};
}

same_names! {
    format: Format => TextureFormat { Rgba8Unorm Rgba8UnormSrgb Rgb10a2Unorm }
    present_mode: PresentMode => PresentMode { Immediate Mailbox Fifo }
    dimension: Dimension => TextureViewDimension { D2 D2Array Cube }
    index_format: IndexFormat => IndexFormat { Uint16 Uint32 }
    address_mode: AddressMode => AddressMode { ClampToEdge Repeat MirrorRepeat }
    filter: Filter => FilterMode { Nearest Linear }
    mip_filter: Filter => MipmapFilterMode { Nearest Linear }
    step_mode: StepMode => VertexStepMode { Vertex Instance }
    vertex_format: VertexFormat => VertexFormat {
        Float32 Float32x2 Float32x3 Float32x4 Unorm8x4 Uint32
    }
    front_face: FrontFace => FrontFace { Ccw Cw }
    face: Face => Face { Front Back }
    compare: Compare => CompareFunction {
        Never Less Equal LessEqual Greater NotEqual GreaterEqual Always
    }
    blend_factor: BlendFactor => BlendFactor {
        Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha OneMinusDstAlpha
    }
    blend_operation: BlendOperation => BlendOperation { Add Subtract ReverseSubtract Min Max }
}

pub fn extent(Size { width, height }: Size, layers: u32) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: layers }
}

pub fn buffer_usage(usage: BufferUsage) -> wgpu::BufferUsages {
    match usage {
        BufferUsage::Vertex => wgpu::BufferUsages::VERTEX,
        BufferUsage::Index(_) => wgpu::BufferUsages::INDEX,
        BufferUsage::Storage => wgpu::BufferUsages::STORAGE,
        BufferUsage::Uniform => wgpu::BufferUsages::UNIFORM,
    }
}

pub fn binding_type(kind: BindingType) -> wgpu::BindingType {
    match kind {
        // With a minimum size, wgpu need not check the binding at each draw.
        BindingType::Uniform { bytes, dynamic } => wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: dynamic,
            min_binding_size: wgpu::BufferSize::new(bytes.into()),
        },
        BindingType::Texture(shape) => wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: dimension(shape),
            multisampled: false,
        },
        BindingType::Storage => wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: true },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        BindingType::Depth => wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        },
        BindingType::ComparisonSampler => {
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison)
        }
        BindingType::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
    }
}

pub fn sampler(sampler: &Sampler) -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        address_mode_u: address_mode(sampler.address_u),
        address_mode_v: address_mode(sampler.address_v),
        mag_filter: filter(sampler.filter),
        min_filter: filter(sampler.filter),
        compare: sampler.compare.map(compare),
        mipmap_filter: mip_filter(sampler.mip_filter),
        ..Default::default()
    }
}

pub fn depth(depth: DepthState) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(depth.write),
        depth_compare: Some(compare(depth.compare)),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub fn blend(blend: Blend) -> wgpu::BlendState {
    let [color, alpha] = [blend.color, blend.alpha].map(|component| wgpu::BlendComponent {
        src_factor: blend_factor(component.src),
        dst_factor: blend_factor(component.dst),
        operation: blend_operation(component.operation),
    });
    wgpu::BlendState { color, alpha }
}
