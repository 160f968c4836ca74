//! A scene of one's own: a wheel of coloured blades that turns. There is no golden image; the
//! reference runs `wheel.wgsl` itself.

use proofmark::scene::*;
use proofmark::{Catalog, Parameter, SceneKind};

/// A catalog with the one scene `wheel`. Start from `Catalog::builtin()` to keep Proofmark's too.
pub fn catalog() -> Catalog {
    Catalog::default().with(SceneKind {
        name: "wheel",
        description: "A wheel of coloured blades",
        parameters: vec![Parameter::integer("blades", 12, 3..=10_000, "Number of blades")],
        build: |values, setup| Ok(Box::new(Wheel::new(setup.output(), values.integer("blades")))),
    })
}

/// The scene.
pub struct Wheel {
    resources: Resources,
    blades: u32,
    uniforms: BufferId,
    draw: Draw,
}

impl Wheel {
    /// A wheel of `blades` blades that fills the height of `output`.
    pub fn new(output: Output, blades: u32) -> Self {
        let mut resources = Resources::new(output);
        let uniforms = resources.add_buffer(Buffer::per_frame("wheel", BufferUsage::Uniform, 16));
        let entries = vec![BindingType::Uniform { bytes: 16, dynamic: false }];
        let layout = resources.add_layout(BindGroupLayout { entries });
        let group = resources
            .add_bind_group(BindGroup { layout, entries: vec![Binding::Uniform(uniforms)] });
        let source =
            ShaderSource { name: "wheel.wgsl".into(), wgsl: include_str!("wheel.wgsl").into() };
        let pipeline = Pipeline {
            layouts: vec![layout],
            ..Pipeline::new("wheel", resources.add_shader(source))
        };
        let draw = Draw::new(
            resources.add_object("the wheel".into()),
            resources.add_pipeline(pipeline),
            0..3,
        )
        .group(0, group)
        .instanced(0..blades);
        Self { resources, blades, uniforms, draw }
    }
}

impl Scene for Wheel {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let Size { width, height } = self.resources.output.size;
        let turns = (moment.seconds() / 8.0).fract() as f32;
        let uniforms = [turns, self.blades as f32, height as f32 / width as f32, 0.0];
        Frame {
            uploads: vec![Upload::of(self.uniforms, &uniforms)],
            passes: vec![Pass {
                target: Target::Output,
                clear_color: [0.0, 0.0, 0.0, 1.0],
                clear_depth: None,
                draws: vec![self.draw.clone()],
            }],
        }
    }
}
