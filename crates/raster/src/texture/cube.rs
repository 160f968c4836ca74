//! What lies just beyond the edge of a cube's face.

use proofmark_scene::{Format, Image};

/// For each face, the directions that are right, down and out.
const FACES: [[[i32; 3]; 3]; 6] = [
    [[0, 0, -1], [0, -1, 0], [1, 0, 0]],
    [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
    [[1, 0, 0], [0, 0, 1], [0, 1, 0]],
    [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
    [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
    [[-1, 0, 0], [0, -1, 0], [0, 0, -1]],
];

/// The texel at `x`, `y` of `face`, each from -1 to the side. A corner is the mean of the three
/// texels that meet there.
pub fn beyond_edge(format: Format, faces: &[&Image; 6], face: usize, x: i32, y: i32) -> [u8; 4] {
    let side = faces[face].size.width as i32;
    let (inside_x, inside_y) = (x.clamp(0, side - 1), y.clamp(0, side - 1));
    if x != inside_x && y != inside_y {
        let three = [(x, inside_y), (inside_x, y), (inside_x, inside_y)];
        let three = three.map(|(x, y)| format.unpack(beyond_edge(format, faces, face, x, y)));
        return format
            .pack(std::array::from_fn(|c| (three.iter().map(|t| t[c]).sum::<u32>() + 1) / 3));
    }
    let local = [2 * x + 1 - side, 2 * y + 1 - side, side];
    let direction: [i32; 3] =
        std::array::from_fn(|axis| (0..3).map(|i| local[i] * FACES[face][i][axis]).sum());
    let along = |axis: [i32; 3]| (0..3).map(|i| axis[i] * direction[i]).sum::<i32>();
    let face = (0..6).max_by_key(|&face| along(FACES[face][2])).unwrap_or_default();
    let [right, down, out] = FACES[face].map(along);
    let texel = |offset: i32| ((offset + out) * side / (2 * out)) as u32;
    faces[face].at(texel(right), texel(down))
}
