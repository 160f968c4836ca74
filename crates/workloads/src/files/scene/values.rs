//! The values of a draw's uniforms: numbers from the file, and those that Proofmark works out.

use glam::{EulerRot, Mat4, Quat, Vec3};
use proofmark_scene::{BufferId, Moment, Size, Upload};

use super::format::Camera;
use crate::files::shader::automatic;
use crate::files::uniforms::Member;
use crate::scenes::parts;

/// The names of the values that Proofmark works out.
pub const AUTOMATIC: [&str; 8] =
    ["resolution", "time", "frame", "model", "view", "projection", "view_projection", "eye"];

/// Where a draw puts its mesh. Angles are in degrees, about X, then Y, then Z.
#[derive(Clone, Copy)]
pub struct Placement {
    pub translate: Vec3,
    pub rotate: [f64; 3],
    /// Added to `rotate` each second.
    pub spin: [f64; 3],
    pub scale: Vec3,
}

/// The numbers of one member of a uniform.
pub enum Value {
    Fixed(Vec<f64>),
    /// `resolution`, `time` or `frame`, for a target of this size.
    Automatic(String, Size),
    Model(Placement),
}

impl Value {
    pub fn at(&self, moment: &Moment) -> Vec<f64> {
        match self {
            Self::Fixed(numbers) => numbers.clone(),
            Self::Automatic(name, size) => automatic(name, *size, moment).unwrap_or_default(),
            Self::Model(Placement { translate, rotate, spin, scale }) => {
                let [x, y, z] = [0, 1, 2]
                    .map(|k| parts::radians((rotate[k] + spin[k] * moment.seconds()) / 360.0));
                let rotation = Quat::from_euler(EulerRot::ZYX, z, y, x);
                numbers(Mat4::from_scale_rotation_translation(*scale, rotation, *translate))
            }
        }
    }
}

fn numbers(matrix: Mat4) -> Vec<f64> {
    matrix.as_dmat4().to_cols_array().into()
}

impl Camera {
    /// The property called `name`, for a target of `size`.
    pub fn value(&self, name: &str, size: Size) -> Option<Value> {
        Some(Value::Fixed(match name {
            "view" => numbers(self.view()),
            "projection" => numbers(self.projection(size)),
            "view_projection" => numbers(self.projection(size) * self.view()),
            "eye" => self.eye.map(f64::from).into(),
            _ => return None,
        }))
    }

    pub fn check(&self) -> Result<(), &'static str> {
        let is_open = self
            .height
            .map_or(self.fov > 0.0 && self.fov < 180.0 && self.near > 0.0, |height| height > 0.0);
        if !self.view().is_finite() {
            Err("the camera's `eye` is at its `target`, or it looks along `up`")
        } else if !(is_open && self.near < self.far) {
            Err(
                "a camera needs `near` below `far`, and a `height` above 0 or else `near` above 0 and `fov` within 0 to 180",
            )
        } else {
            Ok(())
        }
    }

    fn view(&self) -> Mat4 {
        Mat4::look_at_rh(self.eye.into(), self.target.into(), self.up.into())
    }

    fn projection(&self, size: Size) -> Mat4 {
        let aspect = size.width as f32 / size.height as f32;
        match self.height.map(|height| height / 2.0) {
            Some(half) => Mat4::orthographic_rh(
                -half * aspect,
                half * aspect,
                -half,
                half,
                self.near,
                self.far,
            ),
            None => Mat4::perspective_rh(self.fov.to_radians(), aspect, self.near, self.far),
        }
    }
}

/// A number or a boolean, or arrays of them nested in any way, as one list.
pub fn flatten(value: &toml::Value) -> Option<Vec<f64>> {
    match *value {
        toml::Value::Integer(number) => Some(vec![number as f64]),
        toml::Value::Float(number) => Some(vec![number]),
        toml::Value::Boolean(truth) => Some(vec![truth.into()]),
        toml::Value::Array(ref items) => {
            Some(items.iter().map(flatten).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// A uniform buffer of one draw, with a value for each member.
pub struct FilledBlock {
    pub buffer: BufferId,
    pub bytes: usize,
    pub members: Vec<(Member, Value)>,
}

impl FilledBlock {
    pub fn upload(&self, moment: &Moment) -> Upload {
        let mut bytes = vec![0; self.bytes];
        self.members.iter().for_each(|(member, value)| member.write(&mut bytes, &value.at(moment)));
        Upload { buffer: self.buffer, bytes }
    }
}
