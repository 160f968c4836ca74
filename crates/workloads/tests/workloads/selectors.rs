use proofmark_scene::Size;
use proofmark_workloads::*;

const SETUP: Setup = Setup { size: Size::new(64, 48), seed: 1, samples: 1 };

#[test]
fn a_bad_selector_names_the_cause() {
    for (selector, expected) in [
        ("tours", "unknown scene \"tours\"; did you mean `torus`?"),
        ("zzz", "unknown scene \"zzz\" (choose from balls, "),
        ("", "unknown scene \"\""),
        ("a\x1b[2J", "\"a\\u{1b}[2J\""),
        ("balls:cuont=5", "did you mean `count`?"),
        ("balls:draw=perball", "did you mean `per-ball`?"),
        ("balls:count", "expected key=value, found \"count\""),
        ("balls:count=0", "`count` must be a whole number from 1 to 4000000, not \"0\""),
        ("balls:count=1.5", "must be a whole number"),
        ("balls:count=1:count=2", "`count` is set twice"),
        ("balls:ambient=nan", "must be a number from 0 to 4"),
        ("balls:skin=2", "must be true or false"),
        ("balls:min-radius=30", "min-radius=30 is above max-radius=20"),
        ("balls:motion=rigid:count=20001", "takes at most 20000 balls"),
        ("torus:light-y=0:light-z=0", "cannot all be 0"),
    ] {
        let message = Catalog::builtin().build(selector, &SETUP).err().unwrap().to_string();
        assert!(message.contains(expected), "{selector}: {message}");
    }
}

#[test]
fn every_default_can_be_typed() {
    let catalog = Catalog::builtin();
    for kind in catalog.kinds().iter().filter(|kind| kind.name != "probes") {
        for Parameter { name, default, .. } in &kind.parameters {
            let selector = format!("{}: {name} = {default}", kind.name);
            assert_eq!(catalog.expand(&selector).unwrap(), [selector]);
        }
    }
}

#[test]
fn a_sweep_gives_every_combination() {
    let catalog = Catalog::builtin();
    let expected = ["1:skin=true", "1:skin=false", "1e3:skin=true", "1e3:skin=false"];
    assert_eq!(
        catalog.expand("balls:count=1, 1e3:skin=true,false").unwrap(),
        expected.map(|end| format!("balls:count={end}"))
    );
    assert!(matches!(catalog.expand("balls:count=1,0"), Err(SelectError::BadValue { .. })));
    let long = format!("balls:count=1{}", ",1".repeat(MAX_SWEEP));
    assert!(matches!(catalog.expand(&long), Err(SelectError::SweepTooLarge)));
}

#[test]
fn another_crate_can_add_a_kind() {
    let catalog = Catalog::builtin().with(SceneKind {
        name: "few",
        description: "A few balls",
        parameters: vec![Parameter::integer("pairs", 1, 1..=9, "Pairs of balls")],
        build: |values, setup| {
            Catalog::builtin().build(&format!("balls:count={}", 2 * values.integer("pairs")), setup)
        },
    });
    assert_eq!(catalog.default_selectors().last().unwrap(), "few");
    let frame = catalog.build("few:pairs=3", &SETUP).unwrap().frame(&Default::default());
    assert_eq!(frame.passes[0].draws[0].instances, 0..6);
}
