//! The entry to the reference: a scene, compiled.

use proofmark_scene::{Binding, Image, Pass, Target, TextureId, ValidFrame, ValidResources};
use proofmark_shader::ShaderError;

use crate::context::{Context, Product, STANDARD_SAMPLES, extent, sample_offsets};
use crate::native::Native;
use crate::program::{EndlessLoop, Linked, MAX_LOOP_TURNS, Purpose};
use crate::texture::{Depths, TextureStore};
use crate::{Envelope, InstructionSet, Precision, envelope, nominal};

/// Why the reference has no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReferenceError {
    /// A shader uses something that the reference does not run.
    #[error(transparent)]
    Shader(#[from] ShaderError),
    /// A shader's loops did not end.
    #[error("the loop on line {line} of a shader was stopped after {MAX_LOOP_TURNS} turns")]
    EndlessLoop {
        /// The line on which the loop starts.
        line: u32,
    },
    /// The arguments do not belong together.
    #[error("{0}")]
    Misuse(String),
}

impl From<EndlessLoop> for ReferenceError {
    fn from(EndlessLoop { line }: EndlessLoop) -> Self {
        Self::EndlessLoop { line }
    }
}

/// A scene's resources with their shaders compiled. It draws on rayon's current thread pool.
pub struct Reference<'a> {
    resources: &'a ValidResources,
    nominal: Vec<Linked>,
    bounds: Vec<Linked>,
    textures: TextureStore,
    simd: InstructionSet,
}

impl<'a> Reference<'a> {
    /// Compiles every pipeline, and refuses, with file and line, what it cannot run.
    pub fn new(resources: &'a ValidResources) -> Result<Self, ReferenceError> {
        let link = |purpose| -> Result<Vec<Linked>, ShaderError> {
            resources
                .pipelines
                .iter()
                .map(|pipeline| Linked::new(resources, pipeline, purpose))
                .collect()
        };
        let (nominal, bounds) = (link(Purpose::Nominal)?, link(Purpose::Bounds)?);
        let (textures, simd) = (TextureStore::new(resources), InstructionSet::best());
        Ok(Self { resources, nominal, bounds, textures, simd }.with_simd(simd))
    }

    /// Uses `simd` and not the widest instruction set. Results do not depend on it.
    pub fn with_simd(mut self, simd: InstructionSet) -> Self {
        for Linked { vertex, fragment, .. } in &mut self.nominal {
            for program in [vertex, fragment] {
                program.native = Native::compile(program, simd);
            }
        }
        Self { simd, ..self }
    }

    /// The nominal image of each pass. The last is the frame's output.
    pub fn render(&self, frame: &ValidFrame) -> Result<Vec<Image>, ReferenceError> {
        let mut images = Vec::new();
        self.render_into(frame, &mut images)?;
        Ok(images)
    }

    /// The nominal image of the pass that follows those whose targets are `earlier`.
    pub fn render_pass(
        &self,
        frame: &ValidFrame,
        earlier: &[Image],
    ) -> Result<Image, ReferenceError> {
        self.paint(frame, earlier, &mut Vec::new(), Vec::new())
    }

    /// [`Reference::render`], reusing the memory of `images`.
    pub(crate) fn render_into(
        &self,
        frame: &ValidFrame,
        images: &mut Vec<Image>,
    ) -> Result<(), ReferenceError> {
        let mut spare = std::mem::take(images).into_iter().map(|image| image.pixels);
        let mut depths = Vec::new();
        for _ in &frame.passes {
            images.push(self.paint(
                frame,
                images,
                &mut depths,
                spare.next().unwrap_or_default(),
            )?);
        }
        Ok(())
    }

    /// Draws a pass into `pixels`. `depths` gains those that it reads and lacks, and its own if a
    /// pass may read that.
    fn paint(
        &self,
        frame: &ValidFrame,
        earlier: &[Image],
        depths: &mut Vec<(TextureId, Depths)>,
        mut pixels: Vec<[u8; 4]>,
    ) -> Result<Image, ReferenceError> {
        let known = [earlier];
        let context =
            self.context(frame, &known, &self.nominal, STANDARD_SAMPLES, Product::Color)?;
        for (texture, pass) in depths_read(&context) {
            if depths.iter().all(|(known, _)| *known != texture) {
                self.paint(frame, &earlier[..pass], depths, Vec::new())?;
            }
        }
        let (size, kept) = (context.target.size, kept_depth(self.resources, context.pass));
        pixels.resize(size.pixels(), [0; 4]);
        let mut image = Image { size, pixels };
        let mut own = kept.map(|_| Image { size, pixels: vec![[0; 4]; size.pixels()] });
        nominal::render(&Context { depths, ..context }, &mut image, own.as_mut())?;
        depths.extend(kept.zip(own.map(|own| Depths::new(vec![own]))));
        Ok(image)
    }

