//! What became of a case, and of a whole run.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What became of one scene on one backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// No pixel is wrong, and at most a scattered few are unchecked.
    Pass,
    /// A pixel is wrong, or the API's validation complained.
    Fail,
    /// No pixel is known to be wrong, but nothing is drawn, too much is unchecked, or the scene is
    /// past the reference's limits.
    Inconclusive,
    /// The worker died, or its driver reported an error.
    Crash,
    /// The worker gave no answer.
    Timeout,
    /// The scene needs more than the device offers.
    Unsupported,
    /// It went wrong as a list of known failures says it would.
    ExpectedFail,
    /// It passed, though it is listed as a known failure.
    UnexpectedPass,
    /// Wrong pixels that a second try did not repeat.
    Flaky,
}

impl Verdict {
    /// What the verdict makes of a run's status.
    pub fn status(self) -> Status {
        match self {
            Self::Pass | Self::Unsupported | Self::ExpectedFail => Status::Good,
            Self::Inconclusive => Status::Inconclusive,
            Self::Fail | Self::Crash | Self::Timeout | Self::UnexpectedPass | Self::Flaky => {
                Status::Failed
            }
        }
    }

    /// Whether an image was drawn and no pixel of it was wrong. Only such cases keep their times.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Pass | Self::Inconclusive | Self::UnexpectedPass)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The answer of a command. Of several answers, the greatest stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Nothing is wrong.
    Good,
    /// Nothing is known to be wrong, but something is undecided or unfinished.
    Inconclusive,
    /// The input was bad, or what was asked for could not run.
    NotRun,
    /// Something is wrong or slower.
    Failed,
}

impl Status {
    /// The exit status of the process.
    pub fn code(self) -> u8 {
        match self {
            Self::Good => 0,
            Self::Failed => 1,
            Self::NotRun => 2,
            Self::Inconclusive => 3,
        }
    }
}
