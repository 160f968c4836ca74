//! The entry to the reference: a scene, compiled.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use proofmark_scene::{Image, Pass, Size, Target, TextureId, ValidFrame, ValidResources};
use proofmark_shader::ShaderError;
use rayon::prelude::*;

use crate::context::{Context, KeptDepths, Product, STANDARD_SAMPLES, extent, sample_offsets};
use crate::geometry::SUBPIXELS;
use crate::native::Native;
use crate::program::{EndlessLoop, Linked, MAX_LOOP_TURNS, Purpose};
use crate::texture::{Depths, TextureStore};
use crate::{Choices, Envelope, Explore, InstructionSet, Precision, Replay, nominal};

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
pub(crate) fn empty() -> Image {
    Image { size: Size::new(0, 0), pixels: Vec::new() }
}

pub(crate) fn blank(size: Size) -> Image {
    Image { size, pixels: vec![[0; 4]; size.pixels()] }
}

/// Every pipeline's programs, made for one purpose.
pub(crate) struct Programs {
    pub linked: Vec<Linked>,
    pub purpose: Purpose,
}

impl Programs {
    fn new(resources: &ValidResources, purpose: Purpose) -> Result<Self, ShaderError> {
        let link = |pipeline| Linked::new(resources, pipeline, purpose);
        Ok(Self {
            linked: resources.pipelines.iter().map(link).collect::<Result<_, _>>()?,
            purpose,
        })
    }

    /// With their arithmetic as machine code, unless they are for bounds.
    fn compiled(mut self, simd: InstructionSet) -> Self {
        if self.purpose != Purpose::Bounds {
            for Linked { vertex, fragment, .. } in &mut self.linked {
                for program in [vertex, fragment] {
                    program.native = Native::compile(program, simd);
                }
            }
        }
        self
    }
}

/// A scene's resources with their shaders compiled. It draws on rayon's current thread pool.
pub struct Reference<'a> {
    pub(crate) resources: &'a ValidResources,
    pub(crate) nominal: Programs,
    /// Made when they are first needed, which for the backend `cpu` is never.
    others: Mutex<HashMap<Purpose, Arc<Programs>>>,
    textures: TextureStore,
    simd: InstructionSet,
}

impl<'a> Reference<'a> {
    /// Compiles every pipeline, and refuses, with file and line, what it cannot run.
    pub fn new(resources: &'a ValidResources) -> Result<Self, ReferenceError> {
        Self::compile(resources, Purpose::Values(Choices::default()))
    }

    /// [`Reference::new`] for a judge. It draws the same images a little more slowly, and its
    /// [`Survey`](crate::Survey)s flag undefined operations.
    pub fn for_judging(resources: &'a ValidResources) -> Result<Self, ReferenceError> {
        let reference = Self::compile(resources, Purpose::Survey)?;
        reference.programs(Purpose::Bounds)?;
        Ok(reference)
    }

    fn compile(resources: &'a ValidResources, purpose: Purpose) -> Result<Self, ReferenceError> {
        let (textures, simd) = (TextureStore::new(resources), InstructionSet::best());
        let nominal = Programs::new(resources, purpose)?.compiled(simd);
        Ok(Self { resources, nominal, others: Mutex::default(), textures, simd })
    }

    pub(crate) fn programs(&self, purpose: Purpose) -> Result<Arc<Programs>, ShaderError> {
        let mut known = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(programs) = known.get(&purpose) {
            return Ok(programs.clone());
        }
        let programs = Arc::new(Programs::new(self.resources, purpose)?.compiled(self.simd));
        Ok(known.entry(purpose).or_insert(programs).clone())
    }

    /// Uses `simd` and not the widest instruction set. Images do not depend on it, unless a shader
    /// reads the bits of a NaN.
    pub fn with_simd(self, simd: InstructionSet) -> Self {
        Self { simd, nominal: self.nominal.compiled(simd), others: Mutex::default(), ..self }
    }

