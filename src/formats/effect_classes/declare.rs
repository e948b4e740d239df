//! What the calls of a script declare.

use super::syntax::{Call, Literal, Value};
use super::{Content, Declarations, Member, Struct};
use crate::diagnostic::{Diagnostic, Location, Result};

/// These only shape the C++ that the engine's generator writes.
const IGNORED_FUNCTIONS: [&str; 4] =
    ["include_decl_h", "declare_extern_struct", "glob_decl_text.append", "glob_tools_text.append"];

pub fn apply(calls: &[Call], declarations: &mut Declarations) -> Result<()> {
    let mut begun: Option<(&str, Location)> = None;
    for call in calls {
        match call.function.as_str() {
            "begin_declare_params" => {
                let [class] = arguments(call, "the class's name")?;
                begun = Some((class.text()?, call.at));
            }
            "declare_struct" => {
                let [name, version, members] = arguments(call, "a name, a version and an array of members")?;
                let layout = read_struct(version, members, read_member)?;
                declarations.structs.entry(name.text()?.to_owned()).or_insert(layout);
            }
            "end_declare_params" => {
                let [_id, version, parts] = arguments(call, "an id, a version and an array of parts")?;
                let Some((class, _)) = begun.take() else {
                    return Err(Diagnostic::error("no `begin_declare_params` has named this class").at(call.at));
                };
                let layout = read_struct(version, parts, read_part)?;
                declarations.classes.entry(class.to_owned()).or_insert(layout);
            }
            "end_module" => begun = None,
            known if IGNORED_FUNCTIONS.contains(&known) => {}
            other => return Err(Diagnostic::error(format!("a class script cannot call `{other}`")).at(call.at)),
        }
    }
    match begun {
        Some((class, at)) => Err(Diagnostic::error(format!("the script never ends `{class}`"))
            .at(at)
            .with_help("call `end_declare_params`, or `end_module` if it only has structs")),
        None => Ok(()),
    }
}

fn arguments<'a, const N: usize>(call: &'a Call, wanted: &str) -> Result<&'a [Literal; N]> {
    let wrong_count = |_| Diagnostic::error(format!("`{}` takes {wanted}", call.function)).at(call.at);
    call.arguments.as_slice().try_into().map_err(wrong_count)
}

fn read_struct(version: &Literal, members: &Literal, read: fn(&Literal) -> Result<Member>) -> Result<Struct> {
    Ok(Struct { version: version.int()?, members: members.items()?.iter().map(read).collect::<Result<_>>()? })
}

fn read_part(part: &Literal) -> Result<Member> {
    let layout = part.required("struct")?.text()?;
    let name = match part.entry("name")? {
        Some(name) => name.text()?.to_owned(),
        None => format!("{layout}_data"),
    };
    Ok(Member { name, content: Content::Struct(layout.to_owned()), at: part.at })
}

fn read_member(member: &Literal) -> Result<Member> {
    let name = member.required("name")?.text()?.to_owned();
    let default = member.entry("defVal")?;
    let content = match member.required("type")?.text()? {
        "real" => Content::Real(default.map_or(Ok(0.0), Literal::rounded_real)?),
        "int" => Content::Int(default.map_or(Ok(0), Literal::int)?),
        "bool" => Content::Bool(default.is_some_and(Literal::is_true)),
        "Point2" => Content::Point2(default.map_or(Ok([0.0; 2]), |point| point.point("Point2"))?),
        "Point3" => Content::Point3(default.map_or(Ok([0.0; 3]), |point| point.point("Point3"))?),
        "E3DCOLOR" => Content::Colour(default.map_or(Ok([u8::MAX; 4]), Literal::colour)?),
        "list" => Content::List(read_list(member.required("list")?)?),
        "ref_slot" => Content::ReferenceSlot,
        "cubic_curve" => Content::Curve,
        "gradient_box" => Content::Gradient,
        "dyn_array" => Content::Array(member.required("elemType")?.text()?.to_owned()),
        layout => Content::Struct(layout.to_owned()),
    };
    Ok(Member { name, content, at: member.at })
}

/// A number is given to the name before it, and counting goes on from there.
fn read_list(list: &Literal) -> Result<Vec<(String, i32)>> {
    let mut entries: Vec<(String, i32)> = Vec::new();
    let mut next = 0;
    for item in list.items()? {
        if let Value::Text(name) = &item.value {
            entries.push((name.clone(), next));
        } else {
            next = item.int()?;
            if let Some((_, number)) = entries.last_mut() {
                *number = next;
            }
        }
        next = next.wrapping_add(1);
    }
    Ok(entries)
}

impl Literal {
    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(format!("this value must be {what}")).at(self.at)
    }

    fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.expected("a string")),
        }
    }

    fn items(&self) -> Result<&[Self]> {
        match &self.value {
            Value::Array(items) => Ok(items),
            _ => Err(self.expected("an array")),
        }
    }

    /// The last of a key counts.
    fn entry(&self, key: &str) -> Result<Option<&Self>> {
        match &self.value {
            Value::Table(entries) => Ok(entries.iter().rev().find(|entry| entry.0 == key).map(|entry| &entry.1)),
            _ => Err(self.expected("a table")),
        }
    }

    fn required(&self, key: &str) -> Result<&Self> {
        self.entry(key)?.ok_or_else(|| Diagnostic::error(format!("this table has no `{key}`")).at(self.at))
    }

    fn number(&self) -> Result<f64> {
        match self.value {
            Value::Integer(number) => Ok(number as f64),
            Value::Real(number) => Ok(number.into()),
            Value::Bool(is_true) => Ok(u8::from(is_true).into()),
            _ => Err(self.expected("a number")),
        }
    }

    fn is_true(&self) -> bool {
        self.number() != Ok(0.0)
    }

    /// Cut towards 0. A mask such as `0xFFFFFFFF` keeps its bits.
    fn int(&self) -> Result<i32> {
        let number = self.number()? as i64;
        let fits = (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&number);
        if fits { Ok(number as i32) } else { Err(self.expected("a number of 32 bits")) }
    }

    /// The engine's generator prints a default with six significant digits, and daBuild is compiled from that text.
    fn rounded_real(&self) -> Result<f32> {
        format!("{:.5e}", self.number()? as f32).parse().map_err(|_| self.expected("a number"))
    }

    fn point<const N: usize>(&self, type_name: &str) -> Result<[f32; N]> {
        let mut point = [0.0; N];
        match &self.value {
            Value::Constructed(name, numbers) if name == type_name && (numbers.len() == N || numbers.is_empty()) => {
                for (coordinate, number) in point.iter_mut().zip(numbers) {
                    *coordinate = number.rounded_real()?;
                }
                Ok(point)
            }
            _ => Err(self.expected(&format!("a `{type_name}` of {N} numbers"))),
        }
    }

    /// The generator drops alpha.
    fn colour(&self) -> Result<[u8; 4]> {
        if let Value::Constructed(name, numbers) = &self.value
            && name.starts_with("Color")
            && let [red, green, blue] | [red, green, blue, _] = numbers.as_slice()
        {
            return Ok([red.int()? as u8, green.int()? as u8, blue.int()? as u8, u8::MAX]);
        }
        Err(self.expected("a `Color3` or a `Color4`"))
    }
}
