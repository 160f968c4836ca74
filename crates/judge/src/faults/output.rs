//! Faults in the image that comes back.

use proofmark_scene::Image;

use super::{Dose, Fault};
use crate::classify::contrast;

pub const FAULTS: &[Fault] = &[
    Fault::in_output("flipped-image", "The image is upside down", |image, _| upside_down(image)),
    Fault::in_output("mirrored-image", "Left and right change places", |image, _| {
        Image::from_fn(image.size, |x, y| image.at(image.size.width - 1 - x, y))
    }),
    Fault::in_output("shifted-image", "The image is one pixel to the right", |image, _| {
        Image::from_fn(image.size, |x, y| image.at(x.saturating_sub(1), y))
    }),
    Fault::in_output("banding", "Colours lose their lowest bits", banding)
        .graded(&[3.0, 2.0, 1.0], " bit"),
    Fault::in_output("stale-tile", "One block of 8x8 pixels repeats its neighbour", stale_tile)
        .local(),
    Fault::in_output("blended-edge", "One pixel at a hard edge mixes both sides", blended_edge),
    Fault::in_output("wrong-pixel", "One pixel's green is off", wrong_pixel)
        .graded(&[32.0, 16.0, 8.0, 4.0, 2.0], " lv"),
];

pub fn upside_down(image: &Image) -> Image {
    Image::from_fn(image.size, |x, y| image.at(x, image.size.height - 1 - y))
}

/// A pixel that differs from the first, which is usually background.
fn drawn_pixel(image: &Image, dose: Dose) -> usize {
    let drawn = || (0..image.pixels.len()).filter(|&pixel| image.pixels[pixel] != image.pixels[0]);
    drawn().nth(dose.among(drawn().count())).unwrap_or(0)
}

fn banding(image: &Image, dose: Dose) -> Image {
    let kept = u8::MAX << dose.strength as u32;
    let band = |&[r, g, b, a]: &[u8; 4]| [r & kept, g & kept, b & kept, a];
    Image { size: image.size, pixels: image.pixels.iter().map(band).collect() }
}

fn stale_tile(image: &Image, dose: Dose) -> Image {
    let (pixel, width) = (drawn_pixel(image, dose) as u32, image.size.width);
    let tile = (pixel % width / 8, pixel / width / 8);
    Image::from_fn(image.size, |x, y| {
        image.at(if (x / 8, y / 8) == tile { (x + 8) % width } else { x }, y)
    })
}

fn blended_edge(image: &Image, _: Dose) -> Image {
    let (pixels, mut spoiled) = (&image.pixels, image.clone());
    let in_one_row = |pixel: &usize| !pixel.is_multiple_of(image.size.width as usize);
    let hardest =
        (1..pixels.len()).filter(in_one_row).max_by_key(|&p| contrast(pixels[p - 1], pixels[p]));
    if let Some(pixel) = hardest {
        spoiled.pixels[pixel] =
            [0, 1, 2, 3].map(|c| pixels[pixel - 1][c].midpoint(pixels[pixel][c]));
    }
    spoiled
}

fn wrong_pixel(image: &Image, dose: Dose) -> Image {
    let (mut spoiled, levels) = (image.clone(), dose.strength as u8);
    let green = &mut spoiled.pixels[drawn_pixel(image, dose)][1];
    *green = green.checked_add(levels).unwrap_or_else(|| green.saturating_sub(levels));
    spoiled
}
