//! The few words in which probes are written. Positions are in pixels from the top left corner.

use bytemuck::NoUninit;
use proofmark_scene::*;

use crate::scenes::parts;

/// The side of every probe's output.
pub const SIDE: f32 = 64.0;
pub const WHOLE: Rectangle = [0.0, 0.0, SIDE, SIDE];

/// Left, top, right and bottom.
pub type Rectangle = [f32; 4];

/// A position in clip space, and a value that serves as a colour or as a place in a texture.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
pub struct Vertex {
    pub position: [f32; 4],
    pub value: [f32; 4],
}

impl Vertex {
    pub fn at([x, y]: [f32; 2], value: [f32; 4]) -> Self {
        Self { position: [2.0 * x / SIDE - 1.0, 1.0 - 2.0 * y / SIDE, 0.5, 1.0], value }
    }

    pub fn depth(mut self, depth: f32) -> Self {
        self.position[2] = depth * self.position[3];
        self
    }

    /// At the same place in the image, but `w` times as far from the eye.
    pub fn distant(self, w: f32) -> Self {
        Self { position: self.position.map(|x| x * w), ..self }
    }
}

pub fn triangle(corners: [[f32; 2]; 3], value: [f32; 4]) -> [Vertex; 3] {
    corners.map(|corner| Vertex::at(corner, value))
}

/// Two counter-clockwise triangles. `value` takes a corner's share of the width and the height.
pub fn gradient(area: Rectangle, value: impl Fn(f32, f32) -> [f32; 4]) -> [Vertex; 6] {
    [[0, 0], [0, 1], [1, 1], [0, 0], [1, 1], [1, 0]]
        .map(|[u, v]| Vertex::at([area[2 * u], area[1 + 2 * v]], value(u as f32, v as f32)))
}

pub fn solid(area: Rectangle, value: [f32; 4]) -> [Vertex; 6] {
    gradient(area, |_, _| value)
}

/// Place `index` in the smallest square grid that holds `count`, less a border of one pixel.
pub fn cell(index: usize, count: usize) -> Rectangle {
    let columns = (count - 1).isqrt() + 1;
    let side = SIDE as usize / columns;
    let (left, top) = (index % columns * side, index / columns * side);
    [left + 1, top + 1, left + side - 1, top + side - 1].map(|edge| edge as f32)
}

/// One of eight opaque colours that are far from each other and from the clear colour.
pub fn color(index: usize) -> [f32; 4] {
    const PALETTE: [[u8; 3]; 8] = [
        [230, 60, 50],
        [60, 190, 90],
        [60, 110, 240],
        [240, 200, 50],
        [190, 80, 210],
        [70, 210, 220],
        [245, 140, 40],
        [225, 225, 225],
    ];
    let [red, green, blue] = PALETTE[index % PALETTE.len()];
    [red, green, blue, 255].map(|level| f32::from(level) / 255.0)
}

/// A probe while it is being described.
pub struct Sketch {
    pub resources: Resources,
    /// The pass that draws go into.
    pub pass: Pass,
    earlier: Vec<Pass>,
}

impl Sketch {
    pub fn new() -> Self {
        let output = Output::new(Size::new(SIDE as u32, SIDE as u32));
        Self { resources: Resources::new(output), pass: empty_pass(), earlier: Vec::new() }
    }

    /// A pipeline for [`Vertex`] from a whole module.
    pub fn module(&mut self, wgsl: &str) -> Pipeline {
        let source = ShaderSource { name: "probe.wgsl".into(), wgsl: wgsl.into() };
        let shader = ShaderId(parts::intern(&mut self.resources.shaders, source));
        let layout = VertexLayout::packed(StepMode::Vertex, 0, &[VertexFormat::Float32x4; 2]);
        Pipeline { vertex_buffers: vec![layout], ..Pipeline::new("probe", shader) }
    }

    /// A pipeline with the usual vertex stage. `wgsl` holds `fs_main`, which takes `Varyings`.
    pub fn fragment(&mut self, wgsl: &str) -> Pipeline {
        self.module(&format!("{}\n{wgsl}", proofmark_shaders::probes::TRIANGLES))
    }

    /// A pipeline whose colour is an expression of `in: Varyings`.
    pub fn shaded(&mut self, expression: &str) -> Pipeline {
        self.fragment(&returning(expression))
    }

    /// A pipeline whose colour is the vertices' value.
    pub fn plain(&mut self) -> Pipeline {
        self.shaded("in.value")
    }