    /// The envelope of the pass that follows those whose targets are `earlier`. Given a backend's
    /// own targets, it holds that one pass to account, and errors do not pile up between passes.
    pub fn envelope(
        &self,
        frame: &ValidFrame,
        earlier: &[Image],
        precision: Precision,
    ) -> Result<Envelope, ReferenceError> {
        self.bound(frame, &[earlier], precision, Product::Color)
    }

    /// The envelope of the frame's output where the targets of its earlier passes are unknown. Each
    /// of them may hold anything within its own envelope, so this is looser than
    /// [`Reference::envelope`].
    pub fn output_envelope(
        &self,
        frame: &ValidFrame,
        precision: Precision,
    ) -> Result<Envelope, ReferenceError> {
        let (mut least, mut greatest) = (Vec::new(), Vec::new());
        for _ in 1..frame.passes.len() {
            let [low, high] =
                self.bound(frame, &[&least, &greatest], precision, Product::Color)?.hull();
            least.push(low);
            greatest.push(high);
        }
        self.bound(frame, &[&least, &greatest], precision, Product::Color)
    }

    fn bound(
        &self,
        frame: &ValidFrame,
        earlier: &[&[Image]],
        precision: Precision,
        product: Product,
    ) -> Result<Envelope, ReferenceError> {
        let context =
            self.context(frame, earlier, &self.bounds, precision.sample_positions, product)?;
        // Not every API can read a depth buffer back, so its bounds stand in for the device's own.
        let mut depths = Vec::new();
        for (texture, pass) in depths_read(&context) {
            let earlier: Vec<_> = earlier.iter().map(|images| &images[..pass]).collect();
            let bounds = self.bound(frame, &earlier, precision, Product::Depth)?;
            depths.push((texture, Depths::new(bounds.hull().into())));
        }
        Ok(envelope::compute(&Context { depths: &depths, ..context }, precision)?)
    }

    fn context<'b>(
        &'b self,
        frame: &'b ValidFrame,
        earlier: &'b [&'b [Image]],
        programs: &'b [Linked],
        four_samples: [[u8; 2]; 4],
        product: Product,
    ) -> Result<Context<'b>, ReferenceError> {
        let resources = self.resources;
        frame.belongs_to(resources).map_err(|error| ReferenceError::Misuse(error.to_string()))?;
        let fit = frame.passes.iter().zip(earlier[0]).all(|(pass, image)| {
            image.size == resources.attachment(pass.target).size
                && image.pixels.len() == image.size.pixels()
        });
        let Some(pass) = frame.passes.get(earlier[0].len()).filter(|_| fit) else {
            return Err(ReferenceError::Misuse(
                "the images are not those of the frame's first passes".into(),
            ));
        };
        let target = resources.attachment(pass.target);
        let samples = sample_offsets(target.samples, four_samples);
        Ok(Context {
            resources,
            frame,
            pass,
            target,
            sample_extent: extent(&samples),
            samples,
            programs,
            instruction_set: self.simd,
            earlier,
            fixed_textures: &self.textures,
            rendered_textures: TextureStore::new(resources),
            depths: &[],
            product,
        })
    }
}

/// The depth buffers that a pass reads, each as its pass's target and position.
fn depths_read(context: &Context) -> Vec<(TextureId, usize)> {
    let earlier = context.frame.passes[..context.earlier[0].len()].iter().enumerate();
    let kept =
        earlier.filter_map(|(index, pass)| Some((kept_depth(context.resources, pass)?, index)));
    let is_read = |&(texture, _): &_| {
        context.pass.bindings(context.resources).any(|binding| binding == Binding::Depth(texture))
    };
    kept.filter(is_read).collect()
}

/// A pass's target, if later passes may read its depth buffer.
fn kept_depth(resources: &ValidResources, pass: &Pass) -> Option<TextureId> {
    match pass.target {
        Target::Texture { texture, .. } if resources.keeps_depth(texture) => Some(texture),
        _ => None,
    }
}
