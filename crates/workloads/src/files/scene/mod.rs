//! A TOML file as a scene: meshes, textures, shaders, uniforms, instances and passes.
//!
//! `format` holds the keys, `assets` and `textures` load what they name, `draws` matches it by name
//! to what each shader asks for, and `values` fills the uniforms of every frame.

mod assets;
mod draws;
mod format;
mod textures;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proofmark_scene::*;
use toml::Spanned;

use super::read;
use crate::{Message, Parameter, SceneKind, SelectError, Setup, UnknownName, Values};
use assets::Assets;
use values::FilledBlock;

/// The longest scene file.
const MAX_FILE_BYTES: usize = 4 << 20;
const MAX_PASSES: usize = 64;
const MAX_MESHES: usize = 1000;
const MAX_DRAWS: usize = 10_000;

pub fn kind() -> SceneKind {
    let description = "A scene of your own meshes, textures, shaders and passes";
    let parameters =
        vec![Parameter::uniforms("Any uniform by its name, in every draw that has it")];
    SceneKind { name: ".toml", description, parameters, build }
}

/// The file being read, which turns positions into lines.
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn error(&self, span: impl Into<Option<Range<usize>>>, text: impl Display) -> Message {
        let before = span.into().map(|span| &self.text.as_bytes()[..span.start]);
        let line =
            before.map(|before| 1 + before.iter().filter(|&&byte| byte == b'\n').count() as u32);
        Message::new(&self.path.to_string_lossy(), line, text.to_string())
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, Message> {
        toml::from_str(self.text).map_err(|error| self.error(error.span(), error.message()))
    }

    fn locate(&self, named: &Spanned<String>) -> PathBuf {
        read::beside(self.path, named.get_ref())
    }

    /// Reads the file that is `named`, and blames that line for an error.
    fn read<T>(
        &self,
        named: &Spanned<String>,
        read: impl FnOnce(&Path) -> std::io::Result<T>,
    ) -> Result<T, Message> {
        read(&self.locate(named)).map_err(|error| {
            self.error(named.span(), format!("cannot read {:?}: {error}", named.get_ref()))
        })
    }

    /// The `what` that `name` refers to.
    fn find<'t, T>(
        &self,
        what: &str,
        table: &'t BTreeMap<String, T>,
        name: &Spanned<String>,
    ) -> Result<&'t T, Message> {
        let unknown = || UnknownName::new(what, name.get_ref(), table.keys().map(String::as_str));
        table.get(name.get_ref()).ok_or_else(|| self.error(name.span(), unknown()))
    }
}

struct Described {
    resources: Resources,
    passes: Vec<Pass>,
    blocks: Vec<FilledBlock>,
    notes: Vec<String>,
}

fn build(values: &Values, setup: &Setup) -> Result<Box<dyn Scene>, SelectError> {
    let path = values.file();
    let text = read::text(path, MAX_FILE_BYTES).map_err(|error| read::failure(path, &error))?;
    let source = Source { path, text: &text };
    let file = parse(&source)?;
    let mut resources = Resources::new(setup.output());
    let assets = Assets::load(&source, &file, &mut resources)?;
    let mut blocks = Vec::new();
    let mut builder = draws::Builder {
        source: &source,
        file: &file,
        overrides: values.uniforms(),
        assets: &assets,
        resources: &mut resources,
        blocks: &mut blocks,
        upload_bytes: 0,
    };
    let passes = file.passes.iter().map(|pass| builder.pass(pass)).collect::<Result<_, _>>()?;
    let members = blocks.iter().flat_map(|block| &block.members);
    let known: BTreeSet<&str> = members.map(|(member, _)| &*member.name).collect();
    if let Some(name) = values.uniforms().keys().find(|name| !known.contains(name.as_str())) {
        return Err(source.error(None, UnknownName::new("uniform", name, known)).into());
    }
    Ok(Box::new(Described { resources, passes, blocks, notes: assets.notes }))
}

fn parse(source: &Source) -> Result<format::File, Message> {
    let header: format::Header = source.parse()?;
    if let Some(version) = header.version.filter(|v| !(1..=format::VERSION).contains(v.get_ref())) {
        let (given, newest) = (version.get_ref(), format::VERSION);
        let text =
            format!("it is of version {given}, and this Proofmark reads versions 1 to {newest}");
        return Err(source.error(version.span(), text));
    }
    let file: format::File = source.parse()?;
    let draws: usize = file.passes.iter().map(|pass| pass.get_ref().draws.len()).sum();
    for (count, limit, what) in [
        (file.passes.len(), MAX_PASSES, "passes"),
        (file.meshes.len(), MAX_MESHES, "meshes"),
        (draws, MAX_DRAWS, "draws"),
    ] {
        if count > limit {
            return Err(source.error(None, format!("it is past the limit of {limit} {what}")));
        }
    }
    let Some((last, earlier)) = file.passes.split_last() else {
        return Err(source.error(None, "it has no [[passes]]"));
    };
    let early_output = earlier.iter().find(|pass| pass.get_ref().target.is_none());
    match early_output.or(last.get_ref().target.as_ref().map(|_| last)) {
        Some(pass) => Err(source.error(
            pass.span(),
            "the last pass draws the output, and every other needs a `target`",
        )),
        None => Ok(file),
    }
}

impl Scene for Described {
    fn resources(&self) -> Resources {
        self.resources.clone()
    }

    fn frame(&self, moment: &Moment) -> Frame {
        let uploads = self.blocks.iter().map(|block| block.upload(moment)).collect();
        Frame { uploads, passes: self.passes.clone() }
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}
