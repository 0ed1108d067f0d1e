//! Puts cells into a notebook's JSON and takes them out, laid out as their neighbours are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::strings::{list, quote};
use super::{Notebook, indentation};
use crate::error::{Code, Result, counted, quoted};
use crate::text::splice::Replacement;

/// How many levels a cell and its fields are indented.
const CELL_DEPTH: usize = 2;
const FIELD_DEPTH: usize = 3;

/// A notebook without cells, as Jupyter writes one.
pub const EMPTY: &str =
    "{\n \"cells\": [],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}\n";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CellType {
    Code,
    Markdown,
    Raw,
}

impl CellType {
    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::Code, Self::Markdown, Self::Raw].into_iter().find(|known| known.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Markdown => "markdown",
            Self::Raw => "raw",
        }
    }
}

impl Notebook<'_> {
    /// The index of the cell with this number, or else with this id.
    pub fn index_of(&self, sent: &str) -> Result<usize> {
        let count = self.cells.len();
        let by_number = sent.parse::<usize>().ok().filter(|number| (1..=count).contains(number));
        let by_id = || self.cells.iter().position(|cell| cell.id.as_deref() == Some(sent));
        by_number.map(|number| number - 1).or_else(by_id).ok_or_else(|| {
            Code::NotFound.because(format!(
                "The notebook has {}, numbered from 1, and none is {}.",
                counted(count, "cell"),
                quoted(sent)
            ))
        })
    }

    pub fn with_source(&self, index: usize, source: &str) -> Replacement<'static> {
        let old = &self.cells[index].source;
        Replacement {
            range: old.range.clone(),
            text: old.respelled(self.json, source, self.step()).into(),
        }
    }

    /// The cell keeps its id and its metadata. What only its old type can have goes.
    pub fn with_type(
        &self,
        index: usize,
        cell_type: CellType,
        source: &str,
    ) -> Replacement<'static> {
        let old = &self.cells[index];
        let metadata = old.metadata.clone().map_or("{}", |range| &self.json[range]);
        let text = self.spelled(cell_type, old.id.as_deref(), metadata, source);
        Replacement { range: old.range.clone(), text: text.into() }
    }

    /// `index` may be one past the last cell's.
    pub fn with_new_cell(
        &self,
        index: usize,
        cell_type: CellType,
        id: &str,
        source: &str,
    ) -> Replacement<'static> {
        let cell = self.spelled(cell_type, Some(id), "{}", source);
        let comma = format!(",{}", self.line_break(CELL_DEPTH));
        let (range, text) = match (self.cells.get(index), self.cells.last()) {
            (Some(next), _) => (next.range.start..next.range.start, cell + &comma),
            (None, Some(last)) => (last.range.end..last.range.end, comma + &cell),
            (None, None) => (self.list.clone(), list(&[cell], self.step(), self.step())),
        };
        Replacement { range, text: text.into() }
    }

    pub fn without_cell(&self, index: usize) -> Replacement<'static> {
        let own = &self.cells[index].range;
        let (range, text) = match (self.cells.get(index + 1), self.cells[..index].last()) {
            (Some(next), _) => (own.start..next.range.start, ""),
            (None, Some(previous)) => (previous.range.end..own.end, ""),
            (None, None) => (self.list.clone(), "[]"),
        };
        Replacement { range, text: text.into() }
    }

    /// One level of the file's indentation.
    fn step(&self) -> &str {
        indentation(self.json, self.list.start)
    }

    fn line_break(&self, depth: usize) -> String {
        if self.step().is_empty() {
            String::new()
        } else {
            format!("\n{}", self.step().repeat(depth))
        }
    }

    /// A cell's JSON, with its keys in Jupyter's order. The id is left out where the format has none.
    fn spelled(
        &self,
        cell_type: CellType,
        id: Option<&str>,
        metadata: &str,
        source: &str,
    ) -> String {
        let is_code = cell_type == CellType::Code;
        let id = if self.has_ids { id } else { None };
        let lines: Vec<String> = source.split_inclusive('\n').map(quote).collect();
        let fields = [
            ("cell_type", Some(quote(cell_type.name()))),
            ("execution_count", is_code.then(|| "null".to_owned())),
            ("id", id.map(quote)),
            ("metadata", Some(metadata.to_owned())),
            ("outputs", is_code.then(|| "[]".to_owned())),
            ("source", Some(list(&lines, &self.step().repeat(FIELD_DEPTH), self.step()))),
        ];
        let spell = |(key, value): (&str, Option<String>)| {
            Some(format!("{}\"{key}\": {}", self.line_break(FIELD_DEPTH), value?))
        };
        let fields: Vec<String> = fields.into_iter().filter_map(spell).collect();
        format!("{{{}{}}}", fields.join(","), self.line_break(CELL_DEPTH))
    }
}
