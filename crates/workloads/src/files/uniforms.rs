//! Lays numbers into a user's uniform block, wherever WGSL puts its members.

use naga::{Handle, Module, ScalarKind, Type, TypeInner};
use proofmark_scene::limits::MAX_UNIFORM_BYTES;
use proofmark_scene::{BindingType, Buffer, BufferUsage};
use proofmark_shader::{Shader, Slot};

/// A `var<uniform>`.
pub struct Block {
    pub name: String,
    /// Its size, rounded up to what a binding takes.
    pub bytes: u32,
    /// A struct's members, or else the variable itself.
    pub members: Vec<Member>,
}

/// A named value in a block.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    /// The offset and the type of each number, with matrices column by column.
    scalars: Vec<(usize, ScalarKind)>,
}

impl Block {
    /// The block that `shader` binds at `slot` under `name`.
    pub fn of(shader: &Shader, slot: Slot, name: &str) -> Result<Self, String> {
        let module = shader.module();
        let mut globals = module.global_variables.iter().map(|(_, global)| global);
        let ty = globals
            .find(|global| global.name.as_deref() == Some(name))
            .ok_or_else(|| format!("nothing is bound at {slot:?}"))?
            .ty;
        let bytes = module.types[ty].inner.size(module.to_ctx()).next_multiple_of(16);
        if bytes > MAX_UNIFORM_BYTES {
            return Err(format!("`{name}` is past the limit of {MAX_UNIFORM_BYTES} bytes"));
        }
        let member = |name: &str, ty, offset| Member {
            name: name.into(),
            scalars: scalars(module, ty, offset),
        };
        let members = match &module.types[ty].inner {
            TypeInner::Struct { members, .. } => members
                .iter()
                .map(|m| member(m.name.as_deref().unwrap_or_default(), m.ty, m.offset))
                .collect(),
            _ => vec![member(name, ty, 0)],
        };
        Ok(Self { name: name.into(), bytes, members })
    }

    pub fn buffer(&self) -> Buffer {
        Buffer::per_frame(&self.name, BufferUsage::Uniform, self.bytes as usize)
    }

    pub fn binding_type(&self) -> BindingType {
        BindingType::Uniform { bytes: self.bytes, dynamic: false }
    }
}

fn scalars(module: &Module, ty: Handle<Type>, start: u32) -> Vec<(usize, ScalarKind)> {
    let run =
        |start: u32, count: u32, kind| (0..count).map(move |k| ((start + 4 * k) as usize, kind));
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => run(start, 1, scalar.kind).collect(),
        TypeInner::Vector { size, scalar } => run(start, size as u32, scalar.kind).collect(),
        TypeInner::Matrix { columns, rows, scalar } => {
            let stride = 4 * (rows as u32).next_power_of_two();
            (0..columns as u32)
                .flat_map(|k| run(start + k * stride, rows as u32, scalar.kind))
                .collect()
        }
        TypeInner::Array { base, size: naga::ArraySize::Constant(count), stride } => {
            (0..count.get()).flat_map(|k| scalars(module, base, start + k * stride)).collect()
        }
        TypeInner::Struct { ref members, .. } => members
            .iter()
            .flat_map(|member| scalars(module, member.ty, start + member.offset))
            .collect(),
        _ => Vec::new(),
    }
}

impl Member {
    /// Fails unless the member holds exactly `numbers`.
    pub fn check(&self, numbers: &[f64]) -> Result<(), String> {
        let (name, wanted, given) = (&self.name, self.scalars.len(), numbers.len());
        if wanted != given {
            return Err(format!("`{name}` holds {wanted} numbers, but its value has {given}"));
        }
        for (&(_, kind), &number) in self.scalars.iter().zip(numbers) {
            let (fits, wanted) = match kind {
                ScalarKind::Sint => (f64::from(number as i32) == number, "an i32"),
                ScalarKind::Uint => (f64::from(number as u32) == number, "a u32"),
                _ => ((number as f32).is_finite(), "an f32"),
            };
            if !fits {
                return Err(format!("`{name}` takes {wanted}, which {number} is not"));
            }
        }
        Ok(())
    }

    pub fn write(&self, block: &mut [u8], numbers: &[f64]) {
        for (&(offset, kind), &number) in self.scalars.iter().zip(numbers) {
            block[offset..][..4].copy_from_slice(&match kind {
                ScalarKind::Sint => (number as i32).to_ne_bytes(),
                ScalarKind::Uint => (number as u32).to_ne_bytes(),
                _ => (number as f32).to_ne_bytes(),
            });
        }
    }
}
