//! Single passes of a frame, each from given targets of the passes before it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use proofmark_scene::{Binding, Image, TextureId, ValidFrame};

use crate::context::{Context, KeptDepths, Product, extent, sample_offsets};
use crate::program::{Action, Construct, Instruction, Op, Purpose};
use crate::reference::{Programs, blank, empty};
use crate::texture::Depths;
use crate::{Bounder, Choices, Explore, Precision, Reference, ReferenceError, Survey, envelope};

/// The most pixels whose outcomes are held at once on the way to a hull.
const PIXELS_AT_ONCE: u32 = 1 << 20;

/// How a pass is run: by some programs and, if they give bounds, at a precision.
type Manner<'m> = (&'m Programs, Option<Precision>);

/// A pass, and the manner in which its depths were worked out.
type DepthKey = (usize, Purpose, Option<Precision>);

/// A frame, with what the targets of its passes hold. Given a backend's own targets, each pass is
/// held to account alone, and errors do not pile up between passes.
pub struct Replay<'a> {
    reference: &'a Reference<'a>,
    frame: &'a ValidFrame,
    /// One list of targets if they are known, or else their least colours and their greatest.
    targets: Vec<Cow<'a, [Image]>>,
    /// For each texture whose depth may be read, the pass that draws it.
    depth_passes: HashMap<TextureId, usize>,
    /// Not every API can read a depth buffer back, so the reference works each out, once.
    depths: RefCell<HashMap<DepthKey, KeptDepths>>,
}

impl<'a> Replay<'a> {
    /// `targets` are those of the frame's first passes, or of all.
    pub fn new(
        reference: &'a Reference<'a>,
        frame: &'a ValidFrame,
        targets: &'a [Image],
    ) -> Result<Self, ReferenceError> {
        reference.admit(frame)?;
        let fit = frame.passes.iter().zip(targets).all(|(pass, image)| {
            image.size == reference.resources.attachment(pass.target).size
                && image.pixels.len() == image.size.pixels()
        });
        if !fit || targets.len() > frame.passes.len() {
            return Err(ReferenceError::Misuse(
                "the images are not the size of the frame's targets".into(),
            ));
        }
        let passes = frame.passes.iter().enumerate();
        let depth_passes =
            passes.filter_map(|(index, pass)| Some((reference.kept_depth(pass)?, index))).collect();
        Ok(Self {
            reference,
            frame,
            targets: vec![targets.into()],
            depth_passes,
            depths: RefCell::default(),
        })
    }

    /// For bounding the output of a frame whose earlier targets are unknown. Each may hold anything
    /// within its own envelope, which is looser.
    pub fn within_bounds(
        reference: &'a Reference<'a>,
        frame: &'a ValidFrame,
        precision: Precision,
    ) -> Result<Self, ReferenceError> {
        let mut replay =
            Self { targets: vec![Cow::default(); 2], ..Self::new(reference, frame, &[])? };
        let programs = reference.programs(Purpose::Bounds)?;
        for pass in 0..frame.passes.len() - 1 {
            let hull = replay
                .run(pass, (&programs, Some(precision)), |context| hull(context, precision))?;
            replay.targets.iter_mut().zip(hull).for_each(|(list, image)| list.to_mut().push(image));
        }
        Ok(replay)
    }

    /// The nominal image of a pass.
    pub fn render(&self, pass: usize) -> Result<Image, ReferenceError> {
        self.paint(pass, &self.reference.nominal)
    }

    /// The same, as an implementation with other `choices` draws it.
    pub fn render_with(&self, pass: usize, choices: Choices) -> Result<Image, ReferenceError> {
        self.paint(pass, &*self.reference.programs(Purpose::Values(choices))?)
    }

    fn paint(&self, pass: usize, programs: &Programs) -> Result<Image, ReferenceError> {
        let mut image = empty();
        self.run(pass, (programs, None), |context| {
            self.reference.paint(&context, &mut image, [None, None])
        })?;
        Ok(image)
    }

