//! The statements of an OBJ file.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec2, Vec3};
use proofmark_scene::limits::MAX_TRIANGLES;

use super::text::{self, first_word, numbers, quoted};
use super::{
    MAX_FACE_CORNERS, MAX_GROUPS, MAX_LIBRARIES, MAX_MATERIALS, MAX_NAME_BYTES, MAX_VERTICES,
    Message,
};

/// The most kinds of skipped statement that get a note each.
const MAX_NOTES: usize = 20;

/// An OBJ file's contents, with every index checked and counted from 0.
#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<DVec3>,
    /// By position; it ends after the last one that has a colour.
    pub colors: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    /// Unit vectors, or zero where the file's has no direction.
    pub normals: Vec<Vec3>,
    /// The corners of all faces, in order.
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    pub runs: Vec<FaceGroup>,
    /// The materials that faces use, with the line that first names each. Faces before any
    /// `usemtl` have the empty name.
    pub materials: Vec<(String, u32)>,
    /// Paths, with the line that first names each.
    pub libraries: Vec<(String, u32)>,
    pub notes: Vec<Message>,
}

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

pub struct Face {
    pub corners: u32,
    /// 0 for none.
    pub smoothing: u32,
}

/// Consecutive faces with one name and material.
pub struct FaceGroup {
    pub name: String,
    pub material: usize,
    pub faces: usize,
}

#[derive(Default)]
struct Parser {
    geometry: Geometry,
    object: String,
    group: String,
    material: (String, u32),
    /// Whether the last run still has the current names.
    run_is_current: bool,
    /// The length of the names of all runs, each of which has a copy of its own.
    name_bytes: usize,
    smoothing: u32,
    material_indices: HashMap<String, usize>,
    libraries: HashSet<String>,
    /// Each skipped keyword, with its first line and its count.
    skipped: Vec<(String, u32, u32)>,
}

pub fn parse(file: &str, bytes: &[u8]) -> Result<Geometry, Message> {
    let mut parser = Parser::default();
    text::statements(file, bytes, |line, keyword, rest| parser.statement(line, keyword, rest))?;
    let Parser { mut geometry, skipped, .. } = parser;
    for (keyword, line, count) in skipped {
        let what = match keyword.as_str() {
            "l" => "lines".into(),
            "p" => "points".into(),
            "f" => "faces with under three corners".into(),
            other => format!("{} statements", quoted(other)),
        };
        geometry.notes.push(Message::new(file, line, format!("{what} are skipped ({count})")));
    }
    // Some scanners write colours from 0 to 255.
    let brightest = geometry.colors.iter().fold(0.0, |max, color| color.max_element().max(max));
    let full = if brightest > 2.0 { 255.0 } else { 1.0 };
    for color in &mut geometry.colors {
        *color =
            if color.is_nan() { Vec3::ONE } else { (*color / full).clamp(Vec3::ZERO, Vec3::ONE) };
    }
    Ok(geometry)
}

fn within(count: usize, limit: usize, what: &str) -> Result<(), String> {
    if count > limit {
        Err(format!("the model is past the limit of {limit} {what}"))
    } else {
        Ok(())
    }
}

/// `vertices` counts the positions, the texture coordinates and the normals.
pub fn check_size(vertices: [usize; 3], triangles: usize) -> Result<(), String> {
    within(vertices.into_iter().fold(0, usize::max), MAX_VERTICES, "vertices")?;
    within(triangles, MAX_TRIANGLES as usize, "triangles")
}

impl Parser {
    fn statement(&mut self, line: u32, keyword: &str, rest: &str) -> Result<(), String> {
        match keyword {
            "v" => self.position(rest)?,
            "vt" => match numbers(rest)? {
                (_, 0) => return Err("a texture coordinate needs 1 to 3 numbers".into()),
                ([u, v, _], _) => self.geometry.uvs.push(Vec2::new(u as f32, v as f32)),
            },
            "vn" => match numbers(rest)? {
                (xyz, 3) => {
                    self.geometry.normals.push(DVec3::from(xyz).normalize_or_zero().as_vec3())
                }
                _ => return Err("a normal needs 3 numbers".into()),
            },
            "f" => self.face(line, rest)?,
            "s" => {
                self.smoothing = match rest.to_ascii_lowercase().as_str() {
                    "" | "off" => 0,
                    "on" => 1,
                    word => word.parse().map_err(|_| {
                        format!("expected a smoothing group or `off`, found {}", quoted(word))
                    })?,
                }
            }
            "o" => {
                (self.object, self.group) = (rest.into(), String::new());
                self.run_is_current = false;
            }
            "g" => (self.group, self.run_is_current) = (rest.into(), false),
            "usemtl" => (self.material, self.run_is_current) = ((rest.into(), line), false),
            "mtllib" => self.libraries(line, rest),
            _ => self.skip(line, keyword),
        }
        self.check_limits()
    }

