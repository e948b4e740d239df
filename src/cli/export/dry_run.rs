//! Prints what a build would do: each pack, the rules that fill it, and why each asset needs building.

use indexmap::IndexMap;

use crate::build::{AssetOutcome, AssetStatus, Outcome, PackOutcome, PackStatus, Reason};
use crate::cli::output::{BAD, BOLD, Console, DIM, NOTICE, plain, styled};
use crate::diagnostic::shown_path;
use crate::output::{Action, Kind};
use crate::text::counted;

pub fn print(outcome: &Outcome, console: &mut Console) {
    for target in &outcome.targets {
        for pack in &target.packs {
            print_pack(pack, console);
        }
        for change in &target.changes {
            let verdict = match (change.action, change.file.kind) {
                (Action::Delete, _) => format!("{}: {}", styled(NOTICE, "would be deleted"), change.why.words()),
                (Action::Write, Kind::Description | Kind::Index) => styled(NOTICE, "would be written"),
                (Action::Write, Kind::Pack | Kind::File) => continue,
            };
            console.line(format_args!("{}  {verdict}", styled(BOLD, shown_path(&change.file.path, &console.root))));
        }
        for asset in &target.dropped_assets {
            let pack = shown_path(&asset.pack, &console.root);
            console.line(plain(format_args!("{} `{}` was in {pack}, and is in no pack now", asset.class, asset.name)));
        }
    }
}

pub fn joined(reasons: &[Reason], console: &Console) -> String {
    plain(Reason::joined(reasons, &console.root))
}

fn print_pack(pack: &PackOutcome, console: &mut Console) {
    let verdict = match pack.status {
        PackStatus::Failed => styled(BAD, "cannot be built"),
        PackStatus::UpToDate => styled(DIM, "up to date"),
        _ if pack.reasons.is_empty() => styled(NOTICE, "would be written"),
        _ => format!("{}: {}", styled(NOTICE, "would be written"), joined(&pack.reasons, console)),
    };
    let package = pack.package.as_ref().map(|name| plain(format_args!(", package {name}"))).unwrap_or_default();
    let path = styled(BOLD, shown_path(&pack.path, &console.root));
    console.line(format_args!("{path}  ({}{package})  {verdict}", counted(pack.assets.len(), "asset")));
    if pack.status == PackStatus::UpToDate {
        return;
    }
    let mut by_rule: IndexMap<_, Vec<&AssetOutcome>> = IndexMap::new();
    pack.assets.iter().for_each(|asset| by_rule.entry(&asset.rule).or_default().push(asset));
    let mut rows = Vec::new();
    for (rule, assets) in by_rule {
        rows.push(vec![match rule {
            Some((at, pattern)) => format!("rule {}  {}", console.place(*at), styled(DIM, pattern)),
            None => "explicit".to_owned(),
        }]);
        rows.extend(assets.into_iter().map(|asset| row(asset, console)));
    }
    console.table("  ", &rows);
    console.line("");
}

fn row(asset: &AssetOutcome, console: &Console) -> Vec<String> {
    let action = match asset.status {
        AssetStatus::UpToDate => styled(DIM, "up to date"),
        AssetStatus::Failed => styled(BAD, "cannot be built"),
        AssetStatus::Carried => "carried over from the pack on disk".to_owned(),
        AssetStatus::Cached => format!("from the cache: {}", joined(&asset.reasons, console)),
        _ => format!("{}: {}", styled(NOTICE, "build"), joined(&asset.reasons, console)),
    };
    vec![plain(format_args!("  {}", asset.name)), plain(&asset.class), plain(&asset.source), action]
}
