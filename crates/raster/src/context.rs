//! Everything that one pass reads, and what a draw binds from it.

use proofmark_scene::limits::MAX_BIND_GROUPS;
use proofmark_scene::*;
use proofmark_shader::Slot;

use crate::geometry::SUBPIXELS;
use crate::program::{Linked, Program};
use crate::texture::{Depths, Texels, TextureStore};
use proofmark_simd::*;

/// The standard positions of four samples, in sixteenths of a pixel.
pub const STANDARD_SAMPLES: [[u8; 2]; 4] = [[6, 2], [14, 6], [2, 10], [10, 14]];

/// One pass of one frame.
pub struct Context<'a> {
    pub resources: &'a ValidResources,
    pub frame: &'a Frame,
    pub pass: &'a Pass,
    pub target: Output,
    /// Where a pixel's samples lie, in subpixels from its corner.
    pub samples: Vec<[i32; 2]>,
    /// On each axis, the least and the greatest of those.
    pub sample_extent: [[i32; 2]; 2],
    pub programs: &'a [Linked],
    /// Vertices are snapped to multiples of this many subpixels, a power of two.
    pub snap: i32,
    pub instruction_set: InstructionSet,
    /// The targets of the passes before this one: one list if they are known, or else a list of
    /// their least and one of their greatest colours.
    pub earlier: &'a [&'a [Image]],
    pub fixed_textures: &'a TextureStore,
    pub rendered_textures: TextureStore,
    /// The depth buffers of earlier passes that this one may read.
    pub depths: &'a [KeptDepths],
    pub product: Product,
}

/// A pass's depth buffer, under its target.
pub type KeptDepths = (TextureId, Depths);

/// What a pass's envelope is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Color,
    /// Its depth buffer, with the bits of a float in the place of each colour.
    Depth,
}

/// The positions of `count` samples in subpixels, where four lie at `four`.
pub fn sample_offsets(count: u32, four: [[u8; 2]; 4]) -> Vec<[i32; 2]> {
    let sixteenths = if count == 4 { &four[..] } else { &[[8, 8]] };
    sixteenths.iter().map(|at| at.map(|at| i32::from(at.min(15)) * SUBPIXELS / 16)).collect()
}

/// [`Context::sample_extent`].
pub fn extent(samples: &[[i32; 2]]) -> [[i32; 2]; 2] {
    let widen = |axis: usize| {
        move |[low, high]: [i32; 2], at: &[i32; 2]| [low.min(at[axis]), high.max(at[axis])]
    };
    [0, 1].map(|axis| samples.iter().fold([SUBPIXELS, 0], widen(axis)))
}

impl<'a> Context<'a> {
    pub fn buffer(&self, id: BufferId) -> &[u8] {
        match &self.resources[id].contents {
            BufferContents::Fixed(bytes) => bytes,
            BufferContents::PerFrame { .. } => {
                let upload = self.frame.uploads.iter().find(|upload| upload.buffer == id);
                &upload.expect("a valid frame fills every per-frame buffer").bytes
            }
        }
    }

    fn texels(&self, texture: TextureId, sampler: Sampler) -> &Texels {
        match &self.resources[texture].contents {
            TextureContents::Fixed(layers) => {
                self.fixed_textures.get(self.resources, texture, sampler, 1, |_, layer, level| {
                    &layers[layer as usize][level as usize]
                })
            }
            TextureContents::Rendered => {
                let planes = self.earlier.len();
                self.rendered_textures.get(
                    self.resources,
                    texture,
                    sampler,
                    planes,
                    |plane, layer, _| {
                        let target = Target::Texture { texture, layer };
                        let pass = self.frame.passes.iter().position(|pass| pass.target == target);
                        &self.earlier[plane]
                            [pass.expect("a valid frame draws a texture before it reads it")]
                    },
                )
            }
        }
    }

    pub fn pipeline(&self, draw: &Draw) -> &'a Pipeline {
        &self.resources[draw.pipeline]
    }

    pub fn linked(&self, draw: &Draw) -> &'a Linked {
        &self.programs[draw.pipeline.index()]
    }
}

