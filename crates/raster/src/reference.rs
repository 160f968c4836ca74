//! The entry to the reference: a scene, compiled.

use proofmark_scene::{Binding, Image, Pass, Size, Target, TextureId, ValidFrame, ValidResources};
use proofmark_shader::ShaderError;
use rayon::prelude::*;

use crate::context::{Context, KeptDepths, Product, STANDARD_SAMPLES, extent, sample_offsets};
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

/// An image for [`Reference::paint`] to give a size.
fn empty() -> Image {
    Image { size: Size::new(0, 0), pixels: Vec::new() }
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

    /// Uses `simd` and not the widest instruction set. Images do not depend on it, unless a shader
    /// reads the bits of a NaN.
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
        let mut image = empty();
        self.paint_alone(frame, earlier, &mut image)?;
        Ok(image)
    }

    /// [`Reference::paint`], after drawing again each pass whose depth it reads.
    fn paint_alone(
        &self,
        frame: &ValidFrame,
        earlier: &[Image],
        image: &mut Image,
    ) -> Result<Option<KeptDepths>, ReferenceError> {
        let (pass, mut depths) = (self.next_pass(frame, earlier)?, Vec::new());
        for (_, index) in self.depths_read(frame, earlier.len()) {
            depths.extend(self.paint_alone(frame, &earlier[..index], &mut empty())?);
        }
        self.paint(frame, pass, earlier, &depths, image)
    }

    /// [`Reference::render`], reusing the memory of `images`.
    pub(crate) fn render_into(
        &self,
        frame: &ValidFrame,
        images: &mut Vec<Image>,
    ) -> Result<(), ReferenceError> {
        self.next_pass(frame, &[])?;
        images.resize_with(frame.passes.len(), empty);
        // Passes that read no other's target are drawn side by side.
        let waves = frame.passes.chunk_by(|_, next| !next.reads_rendered_textures(self.resources));
        // One entry into the pool keeps its threads awake from stage to stage.
        rayon::scope(|_| {
            let (mut drawn, mut depths) = (0, Vec::new());
            for wave in waves {
                let (earlier, images) = images.split_at_mut(drawn);
                let kept = (wave.par_iter().zip(images))
                    .map(|(pass, image)| self.paint(frame, pass, earlier, &depths, image))
                    .collect::<Vec<_>>();
                for kept in kept {
                    depths.extend(kept?);
                }
                drawn += wave.len();
            }
            Ok(())
        })
    }

    /// Draws a pass into `image`, and returns its depths if a pass may read them.
    fn paint(
        &self,
        frame: &ValidFrame,
        pass: &Pass,
        earlier: &[Image],
        depths: &[KeptDepths],
        image: &mut Image,
    ) -> Result<Option<KeptDepths>, ReferenceError> {
        let known = [earlier];
        let context = self.context(frame, pass, &known, depths, &self.nominal, STANDARD_SAMPLES);
        let (size, kept) = (context.target.size, self.kept_depth(pass));
        image.size = size;
        image.pixels.resize(size.pixels(), [0; 4]);
        let mut own = kept.map(|_| Image { size, pixels: vec![[0; 4]; size.pixels()] });
        nominal::render(&context, image, own.as_mut())?;
        Ok(kept.zip(own.map(|own| Depths::new(vec![own]))))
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
        let (pass, mut depths) = (self.next_pass(frame, earlier[0])?, Vec::new());
        // Not every API can read a depth buffer back, so its bounds stand in for the device's own.
        for (texture, index) in self.depths_read(frame, earlier[0].len()) {
            let earlier: Vec<_> = earlier.iter().map(|images| &images[..index]).collect();
            let bounds = self.bound(frame, &earlier, precision, Product::Depth)?;
            depths.push((texture, Depths::new(bounds.hull().into())));
        }
        let context =
            self.context(frame, pass, earlier, &depths, &self.bounds, precision.sample_positions);
        Ok(envelope::compute(&Context { product, ..context }, precision)?)
    }

    /// The pass that follows those whose targets are `earlier`.
    fn next_pass<'f>(
        &self,
        frame: &'f ValidFrame,
        earlier: &[Image],
    ) -> Result<&'f Pass, ReferenceError> {
        let resources = self.resources;
        frame.belongs_to(resources).map_err(|error| ReferenceError::Misuse(error.to_string()))?;
        let fit = frame.passes.iter().zip(earlier).all(|(pass, image)| {
            image.size == resources.attachment(pass.target).size
                && image.pixels.len() == image.size.pixels()
        });
        frame.passes.get(earlier.len()).filter(|_| fit).ok_or_else(|| {
            ReferenceError::Misuse("the images are not those of the frame's first passes".into())
        })
    }

    fn context<'b>(
        &'b self,
        frame: &'b ValidFrame,
        pass: &'b Pass,
        earlier: &'b [&'b [Image]],
        depths: &'b [KeptDepths],
        programs: &'b [Linked],
        four_samples: [[u8; 2]; 4],
    ) -> Context<'b> {
        let (resources, target) = (self.resources, self.resources.attachment(pass.target));
        let samples = sample_offsets(target.samples, four_samples);
        Context {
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
            depths,
            product: Product::Color,
        }
    }

    /// The depth buffers that the pass at `index` reads, each as its own pass's target and position.
    fn depths_read(&self, frame: &ValidFrame, index: usize) -> Vec<(TextureId, usize)> {
        let earlier = frame.passes[..index].iter().enumerate();
        let kept = earlier.filter_map(|(index, pass)| Some((self.kept_depth(pass)?, index)));
        let bindings = || frame.passes[index].bindings(self.resources);
        kept.filter(|&(texture, _)| bindings().any(|bound| bound == Binding::Depth(texture)))
            .collect()
    }

    /// A pass's target, if later passes may read its depth buffer.
    fn kept_depth(&self, pass: &Pass) -> Option<TextureId> {
        match pass.target {
            Target::Texture { texture, .. } if self.resources.keeps_depth(texture) => Some(texture),
            _ => None,
        }
    }
}
