// Booleans that are stored at a run-time index, on which NVIDIA's OpenGL compiler stalls. It is run
// by its path and is not among `probes`, where it would hold up every check on that driver.

struct Inputs { resolution: vec2f }
struct State { floats: array<vec4f, 2>, other: vec4i }

@group(0) @binding(0) var<uniform> inputs: Inputs;
var<private> state: State;
var<private> index: u32;

@fragment
fn fs_main() -> @location(0) vec4f {
    var flags = inputs.resolution.yxy > vec3(1);
    state.floats[index] = vec4f(vec4i(flags.zyzy & flags.xyxy));
    return state.floats[0];
}
