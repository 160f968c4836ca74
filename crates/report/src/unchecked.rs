//! What is said about the pixels that the judge could neither confirm nor fault.

use proofmark_results::{Case, Run};

use crate::units::{Names, count, share};

/// Such as `0.25% unchecked`, if any pixel of `case` is.
pub fn of_case(case: &Case) -> Option<String> {
    case.unchecked_share().filter(|&it| it > 0.0).map(|it| format!("{} unchecked", share(it)))
}

/// The verdict and the diagnosis, followed by that share.
pub fn verdict_line(case: &Case) -> String {
    let separator = if case.diagnosis.is_empty() { "" } else { ": " };
    let share = of_case(case).map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{}{separator}{}{share}", case.verdict_name(), case.diagnosis)
}

/// The case with the largest share, if any has one.
pub fn worst<'a>(cases: impl Iterator<Item = &'a Case>) -> Option<(&'a Case, f64)> {
    let shares = cases.filter_map(|case| Some((case, case.unchecked_share()?)));
    shares.reduce(|worst, next| if next.1 > worst.1 { next } else { worst })
}

/// One sentence on all of the run's judged images, if it has any.
pub fn of_run(run: &Run, names: &Names) -> Option<String> {
    let judged = || run.cases.iter().filter(|case| case.pixels.is_some());
    let unmeasured = judged().filter(|case| case.unchecked_share().is_none()).count();
    let measured = worst(judged()).map(|(case, largest)| match largest {
        0.0 => format!("0% in {}", count(judged().count() - unmeasured, "case")),
        _ => format!("up to {} of those drawn, in {}", share(largest), names.case(case)),
    });
    let unmeasured =
        (unmeasured > 0).then(|| format!("not measured in {}", count(unmeasured, "case")));
    let parts: Vec<String> = measured.into_iter().chain(unmeasured).collect();
    (!parts.is_empty()).then(|| format!("Unchecked pixels: {}.", parts.join("; ")))
}
