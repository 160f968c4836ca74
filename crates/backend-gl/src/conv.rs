//! The scene's words in GL's terms.

use proofmark_scene::*;

pub fn format(format: Format) -> u32 {
    match format {
        Format::Rgba8Unorm => glow::RGBA8,
        Format::Rgba8UnormSrgb => glow::SRGB8_ALPHA8,
        Format::Rgb10a2Unorm => glow::RGB10_A2,
    }
}

pub(crate) fn texel_type(format: Format) -> u32 {
    match format {
        Format::Rgba8Unorm | Format::Rgba8UnormSrgb => glow::UNSIGNED_BYTE,
        Format::Rgb10a2Unorm => glow::UNSIGNED_INT_2_10_10_10_REV,
    }
}

pub fn texture_target(dimension: Dimension) -> u32 {
    match dimension {
        Dimension::D2 => glow::TEXTURE_2D,
        Dimension::D2Array => glow::TEXTURE_2D_ARRAY,
        Dimension::Cube => glow::TEXTURE_CUBE_MAP,
    }
}

pub fn layer_target(dimension: Dimension, layer: u32) -> u32 {
    match dimension {
        Dimension::Cube => glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer,
        flat => texture_target(flat),
    }
}

pub fn index_type(format: IndexFormat) -> u32 {
    match format {
        IndexFormat::Uint16 => glow::UNSIGNED_SHORT,
        IndexFormat::Uint32 => glow::UNSIGNED_INT,
    }
}

pub fn component_type(format: VertexFormat) -> u32 {
    use VertexFormat::*;
    match format {
        Float32 | Float32x2 | Float32x3 | Float32x4 => glow::FLOAT,
        Unorm8x4 => glow::UNSIGNED_BYTE,
        Uint32 => glow::UNSIGNED_INT,
    }
}

/// Each parameter of a sampler object with its value.
pub fn sampler(sampler: &Sampler) -> [(u32, u32); 7] {
    let wrap = |mode| match mode {
        AddressMode::ClampToEdge => glow::CLAMP_TO_EDGE,
        AddressMode::Repeat => glow::REPEAT,
        AddressMode::MirrorRepeat => glow::MIRRORED_REPEAT,
    };
    let (magnify, minify) = match (sampler.filter, sampler.mip_filter) {
        (Filter::Nearest, Filter::Nearest) => (glow::NEAREST, glow::NEAREST_MIPMAP_NEAREST),
        (Filter::Nearest, Filter::Linear) => (glow::NEAREST, glow::NEAREST_MIPMAP_LINEAR),
        (Filter::Linear, Filter::Nearest) => (glow::LINEAR, glow::LINEAR_MIPMAP_NEAREST),
        (Filter::Linear, Filter::Linear) => (glow::LINEAR, glow::LINEAR_MIPMAP_LINEAR),
    };
    [
        (glow::TEXTURE_MAG_FILTER, magnify),
        (glow::TEXTURE_MIN_FILTER, minify),
        (glow::TEXTURE_WRAP_S, wrap(sampler.address_u)),
        (glow::TEXTURE_WRAP_T, wrap(sampler.address_v)),
        (
            glow::TEXTURE_COMPARE_MODE,
            sampler.compare.map_or(glow::NONE, |_| glow::COMPARE_REF_TO_TEXTURE),
        ),
        (glow::TEXTURE_COMPARE_FUNC, sampler.compare.map_or(glow::LEQUAL, compare)),
        (glow::TEXTURE_WRAP_R, glow::CLAMP_TO_EDGE),
    ]
}

/// Clip control allows for its own flip when it finds the winding; a flip in the shader does not.
pub fn front_face(face: FrontFace, flipped_in_shader: bool) -> u32 {
    if (face == FrontFace::Ccw) != flipped_in_shader { glow::CCW } else { glow::CW }
}

pub fn face(face: Face) -> u32 {
    match face {
        Face::Front => glow::FRONT,
        Face::Back => glow::BACK,
    }
}

pub fn compare(compare: Compare) -> u32 {
    match compare {
        Compare::Never => glow::NEVER,
        Compare::Less => glow::LESS,
        Compare::Equal => glow::EQUAL,
        Compare::LessEqual => glow::LEQUAL,
        Compare::Greater => glow::GREATER,
        Compare::NotEqual => glow::NOTEQUAL,
        Compare::GreaterEqual => glow::GEQUAL,
        Compare::Always => glow::ALWAYS,
    }
}

pub fn blend_factor(factor: BlendFactor) -> u32 {
    match factor {
        BlendFactor::Zero => glow::ZERO,
        BlendFactor::One => glow::ONE,
        BlendFactor::Src => glow::SRC_COLOR,
        BlendFactor::OneMinusSrc => glow::ONE_MINUS_SRC_COLOR,
        BlendFactor::SrcAlpha => glow::SRC_ALPHA,
        BlendFactor::OneMinusSrcAlpha => glow::ONE_MINUS_SRC_ALPHA,
        BlendFactor::Dst => glow::DST_COLOR,
        BlendFactor::OneMinusDst => glow::ONE_MINUS_DST_COLOR,
        BlendFactor::DstAlpha => glow::DST_ALPHA,
        BlendFactor::OneMinusDstAlpha => glow::ONE_MINUS_DST_ALPHA,
    }
}

pub fn blend_equation(operation: BlendOperation) -> u32 {
    match operation {
        BlendOperation::Add => glow::FUNC_ADD,
        BlendOperation::Subtract => glow::FUNC_SUBTRACT,
        BlendOperation::ReverseSubtract => glow::FUNC_REVERSE_SUBTRACT,
        BlendOperation::Min => glow::MIN,
        BlendOperation::Max => glow::MAX,
    }
}
