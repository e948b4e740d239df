//! Shows people one error for each cause, however many assets it fails.

use indexmap::IndexMap;

use super::{Diagnostic, Location};
use crate::code::Code;

/// How many assets are named for one cause.
const MOST_NAMED: usize = 5;

#[derive(PartialEq, Eq, Hash)]
enum Cause<'a> {
    /// The position of a diagnostic that stands alone.
    Own(usize),
    Shared {
        code: Code,
        message: &'a str,
        place: Option<Location>,
    },
}

fn cause_of(position: usize, diagnostic: &Diagnostic) -> Cause<'_> {
    let Some(asset) = diagnostic.asset.as_ref().filter(|_| diagnostic.is_error()) else { return Cause::Own(position) };
    // One thing that is absent causes these, wherever it is named.
    let lies_elsewhere = matches!(
        diagnostic.code,
        Code::BrokenReference
            | Code::MissingDependency
            | Code::MissingFile
            | Code::MissingShader
            | Code::LfsPointer
            | Code::Unsupported
    );
    let message = diagnostic.message.strip_prefix(asset.as_str()).unwrap_or(&diagnostic.message);
    Cause::Shared { code: diagnostic.code, message, place: diagnostic.location.filter(|_| !lies_elsewhere) }
}

/// Each group takes the position of its first member.
pub fn by_cause(diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut groups: IndexMap<Cause<'_>, Vec<&Diagnostic>> = IndexMap::new();
    for (position, diagnostic) in diagnostics.iter().enumerate() {
        groups.entry(cause_of(position, diagnostic)).or_default().push(diagnostic);
    }
    groups.into_values().map(|members| merged(&members)).collect()
}

fn merged(members: &[&Diagnostic]) -> Diagnostic {
    let mut first = members[0].clone();
    // An asset may name the same thing in each of its files.
    let mut users = IndexMap::new();
    for member in members {
        let source = member.related.last().map(|(_, place)| *place).filter(|_| member.location == first.location);
        users.entry(member.asset.as_deref().unwrap_or_default()).or_insert(source.or(member.location));
    }
    if let Some(asset) = first.asset.as_ref().filter(|_| users.len() > 1) {
        let rest = first.message.strip_prefix(asset.as_str()).unwrap_or(&first.message);
        first.0.message = format!("{asset} and {} more{rest}", users.len() - 1);
    }
    for (asset, place) in users.into_iter().take(MOST_NAMED).skip(1) {
        first = first.with_related(format!("also {asset}"), place);
    }
    first
}
