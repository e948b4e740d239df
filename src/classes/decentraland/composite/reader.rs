//! What reading a scene in JSON and in BLK have in common.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Component, Composite, Entry, Instance, Layout, Mention, ROOT_COMPONENT, Target, custom};
use crate::bytes::Put;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, Severity, bail, ensure};
use crate::formats::decentraland::schema::Budget;
use crate::formats::decentraland::table::{self, CORE_PREFIX, Role};
use crate::formats::decentraland::{ID_PREFIX, MAX_FILE_SIZE, custom_id, transform};
use crate::formats::json::{Json, Value};
use crate::text;

/// Of each severity, in one file.
const MAX_FINDINGS: usize = 100;
/// No spelling is suggested for or from a longer word, since comparing takes quadratic time.
const MAX_COMPARED_LENGTH: usize = 40;
const MAX_COMPARED_WORDS: usize = 100;
/// A BLK point stands for a colour too.
const COLOUR_AXES: [(&str, &str); 4] = [("r", "x"), ("g", "y"), ("b", "z"), ("a", "w")];

pub struct Reader<'a> {
    /// BLK has no arrays and no `$case`, and it may name entities and leave fields out.
    pub is_blk: bool,
    pub entity_names: FxHashMap<String, u32>,
    /// What a key that no core component has counts as.
    pub unknown_field: Severity,
    pub budget: Budget,
    pub composite: Composite,
    /// Those of the value being read.
    pub mentions: Vec<Mention>,
    size: usize,
    is_full: bool,
    findings: &'a mut Vec<Diagnostic>,
    counts: [usize; 2],
}

pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let is_short = |word: &&str| word.len() <= MAX_COMPARED_LENGTH;
    let word = Some(word).filter(is_short)?.replace('_', "");
    text::nearest(&word, known.into_iter().filter(is_short).take(MAX_COMPARED_WORDS))
        .map(|nearest| format!("did you mean `{nearest}`?"))
}

impl<'a> Reader<'a> {
    pub fn new(is_blk: bool, unknown_field: Severity, findings: &'a mut Vec<Diagnostic>) -> Self {
        Self {
            is_blk,
            entity_names: FxHashMap::default(),
            unknown_field,
            budget: Budget::default(),
            composite: Composite::default(),
            mentions: Vec::new(),
            size: 0,
            is_full: false,
            findings,
            counts: [0; 2],
        }
    }

    /// `finding` is only called while there is room for it.
    fn note(&mut self, severity: Severity, finding: impl FnOnce() -> Diagnostic) {
        let count = &mut self.counts[severity as usize];
        *count += 1;
        if *count <= MAX_FINDINGS {
            self.findings.push(finding().with_severity(severity));
        } else if *count == MAX_FINDINGS + 1 {
            let note =
                Diagnostic::warning(format!("only the first {MAX_FINDINGS} {}s of a file are shown", severity.word()));
            self.findings.push(note.at(finding().location));
        }
    }

