//! Whether the display, and not the backend, set the pace of presented frames.

use crate::{Case, Run, stats};

/// A frame rate within this share of the refresh rate is taken to be held to it.
const NEAR_REFRESH: f64 = 0.05;

impl Case {
    /// The refresh rate of the display, if the case's frames came at that rate.
    pub fn capped_at_hz(&self) -> Option<f64> {
        let refresh_hz = self.timed().iter().find_map(|it| it.refresh_hz)?;
        let frame_ms = stats::median(&self.medians(|samples| &samples.frame_ms))?;
        ((frame_ms * refresh_hz / 1e3 - 1.0).abs() < NEAR_REFRESH).then_some(refresh_hz)
    }
}

impl Run {
    /// Whether the display set the pace of `case`, which is then not ranked.
    pub(crate) fn is_capped(&self, case: &Case) -> bool {
        self.origin_of(case).settings.present_mode.as_deref() == Some("fifo")
            || case.capped_at_hz().is_some()
    }

    /// What a reader must know of times that were taken in a window.
    pub fn presentation_notes(&self) -> Vec<String> {
        let modes = self.origins().filter_map(|origin| origin.settings.present_mode.as_deref());
        let mut notes: Vec<_> = modes
            .map(|mode| match mode {
                "fifo" => {
                    "In the present mode fifo, frames are capped by the display's refresh, so \
                           their times do not rank the backends."
                        .into()
                }
                _ => format!(
                    "Frames were presented to a window ({mode}), and that cost is in the times."
                ),
            })
            .collect();
        notes.dedup();
        notes.extend(self.cases.iter().filter_map(|case| {
            let (scene, backend, hz) = (&case.workload.scene, &case.backend, case.capped_at_hz()?);
            Some(format!("{scene} on {backend} was capped by the display's refresh of {hz:.0} Hz."))
        }));
        notes
    }
}

#[cfg(test)]
mod tests {
    use crate::{Case, Origin, Repetition, Run, Samples, Verdict};

    fn notes(frame_ms: f64, refresh_hz: Option<f64>) -> Vec<String> {
        let samples = Samples { frame_ms: vec![frame_ms; 3], ..Samples::default() };
        let repetitions = vec![Repetition { samples, refresh_hz, ..Repetition::default() }];
        let case = Case { verdict: Some(Verdict::Pass), repetitions, ..Case::default() };
        Run::new(Origin::default(), vec![case]).presentation_notes()
    }

    #[test]
    fn only_frames_at_the_refresh_rate_are_flagged() {
        assert!(notes(16.6, Some(60.0))[0].contains("capped by the display's refresh of 60 Hz"));
        for (frame_ms, refresh_hz) in [(16.6, None), (16.6, Some(144.0)), (4.0, Some(60.0))] {
            assert_eq!(notes(frame_ms, refresh_hz), [""; 0]);
        }
    }
}
