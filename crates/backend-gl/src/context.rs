//! A context set to WebGPU's conventions: what it is, what it can do and what it complains of.

use std::ffi::c_void;
use std::mem::transmute;
use std::sync::mpsc::{Receiver, channel};

use glow::HasContext;
use proofmark_scene::*;
use proofmark_shader::{GlslOptions, Stage};

use crate::Api;
use crate::native::Native;
use crate::platform::{NAME, unavailable};

const DEVICE_UUID: u32 = 0x9597;
const SOFTWARE_RENDERERS: [&str; 4] = ["llvmpipe", "softpipe", "SwiftShader", "Software"];

type ClipControl = unsafe extern "system" fn(u32, u32);

/// A context on one device.
pub struct Context {
    pub(crate) gl: glow::Context,
    pub(crate) api: Api,
    info: DeviceInfo,
    has_four_samples: bool,
    messages: Option<Receiver<String>>,
    /// Last, because dropping `gl` calls into the context.
    pub(crate) native: Native,
}

impl Context {
    /// The devices that offer `api`; never empty.
    pub fn devices(api: Api) -> Result<Vec<DeviceInfo>, BackendError> {
        let (mut devices, mut reasons) = (Vec::new(), Vec::new());
        for (index, native) in Native::each(api, false)?.enumerate() {
            match native {
                Ok(native) => devices.push(Self::new(native, api, devices.len())?.info.clone()),
                Err(reason) => reasons.push(format!("; device {index}: {reason}")),
            }
        }
        if devices.is_empty() {
            return Err(unavailable(format!("{NAME} has no usable device{}", reasons.concat())));
        }
        Ok(devices)
    }

    /// Opens one of [`Context::devices`], and leaves it current.
    pub fn open(api: Api, options: &OpenOptions) -> Result<Self, BackendError> {
        let Some(native) = Native::each(api, options.validate)?.flatten().nth(options.device)
        else {
            let count = Self::devices(api)?.len();
            return Err(unavailable(format!("no device {}: {NAME} has {count}", options.device)));
        };
        Self::opened(native, api, options)
    }

    /// Opens the device that drives `screen`, and leaves it current.
    pub fn open_on(api: Api, options: &OpenOptions, screen: &Screen) -> Result<Self, BackendError> {
        Self::opened(Native::on_screen(api, options.validate, screen)?, api, options)
    }

    fn opened(native: Native, api: Api, options: &OpenOptions) -> Result<Self, BackendError> {
        let mut context = Self::new(native, api, options.device)?;
        if options.validate {
            context.listen()?;
        }
        Ok(context)
    }

    /// `native` is current.
    fn new(native: Native, api: Api, index: usize) -> Result<Self, BackendError> {
        // GLES has these under a suffix only, yet the loader returns an address for any name.
        let address = |name: &str| match (api, name) {
            (Api::Gles, "glQueryCounter") => native.address("glQueryCounterEXT"),
            (Api::Gles, "glGetQueryObjectui64v") => native.address("glGetQueryObjectui64vEXT"),
            (Api::Gles, "glDebugMessageCallback") => native.address("glDebugMessageCallbackKHR"),
            _ => native.address(name),
        };
        // SAFETY: the context is current, and all of this is in GL 3.3 and GLES 3.0 or is guarded.
        let mut context = unsafe {
            let gl = glow::Context::from_loader_function(address);
            gl.disable(glow::DITHER);
            if api == Api::Gl {
                gl.enable(glow::FRAMEBUFFER_SRGB);
                gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
                type ProvokingVertex = Option<unsafe extern "system" fn(u32)>;
                let set = transmute::<*const c_void, ProvokingVertex>(address("glProvokingVertex"));
                set.ok_or_else(|| unavailable("no glProvokingVertex"))?(
                    glow::FIRST_VERTEX_CONVENTION,
                );
            }
            let name = gl.get_parameter_string(glow::RENDERER);
            let glow::Version { major, minor, .. } = gl.version();
            // What follows the number names the driver: "4.5 (Core Profile) Mesa 22.3.6".
            let version = gl.get_parameter_string(glow::VERSION).replace("(Core Profile) ", "");
            let driver = version.trim_start_matches("OpenGL ES ").split_once(' ');
            let info = DeviceInfo {
                index,
                software: SOFTWARE_RENDERERS.iter().any(|renderer| name.contains(renderer)),
                name,
                driver: driver.map_or(version.as_str(), |(_, driver)| driver).into(),
                api: format!("OpenGL {}{major}.{minor}", if api == Api::Gl { "" } else { "ES " }),
                uuid: None,
                precision: DevicePrecision {
                    subpixel_bits: gl.get_parameter_i32(glow::SUBPIXEL_BITS).try_into().ok(),
                    ..Default::default()
                },
            };
            Self { gl, api, info, has_four_samples: false, messages: None, native }
        };
        context.info.uuid = context.query_uuid();
        context.info.precision.depth_from_zero = context.clip_control().is_some();
        context.query_samples()?;
        context.check("describing the device")?;
        Ok(context)
    }

