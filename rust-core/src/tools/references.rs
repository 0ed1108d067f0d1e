//! `references`: where a symbol is used.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::symbol::ParsedFile;
use crate::error::{Code, Result, counted, on_one_line, quoted};
use crate::field::{Content, FilePath, Label};
use crate::guard::fence::Fence;
use crate::index::{Indexer, extract, languages};
use crate::meaning::Subject;
use crate::meaning::server::LanguageServer;
use crate::meaning::uses::{self, Holder, Use};
use crate::search::holders::{self, Holders, Scope};
use crate::search::pattern::Pattern;
use crate::search::sketches::Sketches;
use crate::search::walk::Walker;
use crate::text::editable::Editable;
use crate::text::window::Room;
use crate::text::{find, lines, notebook};
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{Intent, Workspace};

/// What a line's number and punctuation take.
const ROW_CHARS: usize = 16;

pub struct References;

/// Names one symbol.
#[derive(Deserialize, JsonSchema)]
pub struct Named {
    /// From outline or symbols. Or else send file_path, line and name.
    id: Option<Label>,
    file_path: Option<FilePath>,
    #[schemars(range(min = 1))]
    line: Option<usize>,
    name: Option<Label>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReferencesResult {
    name: Label,
    /// Each line with `file_path`, `line`, `text` and the id of the `symbol` that it is in.
    references: Vec<Reference>,
    /// Whether a language server gave them. If not, they are all identifiers of that name.
    exact: bool,
    /// Whether there may be more.
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct Reference {
    file_path: FilePath,
    line: usize,
    text: Content,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<Label>,
}

/// What it takes to look a name up.
pub(super) type Looking<'a> = (Walker<'a>, Indexer<'a>, &'a RefCell<Sketches>, LanguageServer<'a>);

impl Tool for References {
    const NAME: &str = "references";
    const TITLE: &str = "Find a symbol's uses";
    const DESCRIPTION: &str = "\
        Lists where a symbol is defined and used, each with the symbol around it, and without \
        comments and strings.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Looking<'a>, Room);
    type Args = Named;
    type Output = ReferencesResult;

    async fn plan(
        ((walker, indexer, sketches, server), room): Self::Uses<'_>,
        args: Named,
    ) -> Result<Plan<'_, ReferencesResult>> {
        let workspace = walker.workspace;
        let subject = args.locate(&indexer).await?;
        let Holders { paths, walked, .. } = holders_of(walker, sketches, &subject.name).await?;
        let from_server = server.references(&subject, &paths).await?;
        let exact = from_server.is_some();
        let to_read = if exact { vec![] } else { paths };
        let by_spelling = to_read.into_iter().filter_map(|path| parsed_holder(workspace, path));
        let holders = from_server.into_iter().flatten().chain(by_spelling);
        let (uses, is_complete) = uses::find(walker, &subject.name, holders).await?;

        let total = uses.len();
        let mut size = 0;
        let fits = |one: &Use| {
            let symbol = one.symbol.as_deref().unwrap_or_default();
            size += one.path.len() + one.text.len() + symbol.len() + ROW_CHARS;
            size <= room.size
        };
        let references: Vec<Reference> =
            uses.into_iter().take_while(fits).map(Reference::from).collect();
        let truncated =
            references.len() < total || !is_complete || !exact && walked.coverage.truncated;
        let result = ReferencesResult { name: subject.name.into(), references, exact, truncated };
        let unparsed = (!exact && languages::of(subject.path.shown()).is_none()).then(|| {
            format!("{} is in no language that is parsed. Use grep.", quoted(subject.path.shown()))
        });
        Ok(Plan::answer(result).warn(walked.warnings).warn(unparsed))
    }
}

/// A file with its text, if it can be read and is in a language that is parsed.
fn parsed_holder(workspace: &Workspace, path: String) -> Option<Holder> {
    languages::of(&path)?;
    let checked = workspace.resolve(&path, Intent::Read).ok()?;
    let view = workspace.read_view(&checked).ok()?;
    Some(Holder { path, text: view.text().to_owned(), lines: None })
}

/// The files that have the name as a word.
pub(super) async fn holders_of(
    walker: Walker<'_>,
    sketches: &RefCell<Sketches>,
    name: &str,
) -> Result<Holders> {
    let pattern = Pattern {
        text: name.to_owned(),
        is_literal: true,
        is_case_sensitive: true,
        is_whole_word: true,
        is_multiline: false,
    };
    holders::find(walker, sketches, pattern, Scope::default()).await
}

impl Named {
    pub(super) async fn locate(&self, indexer: &Indexer<'_>) -> Result<Subject> {
        let workspace = indexer.workspace();
        let (path, view, name, first, last) = match self {
            Self { id: Some(id), .. } => {
                let file = ParsedFile::of(indexer, id, None).await?;
                let symbol = file.find(id)?.clone();
                (file.path, file.view, symbol.name().to_owned(), symbol.line, symbol.end_line)
            }
            Self { file_path: Some(sent), line: Some(line), name: Some(name), .. } => {
                let path = workspace.resolve(sent, Intent::Read)?;
                let view = workspace.read_view(&path)?;
                let own_name = name.rsplit(['.', ':']).next().unwrap_or_default();
                (path, view, own_name.to_owned(), *line, *line)
            }
            _ => {
                return Err(
                    Code::InvalidArguments.because("Send id, or else file_path, line and name.")
                );
            }
        };
        let range = find_name(&Editable::of(path.shown(), &view), &name, first, last);
        let range = range.ok_or_else(|| {
            let message =
                format!("Line {first} of {} has no name {}.", quoted(path.shown()), quoted(&name));
            Code::NotFound.because(message)
        })?;
        let range = if notebook::has_extension(path.shown()) { None } else { Some(range) };
        Ok(Subject { path, view, name, range })
    }
}

/// Where the name first stands as a word in the lines `first` to `last`, past any decorators.
fn find_name(editable: &Editable, name: &str, first: usize, last: usize) -> Option<Range<usize>> {
    if name.is_empty() {
        return None;
    }
    let text = editable.text();
    let start = lines::start_of(text, first);
    let own = lines::span(text, first, last + 1 - first);
    let accept = |hit: Range<usize>| {
        let row = &own[lines::start_before(own, hit.start)..lines::end_after(own, hit.start)];
        let range = start + hit.start..start + hit.end;
        let is_decoration = first < last && extract::is_decoration(row) && !row.contains('{');
        let is_the_name =
            find::is_whole_word(own, &hit) && !is_decoration && !editable.is_in_placeholder(&range);
        is_the_name.then_some(range)
    };
    find::literal(own, name, accept).next()
}

impl From<Use> for Reference {
    fn from(Use { path, line, text, symbol }: Use) -> Self {
        Self { file_path: path.into(), line, text: text.into(), symbol: symbol.map(Into::into) }
    }
}

impl Output for ReferencesResult {
    fn text(&self, fence: &Fence) -> String {
        let mut rows = String::new();
        for file in self.references.chunk_by(|a, b| a.file_path == b.file_path) {
            _ = writeln!(rows, "{}", on_one_line(&file[0].file_path));
            for Reference { line, text, symbol, .. } in file {
                let own =
                    symbol.as_deref().and_then(|id| id.rsplit_once("::")?.1.split('#').next());
                let within = own.map(|name| format!(" (in {name})")).unwrap_or_default();
                _ = writeln!(rows, "{line}{within}:{text}");
            }
        }
        let how = match self.exact {
            true => "as the language server has it",
            false => "by its spelling, so another symbol of that name counts too",
        };
        let more = if self.truncated { "[There may be more. Use grep with a path.]\n" } else { "" };
        let count = counted(self.references.len(), "line");
        format!(
            "{} is on {count}, {how}.\n{}{more}",
            quoted(&self.name),
            fence.around("references", &rows)
        )
    }
}
