//! A Jupyter notebook as cells, each of which knows its place in the file's JSON. Libraries for the
//! format write a whole file anew, and a change here has to leave all other bytes alone.

mod cells;
pub mod diff;
pub mod script;
pub mod secrets;
pub mod shown;
mod strings;

use std::ops::Range;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::kind;
pub use cells::{CellType, EMPTY};
pub use strings::Strings;

/// What Python's `json` writes.
const AS_PYTHON_WRITES: ParseOptions = ParseOptions {
    allow_non_finite_numbers: true,
    allow_comments: false,
    allow_trailing_commas: false,
    ..crate::settings::WITH_COMMENTS
};

/// Cells have had ids since version 4.5 of the format.
const FIRST_MINOR_WITH_IDS: u32 = 5;

pub struct Notebook<'a> {
    pub json: &'a str,
    pub cells: Vec<Cell>,
    /// The list of cells, with its brackets.
    list: Range<usize>,
    /// The language of its code, if it names one.
    pub language: Option<String>,
    /// Whether its version of the format gives each cell an id.
    has_ids: bool,
}

pub struct Cell {
    range: Range<usize>,
    pub cell_type: CellType,
    pub id: Option<String>,
    pub source: Strings,
    pub outputs: Vec<Output>,
    metadata: Option<Range<usize>>,
    /// Whether it holds nothing but its source.
    is_bare: bool,
}

pub enum Output {
    Text(Strings),
    /// Its MIME type.
    Other(String),
}

pub fn has_extension(path: &str) -> bool {
    // The last letter rules out most paths, and spares them a copy of their extension.
    path.as_bytes().last().is_some_and(|last| last.eq_ignore_ascii_case(&b'b'))
        && kind::extension(path) == "ipynb"
}

impl<'a> Notebook<'a> {
    /// `None` unless the file is named as a notebook, and is a whole one.
    pub fn at(path: &str, json: &'a str) -> Option<Self> {
        if has_extension(path) { Self::parse(json) } else { None }
    }

    pub fn parse(json: &'a str) -> Option<Self> {
        let notebook = Self::parse_leniently(json)?;
        if has_control_in_a_string(json) { None } else { Some(notebook) }
    }

    /// The parser lets a bare newline or tab in a string pass, and Jupyter does not.
    fn parse_leniently(json: &'a str) -> Option<Self> {
        let parsed =
            jsonc_parser::parse_to_ast(json, &CollectOptions::default(), &AS_PYTHON_WRITES);
        let top = parsed.ok()?.value?;
        let top = top.as_object()?;
        let list = top.get_array("cells")?;
        let cells = list.elements.iter().map(|cell| Cell::parse(json, cell.as_object()?));
        let named = |group, key| {
            Some(top.get_object("metadata")?.get_object(group)?.get_string(key)?.value.to_string())
        };
        let minor = top.get_number("nbformat_minor").and_then(|minor| minor.value.parse().ok());
        Some(Self {
            json,
            cells: cells.collect::<Option<_>>()?,
            list: range_of(list),
            language: named("language_info", "name").or_else(|| named("kernelspec", "language")),
            has_ids: minor >= Some(FIRST_MINOR_WITH_IDS),
        })
    }

    /// Each source and each output of text, in the order of the cells, with its cell's number.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &Strings)> {
        (1..).zip(&self.cells).flat_map(|(number, cell)| {
            let outputs = cell.outputs.iter().filter_map(|output| match output {
                Output::Text(strings) => Some(strings),
                Output::Other(_) => None,
            });
            std::iter::once(&cell.source).chain(outputs).map(move |strings| (number, strings))
        })
    }
}

impl Cell {
    fn parse(json: &str, cell: &Object) -> Option<Self> {
        // Readers disagree on which of two sources counts.
        let sources = cell.properties.iter().filter(|property| property.name.as_str() == "source");
        if sources.count() != 1 {
            return None;
        }
        let outputs = cell.get_array("outputs").map_or(&[][..], |list| &list.elements);
        let outputs = outputs.iter().filter_map(Value::as_object);
        let as_colab_keeps_it = || cell.get_object("metadata")?.get_string("id");
        Some(Self {
            range: range_of(cell),
            cell_type: CellType::named(&cell.get_string("cell_type")?.value)?,
            id: cell.get_string("id").or_else(as_colab_keeps_it).map(|id| id.value.to_string()),
            source: Strings::of_source(json, &cell.get("source")?.value)?,
            outputs: outputs.flat_map(|output| parts(json, output)).collect(),
            metadata: cell.get_object("metadata").map(range_of),
            is_bare: is_bare(cell),
        })
    }
}

/// Whether all of a cell's fields are empty but its type, its id and its source.
fn is_bare(cell: &Object) -> bool {
    let is_empty = |value: &Value| match value {
        Value::Object(object) => object.properties.is_empty(),
        Value::Array(array) => array.elements.is_empty(),
        other => matches!(other, Value::NullKeyword(_)),
    };
    cell.properties.iter().all(|property| {
        matches!(property.name.as_str(), "cell_type" | "id" | "source") || is_empty(&property.value)
    })
}

/// Of the forms in which an output is stored, the plain text stands for all that are text.
fn parts(json: &str, output: &Object) -> Vec<Output> {
    let text = |holder: &Object, key, between| {
        Strings::of_output(json, &holder.get(key)?.value, between).map(Output::Text)
    };
    let Some(data) = output.get_object("data") else {
        let traceback = || {
            let has_lines =
                output.get_array("traceback").is_some_and(|all| !all.elements.is_empty());
            if has_lines { text(output, "traceback", "\n") } else { text(output, "evalue", "") }
        };
        return text(output, "text", "").or_else(traceback).into_iter().collect();
    };
    let plain = text(data, "text/markdown", "").or_else(|| text(data, "text/plain", ""));
    let types = data.properties.iter().map(|property| property.name.as_str());
    let others = types.filter(|name| plain.is_none() || !name.starts_with("text/"));
    let others: Vec<Output> = others.map(|name| Output::Other(name.to_owned())).collect();
    plain.into_iter().chain(others).collect()
}

fn has_control_in_a_string(json: &str) -> bool {
    let mut is_inside = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_inside = !is_inside,
            b'\\' => _ = bytes.next(),
            ..b' ' if is_inside => return true,
            _ => {}
        }
    }
    false
}

fn range_of(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// The blank space that the line of `at` starts with.
fn indentation(json: &str, at: usize) -> &str {
    let line = &json[super::lines::start_before(json, at)..at];
    &line[..line.len() - line.trim_start().len()]
}
