//! A quick count of a large file's vertices and triangles, which keeps none of them.
//!
//! Reading a model up to either limit takes seconds and gigabytes. This sees only statements that
//! are written in the usual way, and leaves any others for the reader itself to count.

use std::io::{self, Read};

use super::geometry::check_size;

/// No shorter file can be past either limit, since a triangle takes two bytes or more.
pub const LEAST_BYTES: u64 = 2 * proofmark_scene::limits::MAX_TRIANGLES;
const BLOCK_BYTES: u64 = 1 << 18;

/// Fails if the OBJ text in `file` has too many vertices or triangles.
pub fn check(mut file: impl Read) -> io::Result<()> {
    let (mut block, mut vertices, mut triangles) = (Vec::new(), [0; 3], 0);
    while file.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)? > 0 {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &block) {
            match block[start..end].trim_ascii_start() {
                [b'v', b' ' | b'\t', ..] => vertices[0] += 1,
                [b'v', b't', b' ' | b'\t', ..] => vertices[1] += 1,
                [b'v', b'n', b' ' | b'\t', ..] => vertices[2] += 1,
                [b'f', corners @ ..] if matches!(corners, [b' ' | b'\t', ..]) => {
                    triangles += indices(corners).saturating_sub(2);
                }
                _ => {}
            }
            start = end + 1;
        }
        check_size(vertices, triangles).map_err(io::Error::other)?;
        if start == 0 {
            break;
        }
        block.drain(..start);
    }
    Ok(())
}

/// The words of `corners` that start as an index does, up to a comment or a carriage return.
fn indices(corners: &[u8]) -> usize {
    let pairs = corners.windows(2).take_while(|pair| !matches!(pair[1], b'#' | b'\r'));
    pairs.filter(|pair| matches!(pair, [b' ' | b'\t', b'0'..=b'9' | b'-'])).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_at_the_limit_passes_and_one_more_triangle_does_not() {
        let face = format!("f{}  # 1 2 3\r\n", " -1".repeat(1002));
        let full = face.repeat(proofmark_scene::limits::MAX_TRIANGLES as usize / 1000);
        check(full.as_bytes()).unwrap();
        let error = check(full.as_bytes().chain(&b" f\t1/1\t2/1 3/1\n"[..])).unwrap_err();
        assert_eq!(error.to_string(), "the model is past the limit of 50000000 triangles");
    }
}