    /// Keeps an error, so that reading can go on.
    pub fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.note(Severity::Error, || error)).ok()
    }

    pub fn has_given_up(&self) -> bool {
        self.counts[Severity::Error as usize] > MAX_FINDINGS || self.budget.is_spent() || self.is_full
    }

    /// For what is sound in BLK, but which the official build turns into something else.
    pub fn warn_in_json(&mut self, at: Location, message: impl FnOnce() -> String) {
        if !self.is_blk {
            self.note(Severity::Warning, || Diagnostic::warning(message()).at(at));
        }
    }

    pub fn unknown_key(
        &mut self,
        severity: Severity,
        owner: &str,
        key: &str,
        at: Location,
        help: impl FnOnce() -> Option<String>,
    ) {
        self.note(if self.is_blk { Severity::Error } else { severity }, || {
            let help = help().unwrap_or_else(|| "remove it, since it has no effect".to_owned());
            Diagnostic::error(format!("{owner} has no field `{key}`"))
                .with_code(Code::MisspeltKey)
                .at(at)
                .with_help(help)
        });
    }

    /// Reports every key of an object that is not among these.
    pub fn check_keys(&mut self, severity: Severity, owner: &str, json: &Json, known: &[&str]) -> Result<()> {
        let is_point = self.is_point_for_colour(json, known);
        for (key, member) in json.object()?.iter().filter(|(key, _)| !is_point && !known.contains(&key.as_str())) {
            self.unknown_key(severity, owner, key, member.key_at, || did_you_mean(key, known.iter().copied()));
        }
        Ok(())
    }

    fn is_point_for_colour(&self, json: &Json, known: &[&str]) -> bool {
        self.is_blk
            && known.starts_with(&["r", "g", "b"])
            && COLOUR_AXES[..3].iter().all(|(_, axis)| json.get(axis).is_some())
    }

    /// An object's value for this key.
    pub fn member<'j>(&self, json: &'j Json, key: &str) -> Option<&'j Json> {
        let axis = || COLOUR_AXES.iter().find(|&&(channel, _)| self.is_blk && channel == key);
        json.get(key).or_else(|| json.get(axis()?.1))
    }

    pub fn items<'j>(&self, json: &'j Json) -> Result<&'j [Json]> {
        json.array().or_else(|error| if self.is_blk { Ok(std::slice::from_ref(json)) } else { Err(error) })
    }

    fn is_null(&mut self, json: &Json) -> bool {
        let is_null = matches!(json.value, Value::Null);
        if is_null {
            self.warn_in_json(json.at, || "null stands where a number or a flag belongs, and counts as 0".to_owned());
        }
        is_null
    }

    pub fn double(&mut self, json: &Json) -> Result<f64> {
        if self.is_null(json) { Ok(0.0) } else { json.number() }
    }

    pub fn float(&mut self, json: &Json) -> Result<f32> {
        let float = self.double(json)? as f32;
        if float.is_finite() { Ok(float) } else { Err(json.error("this number is too large for a 32-bit float")) }
    }

    pub fn integer<T: TryFrom<i128> + Default>(&mut self, json: &Json) -> Result<T> {
        if self.is_null(json) {
            return Ok(T::default());
        }
        // The scene editor saves fractions in such fields, and the official build cuts them off.
        let Some(real) = json.number().ok().filter(|real| real.fract() != 0.0 && !self.is_blk) else {
            return json.integer();
        };
        let whole = real.trunc() as i64;
        self.warn_in_json(json.at, || format!("this field holds a whole number, so {real} becomes {whole}"));
        Json { value: Value::Number(whole.into()), at: json.at }.integer()
    }

    pub fn flag(&mut self, json: &Json) -> Result<bool> {
        if self.is_null(json) { Ok(false) } else { json.bool() }
    }

    pub fn entity(&mut self, json: &Json) -> Result<u32> {
        let (Value::String(name), true) = (&json.value, self.is_blk) else { return self.integer(json) };
        self.entity_names.get(name).copied().ok_or_else(|| {
            let help = did_you_mean(name, self.entity_names.keys().map(String::as_str));
            json.error(format!("this file has no entity named `{name}`"))
                .with_help(help.unwrap_or_else(|| "give an entity that `name:t`, or write its id".to_owned()))
        })
    }

    pub fn warn_of_missing_float(&mut self, owner: &str, key: &str, value: f32, at: Location) {
        self.warn_in_json(at, || format!("{owner} lacks `{key}`: blkbuild writes {value}, and the official build NaN"));
    }

    /// A vector or a colour as plain floats.
    pub fn floats(&mut self, owner: &str, axes: &[(&str, f32)], json: &Json, bytes: &mut Vec<u8>) -> Result<()> {
        for &(axis, default) in axes {
            let given = self.member(json, axis).map(|value| self.float(value)).transpose()?;
            if given.is_none() {
                self.warn_of_missing_float(owner, axis, default, json.at);
            }
            bytes.put_f32(given.unwrap_or(default));
        }
        Ok(())
    }

    fn transform(&mut self, json: &Json) -> Result<Vec<u8>> {
        let keys: Vec<_> = transform::VECTORS.iter().map(|(key, _)| *key).chain([transform::PARENT_KEY]).collect();
        self.check_keys(self.unknown_field, transform::NAME, json, &keys)?;
        let given = |key: &str| json.get(key).filter(|value| !matches!(value.value, Value::Null));
        let mut bytes = Vec::new();
        for (key, axes) in transform::VECTORS {
            let Some(vector) = given(key) else {
                axes.iter().for_each(|&(_, default)| bytes.put_f32(default));
                continue;
            };
            self.check_keys(self.unknown_field, key, vector, &Vec::from_iter(axes.iter().map(|(axis, _)| *axis)))?;
            self.floats(key, axes, vector, &mut bytes)?;
        }
        let parent = given(transform::PARENT_KEY).map(|parent| self.mentioned_entity(Role::Parent, parent));
        bytes.put_u32(parent.transpose()?.unwrap_or(0));
        Ok(bytes)
    }

    pub fn mentioned_entity(&mut self, role: Role, json: &Json) -> Result<u32> {
        let entity = self.entity(json)?;
        self.mentions.extend((entity != 0).then_some(Mention { role, target: Target::Entity(entity), at: json.at }));
        Ok(entity)
    }

    pub fn encode(&mut self, component: &Component, json: &Json) -> Result<Vec<u8>> {
        self.mentions.clear();
        match &component.layout {
            Layout::Transform => self.transform(json),
            Layout::Core(message) => self.message(message, json),
            Layout::Custom(schema) => self.custom(&component.name, schema, json),
            Layout::Opaque => bail!("a component that is given by its id has no schema, so it needs `binary`"),
        }
    }

    pub fn add_value(&mut self, component: &Rc<Component>, entity: u32, json: &Json) -> Result<()> {
        if component.name == ROOT_COMPONENT {
            return self.add_instance(entity, json.required("src")?.str()?, json.at);
        }
        let bytes = self.encode(component, json).map_err(|error| error.at(json.at))?;
        self.add_bytes(component, entity, bytes, json.at)
    }

    /// Fails, and ends the reading, if these many more bytes would pass the limit.
    pub fn check_room(&mut self, bytes: usize) -> Result<()> {
        self.is_full |= (self.size + bytes) as u64 > MAX_FILE_SIZE;
        ensure!(!self.is_full, "the values take more than the limit of {MAX_FILE_SIZE} bytes");
        Ok(())
    }

    pub fn add_instance(&mut self, entity: u32, src: &str, at: Location) -> Result<()> {
        self.composite.instances.push(Instance { entity, src: src.to_owned(), at });
        self.budget.spend(1)
    }

    pub fn add_bytes(&mut self, component: &Rc<Component>, entity: u32, bytes: Vec<u8>, at: Location) -> Result<()> {
        if matches!(component.layout, Layout::Core(message) if message.is_appended) {
            let message =
                format!("only the client adds values to {}, so a scene cannot start with one", component.name);
            return Err(Diagnostic::error(message).at(at).with_help("remove it"));
        }
        self.check_room(bytes.len())?;
        self.size += bytes.len();
        let mentions = std::mem::take(&mut self.mentions);
        self.composite.entries.push(Entry { component: component.clone(), entity, bytes, mentions, at });
        Ok(())
    }
}

