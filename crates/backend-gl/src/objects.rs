//! Ownership of GL objects. Each is created through an [`Objects`], so an early return leaks nothing.

use proofmark_scene::BackendError;

use crate::context::Context;

type Create<T> = unsafe fn(&glow::Context) -> Result<T, String>;
type Destructor = Box<dyn FnOnce(&glow::Context)>;

/// Objects that are deleted together. GL itself keeps those that a running frame still uses.
pub struct Objects<'a> {
    pub context: &'a Context,
    destructors: Vec<Destructor>,
}

impl<'a> Objects<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, destructors: Vec::new() }
    }

    /// # Safety
    /// The context is current, and `delete` undoes `create`.
    pub unsafe fn create<T: Copy + 'static>(
        &mut self,
        create: Create<T>,
        delete: unsafe fn(&glow::Context, T),
    ) -> Result<T, BackendError> {
        // SAFETY: as the caller promises.
        let object = unsafe { create(&self.context.gl) }.map_err(BackendError::Driver)?;
        // SAFETY: this runs once, in `drop`, with the context current.
        self.destructors.push(Box::new(move |gl| unsafe { delete(gl, object) }));
        Ok(object)
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        // A context that cannot be made current is lost, and its objects with it.
        if self.context.activate().is_ok() {
            self.destructors.drain(..).rev().for_each(|delete| delete(&self.context.gl));
        }
    }
}
