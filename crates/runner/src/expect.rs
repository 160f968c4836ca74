//! Known failures, as data.

use std::path::Path;

use proofmark_results::{Case, Expected, Verdict, read_text};
use serde::Deserialize;
use wildmatch::WildMatch;

use crate::{BackendKind, RunError};

const MAX_FILE_MB: u64 = 1;

/// A list of known failures. The first entry that matches a case holds for it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectations {
    #[serde(default)]
    expect: Vec<Entry>,
}

/// Patterns use `*` and `?`, ignore case, and match anything if left out.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    scene: Option<String>,
    backend: Option<String>,
    driver: Option<String>,
    #[serde(default)]
    verdict: Failure,
    reason: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Failure {
    #[default]
    Fail,
    Crash,
    Timeout,
}

fn matches(pattern: &str, text: &str) -> bool {
    WildMatch::new_case_insensitive(pattern.trim()).matches(text)
}

impl Expectations {
    /// Reads a TOML file of `[[expect]]` tables.
    pub fn read(path: &Path) -> Result<Self, RunError> {
        let refuse = |reason: &dyn ToString| RunError::File(path.into(), reason.to_string());
        let text = read_text(path, MAX_FILE_MB)?;
        let list: Self = toml::from_str(&text).map_err(|error| refuse(&error))?;
        // A mistyped backend would match nothing, and say nothing.
        let names = list.expect.iter().filter_map(|entry| entry.backend.as_ref());
        for name in names.filter(|name| !name.contains(['*', '?'])) {
            name.parse::<BackendKind>().map_err(|error| refuse(&error))?;
        }
        Ok(list)
    }

    /// The known failure of `case`, if it has one.
    pub fn of(&self, case: &Case) -> Option<Expected> {
        let driver = format!("{} {}", case.device.name, case.device.driver);
        let entry = self.expect.iter().find(|entry| {
            entry.scene.iter().all(|pattern| matches(pattern, &case.workload.scene))
                && entry.backend.iter().all(|pattern| matches(pattern, &case.backend))
                && entry.driver.iter().all(|part| matches(&format!("*{}*", part.trim()), &driver))
        })?;
        let verdict = match entry.verdict {
            Failure::Fail => Verdict::Fail,
            Failure::Crash => Verdict::Crash,
            Failure::Timeout => Verdict::Timeout,
        };
        Some(Expected { verdict, reason: entry.reason.clone() })
    }
}

/// Gives `case` its final verdict, in the light of its known failure.
pub(crate) fn conclude(case: &mut Case, verdict: Verdict) {
    if !verdict.is_timed() {
        case.repetitions.clear();
    }
    case.verdict = Some(match &case.expected {
        Some(expected) if expected.verdict == verdict => {
            case.diagnosis = format!("known: {}; {}", expected.reason, case.diagnosis);
            Verdict::ExpectedFail
        }
        Some(expected) if verdict == Verdict::Pass => {
            case.diagnosis = format!("listed as a known failure: {}", expected.reason);
            Verdict::UnexpectedPass
        }
        _ => verdict,
    });
}
