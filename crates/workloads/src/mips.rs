//! Mip chains, built on the CPU so that every backend samples the same texels.

use proofmark_scene::{Format, Image};

/// `base` and every smaller level down to one texel. Each texel is the mean of the stored values
/// over the area that it covers in the level before, so odd sizes neither shift nor lose an edge.
pub fn mip_chain(format: Format, base: Image) -> Vec<Image> {
    let count = base.size.mip_levels() as usize;
    let mut levels = vec![base];
    for level in 1..count {
        levels.push(halve(format, &levels[level - 1]));
    }
    levels
}

fn halve(format: Format, image: &Image) -> Image {
    let (from, to) = (image.size, image.size.mip(1));
    let (columns, rows) = (footprints(from.width, to.width), footprints(from.height, to.height));
    let total = from.pixels() as u64;
    Image::from_fn(to, |x, y| {
        let mut sum = [total / 2; 4];
        for &(row, height) in &rows[y as usize] {
            for &(column, width) in &columns[x as usize] {
                for (sum, value) in sum.iter_mut().zip(format.unpack(image.at(column, row))) {
                    *sum += u64::from(value) * width * height;
                }
            }
        }
        format.pack(sum.map(|sum| (sum / total) as u32))
    })
}

/// For each of `to` texels, those of `from` that it overlaps, with weights that add up to `from`.
fn footprints(from: u32, to: u32) -> Vec<Vec<(u32, u64)>> {
    let (from, to) = (u64::from(from), u64::from(to));
    let footprint = |texel| {
        let (start, end): (u64, u64) = (texel * from, (texel + 1) * from);
        let overlap = |source: u64| end.min((source + 1) * to) - start.max(source * to);
        (start / to..end.div_ceil(to)).map(|source| (source as u32, overlap(source))).collect()
    };
    (0..to).map(footprint).collect()
}
