//! Holds that an exporter whose bytes change also changes its version. Otherwise caches would go on serving the old bytes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::build;
use crate::classes::{self, Artifact};
use crate::load::{self, Loaded};
use crate::project::TargetRequest;

fn compat_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat")
}

fn hash(artifact: &Artifact) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&postcard::to_stdvec(&artifact.form).unwrap());
    hasher.update(&artifact.data);
    hasher.finalize().to_hex()[..16].to_owned()
}

/// Lines of `ASSET HASH`, after one of `version N`.
fn parse(snapshot: &str) -> BTreeMap<&str, &str> {
    let body = snapshot.lines().skip_while(|line| !line.starts_with("version "));
    body.filter_map(|line| line.rsplit_once(' ')).collect()
}

fn compare_with_snapshot(name: &str, text: &str) {
    let folder = compat_folder().join("outputs");
    let recorded = fs::read_to_string(folder.join(format!("{name}.snap"))).unwrap_or_default();
    let before = parse(&recorded);
    let now = parse(text);
    if before.get("version") == now.get("version") {
        for (asset, hash) in &now {
            let is_same = before.get(asset).is_none_or(|recorded| recorded == hash);
            assert!(is_same, "{name} gives other bytes for `{asset}`: raise its exporter's version()");
        }
    }
    insta::with_settings!({ snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

/// Gives the classes that have an exporter, and no asset in the project.
fn check_project(folder: &str, prefix: &str) -> Vec<&'static str> {
    let request = TargetRequest::default();
    let project = load::open(&compat_folder().join(folder), &request, &mut Vec::new()).unwrap();
    let loaded = Loaded::new(&project);
    let plan = loaded.plan(&request);
    let mut without_assets = Vec::new();
    for &class in &project.exportable_classes {
        let Some(exporter) = classes::exporter(project.preset, class) else { continue };
        let mut lines = Vec::new();
        for (id, asset) in plan.scan.assets.iter() {
            if asset.class == class && plan.placement(id).pack.is_some() {
                let artifact = build::export_one(&plan, id, false, &mut Vec::new()).unwrap();
                lines.push(format!("{} {}\n", asset.name, hash(&artifact)));
            }
        }
        if lines.is_empty() {
            without_assets.push(class);
            continue;
        }
        lines.sort();
        compare_with_snapshot(
            &format!("{prefix}{class}"),
            &format!("version {}\n{}", exporter.version(), lines.concat()),
        );
    }
    without_assets
}

#[test]
fn dagor_classes_keep_their_bytes() {
    assert_eq!(check_project("classes", ""), [""; 0]);
}

#[test]
fn luavox_classes_keep_their_bytes() {
    // These are copied as they are.
    assert_eq!(check_project("stored/mod", "luavox-"), ["particle", "animation", "sound", "font"]);
}

#[test]
fn decentraland_classes_keep_their_bytes() {
    assert_eq!(check_project("stored/scene", "dcl-"), [""; 0]);
}
