//! Collects what the Khronos validation layer says.

use std::ffi::{CStr, c_void};
use std::io::Write;
use std::sync::mpsc::{Receiver, Sender, channel};

use ash::{ext, vk};
use proofmark_scene::BackendError;

use crate::conv::During;

pub const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Fails unless the Khronos validation layer is installed.
pub fn require_validation_layer(entry: &ash::Entry) -> Result<(), BackendError> {
    // SAFETY: the call has no preconditions.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }.during("listing layers")?;
    if layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) {
        return Ok(());
    }
    Err(BackendError::Unavailable {
        reason: "the Khronos validation layer is not installed".into(),
        remedy: "install vulkan-validationlayers, or run without validation".into(),
    })
}

/// Receives an instance's validation warnings and errors.
pub struct Messenger {
    functions: ext::debug_utils::Instance,
    raw: vk::DebugUtilsMessengerEXT,
    receiver: Receiver<String>,
    /// Boxed because the layer holds its address.
    _sender: Box<Sender<String>>,
}

impl Messenger {
    /// Starts listening.
    ///
    /// # Safety
    /// `instance` has `VK_EXT_debug_utils` enabled and outlives the messenger.
    pub unsafe fn new(entry: &ash::Entry, instance: &ash::Instance) -> Result<Self, BackendError> {
        use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
        let (sender, receiver) = channel();
        let sender = Box::new(sender);
        // General messages are the loader's, mostly about drivers that are not in use.
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(forward))
            .user_data((&raw const *sender).cast_mut().cast());
        let functions = ext::debug_utils::Instance::new(entry, instance);
        // SAFETY: the extension is enabled, and the sender lives until the messenger is destroyed.
        let raw = unsafe { functions.create_debug_utils_messenger(&info, None) }
            .during("creating a debug messenger")?;
        Ok(Self { functions, raw, receiver, _sender: sender })
    }

    /// The messages since the last call.
    pub fn take(&self) -> Vec<String> {
        self.receiver.try_iter().collect()
    }
}

impl Drop for Messenger {
    fn drop(&mut self) {
        // SAFETY: the instance is alive, as `new` requires.
        unsafe { self.functions.destroy_debug_utils_messenger(self.raw, None) }
    }
}

unsafe extern "system" fn forward(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    sender: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `Messenger::new` gave it.
    let (text, sender) = unsafe { ((*data).message_as_c_str(), &*sender.cast::<Sender<String>>()) };
    let text = text.unwrap_or_default().to_string_lossy().into_owned();
    // If the driver now crashes on what the layer objects to, the process's output is all that is left.
    let _ = writeln!(std::io::stderr(), "validation: {text}");
    // The receiver outlives the messenger, so this cannot fail.
    let _ = sender.send(text);
    vk::FALSE
}