    fn clip_control(&self) -> Option<ClipControl> {
        let (extension, function) = match self.api {
            Api::Gl => ("GL_ARB_clip_control", "glClipControl"),
            Api::Gles => ("GL_EXT_clip_control", "glClipControlEXT"),
        };
        // SAFETY: the function is kept only with its extension, which gives it this type.
        unsafe { transmute::<*const c_void, Option<ClipControl>>(self.address(function)) }
            .filter(|_| self.offers(extension))
    }

    /// Puts the top row first and depth in 0..1, if the context, which is current, can.
    pub(crate) fn set_clip_control(&self) -> bool {
        // SAFETY: the context is current, and both arguments are the extension's own.
        self.clip_control().map(|set| unsafe { set(glow::UPPER_LEFT, glow::ZERO_TO_ONE) }).is_some()
    }

    fn query_uuid(&self) -> Option<String> {
        if !self.offers("GL_EXT_memory_object") && !self.offers("GL_EXT_semaphore") {
            return None;
        }
        type Get = Option<unsafe extern "system" fn(u32, u32, *mut u8)>;
        let mut uuid = [0; 16];
        // SAFETY: both extensions define the function with this type, and a UUID as 16 bytes.
        unsafe {
            let get = transmute::<*const c_void, Get>(self.address("glGetUnsignedBytei_vEXT"))?;
            get(DEVICE_UUID, 0, uuid.as_mut_ptr());
            // Below GLES 3.2, Mesa lists the extension and yet refuses the call.
            if self.gl.get_error() != glow::NO_ERROR {
                return None;
            }
        }
        let uuid = u128::from_be_bytes(uuid);
        (uuid != 0).then(|| format!("{uuid:032x}"))
    }

