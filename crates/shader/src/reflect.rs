//! What an entry point takes, gives and binds.

use naga::{AddressSpace, Binding, Handle, ImageClass, ImageDimension, ScalarKind, TypeInner};

use crate::{Shader, ShaderError, Stage};

/// The type of a variable's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// `f32`.
    Float,
    /// `i32`.
    Sint,
    /// `u32`.
    Uint,
}

/// An input or output declared with `@location`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its `@location`.
    pub location: u32,
    /// The type of its components.
    pub number: Number,
    /// 1 for a scalar, else the vector's size.
    pub components: u32,
    /// Its `@interpolate` attribute, with WGSL's defaults filled in.
    pub interpolation: (Option<naga::Interpolation>, Option<naga::Sampling>),
}

/// A `@group` and `@binding` pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    /// The `@group`.
    pub group: u32,
    /// The `@binding`.
    pub binding: u32,
}

impl From<naga::ResourceBinding> for Slot {
    fn from(naga::ResourceBinding { group, binding }: naga::ResourceBinding) -> Self {
        Self { group, binding }
    }
}

/// What a shader expects in a [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceKind {
    /// A uniform buffer.
    Uniform {
        /// The size of its type.
        bytes: u32,
    },
    /// A read-only storage buffer.
    Storage {
        /// The size of its type, with one element in an array of no fixed length.
        bytes: u32,
    },
    /// `texture_2d_array<f32>`.
    Texture2dArray,
    /// `texture_depth_2d`.
    TextureDepth2d,
    /// `sampler_comparison`.
    ComparisonSampler,
    /// `texture_2d<f32>`.
    Texture2d,
    /// `texture_cube<f32>`.
    TextureCube,
    /// `sampler`.
    Sampler,
}

/// A global that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// Its name in the shader.
    pub name: String,
    /// Where it is bound.
    pub slot: Slot,
    /// What must be bound there.
    pub kind: ResourceKind,
}

/// Everything outside an entry point that it depends on.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Vertex attributes, or the values interpolated for a fragment.
    pub inputs: Vec<Variable>,
    /// The values to interpolate, or the colour.
    pub outputs: Vec<Variable>,
    /// The buffers, textures and samplers that it uses.
    pub resources: Vec<Resource>,
}

impl Shader {
    /// Reflects an entry point, and refuses resource types that Proofmark does not bind.
    pub fn interface(&self, stage: Stage, entry: &str) -> Result<Interface, ShaderError> {
        let index = self.entry_index(stage, entry)?;
        let function = &self.module().entry_points[index].function;
        let mut interface = Interface::default();
        for argument in &function.arguments {
            self.variables(argument.ty, argument.binding.as_ref(), &mut interface.inputs);
        }
        if let Some(result) = &function.result {
            self.variables(result.ty, result.binding.as_ref(), &mut interface.outputs);
        }
        let uses = self.info().get_entry_point(index);
        for (handle, global) in self.module().global_variables.iter() {
            if let (Some(binding), false) = (global.binding, uses[handle].is_empty()) {
                let name = global.name.clone().unwrap_or_default();
                let kind = self.resource_kind(global).ok_or_else(|| {
                    let span = self.module().global_variables.get_span(handle);
                    self.unsupported(span, format!("the type or address space of `{name}`"))
                })?;
                interface.resources.push(Resource { name, slot: binding.into(), kind });
            }
        }
        Ok(interface)
    }

    fn resource_kind(&self, global: &naga::GlobalVariable) -> Option<ResourceKind> {
        const FLOAT: ImageClass = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        const DEPTH: ImageClass = ImageClass::Depth { multi: false };
        let ty = &self.module().types[global.ty].inner;
        match *ty {
            _ if global.space == AddressSpace::Uniform => {
                Some(ResourceKind::Uniform { bytes: ty.size(self.module().to_ctx()) })
            }
            TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class: FLOAT } => {
                Some(ResourceKind::Texture2d)
            }
            TypeInner::Image { dim: ImageDimension::Cube, arrayed: false, class: FLOAT } => {
                Some(ResourceKind::TextureCube)
            }
            _ if global.space == (AddressSpace::Storage { access: naga::StorageAccess::LOAD }) => {
                Some(ResourceKind::Storage { bytes: ty.size(self.module().to_ctx()) })
            }
            TypeInner::Image { dim: ImageDimension::D2, arrayed: true, class: FLOAT } => {
                Some(ResourceKind::Texture2dArray)
            }
            TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class: DEPTH } => {
                Some(ResourceKind::TextureDepth2d)
            }
            TypeInner::Sampler { comparison: true } => Some(ResourceKind::ComparisonSampler),
            TypeInner::Sampler { comparison: false } => Some(ResourceKind::Sampler),
            _ => None,
        }
    }

    fn variables(
        &self,
        ty: Handle<naga::Type>,
        binding: Option<&Binding>,
        all: &mut Vec<Variable>,
    ) {
        let inner = &self.module().types[ty].inner;
        if let TypeInner::Struct { members, .. } = inner {
            for member in members {
                self.variables(member.ty, member.binding.as_ref(), all);
            }
        } else if let Some(&Binding::Location { location, interpolation, sampling, .. }) = binding {
            let number = match inner.scalar_kind() {
                Some(ScalarKind::Sint) => Number::Sint,
                Some(ScalarKind::Uint) => Number::Uint,
                _ => Number::Float,
            };
            let components = match *inner {
                TypeInner::Vector { size, .. } => size as u32,
                _ => 1,
            };
            all.push(Variable {
                location,
                number,
                components,
                interpolation: (interpolation, sampling),
            });
        }
    }
}
