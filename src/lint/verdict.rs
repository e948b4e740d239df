//! Works out what an unknown key was meant to be.

use super::schema::{self, PLATFORM, PLATFORMS, Scope, Table};
use crate::blk::Kind;
use crate::text;

/// So many blocks have these that finding one elsewhere says nothing.
const COMMON_WORDS: [&str; 5] = ["name", "type", "class", "tex", "size"];
/// Any two shorter names are near each other.
const SHORTEST_COMPARED: usize = 3;

#[derive(Clone)]
pub enum Verdict {
    /// With the right name, and its type if it is a parameter that has one.
    Misspelt(String, Option<Kind>),
    /// With the place where it counts.
    Misplaced(&'static str),
    Unread,
}

/// A block's scope and those in which its keys might belong.
pub struct Surroundings<'a> {
    pub scope: &'static Scope,
    /// The blocks around it, outermost first.
    pub outer: &'a [&'static Scope],
    pub related: &'a [&'static Scope],
}

impl Surroundings<'_> {
    /// `kind` is `None` for a block. A key that resembles nothing known may be an editor's, unless the scope is closed.
    pub fn judge(&self, name: &str, kind: Option<Kind>) -> Option<Verdict> {
        let misspelt = |right: String| {
            let kind = kind.and(schema::look_up(&self.scope.params, &right).copied().flatten());
            Verdict::Misspelt(right, kind)
        };
        let has_key = |right: &&String| match kind {
            Some(_) => schema::look_up(&self.scope.params, right).is_some(),
            None => schema::look_up(&self.scope.blocks, right).is_some(),
        };
        if let Some(right) = self.scope.meant.get(name).filter(has_key) {
            return Some(misspelt(right.clone()));
        }
        self.home(name, kind).map(|home| Verdict::Misplaced(&home.place)).or_else(|| {
            let right = match kind {
                Some(_) => nearest(&self.scope.params, name, |known| known.is_none() || *known == kind),
                None => nearest(&self.scope.blocks, name, |_| true),
            };
            right.map(misspelt).or(self.scope.is_closed.then_some(Verdict::Unread))
        })
    }

    /// The nearest scope that has exactly this key.
    fn home(&self, name: &str, kind: Option<Kind>) -> Option<&'static Scope> {
        (!COMMON_WORDS.contains(&name)).then_some(())?;
        let outer = if self.scope.is_partial { &[] } else { self.outer };
        let starts = [&self.scope].into_iter().chain(outer.iter().rev()).chain(self.related);
        let mut scopes = starts.flat_map(|&scope| {
            let children = scope.blocks.iter().filter(|(key, _)| *key != PLATFORM && *key != "*");
            [scope].into_iter().chain(children.map(|(_, child)| child))
        });
        scopes.find(|scope| match kind {
            Some(_) => scope.params.get(name) == Some(&kind) || is_switch_for_platform(scope, name),
            None => scope.blocks.contains_key(name),
        })
    }
}

fn is_switch_for_platform(scope: &Scope, name: &str) -> bool {
    name.starts_with("export_") && scope.params.contains_key("export_*")
}

/// A name of another type has to be closer, since it is more likely a key of its own.
fn nearest<T>(table: &Table<T>, name: &str, has_same_type: impl Fn(&T) -> bool) -> Option<String> {
    let (code, profile) = name.split_at(name.find('~').unwrap_or(name.len()));
    let code = if code.eq_ignore_ascii_case("android") { "and" } else { code };
    if let Some(platform) = PLATFORMS.iter().find(|platform| platform.eq_ignore_ascii_case(code)) {
        return table.contains_key(PLATFORM).then(|| format!("{platform}{profile}"));
    }
    let number = &name[name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()..];
    let spelled: Vec<_> = (table.iter())
        .filter(|(key, _)| *key != PLATFORM && (!key.ends_with('*') || !number.is_empty()))
        .map(|(key, entry)| (key.replace('*', number), entry))
        .collect();
    let is_eligible = |(key, entry): &&(String, &T)| {
        let distance = strsim::damerau_levenshtein(&key.to_ascii_lowercase(), &name.to_ascii_lowercase());
        distance == 0 || (name.len() >= SHORTEST_COMPARED && (distance == 1 || has_same_type(entry)))
    };
    text::nearest(name, spelled.iter().filter(is_eligible).map(|(key, _)| key.as_str())).map(str::to_owned)
}
