//! The textures that a model's materials name.

use std::collections::{HashMap, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};
use proofmark_scene::*;

use super::read::{self, Budget};
use crate::Message;
use crate::assets::{NORMAL_FORMAT, normal_texel};
use crate::obj::{Material, TextureMap};
use crate::scenes::parts::mipped;

/// In a height map, white stands this share of the map's width above black.
const RELIEF: f32 = 0.01;

/// What a map holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Color,
    Normal,
}

/// The colour, gloss and relief maps of a material.
pub fn of(material: &Material) -> [(Option<&TextureMap>, Role); 3] {
    [
        (material.color_map.as_ref(), Role::Color),
        (material.specular_map.as_ref(), Role::Color),
        (material.normal_map.as_ref().or(material.bump_map.as_ref()), Role::Normal),
    ]
}

/// What makes a texture: a file, its role and the bits of the bump scale.
type Key = (PathBuf, Role, u32);

fn key(model: &Path, map: &TextureMap, role: Role) -> Key {
    (read::beside(&read::beside(model, &map.library), &map.path), role, map.bump_scale.to_bits())
}

fn unreadable(map: &TextureMap, error: &io::Error) -> Message {
    let text = format!("cannot read the texture {:?}: {error}", map.path);
    Message::new(&map.library, map.line, text)
}

/// Loads each map of one model once.
pub struct Maps<'a> {
    model: &'a Path,
    loaded: HashMap<Key, Option<TextureId>>,
    pub warnings: Vec<Message>,
}

impl<'a> Maps<'a> {
    /// Fails if the maps of `materials` are past a limit.
    pub fn new(model: &'a Path, materials: &[Material]) -> Result<Self, Message> {
        let (mut budget, mut counted) = (Budget::default(), HashSet::new());
        for (map, role) in materials.iter().flat_map(of) {
            let Some(map) = map else { continue };
            let key = key(model, map, role);
            if counted.insert(key.clone())
                && let Err(error) = budget.spend_on(&key.0)
                && error.kind() == ErrorKind::FileTooLarge
            {
                return Err(unreadable(map, &error));
            }
        }
        Ok(Self { model, loaded: HashMap::new(), warnings: Vec::new() })
    }

    /// A map that cannot be read gives a warning and `None`.
    pub fn load(
        &mut self,
        resources: &mut Resources,
        map: &TextureMap,
        role: Role,
    ) -> Option<TextureId> {
        *self.loaded.entry(key(self.model, map, role)).or_insert_with_key(|(path, ..)| {
            let image =
                read::image(path).map_err(|e| self.warnings.push(unreadable(map, &e))).ok()?;
            Some(match role {
                Role::Color => mipped(resources, &map.path, Format::Rgba8Unorm, image),
                Role::Normal => {
                    let label = format!("normals of {}", map.path);
                    mipped(resources, &label, NORMAL_FORMAT, normals(&image, map))
                }
            })
        })
    }
}

/// Exporters put both height maps and normal maps under `bump`. A normal map is mostly blue, with
/// green pointing up the image.
fn normals(image: &Image, map: &TextureMap) -> Image {
    let is_blue = |&&[red, green, blue, _]: &&[u8; 4]| blue > red.max(green).saturating_add(32);
    let is_normal_map = 2 * image.pixels.iter().filter(is_blue).count() > image.pixels.len();
    let Size { width, height } = image.size;
    let texel = |x: u32, y: u32| {
        Vec4::from(image.at(x % width, y % height).map(f32::from)).truncate() / 255.0
    };
    let rise = |x: u32, y: u32| texel(x, y).element_sum() / 3.0 * RELIEF * width as f32;
    Image::from_fn(image.size, |x, y| {
        let normal = if is_normal_map {
            texel(x, y) * 2.0 - 1.0
        } else {
            Vec3::new(
                rise(x + width - 1, y) - rise(x + 1, y),
                rise(x, y + 1) - rise(x, y + height - 1),
                2.0,
            )
        };
        normal_texel(
            (normal * Vec3::new(map.bump_scale, map.bump_scale, 1.0)).normalize_or(Vec3::Z),
        )
    })
}
