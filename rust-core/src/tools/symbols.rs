//! `symbols`: a ranked search of the index.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};
use crate::field::{Content, FilePath, Label, RepoName};
use crate::guard::fence::Fence;
use crate::index::extract::{Kind, Symbol};
use crate::index::rank::Query;
use crate::index::refresh::Patience;
use crate::index::{Indexer, languages};
use crate::search::filter::{self, Include};
use crate::text::window::Room;
use crate::toolkit::{Output, Plan, Source, TokenScope, Tool};

const DEFAULT_RESULTS: usize = 10;
/// The room that is allowed for each result.
const RESULT_CHARS: usize = 500;

pub struct Symbols;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// A name such as `parseRoute` or `Cart.total`, or a few words such as `parse route`.
    query: Label,
    kind: Option<Kind>,
    /// Such as `typescript`.
    language: Option<Label>,
    /// Only in files that match this glob.
    include: Option<Label>,
    /// An indexed GitHub repository.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<RepoName>,
    /// The default is 10.
    #[schemars(range(min = 1))]
    max_results: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct SymbolsResult {
    /// Each with `id`, `name`, `kind`, `signature`, `summary`, `file_path`, `line` and `end_line`; from `symbol` also `source`.
    pub symbols: Vec<Described>,
    pub truncated: bool,
    /// Set if the index is still being built, so that this answers from a part of the files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_indexing: bool,
    /// If no symbol has the very name that was asked for: the counts of what is not in the index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_indexed: Vec<Label>,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Serialize, JsonSchema)]
pub struct Described {
    pub id: Label,
    pub name: Label,
    pub kind: Kind,
    pub signature: Content,
    /// The first line of its docs.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub summary: Content,
    pub file_path: FilePath,
    pub line: usize,
    pub end_line: usize,
    /// Its whole lines, with any decorators and the `context` around them, from `source_line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_line: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<Described>,
}

impl Described {
    pub fn new(path: &str, symbol: &Symbol) -> Self {
        Self {
            id: symbol.id(path).into(),
            name: symbol.name().into(),
            kind: symbol.kind,
            signature: symbol.signature.as_str().into(),
            summary: symbol.summary.as_str().into(),
            file_path: path.into(),
            line: symbol.line,
            end_line: symbol.end_line,
            source: None,
            source_line: None,
            symbols: vec![],
        }
    }

    pub fn line(&self, id: &str) -> String {
        format!(
            "{id} {}-{}: {}{}{}",
            self.line,
            self.end_line,
            self.signature,
            if self.summary.is_empty() { "" } else { " // " },
            self.summary
        )
    }
}

impl Tool for Symbols {
    const NAME: &str = "symbols";
    const TITLE: &str = "Find symbols";
    const DESCRIPTION: &str = "\
        Finds where functions, classes, types and constants are defined, by name or by a few \
        words, the best match first. Prefer it to grep for a definition, then pass the id to \
        symbol for its source. It knows Python, JavaScript, TypeScript, Go, Rust, Java, C, C++, \
        C#, PHP and Ruby.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Indexer<'a>, Room);
    type Args = Args;
    type Output = SymbolsResult;

    async fn plan((indexer, room): Self::Uses<'_>, args: Args) -> Result<Plan<'_, SymbolsResult>> {
        let workspace = indexer.workspace();
        filter::check_length(&args.query, workspace.settings())?;
        let is_known = args
            .language
            .as_ref()
            .is_none_or(|name| languages::LANGUAGES.iter().any(|language| language.is_named(name)));
        if args.query.trim().is_empty() || !is_known {
            return Err(Code::InvalidArguments.because(
                "Send a name or a few words as query, and as language one that the description \
                 lists.",
            ));
        }
        let include = Include::new(args.include.as_deref(), workspace.settings())?;
        let index = indexer.index();
        let refreshed = indexer.refresh(&index, None, Patience::OfAQuery).await?;
        let index = index.borrow();
        let is_in_language = |path: &str| {
            args.language.as_ref().is_none_or(|name| {
                languages::of(path).is_some_and(|language| language.is_named(name))
            })
        };
        let files: Vec<_> = index
            .fresh(&refreshed)
            .filter(|(path, _)| include.admits(path, path) && is_in_language(path))
            .collect();
        let most = args.max_results.unwrap_or(DEFAULT_RESULTS).min(room.size / RESULT_CHARS + 1);
        let (best, has_more) = Query::new(&args.query).best(&files, args.kind, most);
        let wanted = args.query.rsplit(['.', ':']).next().unwrap_or_default().trim();
        let is_found = best.iter().any(|(_, symbol)| symbol.name().eq_ignore_ascii_case(wanted));
        let left_out = if is_found { vec![] } else { refreshed.left_out() };
        let symbols =
            best.into_iter().map(|(path, symbol)| Described::new(path, &symbol)).collect();
        let result = SymbolsResult {
            symbols,
            truncated: has_more || refreshed.coverage.truncated,
            is_indexing: refreshed.is_unfinished,
            not_indexed: left_out.into_iter().map(Label).collect(),
            source: Source::of(workspace),
        };
        Ok(Plan::answer(result).warn(refreshed.warnings).warn(index.choices.warning()))
    }
}

impl Output for SymbolsResult {
    fn text(&self, fence: &Fence) -> String {
        let one = |symbol: &Described| match symbol.source.as_ref().zip(symbol.source_line) {
            Some((source, first)) => {
                let mut text = format!("{}\n", symbol.id);
                for (number, line) in (first..).zip(source.lines()) {
                    text += &format!("{number}\t{line}\n");
                }
                text
            }
            None => symbol.line(&symbol.id) + "\n",
        };
        let rows: String = self.symbols.iter().map(one).collect();
        let mut text = fence.around("symbols", &rows);
        if rows.is_empty() {
            text += "No symbols match.\n";
        } else if self.truncated {
            text += "[There is more.]\n";
        }
        if !self.not_indexed.is_empty() {
            let counts: Vec<&str> = self.not_indexed.iter().map(|count| &**count).collect();
            text += &format!("[Not indexed: {}. Try grep.]\n", counts.join(", "));
        }
        text
    }
}
