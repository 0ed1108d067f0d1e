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
        let mut room = room.size;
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
            let mut shown: Vec<&Symbol> = vec![];
            for symbol in &all {
                let size =
                    symbol.signature.len() + symbol.summary.len() + symbol.qualified.len() + 40;
                if size > room {
                    break;
                }
                room -= size;
                shown.push(symbol);
            }
            result.truncated = shown.len() < all.len();
            result.symbols = Some(nested(&mut shown.into_iter().peekable(), 0, &result.path));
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
        // The tree shows as many levels as fit.
        let deepest =
            files.iter().map(|(path, _)| path.split('/').count()).max().unwrap_or(1).min(24);
        let size = |depth: usize| {
            files.chunk_by(|a, b| a.0.split('/').take(depth).eq(b.0.split('/').take(depth))).count()
                * 80
        };
        let depth = (1..=deepest).rev().find(|depth| size(*depth) <= room).unwrap_or(1);
        result.truncated = refreshed.coverage.truncated || depth < deepest || size(depth) > room;
        result.tree = Some(branches(&files, depth).into_iter().take(room / 80 + 1).collect());
        result.is_indexing = refreshed.is_unfinished;
        Ok(Plan::answer(result).warn(refreshed.warnings).warn(index.choices.warning()))
    }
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
    files.chunk_by(|a, b| first(a.0) == first(b.0)).map(branch).collect()
}

impl Output for OutlineResult {
    fn text(&self, fence: &Fence) -> String {
        fn symbol(one: &Described, indent: &str) -> String {
            let inner: String =
                one.symbols.iter().map(|inner| symbol(inner, &format!("{indent}  "))).collect();
            format!(
                "{indent}{}\n{inner}",
                one.line(one.id.rsplit_once("::").map_or("", |(_, own)| own))
            )
        }
        fn branch(one: &Branch, indent: &str) -> String {
            let own = one
                .language
                .map_or(format!("/ ({} files,", one.files), |language| format!(" ({language},"));
            let inner: String =
                one.children.iter().map(|inner| branch(inner, &format!("{indent}  "))).collect();
            format!("{indent}{}{own} {} symbols)\n{inner}", on_one_line(&one.name), one.symbols)
        }
        let rows: String = self
            .symbols
            .iter()
            .flatten()
            .map(|one| symbol(one, ""))
            .chain(self.tree.iter().flatten().map(|one| branch(one, "")))
            .collect();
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
