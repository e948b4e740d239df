//! The warning for a value that is ignored because of its type.

use crate::blk::{self, Kind, Param, Value, write};
use crate::code::Code;
use crate::diagnostic::Diagnostic;

pub fn wrong_type(param: &Param, kind: Kind) -> Diagnostic {
    let (name, found, wanted) = (&param.name, param.value.kind().spelling(), kind.spelling());
    let value =
        converted(&param.value, kind).map_or_else(|| blk::example(kind).to_owned(), |value| write::value(&value));
    Diagnostic::warning(format!("`{name}` is ignored: it has type `{found}`, and must have `{wanted}`"))
        .with_code(Code::WrongType)
        .at(param.at)
        .with_help(format!("write it like `{name}:{wanted}={value}`"))
}

/// The same value in another type, where that is plain.
fn converted(value: &Value, kind: Kind) -> Option<Value> {
    let written = value.as_str().map_or_else(|| write::value(value), str::to_owned);
    match kind {
        Kind::Str => Some(written.as_str().into()),
        // The engine reads an integer out of any text.
        Kind::Int => written.parse().ok().map(Value::Int),
        _ => blk::parse_literal(kind, &written),
    }
}
