//! The errors of some rows: filters each image down and then across, and compares the results.

use proofmark_scene::Image;
use proofmark_simd::*;

use super::color::{self, Triple};
use super::kernels::{Kernel, Kernels, RADIUS};

/// The rows that a filter down reaches.
const WINDOW: usize = 2 * RADIUS + 1;

/// The columns of one row of one channel, with the edge repeated for a vector on both sides.
type Row<S> = Vec<Floats<S>>;

/// One image around the current row.
struct View<'a, S: Simd> {
    image: &'a Image,
    /// For each of the three channels, the rows in reach from the top down.
    window: [Vec<Row<S>>; 3],
    /// The current row filtered down, once for each of [`View::filters`].
    columns: [Vec<f32>; 7],
    padded: Vec<i32>,
}

impl<'a, S: Simd> View<'a, S> {
    fn new(simd: S, image: &'a Image) -> Self {
        let vectors = (image.size.width as usize).div_ceil(LANES) + 2;
        Self {
            image,
            window: std::array::from_fn(|_| vec![vec![floats(simd, 0.0); vectors]; WINDOW]),
            columns: std::array::from_fn(|_| vec![0.0; vectors * LANES]),
            padded: vec![0; vectors * LANES],
        }
    }

    /// Moves the window down, so that it ends at row `y`, or at the image's nearest row.
    #[simd]
    fn push_row(&mut self, simd: S, y: isize) {
        let pixels = row(self.image, y);
        let (before, rest) = self.padded.split_at_mut(LANES);
        let (inside, after) = rest.split_at_mut(pixels.len());
        for (word, &pixel) in inside.iter_mut().zip(pixels) {
            *word = i32::from_le_bytes(pixel);
        }
        before.fill(inside[0]);
        after.fill(inside[inside.len() - 1]);
        self.window.iter_mut().for_each(|rows| rows.rotate_left(1));
        for (index, &pixels) in self.padded.as_chunks::<LANES>().0.iter().enumerate() {
            for (rows, value) in
                self.window.iter_mut().zip(color::opponents(pixels.simd_into(simd)))
            {
                rows[WINDOW - 1][index] = value;
            }
        }
    }

    /// Each filter down, with its channel.
    fn filters(kernels: &Kernels) -> [(&Kernel, usize); 7] {
        let Kernels {
            achromatic,
            red_green,
            blue_yellow: [(wide, _), (narrow, _)],
            smooth,
            edge,
            point,
        } = kernels;
        [
            (achromatic, 0),
            (red_green, 1),
            (wide, 2),
            (narrow, 2),
            (smooth, 0),
            (edge, 0),
            (point, 0),
        ]
    }

    #[simd]
    fn filter_down(&mut self, _: S, kernels: &Kernels) {
        for (columns, (kernel, channel)) in self.columns.iter_mut().zip(Self::filters(kernels)) {
            let rows = &self.window[channel][..WINDOW];
            for (index, columns) in columns.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                *columns = convolve(
                    kernel,
                    #[inline(always)]
                    |tap| rows[tap][index],
                )
                .into();
            }
        }
    }

    /// For the vector of pixels from column `x` on: their colours as the eye blurs them, and the
    /// strength of their edges and of their points.
    #[simd]
    fn seen(&self, simd: S, kernels: &Kernels, x: usize) -> (Triple<S>, [Floats<S>; 2]) {
        let [achromatic, red_green, wide, narrow, smooth, edge, point] = self
            .columns
            .each_ref()
            .map(|columns| &columns[LANES + x - RADIUS..][..WINDOW + LANES - 1]);
        let [(wide_kernel, wide_share), (narrow_kernel, narrow_share)] = &kernels.blue_yellow;
        let color = color::perceived([
            across(simd, &kernels.achromatic, achromatic),
            across(simd, &kernels.red_green, red_green),
            across(simd, wide_kernel, wide) * *wide_share
                + across(simd, narrow_kernel, narrow) * *narrow_share,
        ]);
        let mut features = [color[0]; 2];
        for (feature, (kernel, columns)) in
            features.iter_mut().zip([(&kernels.edge, edge), (&kernels.point, point)])
        {
            let (x, y) = (across(simd, kernel, smooth), across(simd, &kernels.smooth, columns));
            *feature = fma(x, x, y * y).sqrt();
        }
        (color, features)
    }
}

/// Row `y`, or the nearest that the image has.
fn row(image: &Image, y: isize) -> &[[u8; 4]] {
    let (width, y) = (image.size.width as usize, y.clamp(0, image.size.height as isize - 1));
    &image.pixels[y as usize * width..][..width]
}

/// `tap(RADIUS)` is the value at the kernel's centre.
#[inline(always)]
fn convolve<S: Simd>(kernel: &Kernel, tap: impl Fn(usize) -> Floats<S>) -> Floats<S> {
    let mut sum = tap(RADIUS) * kernel.weights[0];
    for (distance, &weight) in (1..=RADIUS).zip(&kernel.weights[1..]) {
        sum = fma(fma(tap(RADIUS - distance), kernel.mirror, tap(RADIUS + distance)), weight, sum);
    }
    sum
}

#[inline(always)]
fn across<S: Simd>(simd: S, kernel: &Kernel, columns: &[f32]) -> Floats<S> {
    convolve(
        kernel,
        #[inline(always)]
        |tap| Floats::from_slice(simd, &columns[tap..tap + LANES]),
    )
}

/// Fills in `errors`, which are 0, for the rows from `top` on.
#[simd]
pub fn compare<S: Simd>(
    simd: S,
    kernels: &Kernels,
    images: [&Image; 2],
    top: usize,
    errors: &mut [f32],
) {
    let (width, reach) = (images[0].size.width as usize, RADIUS as isize);
    let rows = top as isize..(top + errors.len() / width) as isize;
    if (rows.start - reach..rows.end + reach).all(|y| row(images[0], y) == row(images[1], y)) {
        return;
    }
    let mut views = images.map(|image| View::new(simd, image));
    for y in rows.start - reach..rows.start + reach {
        views.iter_mut().for_each(|view| view.push_row(simd, y));
    }
    let per_distance = 1.0 / color::greatest_distance(simd);
    for (y, errors) in rows.zip(errors.chunks_mut(width)) {
        for view in &mut views {
            view.push_row(simd, y + reach);
            view.filter_down(simd, kernels);
        }
        for (x, errors) in (0..).step_by(LANES).zip(errors.chunks_mut(LANES)) {
            let ((a, of_a), (b, of_b)) =
                (views[0].seen(simd, kernels, x), views[1].seen(simd, kernels, x));
            let feature = max((of_a[0] - of_b[0]).abs(), (of_a[1] - of_b[1]).abs());
            let feature = (feature * std::f32::consts::FRAC_1_SQRT_2).sqrt();
            let error =
                color::power(color::error(color::distance(a, b) * per_distance), 1.0 - feature);
            errors.copy_from_slice(&error.as_slice()[..errors.len()]);
        }
    }
}
