//! Filters a batch of texture lookups.

use proofmark_scene::{AddressMode, Filter, Sampler};

use crate::math::{clamp, nearest};
use crate::simd::{LANES, Lanes, each};
use crate::texture::{Texels, wrap_coordinate};

/// Adds the colour at `[u, v, layer, mip level]` to the `wanted` channels of `color`.
#[inline(always)]
pub fn sample(
    texels: &Texels,
    sampler: Sampler,
    at: [&Lanes; 4],
    wanted: [bool; 4],
    color: &mut [Lanes; 4],
) {
    let [u, v, layer, level] = at;
    let (u, v) = (wrapped(texels.address[0], u), wrapped(texels.address[1], v));
    let mut level = Lanes(each!(|lane| clamp(level[lane], 0.0, (texels.levels - 1) as f32)));
    if sampler.mip_filter == Filter::Nearest {
        level = Lanes(each!(|lane| (level[lane] - 0.5).ceil()));
    }
    let mut whole = Lanes(each!(|lane| nearest(level[lane].floor()) as u32));
    let upper = Lanes(each!(|lane| level[lane] - whole[lane] as i32 as f32));
    let mut weight = Lanes(each!(|lane| (1.0 - upper[lane]) * (1.0 / 255.0)));
    for second in [false, true] {
        if second {
            if upper.iter().fold(true, |none, &weight| none & (weight == 0.0)) {
                break;
            }
            whole = Lanes(each!(|lane| (whole[lane] + 1).min(texels.levels - 1)));
            weight = Lanes(each!(|lane| upper[lane] * (1.0 / 255.0)));
        }
        let footprint = Footprint::gather(texels, sampler.filter, [&u, &v, layer], &whole);
        for channel in (0..4).filter(|&channel| wanted[channel]) {
            if texels.srgb {
                footprint.add(&mut color[channel], &weight, |texel| texels.decode(texel, channel));
            } else {
                footprint.add(&mut color[channel], &weight, |texel| {
                    (texel >> (8 * channel) & 255) as i32 as f32
                });
            }
        }
    }
}

#[inline(always)]
fn wrapped(mode: AddressMode, u: &Lanes) -> Lanes {
    Lanes(match mode {
        AddressMode::ClampToEdge => {
            each!(|lane| wrap_coordinate(AddressMode::ClampToEdge, u[lane]))
        }
        AddressMode::Repeat => each!(|lane| wrap_coordinate(AddressMode::Repeat, u[lane])),
        AddressMode::MirrorRepeat => {
            each!(|lane| wrap_coordinate(AddressMode::MirrorRepeat, u[lane]))
        }
    })
}

/// Each lane's four texels in one level, and how far it lies to the right and down among them.
struct Footprint {
    top: Lanes<[u32; 2]>,
    bottom: Lanes<[u32; 2]>,
    right: Lanes,
    down: Lanes,
}

impl Footprint {
    #[inline(always)]
    fn gather(
        texels: &Texels,
        filter: Filter,
        [u, v, layer]: [&Lanes; 3],
        level: &Lanes<u32>,
    ) -> Self {
        let in_texels = |u: f32, side: i32| match filter {
            Filter::Linear => u * side as f32 - 0.5,
            Filter::Nearest => clamp((u * side as f32).floor(), 0.0, (side - 1) as f32),
        };
        let (mut right, mut down) = (Lanes::default(), Lanes::default());
        let (mut tops, mut bottoms) = ([0; LANES], [0; LANES]);
        for lane in 0..LANES {
            let [width, height] = texels.sides(level[lane]);
            let (x, y) = (in_texels(u[lane], width), in_texels(v[lane], height));
            (right[lane], down[lane]) = (x - x.floor(), y - y.floor());
            tops[lane] = texels.position(
                layer[lane].to_bits(),
                level[lane],
                nearest(x.floor()),
                nearest(y.floor()),
            );
            bottoms[lane] = tops[lane] + width as u32 + 2;
        }
        let pair = |position: u32| {
            let pair = &texels.data[position as usize..position as usize + 2];
            [pair[0], pair[1]]
        };
        Self {
            top: Lanes(each!(|lane| pair(tops[lane]))),
            bottom: Lanes(each!(|lane| pair(bottoms[lane]))),
            right,
            down,
        }
    }

    #[inline(always)]
    fn add(&self, sum: &mut Lanes, weight: &Lanes, decode: impl Fn(u32) -> f32) {
        let mix = |from: f32, to: f32, along: f32| from + (to - from) * along;
        *sum = Lanes(each!(|lane| {
            let row = |[left, right]: [u32; 2]| mix(decode(left), decode(right), self.right[lane]);
            sum[lane]
                + weight[lane] * mix(row(self.top[lane]), row(self.bottom[lane]), self.down[lane])
        }));
    }
}
