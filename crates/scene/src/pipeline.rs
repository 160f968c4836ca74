//! Pipelines: two entry points and the fixed-function state around them.

use crate::{Format, LayoutId, ShaderId};

/// How a list of triangles becomes pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Pipeline {
    /// Its name in messages.
    pub label: String,
    /// The module that holds both entry points.
    pub shader: ShaderId,
    /// The name of the vertex entry point.
    pub vertex_entry: String,
    /// The name of the fragment entry point, which writes a `vec4f` at `@location(0)`.
    pub fragment_entry: String,
    /// Layout `n` is `@group(n)`.
    pub layouts: Vec<LayoutId>,
    /// Layout `n` describes a draw's vertex buffer `n`.
    pub vertex_buffers: Vec<VertexLayout>,
    /// The winding of a front face, as seen in the image.
    pub front_face: FrontFace,
    /// The faces to drop.
    pub cull: Option<Face>,
    /// The depth test. It is set exactly when the pass has a depth buffer.
    pub depth: Option<DepthState>,
    /// Blending; without it the fragment replaces the pixel.
    pub blend: Option<Blend>,
    /// The kind of pass that it is used in.
    pub target: PipelineTarget,
}

impl Pipeline {
    /// Its two entry points.
    pub fn entries(&self) -> [(proofmark_shader::Stage, &str); 2] {
        use proofmark_shader::Stage;
        [(Stage::Vertex, &self.vertex_entry), (Stage::Fragment, &self.fragment_entry)]
    }

    /// Entry points `vs_main` and `fs_main`, drawing to the output, with everything else off.
    pub fn new(label: &str, shader: ShaderId) -> Self {
        Self {
            label: label.into(),
            shader,
            vertex_entry: "vs_main".into(),
            fragment_entry: "fs_main".into(),
            layouts: Vec::new(),
            vertex_buffers: Vec::new(),
            front_face: FrontFace::Ccw,
            cull: None,
            depth: None,
            blend: None,
            target: PipelineTarget::Output,
        }
    }
}

/// The kind of pass that a pipeline is used in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PipelineTarget {
    /// The last pass, with the output's format and samples.
    Output,
    /// A single-sampled pass into a texture of this format.
    Texture(Format),
}

/// How attributes lie in a vertex buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct VertexLayout {
    /// Bytes from one element to the next, a multiple of 4.
    pub stride: u32,
    /// What advances to the next element.
    pub step: StepMode,
    /// The attributes within an element.
    pub attributes: Vec<Attribute>,
}

impl VertexLayout {
    /// Attributes that follow each other with no gap, at locations from `first_location` up.
    pub fn packed(step: StepMode, first_location: u32, formats: &[VertexFormat]) -> Self {
        let mut layout = Self { stride: 0, step, attributes: Vec::new() };
        for (location, &format) in (first_location..).zip(formats) {
            layout.attributes.push(Attribute { location, offset: layout.stride, format });
            layout.stride += format.bytes();
        }
        layout
    }
}

/// What advances a vertex buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepMode {
    /// Each vertex.
    Vertex,
    /// Each instance.
    Instance,
}

/// One input of a vertex shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Its `@location`.
    pub location: u32,
    /// Its offset in the element, a multiple of 4.
    pub offset: u32,
    /// How it is stored.
    pub format: VertexFormat,
}

/// How an attribute is stored. A shader's missing components read as 0, 0, 0, 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexFormat {
    /// One `f32`.
    Float32,
    /// Two `f32`.
    Float32x2,
    /// Three `f32`.
    Float32x3,
    /// Four `f32`.
    Float32x4,
    /// Four bytes, read as floats from 0 to 1.
    Unorm8x4,
    /// One `u32`.
    Uint32,
}

impl VertexFormat {
    /// The number of components stored.
    pub fn components(self) -> u32 {
        match self {
            Self::Float32 | Self::Uint32 => 1,
            Self::Float32x2 => 2,
            Self::Float32x3 => 3,
            Self::Float32x4 | Self::Unorm8x4 => 4,
        }
    }

    /// The size of the attribute.
    pub fn bytes(self) -> u32 {
        if self == Self::Unorm8x4 { 4 } else { 4 * self.components() }
    }
}

/// The winding of a front face, as seen in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontFace {
    /// Counter-clockwise.
    Ccw,
    /// Clockwise.
    Cw,
}

/// A side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Face {
    /// The side with the winding of [`Pipeline::front_face`].
    Front,
    /// The other side.
    Back,
}

/// The test against a `Depth32Float` buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DepthState {
    /// A fragment passes if `fragment compare stored`.
    pub compare: Compare,
    /// Whether a fragment that passes stores its depth.
    pub write: bool,
}

impl DepthState {
    /// The nearest fragment wins.
    pub const LESS: Self = Self { compare: Compare::Less, write: true };
}

/// A comparison of a new value with a stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    /// Never true.
    Never,
    /// `new < stored`.
    Less,
    /// `new == stored`.
    Equal,
    /// `new <= stored`.
    LessEqual,
    /// `new > stored`.
    Greater,
    /// `new != stored`.
    NotEqual,
    /// `new >= stored`.
    GreaterEqual,
    /// Always true.
    Always,
}

/// How a fragment is combined with the pixel under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blend {
    /// For red, green and blue.
    pub color: BlendComponent,
    /// For alpha.
    pub alpha: BlendComponent,
}

impl Blend {
    /// "Over", for colours that are not premultiplied.
    pub const ALPHA: Self = Self {
        color: BlendComponent::add(BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha),
        alpha: BlendComponent::add(BlendFactor::One, BlendFactor::OneMinusSrcAlpha),
    };
}

/// `operation(fragment * src, pixel * dst)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlendComponent {
    /// The weight of the fragment.
    pub src: BlendFactor,
    /// The weight of the pixel.
    pub dst: BlendFactor,
    /// How the two are combined.
    pub operation: BlendOperation,
}

impl BlendComponent {
    /// `fragment * src + pixel * dst`.
    pub const fn add(src: BlendFactor, dst: BlendFactor) -> Self {
        Self { src, dst, operation: BlendOperation::Add }
    }
}

/// A weight in a blend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendFactor {
    /// 0.
    Zero,
    /// 1.
    One,
    /// The fragment's value.
    Src,
    /// 1 less the fragment's value.
    OneMinusSrc,
    /// The fragment's alpha.
    SrcAlpha,
    /// 1 less the fragment's alpha.
    OneMinusSrcAlpha,
    /// The pixel's value.
    Dst,
    /// 1 less the pixel's value.
    OneMinusDst,
    /// The pixel's alpha.
    DstAlpha,
    /// 1 less the pixel's alpha.
    OneMinusDstAlpha,
}

/// How the weighted fragment and pixel are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlendOperation {
    /// Their sum.
    Add,
    /// The fragment less the pixel.
    Subtract,
    /// The pixel less the fragment.
    ReverseSubtract,
    /// The smaller. Both factors must be [`BlendFactor::One`].
    Min,
    /// The larger. Both factors must be [`BlendFactor::One`].
    Max,
}