/// The buffers and textures that a program reads in the current draw.
#[derive(Default)]
pub struct Bindings<'a> {
    uniforms: Vec<&'a [u8]>,
    pub textures: Vec<(&'a Texels, Sampler)>,
    groups: Option<[Option<BoundGroup>; MAX_BIND_GROUPS]>,
}

impl<'a> Bindings<'a> {
    /// Whether `program` reads the same in `draw` as now.
    pub fn suit(&self, program: &Program, draw: &Draw) -> bool {
        let textures =
            program.textures.iter().flat_map(|(texture, sampler)| sampler.iter().chain([texture]));
        let mut groups = program.uniforms.iter().chain(textures).map(|slot| slot.group as usize);
        self.groups.is_some_and(|bound| groups.all(|group| bound[group] == draw.bind_groups[group]))
    }

    pub fn bind(&mut self, context: &'a Context<'a>, program: &Program, draw: &Draw) {
        let resources = context.resources;
        let bound = |slot: Slot| {
            let bound =
                draw.bind_groups[slot.group as usize].expect("a valid draw binds its groups");
            let (group, index) = (&resources[bound.group], slot.binding as usize);
            let dynamic = matches!(
                resources[group.layout].entries[index],
                BindingType::Uniform { dynamic: true, .. }
            );
            (group.entries[index], if dynamic { bound.offset as usize } else { 0 })
        };
        self.groups = Some(draw.bind_groups);
        self.uniforms.clear();
        self.textures.clear();
        for &slot in &program.uniforms {
            let (Binding::Uniform(buffer) | Binding::Storage(buffer), offset) = bound(slot) else {
                unreachable!("validated")
            };
            self.uniforms.push(&context.buffer(buffer)[offset..]);
        }
        for &(texture, sampler) in &program.textures {
            let sampler = match sampler.map(bound) {
                Some((Binding::Sampler(sampler), _)) => resources[sampler],
                _ => Sampler::default(),
            };
            let texels = match bound(texture).0 {
                Binding::Texture(texture) => context.texels(texture, sampler),
                Binding::Depth(texture) => {
                    let kept = context.depths.iter().find(|(id, _)| *id == texture);
                    kept.expect("every depth that a pass binds is found first").1.texels(sampler)
                }
                _ => unreachable!("validated"),
            };
            self.textures.push((texels, sampler));
        }
    }

    /// The length of a buffer, as the bits of a float.
    pub fn bytes(&self, buffer: u8) -> f32 {
        f32::from_bits(self.uniforms[buffer as usize].len() as u32)
    }

    /// Four bytes of a buffer, at `offset` plus each lane's `dynamic`. Lanes that are not
    /// executing may ask for any offset.
    #[inline(always)]
    pub fn uniform<S: Simd>(&self, buffer: u8, offset: u32, dynamic: Floats<S>) -> Floats<S> {
        let (words, at) =
            (self.uniforms[buffer as usize].as_chunks().0, dynamic.to_bits() + offset);
        let word = |lane: usize| {
            words.get(at[lane] as usize / 4).map_or(0.0, |&bytes| f32::from_ne_bytes(bytes))
        };
        if at.simd_eq(at[0]).all_true() {
            floats(at.simd, word(0))
        } else {
            Floats::from_fn(at.simd, word)
        }
    }
}

/// One machine per pipeline, each made when a draw first needs it.
pub struct PerPipeline<M>(Vec<Option<M>>);

impl<M> PerPipeline<M> {
    pub fn new(context: &Context) -> Self {
        Self(context.programs.iter().map(|_| None).collect())
    }

    #[inline(always)]
    pub fn get(&mut self, draw: &Draw, make: impl FnOnce() -> M) -> &mut M {
        self.0[draw.pipeline.index()].get_or_insert_with(make)
    }
}

/// The machine of a draw for which one has been made.
impl<M> std::ops::Index<&Draw> for PerPipeline<M> {
    type Output = M;

    #[inline(always)]
    fn index(&self, draw: &Draw) -> &M {
        self.0[draw.pipeline.index()].as_ref().expect("a draw is bound before it is shaded")
    }
}

impl<M> std::ops::IndexMut<&Draw> for PerPipeline<M> {
    #[inline(always)]
    fn index_mut(&mut self, draw: &Draw) -> &mut M {
        self.0[draw.pipeline.index()].as_mut().expect("a draw is bound before it is shaded")
    }
}
