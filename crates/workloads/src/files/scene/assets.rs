//! Loads the meshes, textures, samplers and shaders of a scene file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{Vec2, Vec3};
use proofmark_scene::limits::{MAX_SIDE, MAX_TRIANGLES};
use proofmark_scene::*;
use proofmark_shader::{MAX_SOURCE_BYTES, Shader};
use toml::Spanned;

use super::{Source, format, values};
use crate::assets::shapes::Mesh;
use crate::files::read::{self, Images};
use crate::obj::Vertex;
use crate::scenes::parts;
use crate::{Message, SelectError, mip_chain};

const MAX_MESHES: usize = 1000;

/// A mesh in its buffers.
pub struct Geometry {
    pub vertices: BufferId,
    pub indices: BufferId,
    pub count: u32,
}

/// Everything that draws refer to by name.
#[derive(Default)]
pub struct Assets {
    pub meshes: BTreeMap<String, Geometry>,
    pub textures: BTreeMap<String, TextureId>,
    pub samplers: BTreeMap<String, SamplerId>,
    pub buffers: BTreeMap<String, BufferId>,
    pub shaders: BTreeMap<String, (ShaderId, Shader)>,
    pub notes: Vec<String>,
}

impl Assets {
    pub fn load(
        source: &Source,
        file: &format::File,
        resources: &mut Resources,
    ) -> Result<Self, SelectError> {
        let mut assets = Self::default();
        let mut meshes = BTreeMap::from([
            ("quad", Mesh::quad()),
            ("plane", Mesh::plane()),
            ("cube", Mesh::cube()),
            ("sphere", Mesh::sphere(48)),
        ]);
        for (name, mesh) in &file.meshes {
            meshes.insert(name, assets.mesh(source, mesh)?);
            if meshes.len() > MAX_MESHES
                || meshes.values().map(|mesh| mesh.indices.len() as u64 / 3).sum::<u64>()
                    > MAX_TRIANGLES
            {
                let text = format!(
                    "the scene is past the limit of {MAX_MESHES} meshes or {MAX_TRIANGLES} triangles"
                );
                return Err(source.error(mesh.span(), text).into());
            }
        }
        for (name, mesh) in meshes {
            let (vertices, indices) = parts::mesh(resources, &mesh.vertices, &mesh.indices);
            assets.meshes.insert(
                name.into(),
                Geometry { vertices, indices, count: mesh.indices.len() as u32 },
            );
        }
        let mut images = Images::default();
        for (name, described) in &file.textures {
            let texture = texture(source, &mut images, name, described, resources.output.size)?;
            assets.textures.insert(name.clone(), resources.add_texture(texture));
        }
        for (name, sampler) in &file.samplers {
            let format::Sampler { filter, mip_filter, address_u, address_v, compare } =
                *sampler.get_ref();
            let [filter, mip_filter] = [filter, mip_filter].map(Filter::from);
            let [address_u, address_v] = [address_u, address_v].map(AddressMode::from);
            let sampler = Sampler {
                address_u,
                address_v,
                filter,
                mip_filter,
                compare: compare.map(Compare::from),
            };
            assets.samplers.insert(name.clone(), resources.add_sampler(sampler));
        }
        for (name, described) in &file.buffers {
            let words = words(described.get_ref()).ok_or_else(|| {
                source.error(
                    described.span(),
                    "`values` must be numbers that the buffer's `type` can hold",
                )
            })?;
            let buffer = Buffer::fixed(name, BufferUsage::Storage, &words);
            assets.buffers.insert(name.clone(), resources.add_buffer(buffer));
        }
        for draw in file.passes.iter().flat_map(|pass| &pass.get_ref().draws) {
            let named = &draw.get_ref().shader;
            if !assets.shaders.contains_key(named.get_ref()) {
                let path = locate(source, named);
                let wgsl = read::text(&path, MAX_SOURCE_BYTES)
                    .map_err(|e| unreadable(source, named, &e))?;
                let shader = Shader::parse(&path.to_string_lossy(), &wgsl)?;
                let id = parts::shader(resources, shader.name(), &wgsl);
                assets.shaders.insert(named.get_ref().clone(), (id, shader));
            }
        }
        Ok(assets)
    }

