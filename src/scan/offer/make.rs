//! Makes the asset of an explicit file, or of a rule's hit.

use std::sync::Arc;

use super::Offers;
use crate::blk::{self, Block, Name, Precedence};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::pattern::Captures;
use crate::scan::{Asset, FolderId, Origin, Rule, short_form, spelling};

impl Offers<'_> {
    /// A traced file may not exist yet, and then counts as empty. `class` is the one that its name or rule gives.
    fn load_props(&mut self, file: &str, class: Option<&str>, is_traced: bool) -> Result<Block> {
        let path = self.folder.path_of(file);
        if is_traced && !path.exists() {
            return Ok(Block { at: Some(Location::of_file(&path)), ..Block::default() });
        }
        let earlier = self.found.diagnostics.len();
        let props = blk::load(&path, &self.project.roots, &mut self.found.diagnostics)?.root;
        let class = class.filter(|class| !class.eq_ignore_ascii_case("res")).or(props.str("className"));
        let is_for_editors = class.is_some_and(|class| !self.project.has_built_form(class));
        blk::excuse_misreads(&mut self.found.diagnostics[earlier..], |_| is_for_editors);
        spelling::check_props(&props, &mut self.found.diagnostics);
        Ok(props)
    }

    pub(super) fn explicit_asset(&mut self, file: &Name, name: &str, class: &str, is_traced: bool) -> Result<Asset> {
        let props = self.load_props(file, Some(class), is_traced)?;
        let class = if class.eq_ignore_ascii_case("res") {
            let missing = || Diagnostic::error("a `.res.blk` file needs a `className:t`");
            let class = props.str("className").ok_or_else(missing)?;
            self.project
                .class(class)
                .ok_or_else(|| self.project.unknown_class(class).at(props.location_of("className")))?
        } else {
            self.project.class(class).ok_or_else(|| {
                let error = self.project.unknown_class(class);
                let advice = error.help.clone().unwrap_or_default();
                error.with_help(format!(
                    "{advice}\nevery NAME.CLASS.blk is an asset; start an include's name with a dot"
                ))
            })?
        };
        Ok(self.asset(name.into(), class, file, Arc::new(props), Origin::Explicit))
    }

    fn asset(&self, name: Name, class: Name, file: &Name, props: Arc<Block>, origin: Origin) -> Asset {
        Asset { name, class, folder: FolderId::default(), file: file.clone(), props, origin, twin: None, ban: None }
    }

    pub(super) fn virtual_asset(
        &mut self,
        rule: &Arc<Rule>,
        captures: &Captures<'_>,
        file: &Name,
        is_traced: bool,
    ) -> Result<Asset> {
        let folder = self.folder;
        let blame = |error: Diagnostic| error.in_file(&folder.path_of(file)).with_related("made by this rule", rule.at);
        let name = rule.asset_name(captures)?;
        if name.is_empty() {
            let error = Diagnostic::error(format!("the name `{}` expands to nothing", rule.name_template));
            return Err(blame(
                error.with_help("put the part of `find` that names the asset in a group: `^(.*)\\.tif$`"),
            ));
        }
        let prepared = self.prepare(rule);
        let mut props = prepared.template.fill(captures)?;
        let rule_class = prepared.class.clone();
        if rule.loads_source {
            let mut own = self.load_props(file, rule.class.as_deref(), is_traced)?;
            blk::merge(&mut own, &props, Precedence::Target);
            props = Arc::new(own);
        }
        let known = |class: &str| self.project.class(class).ok_or_else(|| blame(self.project.unknown_class(class)));
        let class = match (props.str("className"), &rule.class) {
            (Some(inner), Some(outer)) if !inner.eq_ignore_ascii_case(outer) => {
                let message =
                    format!("the rule's class `{outer}` conflicts with the property `className:t=\"{inner}\"`");
                return Err(blame(Diagnostic::error(message).with_help("remove one of the two")));
            }
            (_, Some(outer)) => rule_class.map_or_else(|| known(outer), Ok)?,
            (Some(inner), None) => known(inner)?,
            (None, None) if short_form::is_image(file) => {
                let class = known("tex")?;
                if let Some(contents) = short_form::contents(rule, file) {
                    props = contents.template(folder).fill(captures)?;
                }
                self.found.diagnostics.push(short_form::warning(rule, file));
                class
            }
            (None, None) => {
                return Err(blame(
                    Diagnostic::error("the asset has no class").with_help("give the rule a `className:t`"),
                ));
            }
        };
        Ok(self.asset(name, class, file, props, Origin::Rule(rule.clone())))
    }
}
