//! `outline`: the symbols of a file, or the tree of a folder.

use std::collections::BTreeMap;
use std::iter::Peekable;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::symbols::Described;
use crate::error::{Result, on_one_line};
use crate::field::{FilePath, RepoName};
use crate::guard::fence::Fence;
use crate::index::extract::Symbol;
use crate::index::refresh::Patience;
use crate::index::{Indexer, languages};
use crate::search::starts;
use crate::text::window::Room;
use crate::toolkit::{Output, Plan, Source, TokenScope, Tool};

/// What a symbol's row takes beside its own words, and what a row of the tree takes in all.
const SYMBOL_ROW_CHARS: usize = 40;
const BRANCH_ROW_CHARS: usize = 80;
const MOST_LEVELS: usize = 24;

pub struct Outline;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The default is the workspace.
    path: Option<FilePath>,
    /// An indexed GitHub repository.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<RepoName>,
}

#[derive(Serialize, JsonSchema)]
pub struct OutlineResult {
    path: FilePath,
    /// Of a file: each with `id`, `name`, `kind`, `signature`, `summary`, `line`, `end_line` and its own `symbols`.
    #[serde(skip_serializing_if = "Option::is_none")]
    symbols: Option<Vec<Described>>,
    /// Of a folder: each with `name`, its counts of `files` and `symbols`, and a file's `language` or a folder's `children`.
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<Vec<Branch>>,
    /// Of a folder: the number of files in each language.
    #[serde(skip_serializing_if = "Option::is_none")]
    languages: Option<BTreeMap<&'static str, usize>>,
    truncated: bool,
    /// Set if the index is still being built, so that this answers from a part of the files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_indexing: bool,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, JsonSchema)]
struct Branch {
    name: FilePath,
    files: usize,
    symbols: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<&'static str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    children: Vec<Branch>,
}

impl Tool for Outline {
    const NAME: &str = "outline";
    const TITLE: &str = "Outline code";
    const DESCRIPTION: &str = "\
        For a source file, lists its functions, classes and types with their signatures and lines, \
        in far less room than the file. Then get only those that you need with symbol. For a \
        folder, shows its tree of source files with their languages and counts.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Indexer<'a>, Room);
    type Args = Args;
    type Output = OutlineResult;

