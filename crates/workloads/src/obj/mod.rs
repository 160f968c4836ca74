//! A reader of Wavefront OBJ models and their MTL materials.
//!
//! `text` splits either format into statements, `geometry` and `material` interpret them, and
//! `mesh` turns polygons into indexed triangles. The reader opens no file itself.

pub(crate) mod census;
mod geometry;
mod material;
mod mesh;
mod text;

use std::io;
use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};
use proofmark_scene::{StepMode, VertexFormat, VertexLayout};

use crate::Message;
pub use material::{Material, TextureMap};

/// The longest OBJ file. It also keeps every count within a `u32`.
pub const MAX_FILE_BYTES: usize = 1 << 30;
/// The longest MTL file that a scene opens.
pub const MAX_LIBRARY_BYTES: usize = 16 << 20;
/// The most corners of one face.
pub const MAX_FACE_CORNERS: usize = 10_000;
/// The most positions, texture coordinates or normals, each counted apart.
pub const MAX_VERTICES: usize = 30_000_000;
/// The most runs of faces with one name and material. Each is a draw.
pub const MAX_GROUPS: usize = 1_000_000;
/// The most bytes in the names of all those runs and of their materials.
pub const MAX_NAME_BYTES: usize = 256 << 20;
/// The most materials in use.
pub const MAX_MATERIALS: usize = 100_000;
/// The most MTL files.
pub const MAX_LIBRARIES: usize = 100;

/// A model as indexed triangles, wound as in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The centre of the bounding box, in the file's coordinates. Positions are relative to it, so
    /// a model far from the origin keeps its precision.
    pub origin: DVec3,
    /// The distinct corners of its faces.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// Runs of triangles, in the file's order.
    pub groups: Vec<Group>,
    /// The materials that groups use.
    pub materials: Vec<Material>,
    /// What was left out by design, such as lines and points.
    pub notes: Vec<Message>,
    /// What was missing and got a default.
    pub warnings: Vec<Message>,
}

/// A corner of a face.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::NoUninit)]
pub struct Vertex {
    /// Relative to [`Model::origin`].
    pub position: Vec3,
    /// A unit vector: the file's, or else the mean over its smoothing group, or else its face's.
    pub normal: Vec3,
    /// As in the file, where v points up; zero if it has none.
    pub uv: Vec2,
    /// From 0 to 1; white if it has none.
    pub color: Vec3,
}

impl Vertex {
    /// Its members as the attributes at locations 0 to 3.
    pub fn layout() -> VertexLayout {
        use VertexFormat::{Float32x2, Float32x3};
        VertexLayout::packed(StepMode::Vertex, 0, &[Float32x3, Float32x3, Float32x2, Float32x3])
    }
}

/// Consecutive triangles with one name and one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The object's name, the group's name, or `object/group` if it has both.
    pub name: String,
    /// A position in [`Model::materials`].
    pub material: usize,
    /// Positions in [`Model::indices`].
    pub indices: Range<u32>,
}

/// Reads the OBJ file `bytes`, which messages call `file`. `open` gives the bytes of a material
/// library from its path as the model names it, with `/` between folders.
pub fn read(
    file: &str,
    bytes: &[u8],
    mut open: impl FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<Model, Message> {
    let geometry = geometry::parse(file, bytes)?;
    let (origin, vertices, indices, groups) = mesh::build(&geometry);
    if indices.is_empty() {
        return Err(Message::new(file, None, "it has no faces with any area"));
    }

    let mut warnings = Vec::new();
    let mut defined = geometry.materials.iter().map(|(name, _)| (name.clone(), None)).collect();
    for (path, line) in &geometry.libraries {
        match open(path) {
            Ok(bytes) => material::parse(path, &bytes, &mut defined, &mut warnings)?,
            Err(error) => {
                let text = format!("cannot read the material library {path:?}: {error}");
                if error.kind() == io::ErrorKind::FileTooLarge {
                    return Err(Message::new(file, *line, text));
                }
                warnings.push(Message::new(file, *line, text));
            }
        }
    }
    let materials = geometry.materials.into_iter().map(|(name, line)| {
        defined.remove(&name).flatten().unwrap_or_else(|| {
            if !name.is_empty() {
                let text = format!("no library defines the material {name:?}; it is drawn grey");
                warnings.push(Message::new(file, line, text));
            }
            Material::named(name)
        })
    });
    let materials = materials.collect();
    Ok(Model { origin, vertices, indices, groups, materials, notes: geometry.notes, warnings })
}
