//! The entry to the reference: a scene, compiled.

use std::collections::HashSet;
use std::sync::OnceLock;

use proofmark_scene::{Binding, Image, Pass, Size, Target, TextureId, ValidFrame, ValidResources};
use proofmark_shader::ShaderError;
use rayon::prelude::*;

use crate::context::{Context, KeptDepths, Product, STANDARD_SAMPLES, extent, sample_offsets};
use crate::geometry::SUBPIXELS;
use crate::native::Native;
use crate::program::{
    Action, Construct, EndlessLoop, Instruction, Linked, MAX_LOOP_TURNS, Op, Purpose,
};
use crate::texture::{Depths, TextureStore};
use crate::{
    Bounder, Choices, Envelope, Explore, InstructionSet, Precision, Survey, envelope, nominal,
};

/// The most pixels whose outcomes are held at once on the way to a hull.
const PIXELS_AT_ONCE: u32 = 1 << 20;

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

fn blank(size: Size) -> Image {
    Image { size, pixels: vec![[0; 4]; size.pixels()] }
}

/// Every pipeline's programs, made for one purpose.
struct Programs {
    linked: Vec<Linked>,
    purpose: Purpose,
}

impl Programs {
    fn new(resources: &ValidResources, purpose: Purpose) -> Result<Self, ShaderError> {
        let link = |pipeline| Linked::new(resources, pipeline, purpose);
        Ok(Self {
            linked: resources.pipelines.iter().map(link).collect::<Result<_, _>>()?,
            purpose,
        })
    }

    fn compile(&mut self, simd: InstructionSet) {
        for Linked { vertex, fragment, .. } in &mut self.linked {
            for program in [vertex, fragment] {
                program.native = Native::compile(program, simd);
            }
        }
    }
}

/// A scene's resources with their shaders compiled. It draws on rayon's current thread pool.
pub struct Reference<'a> {
    resources: &'a ValidResources,
    nominal: Programs,
    /// Made when they are first needed, which for the backend `cpu` is never.
    bounds: OnceLock<Result<Programs, ShaderError>>,
    textures: TextureStore,
    simd: InstructionSet,
}

impl<'a> Reference<'a> {
    /// Compiles every pipeline, and refuses, with file and line, what it cannot run.
    pub fn new(resources: &'a ValidResources) -> Result<Self, ReferenceError> {
        Self::compile(resources, Purpose::Values(Choices::default()))
    }

    /// [`Reference::new`] for a judge. It draws the same images a little more slowly, and its
    /// [`Survey`]s flag undefined operations.
    pub fn for_judging(resources: &'a ValidResources) -> Result<Self, ReferenceError> {
        let reference = Self::compile(resources, Purpose::Survey)?;
        reference.bounds()?;
        Ok(reference)
    }

    fn compile(resources: &'a ValidResources, purpose: Purpose) -> Result<Self, ReferenceError> {
        let (nominal, bounds) = (Programs::new(resources, purpose)?, OnceLock::new());
        let (textures, simd) = (TextureStore::new(resources), InstructionSet::best());
        Ok(Self { resources, nominal, bounds, textures, simd }.with_simd(simd))
    }

    fn bounds(&self) -> Result<&Programs, ShaderError> {
        let bounds = self.bounds.get_or_init(|| Programs::new(self.resources, Purpose::Bounds));
        bounds.as_ref().map_err(ShaderError::clone)
    }

    /// Uses `simd` and not the widest instruction set. Images do not depend on it, unless a shader
    /// reads the bits of a NaN.
    pub fn with_simd(mut self, simd: InstructionSet) -> Self {
        self.nominal.compile(simd);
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
        self.paint_alone(&self.nominal, frame, earlier, &mut image, [None, None])?;
        Ok(image)
    }

    /// [`Reference::render_pass`], as an implementation with other `choices` draws it.
    pub fn render_pass_with(
        &self,
        choices: Choices,
        frame: &ValidFrame,
        earlier: &[Image],
    ) -> Result<Image, ReferenceError> {
        let (mut programs, mut image) =
            (Programs::new(self.resources, Purpose::Values(choices))?, empty());
        programs.compile(self.simd);
        self.paint_alone(&programs, frame, earlier, &mut image, [None, None])?;
        Ok(image)
    }

    /// Whether any shader of a pass takes derivatives, and whether any works out a mip level.
    pub fn derivatives_and_mip_levels(&self, pass: &Pass) -> [bool; 2] {
        let used: HashSet<_> = pass.draws.iter().map(|draw| draw.pipeline.index()).collect();
        let fragments = || used.iter().map(|&pipeline| &self.nominal.linked[pipeline].fragment);
        let has = |test: &dyn Fn(&Instruction) -> bool| {
            fragments().any(|program| program.body.iter().chain(&program.prologue).any(test))
        };
        [
            has(&|step| step.site.construct() == Construct::Derivative),
            has(&|step| step.action == Action::Op(Op::MipLevel)),
        ]
    }

