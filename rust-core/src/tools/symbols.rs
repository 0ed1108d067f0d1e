//! `symbols`: a ranked search of the index.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capability, Context, Output, Plan, Source, Tool};
use crate::error::{Code, Result};
use crate::guard::fence::Fence;
use crate::index::extract::{Kind, Symbol};
use crate::index::rank::Query;
use crate::index::refresh::refresh;
use crate::index::{self, languages};
use crate::search::filter::{self, Include};
use crate::text::window;

const DEFAULT_RESULTS: usize = 10;

pub struct Symbols;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// A name such as `parseRoute` or `Cart.total`, or a few words such as `parse route`.
    query: String,
    kind: Option<Kind>,
    /// Such as `typescript`.
    language: Option<String>,
    /// Only in files that match this glob.
    include: Option<String>,
    /// An indexed GitHub repository, in place of the workspace.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<String>,
    /// The default is 10.
    #[schemars(range(min = 1))]
    max_results: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct SymbolsResult {
    /// Each with `id`, `name`, `kind`, `signature`, `summary`, `file_path`, `line` and `end_line`; from `symbol` also `source`.
    pub symbols: Vec<Described>,
    pub truncated: bool,
    #[serde(flatten)]
    pub source: Source,
}

#[derive(Serialize, JsonSchema)]
pub struct Described {
    pub id: String,
    pub name: String,
    pub kind: Kind,
    pub signature: String,
    /// The first line of its docs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary: String,
    pub file_path: String,
    pub line: usize,
    pub end_line: usize,
    /// Its whole lines, with any decorators and the `context` around them, from `source_line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_line: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<Described>,
}

impl Described {
    pub fn new(path: &str, symbol: &Symbol) -> Self {
        let Symbol { kind, line, end_line, signature, summary, .. } = symbol.clone();
        let (id, name, file_path) = (symbol.id(path), symbol.name().to_owned(), path.to_owned());
        Self {
            id,
            name,
            kind,
            signature,
            summary,
            file_path,
            line,
            end_line,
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
    const DESCRIPTION: &str = "Finds where functions, classes, types and constants are defined, by name or by a few words, the \
        best match first. Prefer it to grep for a definition, then pass the id to symbol for its source. It knows Python, \
        JavaScript, TypeScript, Go, Rust, Java, C, C++, C#, PHP and Ruby.";
    const NEEDS: &[Capability] = &[Capability::Read];

    type Args = Args;
    type Output = SymbolsResult;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<SymbolsResult>> {
        filter::check_length(&args.query, context.settings)?;
        let is_known = args
            .language
            .as_ref()
            .is_none_or(|name| languages::LANGUAGES.iter().any(|language| language.is_named(name)));
        if args.query.trim().is_empty() || !is_known {
            return Err(Code::InvalidArguments
                .because("Send a name or a few words as query, and as language one that the description lists."));
        }
        let (include, index) = (Include::new(args.include.as_deref(), context.settings)?, index::open(context));
        let refreshed = refresh(context, &index, None, false).await?;
        let index = index.borrow();
        let is_in_language = |path: &str| {
            args.language
                .as_ref()
                .is_none_or(|name| languages::of(path).is_some_and(|language| language.is_named(name)))
        };
        let files: Vec<_> =
            index.fresh(&refreshed).filter(|(path, _)| include.admits(path, path) && is_in_language(path)).collect();
        let most = args.max_results.unwrap_or(DEFAULT_RESULTS).min(window::budget(context.settings) / 500 + 1);
        let (best, has_more) = Query::new(&args.query).best(&files, args.kind, most);
        let symbols = best.into_iter().map(|(path, symbol)| Described::new(path, &symbol)).collect();
        Ok(Plan::answer(SymbolsResult {
            symbols,
            truncated: has_more || refreshed.coverage.truncated,
            source: context.source(),
        })
        .warn(refreshed.warnings))
    }
}

impl Output for SymbolsResult {
    fn text(&self, fence: &Fence) -> String {
        let one = |symbol: &Described| match symbol.source.as_ref().zip(symbol.source_line) {
            Some((source, first)) => (first..)
                .zip(source.lines())
                .fold(format!("{}\n", symbol.id), |text, (number, line)| text + &format!("{number}\t{line}\n")),
            None => symbol.line(&symbol.id) + "\n",
        };
        let rows: String = self.symbols.iter().map(one).collect();
        if rows.is_empty() {
            "No symbols match.\n".to_owned()
        } else {
            fence.around("symbols", &rows) + if self.truncated { "[There is more.]\n" } else { "" }
        }
    }
}
