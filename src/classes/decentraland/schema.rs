//! The rules of the official schema of `scene.json`, as `@dcl/schemas` 27.1 has them. The parcels are judged where they are read.

use crate::classes::keys::unknown_word;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::json::{Json, Value};
use crate::text;

enum Rule {
    Flag,
    Number,
    Integer,
    Text,
    Word(&'static [&'static str]),
    List(&'static Rule),
    /// The keys that must be there, and those that may be missing or null. Any others are allowed.
    Object(Members, Members),
    Special(fn(&Json) -> Result<()>),
}
use Rule::{Flag, Integer, List, Number, Object, Special, Text, Word};

type Members = &'static [(&'static str, Rule)];

const MEDIA_PERMISSION: &str = "ALLOW_MEDIA_HOSTNAMES";
const PERMISSIONS: &[&str] = &[
    "ALLOW_TO_MOVE_PLAYER_INSIDE_SCENE",
    "ALLOW_TO_TRIGGER_AVATAR_EMOTE",
    MEDIA_PERMISSION,
    "USE_WEB3_API",
    "USE_FETCH",
    "USE_WEBSOCKET",
    "OPEN_EXTERNAL_LINK",
];
const TOGGLE: Rule = Word(&["enabled", "disabled"]);

const SPAWN_POINT: Rule = Object(
    &[("position", Special(spawn_position))],
    &[("name", Text), ("default", Flag), ("cameraTarget", Object(&[("x", Number), ("y", Number), ("z", Number)], &[]))],
);

const SOURCE: Rule = Object(
    &[("origin", Text), ("projectId", Text)],
    &[
        ("version", Number),
        ("point", Object(&[("x", Integer), ("y", Integer)], &[])),
        ("rotation", Word(&["north", "east", "south", "west"])),
        ("layout", Object(&[("rows", Integer), ("cols", Integer)], &[])),
        ("isEmpty", Flag),
    ],
);

const WORLD: Members = &[
    ("name", Text),
    ("skybox", Number),
    ("minimapVisible", Flag),
    ("miniMapConfig", Object(&[], &[("visible", Flag), ("dataImage", Text), ("estateImage", Text)])),
    ("skyboxConfig", Object(&[], &[("fixedTime", Number), ("textures", Special(skybox_textures))])),
    ("fixedAdapter", Text),
    ("placesConfig", Object(&[], &[("optOut", Flag)])),
];

const FEATURES: Members = &[
    ("voiceChat", TOGGLE),
    ("nearbyVoiceChat", TOGGLE),
    ("portableExperiences", Word(&["enabled", "disabled", "hideUi"])),
];

const SCENE: Members = &[
    ("isPortableExperience", Flag),
    ("menuBarIcon", Text),
    ("display", Object(&[], &[("title", Text), ("favicon", Text), ("description", Text), ("navmapThumbnail", Text)])),
    ("owner", Text),
    ("creator", Special(wallet)),
    ("contact", Object(&[], &[("name", Text), ("email", Text), ("im", Text), ("url", Text)])),
    ("tags", List(&Special(tag))),
    ("source", SOURCE),
    ("spawnPoints", List(&SPAWN_POINT)),
    ("requiredPermissions", List(&Word(PERMISSIONS))),
    ("featureToggles", Object(&[], FEATURES)),
    ("worldConfiguration", Object(&[], WORLD)),
    ("allowedMediaHostnames", List(&Text)),
    ("landscapeTerrain", Flag),
];

pub fn check(root: &Json, findings: &mut Vec<Diagnostic>) {
    check_value("scene.json", root, &Object(&[], SCENE), findings);
    findings.extend(permissions(root).err());
}

fn check_value(key: &str, json: &Json, rule: &Rule, findings: &mut Vec<Diagnostic>) {
    let outcome = match rule {
        Flag => json.bool().map(drop),
        Number => json.number().map(drop),
        Integer => json.integer::<i64>().map(drop),
        Text => json.str().map(drop),
        Special(check) => check(json),
        Word(words) => json.str().and_then(|word| match words.contains(&word) {
            true => Ok(()),
            false => Err(unknown_word("value", word, words.iter().copied()).at(json.at)),
        }),
        List(rule) => json.array().map(|items| {
            for item in items {
                check_value(key, item, rule, findings);
            }
        }),
        Object(required, optional) => check_object(json, required, optional, findings),
    };
    findings.extend(outcome.err().map(|error| error.about(format_args!("`{key}`"))));
}

