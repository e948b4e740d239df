//! `scene.json`: where the scene lies, and which script it runs.

use indexmap::IndexSet;

use crate::classes::Input;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::formats::decentraland::entity::Description;
use crate::formats::json::{self, Json};

pub type Parcel = [i32; 2];

/// The south-western and north-eastern parcel of Genesis City, and of each district that was added to it.
const MAP: [[Parcel; 2]; 4] =
    [[[-150, -150], [150, 150]], [[62, 151], [162, 158]], [[151, 144], [162, 150]], [[151, 59], [163, 143]]];

pub struct Settings {
    root: Json,
    /// Never empty.
    pub parcels: IndexSet<Parcel>,
    pub parcels_at: Location,
    pub base: Parcel,
}

fn parcel(json: &Json) -> Result<Parcel> {
    let text = json.str()?;
    let numbers = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse::<i16>().ok()?, y.trim().parse().ok()?]));
    let malformed =
        || json.error(format!("`{text}` is no parcel")).with_help("write two whole numbers, such as \"12,-3\"");
    let [x, y] = numbers.ok_or_else(malformed)?.map(i32::from);
    let plain = format!("{x},{y}");
    if text != plain {
        let error = json.error(format!("the official schema refuses the spelling `{text}`"));
        return Err(error.with_help(format!("write \"{plain}\"")));
    }
    Ok([x, y])
}

impl Settings {
    /// Fails only if the parcels cannot be told. Other errors go to `findings`.
    pub fn read(input: &Input, findings: &mut Vec<Diagnostic>) -> Result<Self> {
        let root = json::parse(&input.bytes, &input.path, findings)?;
        findings.extend(script(&root).err());
        super::schema::check(&root, findings);
        let scene = root.required("scene")?;
        let (listed, base) = (scene.required("parcels")?, scene.required("base")?);
        let mut parcels = IndexSet::new();
        for json in listed.array()? {
            let [x, y] = parcel(json)?;
            let is_inside =
                |[low, high]: &[Parcel; 2]| (low[0]..=high[0]).contains(&x) && (low[1]..=high[1]).contains(&y);
            if !parcels.insert([x, y]) {
                findings
                    .push(json.error(format!("the parcel {x},{y} is listed twice")).with_help("remove one of the two"));
            } else if !MAP.iter().any(is_inside) {
                let error = json.error(format!("the parcel {x},{y} lies outside the map"));
                findings.push(error.with_help("the map runs from -150 to 150, with a few districts beyond"));
            }
        }
        if parcels.is_empty() {
            return Err(listed.error("the scene has no parcels").with_help("list at least its base"));
        }
        if !parcels.contains(&parcel(base)?) {
            findings.push(base.error("the base is not one of the parcels").with_help("name one of `scene.parcels`"));
        }
        if let Some([x, y]) = first_unreached(&parcels) {
            let error = listed.error(format!("the parcel {x},{y} is not connected to the first"));
            findings.push(error.with_help("parcels must touch along their sides"));
        }
        Ok(Self { parcels, parcels_at: listed.at, base: parcel(base)?, root })
    }

    pub fn script(&self) -> Option<(&str, Location)> {
        script(&self.root).ok()
    }

    pub fn thumbnail(&self) -> Option<(&str, Location)> {
        let json = self.root.get("display")?.get("navmapThumbnail")?;
        Some((json.str().ok().filter(|path| !path.is_empty())?, json.at))
    }

    /// A World lies apart from the map, and has a quota of its own.
    pub fn is_world(&self) -> bool {
        self.root.get("worldConfiguration").is_some()
    }

    pub fn description(&self) -> Description {
        let pointers = self.parcels.iter().map(|[x, y]| format!("{x},{y}")).collect();
        Description { pointers, metadata: self.root.to_plain().to_string() }
    }
}

fn script(root: &Json) -> Result<(&str, Location)> {
    let main = root.required("main")?;
    match main.str()? {
        path if path.ends_with(".js") => Ok((path, main.at)),
        _ => Err(main.error("`main` must end in .js").with_help("name the compiled script, such as bin/index.js")),
    }
}

fn first_unreached(parcels: &IndexSet<Parcel>) -> Option<Parcel> {
    let (mut reached, mut next) = (IndexSet::from([*parcels.first()?]), 0);
    while let Some(&[x, y]) = reached.get_index(next) {
        reached
            .extend([[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].into_iter().filter(|side| parcels.contains(side)));
        next += 1;
    }
    parcels.difference(&reached).next().copied()
}
