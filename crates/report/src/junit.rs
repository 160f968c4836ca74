//! junit.xml: a test case for each scene and backend.

use proofmark_results::{Case, Run, Status, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::units::Names;
use crate::{printable, unchecked};

/// XML has no way to write control characters, or these two.
fn text(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn message(case: &Case) -> String {
    text(&unchecked::verdict_line(case))
}

fn status(case: &Case) -> TestCaseStatus {
    let mut status = match case.verdict {
        Some(Verdict::Pass) => return TestCaseStatus::success(),
        Some(Verdict::Unsupported | Verdict::ExpectedFail | Verdict::Inconclusive) => {
            TestCaseStatus::skipped()
        }
        Some(Verdict::Fail | Verdict::Flaky | Verdict::UnexpectedPass) => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
        Some(Verdict::Crash | Verdict::Timeout) | None => {
            TestCaseStatus::non_success(NonSuccessKind::Error)
        }
    };
    status.set_type(case.verdict_name()).set_message(message(case));
    status.set_description(text(&case.reproduce));
    status
}

pub fn report(run: &Run) -> String {
    let (names, mut suite) = (Names::new(run), TestSuite::new("proofmark"));
    for case in &run.cases {
        let mut test = TestCase::new(text(&names.scene(case)), status(case));
        test.set_classname(text(&names.backend(case)));
        if let Some(share) = case.unchecked_share() {
            test.add_property(("unchecked_share", share.to_string().as_str()));
        }
        // A success has no message, so any remark goes where CI pages show a test's output.
        let has_remark = !case.diagnosis.is_empty() || unchecked::of_case(case).is_some();
        if case.is_verified() && has_remark {
            test.set_system_out(message(case));
        }
        if !case.driver_output.is_empty() {
            test.set_system_err(text(&case.driver_output));
        }
        suite.add_test_case(test);
    }
    // A run can be at fault though no case is, and a CI page must not show it green.
    let gaps = run.missing_shards().into_iter().map(|shard| format!("shard {shard} is missing"));
    for fault in gaps.chain(run.void_because()) {
        suite.add_test_case(TestCase::new(
            fault,
            TestCaseStatus::non_success(NonSuccessKind::Error),
        ));
    }
    for change in run.comparison().iter().flat_map(|comparison| &comparison.changes) {
        let mut status = match change.verdict.status() {
            Status::Good => TestCaseStatus::success(),
            Status::Inconclusive => TestCaseStatus::skipped(),
            Status::Failed | Status::NotRun => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        status.set_message(text(&format!("{} {}", change.rating(), change.remark)));
        let mut test = TestCase::new(text(&change.scene), status);
        if change.unverified {
            test.set_system_out(change.rating());
        }
        test.set_classname(text(&format!("frame time of {}", change.backend)));
        suite.add_test_case(test);
    }
    let mut report = Report::new("proofmark");
    report.add_test_suite(suite);
    report.to_string().expect("memory takes every write")
}