fn check_object(json: &Json, required: Members, optional: Members, findings: &mut Vec<Diagnostic>) -> Result<()> {
    let rule_of = |members: Members, key: &str| members.iter().find(|(known, _)| *known == key).map(|(_, rule)| rule);
    for (key, member) in json.object()? {
        match (rule_of(required, key), rule_of(optional, key)) {
            (None, Some(_)) if matches!(member.value.value, Value::Null) => {}
            (Some(rule), _) | (None, Some(rule)) => check_value(key, &member.value, rule, findings),
            (None, None) => {
                let absent = required.iter().chain(optional).map(|(known, _)| *known);
                if let Some(meant) = text::nearest(key, absent.filter(|known| json.get(known).is_none())) {
                    let warning = Diagnostic::warning(format!("the key `{key}` is not known, and has no effect"));
                    let help = format!("did you mean `{meant}`?");
                    findings.push(warning.with_code(Code::IgnoredKey).at(member.key_at).with_help(help));
                }
            }
        }
    }
    required.iter().try_for_each(|(key, _)| json.required(key).map(drop))
}

fn spawn_position(json: &Json) -> Result<()> {
    let axes = [json.required("x")?, json.required("y")?, json.required("z")?];
    let is_range =
        |axis: &&Json| axis.array().is_ok_and(|ends| !ends.is_empty() && ends.iter().all(|end| end.number().is_ok()));
    if axes.iter().all(is_range) || axes.iter().all(|axis| axis.number().is_ok()) {
        return Ok(());
    }
    let error = json.error("a spawn point takes three numbers or three ranges, and no mixture");
    Err(error.with_help("write a fixed value among ranges as [0, 0]"))
}

fn skybox_textures(json: &Json) -> Result<()> {
    if !matches!(json.array()?.len(), 0 | 1 | 6) {
        return Err(json.expected("an array of 1 or 6 files"));
    }
    json.array()?.iter().try_for_each(|file| file.str().map(drop))
}

fn wallet(json: &Json) -> Result<()> {
    let is_address = |digits: &str| digits.len() == 40 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    match json.str()? {
        written if written.is_empty() || written.strip_prefix("0x").is_some_and(is_address) => Ok(()),
        _ => Err(json.error("this is no address of a wallet").with_help("write 0x and 40 hexadecimal digits")),
    }
}

fn tag(json: &Json) -> Result<()> {
    if json.str()?.is_empty() { Err(json.error("a tag is empty").with_help("remove it")) } else { Ok(()) }
}

/// Host names and the permission to use them come together.
fn permissions(root: &Json) -> Result<()> {
    let Some(asked) = root.get("requiredPermissions").and_then(|json| json.array().ok()) else { return Ok(()) };
    let mut seen = rustc_hash::FxHashMap::default();
    for (json, name) in asked.iter().filter_map(|json| Some((json, json.str().ok()?))) {
        if seen.insert(name, json).is_some() {
            return Err(json
                .error(format!("the permission {name} is listed twice"))
                .with_help("remove one of the two"));
        }
    }
    let hosts = root.get("allowedMediaHostnames").filter(|json| json.array().is_ok_and(|hosts| !hosts.is_empty()));
    match (seen.get(MEDIA_PERMISSION), hosts) {
        (Some(permission), None) => Err(permission
            .error(format!("{MEDIA_PERMISSION} is asked for, and there are no `allowedMediaHostnames`"))
            .with_help("list the hosts, or remove the permission")),
        (None, Some(hosts)) => Err(hosts
            .error(format!("`allowedMediaHostnames` needs the permission {MEDIA_PERMISSION}"))
            .with_help("add it to `requiredPermissions`")),
        _ => Ok(()),
    }
}
