//! The public API.

use blkbuild::Export;

use crate::fixture::Scratch;

#[test]
fn a_dry_run_writes_nothing_and_reports_the_packs() {
    let scratch = Scratch::two_packs();
    let report = Export::new(scratch.path("")).platform("and").draft(true).dry_run(true).run();
    assert!(report.succeeded() && !scratch.exists("android"));
    assert!(report.packs().eq(["one", "two"].map(|name| scratch.path(&format!("android/res/{name}.dxp.bin")))));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&report.to_json()).unwrap()["dry_run"], true);
}

#[test]
fn problems_are_in_the_report() {
    let scratch = Scratch::two_packs();
    let export = Export::new(scratch.path("application.blk"));
    for (export, expected) in
        [(export.clone().platform("../x"), "a platform is"), (export.profile("off"), "is not enabled")]
    {
        let report = export.run();
        assert!(!report.succeeded() && report.errors().any(|error| error.contains(expected)), "{report:?}");
    }
}