    /// [`Reference::render_pass`], with where each pixel comes from.
    pub fn survey(&self, frame: &ValidFrame, earlier: &[Image]) -> Result<Survey, ReferenceError> {
        let pass = self.next_pass(frame, earlier)?;
        let context = self.context(frame, pass, &[], &[], &self.nominal, STANDARD_SAMPLES);
        let flags = pass.draws.iter().any(|draw| context.linked(draw).fragment.undefined.is_some());
        let (size, clear) = (context.target.size, envelope::clear_color(&context));
        let (mut image, mut draws, mut undefined) =
            (empty(), blank(size), flags.then(|| blank(size)));
        self.paint_alone(
            &self.nominal,
            frame,
            earlier,
            &mut image,
            [Some(&mut draws), undefined.as_mut()],
        )?;
        let mut survey = Survey { image: image.into(), clear, draws, undefined, shown: Vec::new() };
        if survey.flagged().next().is_some() {
            let choices = Choices { other_undefined_results: true, ..Choices::default() };
            // Those results may keep a loop from ending, and then nothing is shown.
            if let Ok(other) = self.render_pass_with(choices, frame, earlier) {
                let is_own = |draw: usize| {
                    let draw = &pass.draws[draw];
                    context.pipeline(draw).blend.is_none()
                        && context.linked(draw).fragment.undefined.is_some()
                };
                let shows = |&(pixel, _): &(u32, _)| {
                    let pixel = pixel as usize;
                    other.pixels[pixel] != survey.image.pixels[pixel]
                        && survey.draw(pixel).is_some_and(is_own)
                };
                survey.shown = survey.flagged().filter(shows).collect();
            }
        }
        Ok(survey)
    }

    /// [`Reference::paint`], after drawing again each pass whose depth it reads.
    fn paint_alone(
        &self,
        programs: &Programs,
        frame: &ValidFrame,
        earlier: &[Image],
        image: &mut Image,
        marks: [Option<&mut Image>; 2],
    ) -> Result<Option<KeptDepths>, ReferenceError> {
        let (pass, mut depths) = (self.next_pass(frame, earlier)?, Vec::new());
        for (_, index) in self.depths_read(frame, earlier.len()) {
            depths.extend(self.paint_alone(
                programs,
                frame,
                &earlier[..index],
                &mut empty(),
                [None, None],
            )?);
        }
        let known = [earlier];
        let context = self.context(frame, pass, &known, &depths, programs, STANDARD_SAMPLES);
        self.paint(&context, image, marks)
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
                let known = [&*earlier];
                let paint = |(pass, image)| {
                    let context =
                        self.context(frame, pass, &known, &depths, &self.nominal, STANDARD_SAMPLES);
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

    /// Draws a pass into `image`, and returns its depths if a pass may read them.
    fn paint(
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
        Ok(kept.zip(own.map(|own| Depths::new(vec![own]))))
    }

    /// The envelope of every pixel of the pass that follows those whose targets are `earlier`.
    pub fn envelope(
        &self,
        frame: &ValidFrame,
        earlier: &[Image],
        precision: Precision,
    ) -> Result<Envelope, ReferenceError> {
        let size = self.resources.attachment(self.next_pass(frame, earlier)?.target).size;
        self.with_bounder(frame, &[earlier], precision, |bounder| {
            bounder.bound(0..size.pixels() as u32, Explore::All)
        })
    }

    /// Gives `work` a [`Bounder`] of the pass that follows some `earlier` ones.
    ///
    /// With one list of images there, a backend's own targets, that one pass is held to account,
    /// and errors do not pile up between passes. With the two of [`Reference::earlier_hulls`], a
    /// target may hold anything between them, which is looser.
    pub fn with_bounder<T>(
        &self,
        frame: &ValidFrame,
        earlier: &[&[Image]],
        precision: Precision,
        work: impl FnOnce(&Bounder) -> Result<T, ReferenceError>,
    ) -> Result<T, ReferenceError> {
        self.bound(frame, earlier, precision, Product::Color, work)
    }

    /// For every pass but the last, the least colours that its target may hold; and the greatest.
    pub fn earlier_hulls(
        &self,
        frame: &ValidFrame,
        precision: Precision,
    ) -> Result<[Vec<Image>; 2], ReferenceError> {
        let (mut least, mut greatest) = (Vec::new(), Vec::new());
        for _ in 1..frame.passes.len() {
            let [low, high] = self.hull(frame, &[&least, &greatest], precision, Product::Color)?;
            least.push(low);
            greatest.push(high);
        }
        Ok([least, greatest])
    }

    /// The least and the greatest that each pixel of a pass may be.
    fn hull(
        &self,
        frame: &ValidFrame,
        earlier: &[&[Image]],
        precision: Precision,
        product: Product,
    ) -> Result<[Image; 2], ReferenceError> {
        let size = self.resources.attachment(self.next_pass(frame, earlier[0])?.target).size;
        let (pixels, mut hull) = (size.pixels() as u32, [blank(size), blank(size)]);
        self.bound(frame, earlier, precision, product, |bounder| {
            for first in (0..pixels).step_by(PIXELS_AT_ONCE as usize) {
                let some = first..pixels.min(first + PIXELS_AT_ONCE);
                bounder.bound(some, Explore::All)?.hull_into(&mut hull);
            }
            Ok(())
        })?;
        Ok(hull)
    }

    fn bound<T>(
        &self,
        frame: &ValidFrame,
        earlier: &[&[Image]],
        precision: Precision,
        product: Product,
        work: impl FnOnce(&Bounder) -> Result<T, ReferenceError>,
    ) -> Result<T, ReferenceError> {
        let ([known] | [known, _]) = earlier else {
            return Err(ReferenceError::Misuse("earlier targets are one list or two".into()));
        };
        if let [_, greatest] = earlier {
            self.next_pass(frame, greatest)?;
        }
        let (pass, mut depths) = (self.next_pass(frame, known)?, Vec::new());
        // Not every API can read a depth buffer back, so its bounds stand in for the device's own.
        for (texture, index) in self.depths_read(frame, known.len()) {
            let earlier: Vec<_> = earlier.iter().map(|images| &images[..index]).collect();
            let hull = self.hull(frame, &earlier, precision, Product::Depth)?;
            depths.push((texture, Depths::new(hull.into())));
        }
        let (programs, samples) = (self.bounds()?, precision.sample_positions);
        let context = self.context(frame, pass, earlier, &depths, programs, samples);
        work(&Bounder::new(&Context { product, ..context }, precision)?)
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
        programs: &'b Programs,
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
