//! The errors and warnings of a build, by kind and then by cause.

use std::path::Path;

use indexmap::IndexMap;

use super::markup::{self, Html, element, labelled, text};
use crate::build::Outcome;
use crate::diagnostic::Diagnostic;
use crate::report::facts;
use crate::text::counted;

/// In bytes, of all kinds together.
const ROOM: usize = 1_000_000;
/// A longer list starts folded, so that the other kinds stay in view.
const MOST_UNFOLDED: usize = 5;

/// The title and the content. `None` if there is no problem.
pub fn list(outcome: &Outcome) -> Option<(String, Html)> {
    let problems = facts::problems(outcome);
    let mut kinds: IndexMap<_, Vec<&Diagnostic>> = IndexMap::new();
    for problem in &problems {
        kinds.entry((problem.severity, problem.code)).or_default().push(problem);
    }
    let room = ROOM.checked_div(kinds.len())?;
    let kind = |causes: &Vec<&Diagnostic>| {
        let first = causes[0];
        let is_alike = |found: &&Diagnostic| (found.severity, found.code) == (first.severity, first.code);
        let count = outcome.diagnostics.iter().filter(is_alike).count();
        let word = first.severity.word();
        let from_causes =
            if causes.len() < count { format!(" from {}", counted(causes.len(), "cause")) } else { String::new() };
        let summary = [
            labelled("b", word, counted(count, word)),
            text(format_args!("{from_causes}: {}", first.code.summary())),
            labelled("span", "note", format_args!(" {}", first.code.id())),
        ];
        let mut items = markup::within(room, causes.iter().map(|cause| item(cause, &outcome.project_folder)));
        if items.len() < causes.len() {
            items.push(labelled(
                "li",
                "note",
                format_args!("The JSON report has {} more.", causes.len() - items.len()),
            ));
        }
        let state = Vec::from_iter((causes.len() <= MOST_UNFOLDED).then_some(("open", "")));
        element("details", &state, [element("summary", &[], summary), element("ul", &[], items)])
    };
    Some(("Problems".to_owned(), kinds.values().map(kind).collect()))
}

fn item(problem: &Diagnostic, root: &Path) -> Html {
    let place = problem.location.map(|at| at.relative_to(root));
    let related = problem.related.iter().map(|(role, at)| format!("{role}: {}", at.relative_to(root)));
    let notes = place.into_iter().chain(related).chain(problem.help.iter().map(|help| format!("help: {help}")));
    element("li", &[], [text(&problem.message)].into_iter().chain(notes.map(|note| labelled("div", "note", note))))
}