    /// Asks a real four-sample framebuffer, since a driver may give more samples, or fake them.
    fn query_samples(&mut self) -> Result<(), BackendError> {
        type Get = Option<unsafe extern "system" fn(u32, u32, *mut f32)>;
        let gl = &self.gl;
        // SAFETY: the context is current; the query has this type and writes two floats.
        unsafe {
            if gl.get_parameter_i32(glow::MAX_SAMPLES) < 4 {
                return Ok(());
            }
            let buffer = gl.create_renderbuffer().map_err(BackendError::Driver)?;
            let frame = gl.create_framebuffer().map_err(BackendError::Driver)?;
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
            gl.renderbuffer_storage_multisample(glow::RENDERBUFFER, 4, glow::RGBA8, 2, 2);
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(frame));
            let color = glow::COLOR_ATTACHMENT0;
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, color, glow::RENDERBUFFER, Some(buffer));
            self.has_four_samples = gl.check_framebuffer_status(glow::FRAMEBUFFER)
                == glow::FRAMEBUFFER_COMPLETE
                && gl.get_parameter_i32(glow::SAMPLES) == 4;
            let get = transmute::<*const c_void, Get>(self.address("glGetMultisamplefv"))
                .filter(|_| self.has_four_samples && self.is_at_least((3, 2), (3, 1)));
            // GL counts from the first row, which here is the top one.
            self.info.precision.sample_positions = get.map(|get| {
                [0, 1, 2, 3].map(|sample| {
                    let mut position = [0.0; 2];
                    get(glow::SAMPLE_POSITION, sample, position.as_mut_ptr());
                    position.map(|fraction| (fraction * 16.0).round() as u8)
                })
            });
            gl.delete_framebuffer(frame);
            gl.delete_renderbuffer(buffer);
        }
        Ok(())
    }

    fn listen(&mut self) -> Result<(), BackendError> {
        if !self.offers("GL_KHR_debug") {
            return Err(BackendError::Unavailable {
                reason: "the driver has no GL_KHR_debug".into(),
                remedy: "update it, or run without validation".into(),
            });
        }
        let (sender, receiver) = channel();
        self.messages = Some(receiver);
        // SAFETY: the context is current and has the extension; glow unsets the callback on drop.
        unsafe {
            self.gl.enable(glow::DEBUG_OUTPUT);
            self.gl.enable(glow::DEBUG_OUTPUT_SYNCHRONOUS);
            self.gl.debug_message_callback(move |_, kind, _, severity, text| {
                // NVIDIA reports each allocation as a message of type "other" and low severity.
                let matters = match kind {
                    _ if severity == glow::DEBUG_SEVERITY_NOTIFICATION => false,
                    glow::DEBUG_TYPE_PERFORMANCE => false,
                    glow::DEBUG_TYPE_OTHER => severity != glow::DEBUG_SEVERITY_LOW,
                    _ => true,
                };
                if matters {
                    // The receiver outlives the callback, so this cannot fail.
                    let _ = sender.send(text.to_owned());
                }
            });
        }
        Ok(())
    }

    /// The device.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Makes the context current, if it is not.
    pub fn activate(&self) -> Result<(), BackendError> {
        self.native.activate()
    }

    /// The address of a GL function.
    pub fn address(&self, name: &str) -> *const c_void {
        self.native.address(name)
    }

    /// The warnings and errors of the debug output since the last call.
    pub fn take_messages(&self) -> Vec<String> {
        self.messages.iter().flat_map(Receiver::try_iter).collect()
    }

    /// Fails if any call since the last check did.
    pub fn check(&self, action: &str) -> Result<(), BackendError> {
        self.activate()?;
        // SAFETY: the context is current.
        let error = match unsafe { self.gl.get_error() } {
            glow::NO_ERROR => return Ok(()),
            glow::OUT_OF_MEMORY => "out of memory".into(),
            glow::CONTEXT_LOST => "the context is lost".into(),
            code => format!("GL error {code:#06x}"),
        };
        Err(BackendError::Driver(format!("{action}: {error}")))
    }

    /// Refuses a scene that needs more than the context offers.
    pub fn check_limits(&self, scene: &ValidResources) -> Result<(), BackendError> {
        self.activate()?;
        // SAFETY: the context is current, and each of these is one integer.
        let [texture, renderbuffer, cube] =
            [glow::MAX_TEXTURE_SIZE, glow::MAX_RENDERBUFFER_SIZE, glow::MAX_CUBE_MAP_TEXTURE_SIZE]
                .map(|limit| unsafe { self.gl.get_parameter_i32(limit) } as u32);
        scene.check_sides(texture.min(renderbuffer), cube)?;
        if scene.output.samples > 1 && !self.has_four_samples {
            return Err(BackendError::Unsupported("the device has no 4x multisampling".into()));
        }
        for pipeline in &scene.pipelines {
            let entries = pipeline.layouts.iter().flat_map(|&layout| &scene[layout].entries);
            let wanted = entries.filter(|&&entry| entry == BindingType::Storage).count() as i32;
            if wanted > 0 && wanted > self.storage_buffers() {
                return Err(BackendError::Unsupported(format!(
                    "the device has fewer than {wanted} storage buffers for each stage"
                )));
            }
        }
        for pipeline in scene.pipelines.iter().filter(|_| self.api == Api::Gles) {
            let shader = scene.shader(pipeline.shader);
            let inputs = shader.interface(Stage::Fragment, &pipeline.fragment_entry)?.inputs;
            if inputs.iter().any(|input| input.is_flat_from_first_vertex()) {
                return Err(BackendError::Unsupported(format!(
                    "{}: OpenGL ES takes flat values from a triangle's last vertex; write \
                     @interpolate(flat, either) if any vertex will do",
                    shader.name()
                )));
            }
        }
        Ok(())
    }

    /// How many storage buffers both stages can read. The context is current.
    fn storage_buffers(&self) -> i32 {
        if !self.is_at_least((4, 3), (3, 1)) {
            return 0;
        }
        let limits =
            [glow::MAX_VERTEX_SHADER_STORAGE_BLOCKS, glow::MAX_FRAGMENT_SHADER_STORAGE_BLOCKS];
        // SAFETY: the context is current, and at its version each of these is one integer.
        let [vertex, fragment] = limits.map(|limit| unsafe { self.gl.get_parameter_i32(limit) });
        vertex.min(fragment)
    }

    /// The GLSL that the context takes when it has no clip control.
    pub fn dialect(&self) -> GlslOptions {
        let glow::Version { major, minor, .. } = self.gl.version();
        GlslOptions {
            // 4.60 adds nothing that naga uses, and wgpu stops at 4.50 as well.
            version: (major * 100 + minor * 10).min(450) as u16,
            es: self.api == Api::Gles,
            remap_clip_space: true,
            draw_parameters: self.has_base_instance()
                && self.offers("GL_ARB_shader_draw_parameters"),
        }
    }

    pub(crate) fn has_base_instance(&self) -> bool {
        self.api == Api::Gl && self.is_at_least((4, 2), (0, 0))
    }

    pub(crate) fn is_at_least(&self, gl: (u32, u32), gles: (u32, u32)) -> bool {
        let version = self.gl.version();
        (version.major, version.minor) >= if self.api == Api::Gl { gl } else { gles }
    }

    pub(crate) fn offers(&self, extension: &str) -> bool {
        self.gl.supported_extensions().contains(extension)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // glow's own drop unsets the debug callback of whichever context is current.
        let _ = self.activate();
    }
}