    /// Draws with `pipeline`, suited to the pass: it tests depth if the pass has any.
    pub fn draw(&mut self, name: &str, pipeline: &Pipeline, vertices: &[Vertex]) -> &mut Draw {
        let resources = &mut self.resources;
        let target = match self.pass.target {
            Target::Output => PipelineTarget::Output,
            Target::Texture { texture, .. } => PipelineTarget::Texture(resources[texture].format),
        };
        let depth = pipeline.depth.or(self.pass.clear_depth.map(|_| DepthState::LESS));
        let pipeline = Pipeline { target, depth, ..pipeline.clone() };
        let id = PipelineId(parts::intern(&mut resources.pipelines, pipeline));
        let buffer = resources.add_buffer(Buffer::fixed(name, BufferUsage::Vertex, vertices));
        let draw = Draw::new(resources.add_object(name.into()), id, 0..vertices.len() as u32);
        self.pass.draws.push_mut(draw.vertices(0, buffer))
    }

    /// Draws a fragment shader over the whole target, with a uniform of `floats` and `integers`.
    pub fn program(&mut self, wgsl: &str, floats: [f32; 4], integers: [u32; 4]) {
        let words = [floats.map(f32::to_bits), integers];
        let inputs = parts::Uniforms::fixed(&mut self.resources, "inputs", words);
        let pipeline = Pipeline { layouts: vec![inputs.layout], ..self.fragment(wgsl) };
        self.draw("the program", &pipeline, &solid(WHOLE, [0.0; 4])).bind_groups[0] =
            Some(inputs.group.into());
    }

    /// Draws in the vertices' colours.
    pub fn paint(&mut self, name: &str, vertices: &[Vertex]) -> &mut Draw {
        let plain = self.plain();
        self.draw(name, &plain, vertices)
    }

    /// Binds `texture` as `map`, with `sampler` as `map_sampler`.
    pub fn bind(&mut self, texture: TextureId, sampler: Sampler) -> Map {
        let (layout, group) = parts::bind_maps(&mut self.resources, sampler, &[texture]);
        let kind = match self.resources[texture].dimension {
            Dimension::D2 => "texture_2d",
            Dimension::D2Array => "texture_2d_array",
            Dimension::Cube => "texture_cube",
        };
        let declarations = format!(
            "@group(0) @binding(0) var map_sampler: sampler;\n\
             @group(0) @binding(1) var map: {kind}<f32>;\n"
        );
        Map { layout, group, declarations }
    }

    /// Binds `entries` as group 0, for a shader that has `declarations`.
    pub fn bind_entries<const N: usize>(
        &mut self,
        entries: [(BindingType, Binding); N],
        declarations: &str,
    ) -> Map {
        let (types, entries) = entries.into_iter().unzip();
        let layout = self.resources.add_layout(BindGroupLayout { entries: types });
        let group = self.resources.add_bind_group(BindGroup { layout, entries });
        Map { layout, group, declarations: declarations.into() }
    }

    /// Draws in a colour that is an expression of `in`, `map` and `map_sampler`.
    pub fn sample(&mut self, name: &str, map: &Map, expression: &str, vertices: &[Vertex]) {
        let pipeline = self.fragment(&format!("{}{}", map.declarations, returning(expression)));
        let pipeline = Pipeline { layouts: vec![map.layout], ..pipeline };
        self.draw(name, &pipeline, vertices).bind_groups[0] = Some(map.group.into());
    }

    /// Makes the draws of `draw` a pass into a layer of `texture`.
    pub fn render(&mut self, texture: TextureId, layer: u32, draw: impl FnOnce(&mut Self)) {
        self.pass.target = Target::Texture { texture, layer };
        draw(self);
        self.earlier.push(std::mem::replace(&mut self.pass, empty_pass()));
    }

    pub fn finish(mut self) -> Still {
        self.earlier.push(self.pass);
        Still { resources: self.resources, frame: Frame { uploads: vec![], passes: self.earlier } }
    }
}

/// A bound texture.
pub struct Map {
    pub layout: LayoutId,
    pub group: BindGroupId,
    /// Its bindings in WGSL.
    pub declarations: String,
}

fn returning(expression: &str) -> String {
    format!(
        "@fragment\nfn fs_main(in: Varyings) -> @location(0) vec4f {{\n    return {expression};\n}}\n"
    )
}

fn empty_pass() -> Pass {
    let clear_color = [0.0, 0.0, 0.0, 1.0];
    Pass { target: Target::Output, clear_color, clear_depth: None, draws: Vec::new() }
}
