//! The bare OpenGL loop. Only its context and its shaders' text come from Proofmark.

use std::collections::VecDeque;

use glow::HasContext;
use proofmark_backend_gl::{Api, interop::Context};
use proofmark_scene::limits::UNIFORM_ALIGNMENT;
use proofmark_scene::{DeviceInfo, OpenOptions};
use proofmark_shader::{Shader, Stage};

use crate::{Bare, DRAWS, SIZE, WGSL, uniforms};

struct Loop {
    gl: glow::Context,
    places: glow::Buffer,
    fences: VecDeque<glow::Fence>,
    /// A pair for each frame in flight, the next to be written first.
    stamps: [[glow::Query; 2]; 2],
    context: Context,
}

pub fn open(device: &DeviceInfo) -> Box<dyn Bare> {
    let context =
        Context::open(Api::Gl, &OpenOptions { device: device.index, validate: false }).unwrap();
    let shader = Shader::parse("grid", WGSL).unwrap();
    let (width, height) = (SIZE.width as i32, SIZE.height as i32);
    // SAFETY: the context is current, and every object is bound before it is used.
    unsafe {
        let gl = glow::Context::from_loader_function(|name| context.address(name));
        let program = gl.create_program().unwrap();
        for (kind, stage, entry) in [
            (glow::VERTEX_SHADER, Stage::Vertex, "vs_main"),
            (glow::FRAGMENT_SHADER, Stage::Fragment, "fs_main"),
        ] {
            let compiled = gl.create_shader(kind).unwrap();
            gl.shader_source(
                compiled,
                &shader.glsl(stage, entry, context.dialect()).unwrap().source,
            );
            gl.compile_shader(compiled);
            gl.attach_shader(program, compiled);
        }
        gl.link_program(program);
        gl.use_program(Some(program));
        gl.bind_vertex_array(gl.create_vertex_array().ok());

        let color = gl.create_renderbuffer().ok();
        gl.bind_renderbuffer(glow::RENDERBUFFER, color);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::RGBA8, width, height);
        gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
        gl.framebuffer_renderbuffer(
            glow::FRAMEBUFFER,
            glow::COLOR_ATTACHMENT0,
            glow::RENDERBUFFER,
            color,
        );
        gl.viewport(0, 0, width, height);

        let places = gl.create_buffer().unwrap();
        gl.bind_buffer(glow::UNIFORM_BUFFER, Some(places));
        gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, &uniforms(), glow::STATIC_DRAW);
        let stamps = [(); 2].map(|()| [(); 2].map(|()| gl.create_query().unwrap()));
        Box::new(Loop { gl, places, stamps, fences: VecDeque::new(), context })
    }
}

impl Bare for Loop {
    fn submit(&mut self) {
        self.context.activate().unwrap();
        let (gl, [start, end]) = (&self.gl, self.stamps[0]);
        self.stamps.reverse();
        // SAFETY: the context is current, and every range lies within the buffer.
        unsafe {
            gl.query_counter(start, glow::TIMESTAMP);
            // The backend does this too, since llvmpipe's timestamps are wrong without it.
            if self.context.info().software {
                gl.flush();
            }
            gl.clear(glow::COLOR_BUFFER_BIT);
            for draw in 0..DRAWS {
                let offset = (draw * UNIFORM_ALIGNMENT) as i32;
                gl.bind_buffer_range(glow::UNIFORM_BUFFER, 0, Some(self.places), offset, 16);
                gl.draw_arrays(glow::TRIANGLES, 0, 3);
            }
            self.fences.push_back(gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).unwrap());
            gl.query_counter(end, glow::TIMESTAMP);
            gl.flush();
        }
    }

    fn wait(&mut self) {
        let fence = self.fences.pop_front().unwrap();
        // SAFETY: the context is current, and the fence is alive.
        unsafe {
            while self.gl.client_wait_sync(fence, 0, i32::MAX) == glow::TIMEOUT_EXPIRED {}
            self.gl.delete_sync(fence);
        }
        self.context.check("the bare loop").unwrap();
    }
}