impl Component {
    /// A schema is ignored for a core component.
    pub(super) fn new(name: &str, schema: Option<&Json>) -> Result<Rc<Self>> {
        let (id, layout) = if let Some(short) = name.strip_prefix(CORE_PREFIX) {
            match table::component_named(short) {
                Some(message @ &table::Message { id: Some(id), .. }) => (id, Layout::Core(message)),
                _ if short == transform::NAME => (transform::ID, Layout::Transform),
                _ => return Err(unknown_core(short)),
            }
        } else if let Some(schema) = custom::built_in(name).map(Ok).or_else(|| schema.map(custom::schema)) {
            (custom_id(name), Layout::Custom(schema?))
        } else if let Some(id) = name.strip_prefix(ID_PREFIX).and_then(|id| id.parse().ok()) {
            (id, Layout::Opaque)
        } else {
            let error = Diagnostic::error(format!("the custom component `{name}` has no schema"));
            return Err(error.with_help("give it a `jsonSchema` beside its `name`"));
        };
        Ok(Rc::new(Self { name: name.to_owned(), id, layout }))
    }
}

fn unknown_core(name: &str) -> Diagnostic {
    let names = || table::component_names().chain([transform::NAME]);
    let longer = || names().find(|known| known.strip_suffix("Component") == Some(name));
    let help = did_you_mean(longer().unwrap_or(name), names());
    Diagnostic::error(format!("there is no component `{CORE_PREFIX}{name}`"))
        .with_help(help.unwrap_or_else(|| "give a component of your own another prefix and a `jsonSchema`".to_owned()))
}