    async fn plan((indexer, room): Self::Uses<'_>, args: Args) -> Result<Plan<'_, OutlineResult>> {
        let workspace = indexer.workspace();
        let starts = starts::find(workspace, args.path.as_deref())?;
        let room = room.size;
        let path = if starts.len() == 1 { starts[0].shown() } else { "." }.into();
        let mut result = OutlineResult {
            path,
            symbols: None,
            tree: None,
            languages: None,
            truncated: false,
            is_indexing: false,
            source: Source::of(workspace),
        };
        if !starts[0].is_folder() {
            let view = workspace.read_view(&starts[0])?;
            let all = indexer.symbols_of(&result.path, view.text()).await?;
            let shown = fitting_symbols(&all, room);
            result.truncated = shown.len() < all.len();
            result.symbols = Some(nested(&mut shown.iter().peekable(), 0, &result.path));
            return Ok(Plan::answer(result));
        }
        let index = indexer.index();
        let is_top = &*result.path == ".";
        let folder = if is_top { None } else { args.path.as_deref() };
        let refreshed = indexer.refresh(&index, folder, Patience::OfAQuery).await?;
        let index = index.borrow();
        let prefix = if is_top { String::new() } else { format!("{}/", result.path) };
        let files: Vec<(&str, usize)> = index
            .fresh(&refreshed)
            .filter_map(|(path, file)| Some((path.strip_prefix(&prefix)?, file.symbols.count)))
            .collect();
        for language in files.iter().filter_map(|(path, _)| languages::of(path)) {
            *result.languages.get_or_insert_default().entry(language.name).or_default() += 1;
        }
        let (tree, is_cut) = fitting_tree(&files, room);
        result.tree = Some(tree);
        result.truncated = refreshed.coverage.truncated || is_cut;
        result.is_indexing = refreshed.is_unfinished;
        Ok(Plan::answer(result).warn(refreshed.warnings).warn(index.choices.warning()))
    }
}

/// The first symbols, as many as fit.
fn fitting_symbols(all: &[Symbol], mut room: usize) -> &[Symbol] {
    for (index, symbol) in all.iter().enumerate() {
        let words = symbol.signature.len() + symbol.summary.len() + symbol.qualified.len();
        let Some(left) = room.checked_sub(words + SYMBOL_ROW_CHARS) else { return &all[..index] };
        room = left;
    }
    all
}

/// The tree of the files, with as many levels as fit, and whether anything is left out. Each file
/// is its path and its number of symbols.
fn fitting_tree(files: &[(&str, usize)], room: usize) -> (Vec<Branch>, bool) {
    let levels = files.iter().map(|(path, _)| path.split('/').count());
    let deepest = levels.max().unwrap_or(1).min(MOST_LEVELS);
    let fits = |depth: usize| {
        let is_one_row = |a: &str, b: &str| a.split('/').take(depth).eq(b.split('/').take(depth));
        let rows = files.chunk_by(|(a, _), (b, _)| is_one_row(a, b)).count();
        rows * BRANCH_ROW_CHARS <= room
    };
    let depth = (1..=deepest).rev().find(|depth| fits(*depth)).unwrap_or(1);
    let mut tree = branches(files, depth);
    tree.truncate(room / BRANCH_ROW_CHARS + 1);
    (tree, depth < deepest || !fits(depth))
}

fn nested<'a>(
    symbols: &mut Peekable<impl Iterator<Item = &'a Symbol>>,
    depth: usize,
    path: &str,
) -> Vec<Described> {
    std::iter::from_fn(|| {
        let symbol = symbols.next_if(|symbol| symbol.depth >= depth)?;
        Some(Described {
            symbols: nested(symbols, symbol.depth + 1, path),
            ..Described::new(path, symbol)
        })
    })
    .collect()
}

fn branches(files: &[(&str, usize)], depth: usize) -> Vec<Branch> {
    let first = |path: &str| path.split('/').next().unwrap_or_default().to_owned();
    let branch = |group: &[(&str, usize)]| {
        let inside: Vec<_> = group
            .iter()
            .filter_map(|(path, count)| Some((path.split_once('/')?.1, *count)))
            .collect();
        let (path, _) = group[0];
        let is_file = inside.is_empty();
        let language = if is_file { languages::of(path) } else { None };
        Branch {
            name: first(path).into(),
            files: group.len(),
            symbols: group.iter().map(|(_, count)| count).sum(),
            language: language.map(|language| language.name),
            children: if depth > 1 { branches(&inside, depth - 1) } else { vec![] },
        }
    };
    files.chunk_by(|(a, _), (b, _)| first(a) == first(b)).map(branch).collect()
}

impl Output for OutlineResult {
    fn text(&self, fence: &Fence) -> String {
        let symbols = self.symbols.iter().flatten().map(|symbol| symbol_rows(symbol, ""));
        let branches = self.tree.iter().flatten().map(|branch| branch_rows(branch, ""));
        let rows: String = symbols.chain(branches).collect();
        let head = if rows.is_empty() {
            "No symbols.\n".to_owned()
        } else if self.symbols.is_some() {
            format!("Each id starts with {}::\n", on_one_line(&self.path))
        } else {
            String::new()
        };
        let more = if self.truncated {
            "[There is more. Use symbols, or outline a folder further down.]\n"
        } else {
            ""
        };
        head + &fence.around(&self.path, &rows) + more
    }
}

fn symbol_rows(symbol: &Described, indent: &str) -> String {
    let short_id = symbol.id.rsplit_once("::").map_or("", |(_, own)| own);
    let deeper = format!("{indent}  ");
    let inner: String = symbol.symbols.iter().map(|inner| symbol_rows(inner, &deeper)).collect();
    format!("{indent}{}\n{inner}", symbol.line(short_id))
}

fn branch_rows(branch: &Branch, indent: &str) -> String {
    let Branch { name, files, symbols, language, children } = branch;
    let name = on_one_line(name);
    let row = match language {
        Some(language) => format!("{name} ({language}, {symbols} symbols)"),
        None => format!("{name}/ ({files} files, {symbols} symbols)"),
    };
    let deeper = format!("{indent}  ");
    let inner: String = children.iter().map(|child| branch_rows(child, &deeper)).collect();
    format!("{indent}{row}\n{inner}")
}
