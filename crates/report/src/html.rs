//! report.html. The template's name ends in `.html`, so every value in it is escaped.

use minijinja::{Environment, context};
use proofmark_results::{Case, Run, Verdict};

use crate::units::Names;
use crate::{Document, Tone};

/// The most cases that are shown with their images.
const CASES_SHOWN: usize = 100;

pub fn page(run: &Run, summary: &Document) -> String {
    let names = Names::new(run);
    let shown = |case: &Case| {
        context! {
            name => names.case(case),
            scene => names.scene(case),
            verdict => case.verdict_name(),
            tone => Tone::from(case.verdict),
            pixels => case.pixels,
            diagnosis => case.diagnosis,
            shaders => case.shaders,
            messages => case.messages,
            driver_output => case.driver_output,
            reproduce => case.reproduce,
        }
    };
    let has_evidence =
        |case: &&Case| !matches!(case.verdict, None | Some(Verdict::Pass | Verdict::Unsupported));
    let problems: Vec<_> =
        run.cases.iter().filter(has_evidence).take(CASES_SHOWN).map(shown).collect();
    let has_image =
        |case: &&Case| case.pixels.as_ref().is_some_and(|it| it.images.actual.is_some());
    let passed =
        run.cases.iter().filter(|case| case.verdict == Some(Verdict::Pass)).filter(has_image);
    let mut gallery: Vec<&Case> = passed.collect();
    gallery.dedup_by_key(|case| case.workload.clone());
    let gallery: Vec<_> = gallery.into_iter().take(CASES_SHOWN).map(shown).collect();

    let values = context! { summary, problems, gallery, origins => Vec::from_iter(run.origins()) };
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    (environment.render_named_str("report.html", include_str!("../templates/report.html"), values))
        .expect("the template is fixed, and takes any run")
}
