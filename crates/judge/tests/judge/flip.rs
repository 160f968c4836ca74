//! FLIP against the means that its authors' own program, flip-evaluator 1.7, gives.

use proofmark_judge::Flip;
use proofmark_scene::{Image, Size};

/// Taller than one band of rows, and not a whole number of vectors wide.
fn image(color: impl Fn(u32, u32) -> [u32; 3]) -> Image {
    Image::from_fn(Size::new(37, 70), |x, y| {
        let [r, g, b] = color(x, y).map(|level| level as u8);
        [r, g, b, 255]
    })
}

#[test]
fn means_agree_with_the_authors() {
    let ramp = || image(|x, y| [6 * x, 3 * y, 128]);
    let edge = |column| image(|x, _| [255 * u32::from(x > column); 3]);
    for (a, b, expected) in [
        (image(|_, _| [0; 3]), image(|_, _| [255; 3]), 0.96738),
        (ramp(), image(|x, y| [6 * x + 4, 3 * y, 128]), 0.06053),
        (ramp(), image(|x, y| [6 * x, 3 * y, 255 * ((x / 3 + y / 5) % 2)]), 0.51235),
        (edge(18), edge(19), 0.08948),
    ] {
        let mean = Flip::between(&a, &b).unwrap().mean();
        assert!((mean / expected - 1.0).abs() < 0.002, "{mean} for {expected}");
    }
}

#[test]
fn only_pixels_near_a_difference_have_an_error() {
    let speck = image(|x, y| [if (x, y) == (3, 66) { 255 } else { 40 }; 3]);
    let flip = Flip::between(&image(|_, _| [40; 3]), &speck).unwrap();
    assert!(flip.errors[..37 * 56].iter().all(|&error| error == 0.0));
    // The row above is in another band.
    assert!(flip.errors[37 * 63 + 3] > 0.01);
    assert_eq!(flip.max(), flip.errors[37 * 66 + 3]);
}

#[test]
fn images_of_different_sizes_have_no_difference_to_measure() {
    let other = Image::from_fn(Size::new(70, 37), |_, _| [0; 4]);
    assert_eq!(Flip::between(&image(|_, _| [0; 3]), &other), None);
}