    /// The nominal image of a pass, with where each pixel comes from.
    pub fn survey(&self, pass: usize) -> Result<Survey, ReferenceError> {
        let mut survey = self.run(pass, (&self.reference.nominal, None), |context| {
            let used: HashSet<_> =
                context.pass.draws.iter().map(|draw| draw.pipeline.index()).collect();
            let fragments = || used.iter().map(|&pipeline| &context.programs[pipeline].fragment);
            let has = |test: fn(&Instruction) -> bool| {
                fragments().any(|program| program.body.iter().chain(&program.prologue).any(test))
            };
            let (size, flags) = (context.target.size, fragments().any(|it| it.undefined.is_some()));
            let (mut image, mut draws, mut undefined) =
                (empty(), blank(size), flags.then(|| blank(size)));
            self.reference.paint(&context, &mut image, [Some(&mut draws), undefined.as_mut()])?;
            Ok(Survey {
                image: image.into(),
                clear: envelope::clear_color(&context),
                shown: Vec::new(),
                derivatives_and_mip_levels: [
                    has(|step| step.site.construct() == Construct::Derivative),
                    has(|step| step.action == Action::Op(Op::MipLevel)),
                ],
                draws,
                undefined,
            })
        })?;
        if survey.flagged().next().is_none() {
            return Ok(survey);
        }
        // Other results may keep a loop from ending, and then nothing is shown.
        let choices = Choices { other_undefined_results: true, ..Choices::default() };
        if let Ok(other) = self.render_with(pass, choices) {
            let is_own = |draw: usize| {
                let pipeline = self.frame.passes[pass].draws[draw].pipeline;
                self.reference.resources[pipeline].blend.is_none()
                    && self.reference.nominal.linked[pipeline.index()].fragment.undefined.is_some()
            };
            let shows = |&(pixel, _): &(u32, _)| {
                let pixel = pixel as usize;
                other.pixels[pixel] != survey.image.pixels[pixel]
                    && survey.draw(pixel).is_some_and(is_own)
            };
            survey.shown = survey.flagged().filter(shows).collect();
        }
        Ok(survey)
    }

    /// Gives `work` a [`Bounder`] of a pass.
    pub fn with_bounder<T>(
        &self,
        pass: usize,
        precision: Precision,
        work: impl FnOnce(&Bounder) -> Result<T, ReferenceError>,
    ) -> Result<T, ReferenceError> {
        let programs = self.reference.programs(Purpose::Bounds)?;
        self.run(pass, (&programs, Some(precision)), |context| {
            work(&Bounder::new(&context, precision)?)
        })
    }

    /// Gives `work` the context of a pass, once every depth buffer that it rests on is known.
    fn run<T>(
        &self,
        pass: usize,
        manner @ (programs, precision): Manner,
        work: impl FnOnce(Context) -> Result<T, ReferenceError>,
    ) -> Result<T, ReferenceError> {
        if pass >= self.frame.passes.len() || pass > self.targets[0].len() {
            return Err(ReferenceError::Misuse("the images are not those before a pass".into()));
        }
        let key = |pass: usize| (pass, programs.purpose, precision);
        let (mut missing, mut pending) = (BTreeSet::new(), self.depths_read(pass));
        while let Some(earlier) = pending.pop() {
            if !self.depths.borrow().contains_key(&key(earlier)) && missing.insert(earlier) {
                pending.extend(self.depths_read(earlier));
            }
        }
        for earlier in missing {
            let depths =
                self.in_context(earlier, manner, |context| self.depths_of(context, precision))?;
            self.depths.borrow_mut().insert(key(earlier), depths);
        }
        self.in_context(pass, manner, work)
    }

    fn in_context<T>(
        &self,
        pass: usize,
        (programs, precision): Manner,
        work: impl FnOnce(Context) -> T,
    ) -> T {
        let known = |earlier| self.depths.borrow()[&(earlier, programs.purpose, precision)].clone();
        let depths: Vec<_> = self.depths_read(pass).into_iter().map(known).collect();
        let earlier: Vec<_> = self.targets.iter().map(|list| &list[..pass]).collect();
        let mut context = self.reference.context(
            self.frame,
            &self.frame.passes[pass],
            &earlier,
            &depths,
            programs,
        );
        if let Some(precision) = precision {
            context.samples = sample_offsets(context.target.samples, precision.sample_positions);
            context.sample_extent = extent(&context.samples);
        }
        work(context)
    }

    /// The depth buffer of a pass that keeps it, or the bounds on it.
    fn depths_of(
        &self,
        context: Context,
        precision: Option<Precision>,
    ) -> Result<KeptDepths, ReferenceError> {
        let depths = match precision {
            Some(precision) => {
                let texture = self.reference.kept_depth(context.pass);
                let hull = hull(Context { product: Product::Depth, ..context }, precision)?;
                texture.map(|texture| (texture, Depths::new(hull.into()).into()))
            }
            None => self.reference.paint(&context, &mut empty(), [None, None])?,
        };
        Ok(depths.expect("a pass whose depth is read keeps it"))
    }

    /// The passes whose depth buffers a pass reads.
    fn depths_read(&self, pass: usize) -> Vec<usize> {
        let read = self.frame.passes[pass].bindings(self.reference.resources).filter_map(|bound| {
            let Binding::Depth(texture) = bound else { return None };
            self.depth_passes.get(&texture).copied().filter(|&earlier| earlier < pass)
        });
        read.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// The least and the greatest that each pixel of a pass may be.
fn hull(context: Context, precision: Precision) -> Result<[Image; 2], ReferenceError> {
    let (bounder, size) = (Bounder::new(&context, precision)?, context.target.size);
    let (pixels, mut hull) = (size.pixels() as u32, [blank(size), blank(size)]);
    for first in (0..pixels).step_by(PIXELS_AT_ONCE as usize) {
        bounder
            .bound(first..pixels.min(first + PIXELS_AT_ONCE), Explore::All)?
            .hull_into(&mut hull);
    }
    Ok(hull)
}
