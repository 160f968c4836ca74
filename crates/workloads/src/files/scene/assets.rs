//! Loads the meshes, shaders, samplers and buffers of a scene file.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};
use proofmark_scene::limits::MAX_TRIANGLES;
use proofmark_scene::*;
use proofmark_shader::{MAX_SOURCE_BYTES, Shader};
use toml::Spanned;

use super::{Source, format, textures, values};
use crate::assets::shapes::Mesh;
use crate::files::read;
use crate::obj::Vertex;
use crate::scenes::parts;
use crate::{Message, SelectError};

/// The most bytes in all of a scene's shaders.
const MAX_WGSL_BYTES: usize = 16 << 20;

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
        let mut assets =
            Self { textures: textures::load(source, file, resources)?, ..Self::default() };
        assets.load_meshes(source, file, resources)?;
        assets.load_shaders(source, file, resources)?;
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
        Ok(assets)
    }

    fn load_shaders(
        &mut self,
        source: &Source,
        file: &format::File,
        resources: &mut Resources,
    ) -> Result<(), SelectError> {
        let (mut texts, mut seen, mut bytes) = (Vec::new(), BTreeSet::new(), 0);
        let draws = file.passes.iter().flat_map(|pass| &pass.get_ref().draws);
        for named in
            draws.map(|draw| &draw.get_ref().shader).filter(|&it| seen.insert(it.get_ref()))
        {
            let wgsl = source.read(named, |path| read::text(path, MAX_SOURCE_BYTES))?;
            bytes += wgsl.len();
            if bytes > MAX_WGSL_BYTES {
                let text =
                    format!("the shaders are past the limit of {MAX_WGSL_BYTES} bytes in all");
                return Err(source.error(named.span(), text).into());
            }
            texts.push((named, wgsl));
        }
        for (named, wgsl) in texts {
            let shader =
                Shader::parse_for_reflection(&source.locate(named).to_string_lossy(), &wgsl)?;
            let id = parts::shader(resources, shader.name(), &wgsl);
            self.shaders.insert(named.get_ref().clone(), (id, shader));
        }
        Ok(())
    }

    fn load_meshes(
        &mut self,
        source: &Source,
        file: &format::File,
        resources: &mut Resources,
    ) -> Result<(), Message> {
        let mut meshes = BTreeMap::from([
            ("quad", Mesh::quad()),
            ("plane", Mesh::plane()),
            ("cube", Mesh::cube()),
            ("sphere", Mesh::sphere(48)),
        ]);
        let mut triangles = 0;
        for (name, described) in &file.meshes {
            let mesh = self.mesh(source, described)?;
            triangles += mesh.indices.len() as u64 / 3;
            if triangles > MAX_TRIANGLES {
                let text = format!("the meshes are past the limit of {MAX_TRIANGLES} triangles");
                return Err(source.error(described.span(), text));
            }
            meshes.insert(name, mesh);
        }
        for (name, mesh) in meshes {
            let (vertices, indices) = parts::mesh(resources, &mesh.vertices, &mesh.indices);
            let count = mesh.indices.len() as u32;
            self.meshes.insert(name.into(), Geometry { vertices, indices, count });
        }
        Ok(())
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
        let mut model = crate::files::model::read(&source.locate(named))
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
