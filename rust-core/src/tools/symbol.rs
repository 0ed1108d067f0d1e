//! `symbol`: the source of symbols, as their files are now.

use std::cell::RefCell;

use schemars::JsonSchema;
use serde::Deserialize;

use super::symbols::{Described, SymbolsResult};
use crate::error::{Code, Result, quoted};
use crate::field::{Label, RepoName};
use crate::guard::seen::Seen;
use crate::index::{Indexer, extract, languages};
use crate::text::view::View;
use crate::text::window::Room;
use crate::text::{lines, window};
use crate::toolkit::{Plan, Source, TokenScope, Tool};
use crate::workspace::{CheckedPath, Intent};

/// What a symbol's id and fence take.
const HEADING_CHARS: usize = 250;
/// Sources are measured with line numbers from here, which are as long as any that is likely.
const NUMBERED_FROM: usize = 10_000;
const MOST_IDS: usize = 100;
const MOST_SUGGESTIONS: usize = 3;

pub struct Symbol;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// As `outline` and `symbols` give them, such as `src/cart.py::Cart.total#method`.
    ids: Vec<Label>,
    /// An indexed GitHub repository.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<RepoName>,
    /// How many more lines to show before and after each.
    context: Option<usize>,
}

pub(super) struct ParsedFile {
    pub path: CheckedPath,
    pub view: View,
    symbols: Vec<extract::Symbol>,
}

impl Tool for Symbol {
    const NAME: &str = "symbol";
    const TITLE: &str = "Read symbols";
    const DESCRIPTION: &str = "\
        Returns the current source of functions, classes or types by their ids, with line numbers \
        as read shows them. Use it in place of reading a whole file. An id stays the same when \
        other parts of its file change.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Indexer<'a>, &'a RefCell<Seen>, Room);
    type Args = Args;
    type Output = SymbolsResult;

    async fn plan(
        (indexer, seen, mut room): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, SymbolsResult>> {
        let workspace = indexer.workspace();
        if !(1..=MOST_IDS).contains(&args.ids.len()) {
            return Err(Code::InvalidArguments.because(format!("Send 1 to {MOST_IDS} ids.")));
        }
        let mut result = SymbolsResult {
            symbols: vec![],
            truncated: false,
            is_indexing: false,
            not_indexed: vec![],
            source: Source::of(workspace),
        };
        let mut last = None;
        let mut failures = vec![];
        for (index, id) in args.ids.iter().enumerate() {
            let context = args.context.unwrap_or(0);
            let share = room.share(args.ids.len() - index, HEADING_CHARS);
            match source(&indexer, seen, id, context, share, &mut last).await {
                Ok((symbol, is_cut)) => {
                    let source = symbol.source.as_deref().unwrap_or_default();
                    room.take(&lines::numbered(source, NUMBERED_FROM));
                    room.size = room.size.saturating_sub(HEADING_CHARS);
                    result.truncated |= is_cut;
                    result.symbols.push(symbol);
                }
                Err(error) => failures.push(error),
            }
        }
        if result.symbols.is_empty() {
            return Err(failures.swap_remove(0));
        }
        Ok(Plan::answer(result).warn(failures.iter().map(ToString::to_string)))
    }
}

/// Gives a symbol with its source, and whether that was cut. `last` is the file of the id before,
/// which is often the same.
async fn source(
    indexer: &Indexer<'_>,
    seen: &RefCell<Seen>,
    id: &str,
    around: usize,
    room: Room,
    last: &mut Option<ParsedFile>,
) -> Result<(Described, bool)> {
    let workspace = indexer.workspace();
    let earlier = last.take();
    let file = &*last.insert(ParsedFile::of(indexer, id, earlier).await?);
    let symbol = file.find(id)?;
    let ParsedFile { path, view, .. } = file;
    let code =
        languages::code_in(path.shown(), view.text()).map(|(_, code)| code).unwrap_or_default();
    let above = lines::span(&code, 1, symbol.line - 1).lines().rev();
    let decorators = above.take_while(|line| extract::is_decoration(line)).count();
    let first = (symbol.line - decorators).saturating_sub(around).max(1);
    let text = lines::span(&code, first, (symbol.end_line + 1 - first).saturating_add(around));
    let window = window::take(text, (first, 1), room, workspace.settings());
    let is_cut = window.content != text;
    seen.borrow_mut().note_read(path, view.bytes(), view.line_count(), window.stretches);
    let described = Described {
        source: Some(window.content.into()),
        source_line: Some(first),
        ..Described::new(path.shown(), symbol)
    };
    Ok((described, is_cut))
}

impl ParsedFile {
    /// The file of the symbol with this id. `earlier` is used again if it is the same.
    pub async fn of(indexer: &Indexer<'_>, id: &str, earlier: Option<Self>) -> Result<Self> {
        let workspace = indexer.workspace();
        let path = workspace.resolve(split(id)?.0, Intent::Read)?;
        if let Some(same) = earlier.filter(|known| known.path.shown() == path.shown()) {
            return Ok(same);
        }
        let view = workspace.read_view(&path)?;
        let symbols = indexer.symbols_of(path.shown(), view.text()).await?;
        Ok(Self { path, view, symbols })
    }

    pub fn find(&self, id: &str) -> Result<&extract::Symbol> {
        let (_, own) = split(id)?;
        let wanted = format!("::{}", own.trim_end_matches("~1"));
        let is_wanted =
            |symbol: &&extract::Symbol| symbol.id("") == wanted || symbol.qualified == own;
        self.symbols.iter().find(is_wanted).ok_or_else(|| {
            let name = own.split('#').next().and_then(|qualified| qualified.rsplit('.').next());
            let same_name = self.symbols.iter().filter(|symbol| Some(symbol.name()) == name);
            let near = same_name
                .take(MOST_SUGGESTIONS)
                .map(|symbol| symbol.id(self.path.shown()).into())
                .collect();
            let message = format!(
                "There is no symbol {}. Use outline to see the file's symbols.",
                quoted(id)
            );
            Code::NotFound.because(message).with(|details| details.suggestions = Some(near))
        })
    }
}

/// An id's path, and the rest.
fn split(id: &str) -> Result<(&str, &str)> {
    id.split_once("::").ok_or_else(|| {
        Code::InvalidArguments
            .because(format!("{} is not an id. Get one from outline or symbols.", quoted(id)))
    })
}