    /// How many stretches of the fragment shaders run as machine code. With 0, all are interpreted.
    pub fn fragment_kernels(&self) -> usize {
        let compiled = self.nominal.linked.iter().filter_map(|it| it.fragment.native.as_ref());
        compiled.map(Native::kernels).sum()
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
        Replay::new(self, frame, earlier)?.render(earlier.len())
    }

    /// The envelope of every pixel of that pass.
    pub fn envelope(
        &self,
        frame: &ValidFrame,
        earlier: &[Image],
        precision: Precision,
    ) -> Result<Envelope, ReferenceError> {
        Replay::new(self, frame, earlier)?.with_bounder(earlier.len(), precision, |bounder| {
            bounder.bound(0..bounder.size().pixels() as u32, Explore::All)
        })
    }

    /// [`Reference::render`], reusing the memory of `images`.
    pub(crate) fn render_into(
        &self,
        frame: &ValidFrame,
        images: &mut Vec<Image>,
    ) -> Result<(), ReferenceError> {
        self.admit(frame)?;
        images.resize_with(frame.passes.len(), empty);
        // Passes that read no other's target are drawn side by side.
        let waves = frame.passes.chunk_by(|_, next| !next.reads_rendered_textures(self.resources));
        // One entry into the pool keeps its threads awake from stage to stage.
        rayon::scope(|_| {
            let (mut drawn, mut depths) = (0, Vec::new());
            for wave in waves {
                let (earlier, images) = images.split_at_mut(drawn);
                let known = [&*earlier];
                let paint = |(pass, image)| {
                    let context = self.context(frame, pass, &known, &depths, &self.nominal);
                    self.paint(&context, image, [None, None])
                };
                let kept = wave.par_iter().zip(images).map(paint).collect::<Vec<_>>();
                for kept in kept {
                    depths.extend(kept?);
                }
                drawn += wave.len();
            }
            Ok(())
        })
    }

    pub(crate) fn admit(&self, frame: &ValidFrame) -> Result<(), ReferenceError> {
        frame.belongs_to(self.resources).map_err(|error| ReferenceError::Misuse(error.to_string()))
    }

    /// Draws a pass into `image`, and returns its depths if a pass may read them.
    pub(crate) fn paint(
        &self,
        context: &Context,
        image: &mut Image,
        [draws, undefined]: [Option<&mut Image>; 2],
    ) -> Result<Option<KeptDepths>, ReferenceError> {
        let (size, kept) = (context.target.size, self.kept_depth(context.pass));
        image.size = size;
        image.pixels.resize(size.pixels(), [0; 4]);
        let mut own = kept.map(|_| blank(size));
        nominal::render(context, [Some(image), own.as_mut(), draws, undefined])?;
        Ok(kept.zip(own.map(|own| Depths::new(vec![own]).into())))
    }

    /// A pass whose samples lie at the standard positions.
    pub(crate) fn context<'b>(
        &'b self,
        frame: &'b ValidFrame,
        pass: &'b Pass,
        earlier: &'b [&'b [Image]],
        depths: &'b [KeptDepths],
        programs: &'b Programs,
    ) -> Context<'b> {
        let (resources, target) = (self.resources, self.resources.attachment(pass.target));
        let samples = sample_offsets(target.samples, STANDARD_SAMPLES);
        Context {
            resources,
            frame,
            pass,
            target,
            sample_extent: extent(&samples),
            samples,
            programs: &programs.linked,
            snap: SUBPIXELS >> programs.purpose.choices().subpixel_bits.min(SUBPIXELS.ilog2()),
            instruction_set: self.simd,
            earlier,
            fixed_textures: &self.textures,
            rendered_textures: TextureStore::new(resources),
            depths,
            product: Product::Color,
        }
    }

    /// A pass's target, if later passes may read its depth buffer.
    pub(crate) fn kept_depth(&self, pass: &Pass) -> Option<TextureId> {
        match pass.target {
            Target::Texture { texture, .. } if self.resources.keeps_depth(texture) => Some(texture),
            _ => None,
        }
    }
}