    fn check_limits(&self) -> Result<(), String> {
        let Geometry {
            positions, uvs, normals, corners, faces, runs, materials, libraries, ..
        } = &self.geometry;
        check_size([positions.len(), uvs.len(), normals.len()], corners.len() - 2 * faces.len())?;
        within(runs.len(), MAX_GROUPS, "groups")?;
        within(materials.len(), MAX_MATERIALS, "materials")?;
        within(libraries.len(), MAX_LIBRARIES, "material libraries")?;
        within(self.name_bytes, MAX_NAME_BYTES, "bytes in the names of its groups")
    }

    fn position(&mut self, rest: &str) -> Result<(), String> {
        let Geometry { positions, colors, .. } = &mut self.geometry;
        let ([x, y, z, red, green, blue, _alpha], count) = numbers(rest)?;
        match count {
            // A fourth number is a weight, which only curves use.
            3 | 4 => {}
            6 | 7 => {
                // NaN marks those without a colour until the file's scale is known.
                colors.resize(positions.len(), Vec3::NAN);
                colors.push(DVec3::new(red, green, blue).as_vec3());
            }
            _ => return Err(format!("a vertex needs 3 numbers, or 6 with a colour, not {count}")),
        }
        positions.push(DVec3::new(x, y, z));
        Ok(())
    }

    fn face(&mut self, line: u32, rest: &str) -> Result<(), String> {
        let Geometry { positions, uvs, normals, corners, .. } = &mut self.geometry;
        let start = corners.len();
        for word in rest.split_ascii_whitespace() {
            if corners.len() - start == MAX_FACE_CORNERS {
                return Err(format!("the face is past the limit of {MAX_FACE_CORNERS} corners"));
            }
            let mut parts = word.splitn(3, '/');
            let position = index(parts.next().unwrap_or_default(), positions.len(), "vertex")?;
            let mut optional = |count, what| {
                let part = parts.next().filter(|part| !part.is_empty());
                part.map(|part| index(part, count, what)).transpose()
            };
            let uv = optional(uvs.len(), "texture coordinate")?;
            let normal = optional(normals.len(), "normal")?;
            let normal = normal.filter(|&normal| normals[normal as usize] != Vec3::ZERO);
            corners.push(Corner { position, uv, normal });
        }
        let count = corners.len() - start;
        if count < 3 {
            corners.truncate(start);
            self.skip(line, "f");
            return Ok(());
        }
        self.geometry.faces.push(Face { corners: count as u32, smoothing: self.smoothing });
        if !std::mem::replace(&mut self.run_is_current, true) {
            self.start_run();
        }
        if let Some(run) = self.geometry.runs.last_mut() {
            run.faces += 1;
        }
        Ok(())
    }

    fn start_run(&mut self) {
        let Geometry { runs, materials, .. } = &mut self.geometry;
        let name = match (self.object.as_str(), self.group.as_str()) {
            ("", "") => "default".into(),
            (name, "") | ("", name) => name.into(),
            (object, group) if object == group => object.into(),
            (object, group) => format!("{object}/{group}"),
        };
        self.name_bytes += self.object.len() + self.group.len() + self.material.0.len();
        let material = *self.material_indices.entry(self.material.0.clone()).or_insert_with(|| {
            materials.push(self.material.clone());
            materials.len() - 1
        });
        if runs.last().is_none_or(|run| (&run.name, run.material) != (&name, material)) {
            runs.push(FaceGroup { name, material, faces: 0 });
        }
    }

    /// Blanks both separate names and occur within them, so a name runs up to its `.mtl`.
    fn libraries(&mut self, line: u32, list: &str) {
        let (mut from_name, mut rest) = (list, list);
        while !rest.is_empty() && self.libraries.len() <= MAX_LIBRARIES {
            let word;
            (word, rest) = first_word(rest);
            if rest.is_empty() || text::path(word).to_ascii_lowercase().ends_with(".mtl") {
                let path = text::path(from_name[..from_name.len() - rest.len()].trim_ascii_end());
                if self.libraries.insert(path.clone()) {
                    self.geometry.libraries.push((path, line));
                }
                from_name = rest;
            }
        }
    }

    fn skip(&mut self, line: u32, keyword: &str) {
        if let Some((.., count)) = self.skipped.iter_mut().find(|(seen, ..)| seen == keyword) {
            *count += 1;
        } else if self.skipped.len() < MAX_NOTES {
            self.skipped.push((keyword.into(), line, 1));
        }
    }
}

/// Resolves an index that counts from 1, or back from -1, among the `count` items so far.
fn index(word: &str, count: usize, what: &str) -> Result<u32, String> {
    let written: i64 =
        word.parse().map_err(|_| format!("expected a {what} index, found {}", quoted(word)))?;
    let index = if written < 0 { count as i64 + written } else { written - 1 };
    if (0..count as i64).contains(&index) {
        Ok(index as u32)
    } else {
        Err(format!("{what} {written} does not exist: {count} are defined so far, counted from 1"))
    }
}
