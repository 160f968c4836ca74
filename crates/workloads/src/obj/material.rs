//! The statements of an MTL file.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use super::Message;
use super::text::{self, first_word, number, numbers, quoted};

/// How a surface reflects light.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// From `newmtl`; empty for faces that name no material.
    pub name: String,
    /// `Ka`.
    pub ambient: Vec3,
    /// `Kd`.
    pub diffuse: Vec3,
    /// `Ks`.
    pub specular: Vec3,
    /// `Ke`.
    pub emissive: Vec3,
    /// `Ns`.
    pub exponent: f32,
    /// `d`, or 1 less `Tr`.
    pub opacity: f32,
    /// `map_Kd`.
    pub color_map: Option<TextureMap>,
    /// `map_Ks`.
    pub specular_map: Option<TextureMap>,
    /// `bump` or `map_Bump`.
    pub bump_map: Option<TextureMap>,
    /// `norm`.
    pub normal_map: Option<TextureMap>,
}

impl Material {
    /// Matt grey.
    pub(super) fn named(name: String) -> Self {
        Self {
            name,
            ambient: Vec3::splat(0.2),
            diffuse: Vec3::splat(0.8),
            specular: Vec3::ZERO,
            emissive: Vec3::ZERO,
            exponent: 1.0,
            opacity: 1.0,
            color_map: None,
            specular_map: None,
            bump_map: None,
            normal_map: None,
        }
    }
}

/// An image that a material names.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureMap {
    /// The library that names it, as the model gave that. `path` is relative to its folder.
    pub library: String,
    /// The line in the library.
    pub line: u32,
    /// With `/` between folders.
    pub path: String,
    /// `-s`: multiplies texture coordinates.
    pub scale: Vec2,
    /// `-o`: is added to them.
    pub offset: Vec2,
    /// `-bm`: multiplies a bump map's heights.
    pub bump_scale: f32,
    /// `-clamp`: the image does not repeat.
    pub clamp: bool,
}

/// Puts the materials of the library `file` under their names in `wanted`, and drops those that it
/// has no key for. Statements that [`Material`] has no place for are ignored.
pub(super) fn parse(
    file: &str,
    bytes: &[u8],
    wanted: &mut HashMap<String, Option<Material>>,
    warnings: &mut Vec<Message>,
) -> Result<(), Message> {
    let mut keep = |material: Option<Material>| {
        if let Some(place) = material.as_ref().and_then(|it| wanted.get_mut(&it.name)) {
            *place = material;
        }
    };
    let (mut current, mut first_not_rgb) = (None, None);
    text::statements(file, bytes, |line, keyword, rest| {
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            keep(current.replace(Material::named(rest.into())));
        }
        let Some(material) = &mut current else { return Ok(()) };
        let scalar = || number(rest.trim_start_matches("-halo").trim_ascii()).map(|n| n as f32);
        let map = || texture_map(file, line, rest);
        match keyword.as_str() {
            "ka" | "kd" | "ks" | "ke" if matches!(first_word(rest).0, "spectral" | "xyz") => {
                first_not_rgb.get_or_insert(line);
            }
            "ka" => material.ambient = color(rest)?,
            "kd" => material.diffuse = color(rest)?,
            "ks" => material.specular = color(rest)?,
            "ke" => material.emissive = color(rest)?,
            "ns" => material.exponent = scalar()?,
            "d" => material.opacity = scalar()?,
            "tr" => material.opacity = 1.0 - scalar()?,
            "map_kd" => material.color_map = map()?,
            "map_ks" => material.specular_map = map()?,
            "bump" | "map_bump" => material.bump_map = map()?,
            "norm" => material.normal_map = map()?,
            _ => {}
        }
        Ok(())
    })?;
    keep(current);
    warnings
        .extend(first_not_rgb.map(|line| Message::new(file, line, "only RGB colours are read")));
    Ok(())
}

fn color(text: &str) -> Result<Vec3, String> {
    match numbers(text)? {
        ([grey, _, _, _], 1) => Ok(Vec3::splat(grey as f32)),
        ([red, green, blue, _alpha], 3 | 4) => Ok(DVec3::new(red, green, blue).as_vec3()),
        (_, count) => Err(format!("a colour needs 1 or 3 numbers, not {count}")),
    }
}

/// Options, then a path that may hold blanks. Some exporters write the keyword alone for no map.
fn texture_map(library: &str, line: u32, mut rest: &str) -> Result<Option<TextureMap>, String> {
    let (mut scale, mut offset, mut bump_scale, mut clamp) = (Vec2::ONE, Vec2::ZERO, 1.0, false);
    while rest.starts_with('-') {
        let option;
        (option, rest) = first_word(rest);
        match option {
            "-s" => scale = take_numbers(option, &mut rest, 3, 1.0)?,
            "-o" => offset = take_numbers(option, &mut rest, 3, 0.0)?,
            "-bm" => bump_scale = take_numbers(option, &mut rest, 1, 0.0)?.x,
            "-t" => _ = take_numbers(option, &mut rest, 3, 0.0)?,
            "-mm" => _ = take_numbers(option, &mut rest, 2, 0.0)?,
            "-clamp" | "-blendu" | "-blendv" | "-boost" | "-cc" | "-colorspace" | "-imfchan"
            | "-texres" | "-type" => {
                let value;
                (value, rest) = first_word(rest);
                clamp |= (option, value) == ("-clamp", "on");
            }
            _ => return Err(format!("unknown map option {}", quoted(option))),
        }
    }
    let (library, path) = (library.into(), text::path(rest));
    let map = TextureMap { library, line, path, scale, offset, bump_scale, clamp };
    Ok((!rest.is_empty()).then_some(map))
}

/// Takes 1 to `most` numbers off `rest`, and gives the first two.
fn take_numbers(option: &str, rest: &mut &str, most: usize, default: f32) -> Result<Vec2, String> {
    let mut values = [default; 3];
    for (taken, slot) in values[..most].iter_mut().enumerate() {
        let (word, after) = first_word(rest);
        match number(word) {
            Ok(value) => (*slot, *rest) = (value as f32, after),
            Err(error) if taken == 0 => return Err(format!("after {option}, {error}")),
            Err(_) => break,
        }
    }
    Ok(Vec2::from_slice(&values))
}
