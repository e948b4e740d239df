//! HTML that can only be made safely: text is escaped wherever it goes.

use std::fmt::{self, Display, Write};

use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Html(String);

/// Text from anywhere. It is safe both between tags and inside a quoted attribute.
pub fn text(value: impl Display) -> Html {
    let mut escaped = String::new();
    for letter in text::readable(&value.to_string()).chars() {
        match letter {
            '&' | '<' | '>' | '"' | '\'' => drop(write!(escaped, "&#{};", u32::from(letter))),
            _ if letter.is_control() => escaped.extend(letter.escape_default()),
            _ => escaped.push(letter),
        }
    }
    Html(escaped)
}

/// Markup that is written in the source code, and so trusted.
pub fn fixed(markup: &'static str) -> Html {
    Html(markup.to_owned())
}

pub fn element(
    tag: &'static str,
    attributes: &[(&'static str, &str)],
    children: impl IntoIterator<Item = Html>,
) -> Html {
    let attributes: String = attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", text(value))).collect();
    match tag {
        "img" => Html(format!("<{tag}{attributes}>")),
        // Their end tags may be left out, and would be a fifth of a large page.
        "td" | "th" | "tr" => Html(format!("<{tag}{attributes}>{}", children.into_iter().collect::<Html>())),
        _ => Html(format!("<{tag}{attributes}>{}</{tag}>", children.into_iter().collect::<Html>())),
    }
}

/// An element that holds only text.
pub fn labelled(tag: &'static str, class: &'static str, content: impl Display) -> Html {
    element(tag, &Vec::from_iter((!class.is_empty()).then_some(("class", class))), [text(content)])
}

/// A link to an element of the page.
pub fn link(id: &str, children: impl IntoIterator<Item = Html>) -> Html {
    element("a", &[("href", &format!("#{id}"))], children)
}

/// As many of the first parts as take at most `room` bytes.
pub fn within(room: usize, parts: impl Iterator<Item = Html>) -> Vec<Html> {
    let mut used = 0;
    let fits = |part: &Html| {
        used += part.size();
        used <= room
    };
    parts.take_while(fits).collect()
}

/// Each column has a title, and a class for its cells.
pub fn table<const N: usize>(
    columns: [(&'static str, &'static str); N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Html {
    let heading = element("tr", &[], columns.map(|(title, class)| labelled("th", class, title)));
    let row = |cells: [String; N]| {
        element("tr", &[], cells.iter().zip(columns).map(|(cell, (_, class))| labelled("td", class, cell)))
    };
    element("table", &[], [heading].into_iter().chain(rows.into_iter().map(row)))
}

impl Html {
    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.len()
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

impl Display for Html {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
