//! What is said about which API is fastest.

use itertools::Itertools;
use proofmark_results::{Place, Ranking};

use crate::units::{NONE, Names, count, distinct, range, times};
use crate::{Block, Cell, Table, Tone};

pub const HEADING: &str = "Which API is fastest?";

fn has_intervals(ranking: &Ranking) -> bool {
    ranking.places.iter().any(|place| place.interval.is_some())
}

fn result(ranking: &Ranking, position: usize, place: &Place) -> Cell {
    match place.ratio_to_fastest {
        None => "not ranked: it passed no scene".into(),
        _ if place.is_clear && position == 0 => Cell::new("fastest", Tone::Good),
        _ if place.is_clear => "slower".into(),
        _ if has_intervals(ranking) => "too close to call".into(),
        _ => "too few repetitions to call".into(),
    }
}

/// One line for each API, and what the lines mean.
pub fn blocks(rankings: &[Ranking], names: &Names) -> Vec<Block> {
    let mut blocks = Vec::new();
    for ranking in rankings {
        let devices = distinct(ranking.places.iter().map(|place| place.device)).join(", ");
        let devices = if rankings.len() > 1 { format!("On {devices}. ") } else { String::new() };
        if ranking.scenes == 0 {
            blocks.push(Block::Text(format!("{devices}No scene passed on every API.")));
            continue;
        }
        let mut table = Table::new(&["API", "Result"], &["Frame time", "Range"]);
        for (position, place) in ranking.places.iter().enumerate() {
            table.rows.push(vec![
                names.backend(place.case).into(),
                result(ranking, position, place),
                place.ratio_to_fastest.map_or(NONE.into(), times).into(),
                range(place.interval, |ratio| format!("{ratio:.2}")).into(),
            ]);
        }
        let scenes = match ranking.scenes == ranking.scenes_tried {
            true => count(ranking.scenes, "scene"),
            false => {
                format!("the {} of {} scenes that all passed", ranking.scenes, ranking.scenes_tried)
            }
        };
        let mut text = format!("{devices}Geometric mean over {scenes}, against the fastest.");
        if has_intervals(ranking) {
            text += &format!(" All ranges hold with {}% confidence.", 100.0 * ranking.confidence);
        }
        blocks.extend([Block::Table(table), Block::Text(text)]);
    }
    blocks
}

/// The answer in a sentence for each ranking.
pub fn conclusion(rankings: &[Ranking], names: &Names) -> Option<String> {
    let sentence = |ranking: &Ranking| {
        let first = &ranking.places[0];
        let device =
            if rankings.len() > 1 { format!(" on {}", first.device) } else { String::new() };
        let close =
            ranking.places.iter().filter(|it| it.ratio_to_fastest.is_some() && !it.is_clear);
        let answer = match ranking.scenes {
            0 => "unknown, as no scene passed on every API".into(),
            _ if first.is_clear => names.backend(first.case),
            _ if !has_intervals(ranking) => "too few repetitions to call".into(),
            _ => {
                format!("too close to call ({})", close.map(|it| names.backend(it.case)).join(", "))
            }
        };
        format!("Fastest{device}: {answer}.")
    };
    (!rankings.is_empty()).then(|| rankings.iter().map(sentence).join(" "))
}
