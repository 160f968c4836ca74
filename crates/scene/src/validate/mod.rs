//! The one validation pass. What it lets through cannot make a backend read out of bounds.

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::InvalidScene::Rule(format!($($message)+)));
        }
    }};
}

mod commands;
mod frame;
mod pipeline;
mod resources;

pub use commands::Command;
pub use frame::ValidFrame;
pub use resources::ValidResources;

/// Why a scene cannot be drawn.
#[derive(Clone, Debug, thiserror::Error)]
pub enum InvalidScene {
    /// A shader is wrong.
    #[error(transparent)]
    Shader(#[from] proofmark_shader::ShaderError),
    /// A descriptor or a frame breaks a rule.
    #[error("{0}")]
    Rule(String),
}

impl InvalidScene {
    fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Rule(message) => Self::Rule(format!("{place}: {message}")),
            shader => shader,
        }
    }
}

fn lookup<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, InvalidScene> {
    list.get(index).ok_or_else(|| InvalidScene::Rule(format!("{kind} {index} does not exist")))
}