    fn mesh(
        &mut self,
        source: &Source,
        described: &Spanned<format::Mesh>,
    ) -> Result<Mesh, Message> {
        let mesh = described.get_ref();
        let Some(named) = &mesh.file else {
            return listed_mesh(mesh).map_err(|text| source.error(described.span(), text));
        };
        let lists = [mesh.positions.len(), mesh.normals.len(), mesh.uvs.len(), mesh.colors.len()];
        if lists != [0; 4] || mesh.indices.is_some() {
            return Err(source.error(described.span(), "a mesh has a `file` or lists, not both"));
        }
        let mut model = crate::files::model::read(&locate(source, named))
            .map_err(|e| source.error(named.span(), e))?;
        self.notes.extend(model.notes.iter().map(Message::to_string));
        for vertex in &mut model.vertices {
            vertex.position = (vertex.position.as_dvec3() + model.origin).as_vec3();
            // As in every other mesh, v points down the image.
            vertex.uv.y = 1.0 - vertex.uv.y;
        }
        Ok(Mesh { vertices: model.vertices, indices: model.indices })
    }
}

fn words(buffer: &format::Buffer) -> Option<Vec<u32>> {
    let word = |value: f64| match buffer.number {
        format::Number::F32 => {
            Some(value as f32).filter(|value| value.is_finite()).map(f32::to_bits)
        }
        format::Number::I32 => (f64::from(value as i32) == value).then_some(value as i32 as u32),
        format::Number::U32 => (f64::from(value as u32) == value).then_some(value as u32),
    };
    values::flatten(&buffer.values)?.into_iter().map(word).collect()
}

fn locate(source: &Source, named: &Spanned<String>) -> PathBuf {
    read::beside(source.path, named.get_ref())
}

fn unreadable(source: &Source, named: &Spanned<String>, error: &std::io::Error) -> Message {
    source.error(named.span(), format!("cannot read {:?}: {error}", named.get_ref()))
}

fn listed_mesh(mesh: &format::Mesh) -> Result<Mesh, String> {
    let count = mesh.positions.len();
    for (key, length) in
        [("normals", mesh.normals.len()), ("uvs", mesh.uvs.len()), ("colors", mesh.colors.len())]
    {
        if length != 0 && length != count {
            return Err(format!("the mesh has {count} positions, but {length} {key}"));
        }
    }
    let indices = mesh.indices.clone().unwrap_or_else(|| (0..count as u32).collect());
    if indices.is_empty() || !indices.len().is_multiple_of(3) {
        return Err(format!("{} corners do not make one or more whole triangles", indices.len()));
    }
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(format!(
            "index {index} is past the mesh's {count} positions, which count from 0"
        ));
    }
    let vertex = |index: usize| Vertex {
        position: mesh.positions[index].into(),
        normal: mesh.normals.get(index).map_or(Vec3::Z, |&normal| normal.into()),
        uv: mesh.uvs.get(index).map_or(Vec2::ZERO, |&uv| uv.into()),
        color: mesh.colors.get(index).map_or(Vec3::ONE, |&color| color.into()),
    };
    Ok(Mesh { vertices: (0..count).map(vertex).collect(), indices })
}

fn texture(
    source: &Source,
    images: &mut Images,
    name: &str,
    described: &Spanned<format::Texture>,
    output: Size,
) -> Result<Texture, Message> {
    let refuse = |text: String| source.error(described.span(), text);
    let format::Texture { dimension, format, file, files, mips, size } = described.get_ref();
    let (dimension, format) = (Dimension::from(*dimension), Format::from(*format));
    let files = Vec::from_iter(file.iter().chain(files));
    let layers = match dimension {
        Dimension::D2 => 1,
        Dimension::D2Array => files.len(),
        Dimension::Cube => 6,
    };
    let (size, contents) = if files.is_empty() {
        let size = size.map_or(output, |[width, height]| Size::new(width, height));
        if !size.is_within_limits() || *mips == Some(true) {
            return Err(refuse(format!(
                "a drawn texture has one level, of 1 to {MAX_SIDE} texels a side"
            )));
        }
        (0..layers)
            .try_for_each(|_| images.spend(size))
            .map_err(|error| refuse(error.to_string()))?;
        (size, TextureContents::Rendered)
    } else if files.len() != layers || size.is_some() {
        return Err(refuse(format!(
            "this texture takes {layers} image files and no `size`, or only a `size`"
        )));
    } else {
        let mut chains = Vec::new();
        for named in files {
            let image =
                images.read(&locate(source, named)).map_err(|e| unreadable(source, named, &e))?;
            chains.push(if *mips == Some(false) { vec![image] } else { mip_chain(format, image) });
        }
        (chains[0][0].size, TextureContents::Fixed(chains))
    };
    Ok(Texture { label: name.into(), size, dimension, format, contents })
}
