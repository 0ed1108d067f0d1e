//! `grep`: lines by a regular expression.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::{ControlFlow, Range};

use regex_automata::meta::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, counted, on_one_line, quoted};
use crate::field::{Content, FilePath, Label, RepoName};
use crate::guard::fence::Fence;
use crate::search::matches::Hit;
use crate::search::pattern::Pattern;
use crate::search::report::{Coverage, Skipped, Telling};
use crate::search::scan::{FileHits, ScanJob, Scanned, Wanted};
use crate::search::selection::Selection;
use crate::search::sketches::Sketches;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{Walk, WalkArgs, Walked, Walker};
use crate::search::{filter, starts};
use crate::stream::Stream;
use crate::text::window::Room;
use crate::text::{kind, lines};
use crate::toolkit::capability::HasPanel;
use crate::toolkit::{Output, Plan, Source, TokenScope, Tool};
use crate::workspace::{Batch, CheckedPath};

const DEFAULT_MATCHES: usize = 100;
const MOST_CONTEXT: usize = 100;
const MOST_LARGE_FILES: usize = 10;
/// What a line's number and its marks take, and what a file's count does.
const LINE_NUMBER_CHARS: usize = 8;
const COUNT_CHARS: usize = 12;

pub struct Grep;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// A regular expression, such as `fn \w+_test`. There are no lookarounds or backreferences.
    pattern: Label,
    /// The folder or file to search. The default is the workspace.
    path: Option<FilePath>,
    /// Only files that match this glob, such as `*.{ts,tsx}` or `src/**`. With `!` first,
    /// those that do not.
    include: Option<Label>,
    #[serde(default)]
    case_sensitive: bool,
    /// Take the pattern as plain text.
    #[serde(default)]
    literal: bool,
    /// Not inside a longer word.
    #[serde(default)]
    whole_word: bool,
    /// Let a match span lines. `\n` and `\s` then match a line's end, and `.` does too after
    /// `(?s)`.
    #[serde(default)]
    multiline: bool,
    /// Lines before and after each match, up to 100.
    context: Option<usize>,
    /// The default is `lines`.
    output: Option<Shape>,
    /// How many lines or files to return. The default is 100.
    #[schemars(range(min = 1))]
    max_matches: Option<usize>,
    /// How many to pass over first, to get the next page.
    offset: Option<usize>,
    /// An indexed GitHub repository.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<RepoName>,
    #[serde(flatten)]
    walk: WalkArgs,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Lines,
    Files,
    Count,
}

#[derive(Serialize, JsonSchema)]
pub struct GrepResult {
    /// With `output: "lines"`: each with `file_path`, `line` and `text`, a notebook's `cell`, and `before` and `after` if there is `context`.
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<Vec<Match>>,
    /// With `output: "files"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<FilePath>>")]
    files: Option<Vec<String>>,
    /// With `output: "count"`: the number of matching lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    total_matches: Option<usize>,
    /// With `output: "count"`: one page of the files, each with its `file_path` and `count`.
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Vec<FileCount>>,
    /// The first of the files that were skipped for their size. One that is named as `path` is searched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<FilePath>")]
    large_files: Vec<String>,
    /// Says why, if `path` is a file that was not searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_searched: Option<Label>,
    /// The `offset` of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, JsonSchema)]
struct FileCount {
    file_path: FilePath,
    count: usize,
}

#[derive(Serialize, JsonSchema)]
struct Match {
    file_path: FilePath,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<usize>,
    /// In the editor: where in `text` the match is, in UTF-16 units.
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<[usize; 2]>,
    #[schemars(with = "Content")]
    text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Content>")]
    before: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Content>")]
    after: Vec<String>,
}

struct Searcher<'a> {
    selection: Selection<'a>,
    shape: Shape,
    context: usize,
    /// The page, in matches from the first.
    page: Range<usize>,
    /// How many matches there have been, on the page or before it.
    passed: usize,
    room: usize,
    /// Finds the match in a line again, where a panel will mark it.
    marker: Option<Regex>,
    result: GrepResult,
}

impl Tool for Grep {
    const NAME: &str = "grep";
    const TITLE: &str = "Search in files";
    const DESCRIPTION: &str = "\
        Searches files for a regular expression, and gives the matching lines with their path and \
        number. Letter case is ignored unless you set case_sensitive. What .gitignore lists is \
        left out unless you ask.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Walker<'a>, &'a RefCell<Sketches>, Room, HasPanel);
    type Args = Args;
    type Output = GrepResult;

    async fn plan(
        (walker, sketches, room, HasPanel(has_panel)): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, GrepResult>> {
        let workspace = walker.workspace;
        filter::check_length(&args.pattern, workspace.settings())?;
        let pattern = Pattern {
            text: args.pattern.0,
            is_literal: args.literal,
            is_case_sensitive: args.case_sensitive,
            is_whole_word: args.whole_word,
            is_multiline: args.multiline,
        };
        let shape = args.output.unwrap_or(Shape::Lines);
        let offset = args.offset.unwrap_or(0);
        let mut searcher = Searcher {
            selection: Selection::new(
                workspace.settings(),
                sketches,
                Some(pattern.clone()),
                args.include.as_deref(),
            )?,
            shape,
            context: args.context.unwrap_or(0).min(MOST_CONTEXT),
            page: offset..offset.saturating_add(args.max_matches.unwrap_or(DEFAULT_MATCHES)),
            passed: 0,
            room: room.size,
            marker: if has_panel { Some(pattern.compile()?.regex) } else { None },
            result: GrepResult {
                matches: (shape == Shape::Lines).then(Vec::new),
                files: (shape == Shape::Files).then(Vec::new),
                total_matches: (shape == Shape::Count).then_some(0),
                counts: (shape == Shape::Count).then(Vec::new),
                large_files: vec![],
                not_searched: None,
                next_offset: None,
                coverage: Coverage::default(),
                source: Source::of(workspace),
            },
        };
        let starts = starts::find(workspace, args.path.as_deref())?;
        let named = starts.first().filter(|start| !start.is_folder()).cloned();
        if let Some(path) = named.as_ref().filter(|path| workspace.is_large(path)) {
            let coverage = searcher.search_large(walker, path, &pattern).await?;
            return Ok(Plan::answer(searcher.finish(coverage, Some(path))));
        }
        let Walked { coverage, warnings } =
            Walk::new(walker, starts, args.walk, usize::MAX).run(&mut searcher).await?;
        Ok(Plan::answer(searcher.finish(coverage, named.as_ref())).warn(warnings))
    }
}

impl Searcher<'_> {
    /// Searches one file that is too large to load.
    async fn search_large(
        &mut self,
        walker: Walker<'_>,
        path: &CheckedPath,
        pattern: &Pattern,
    ) -> Result<Coverage> {
        let encoding = walker.workspace.charset(path.place().root, None)?.encoding;
        let mut coverage = Coverage::default();
        let Some(mut stream) = Stream::open(walker, path, encoding)? else {
            coverage.skipped.binary = 1;
            return Ok(coverage);
        };
        let (found, is_late) = stream.search(pattern, self.wanted()).await?;
        let is_full = found.count > 0 && self.add(found).is_break();
        coverage.truncated = is_full || is_late;
        Ok(coverage)
    }

    /// `named` is the file that `path` names, if it names one.
    fn finish(self, coverage: Coverage, named: Option<&CheckedPath>) -> GrepResult {
        let Skipped { binary, unreadable, too_large, .. } = coverage.skipped;
        let reasons = [
            (binary, "it is a binary file"),
            (too_large, "it is too large"),
            (unreadable, "it cannot be read"),
        ];
        let reason = reasons.iter().find(|(count, _)| *count > 0);
        let not_searched = named.zip(reason).map(|(path, (_, why))| {
            let hint = if kind::extension(path.shown()) == "pdf" {
                " Use read for a PDF's text."
            } else {
                ""
            };
            format!("{} was not searched: {why}.{hint}", quoted(path.shown())).into()
        });
        GrepResult { coverage, not_searched, ..self.result }
    }

    fn wanted(&self) -> Wanted {
        // No more lines than this can fit, however many were asked for.
        let fitting_end = self.page.start.saturating_add(self.room / LINE_NUMBER_CHARS);
        let end = self.page.end.min(fitting_end).max(self.passed + 1);
        let on_page = self.passed.saturating_sub(self.page.start);
        match self.shape {
            Shape::Lines => Wanted::Lines {
                most: (end - self.passed).saturating_add(on_page + 1),
                context: self.context,
            },
            Shape::Files => Wanted::Files,
            Shape::Count => Wanted::Counts,
        }
    }

    /// Counts a match, and says whether it is on the page. Breaks at the first after the page.
    fn admit(&mut self, size: usize) -> ControlFlow<(), bool> {
        let is_on_page = self.page.contains(&self.passed);
        // A page takes its first match whatever the size.
        let is_out_of_room = is_on_page && size > self.room && self.passed > self.page.start;
        if self.passed == self.page.end || is_out_of_room {
            self.result.next_offset = Some(self.passed);
            return ControlFlow::Break(());
        }
        self.passed += 1;
        if is_on_page {
            self.room = self.room.saturating_sub(size);
        }
        ControlFlow::Continue(is_on_page)
    }

    /// Adds one file's matches to the result. Breaks once the page is full.
    fn add(&mut self, FileHits { shown, count, hits }: FileHits) -> ControlFlow<()> {
        if let Some(total) = &mut self.result.total_matches {
            *total += count;
            // The total goes on past the end of the page.
            let is_past_page = self.result.next_offset.is_some();
            if !is_past_page && self.admit(shown.len() + COUNT_CHARS) == ControlFlow::Continue(true)
            {
                let file = FileCount { file_path: shown.as_str().into(), count };
                self.result.counts.get_or_insert_default().push(file);
            }
        } else if self.shape == Shape::Files && self.admit(shown.len() + 1)? {
            self.result.files.get_or_insert_default().push(shown.clone());
        }
        for Hit { line, cell, mut text, mut before, mut after } in hits {
            let room = self.room;
            let around: usize = before.iter().chain(&after).map(String::len).sum();
            let rows = before.len() + lines::newlines(&text) + 1 + after.len();
            let size = shown.len() + text.len() + around + rows * LINE_NUMBER_CHARS;
            if self.admit(size)? {
                if size > room {
                    text = lines::excerpt(&text, 0, room / 2 + 1).into_owned();
                    before = vec![];
                    after = vec![];
                }
                self.result.matches.get_or_insert_default().push(Match {
                    file_path: shown.as_str().into(),
                    line,
                    cell,
                    span: self.marker.as_ref().and_then(|regex| span_in(&text, regex)),
                    text,
                    before,
                    after,
                });
            }
        }
        ControlFlow::Continue(())
    }
}

impl Visitor for Searcher<'_> {
    type Job = ScanJob;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        self.selection.visit(entry, coverage)
    }

    fn job(&mut self, files: Batch) -> ScanJob {
        self.selection.job(files, self.wanted())
    }

    fn take(&mut self, mut scanned: Scanned, coverage: &mut Coverage) -> Result<bool> {
        self.selection.take(&mut scanned, coverage)?;
        self.result.large_files.append(&mut scanned.large);
        self.result.large_files.sort();
        self.result.large_files.truncate(MOST_LARGE_FILES);
        let has_room = scanned.files.into_iter().try_for_each(|file| self.add(file)).is_continue();
        Ok(has_room && !scanned.is_cut_short)
    }
}

impl Output for GrepResult {
    fn text(&self, fence: &Fence) -> String {
        if let Some(why) = &self.not_searched {
            return format!("{why}\n");
        }
        let counts = self.counts.as_deref().unwrap_or_default();
        let total = self.total_matches.map(|total| {
            let more = self.next_offset.map(|next| format!(" More files follow at offset={next}."));
            format!("{}.{}\n", counted(total, "matching line"), more.unwrap_or_default())
        });
        let mut rows: String =
            self.files.iter().flatten().map(|path| on_one_line(path) + "\n").collect();
        for FileCount { file_path, count } in counts {
            _ = writeln!(rows, "{}:{count}", on_one_line(file_path));
        }
        let is_one_text = |a: &Match, b: &Match| {
            a.file_path == b.file_path && a.cell == b.cell && a.line < b.line
        };
        rows.extend(
            self.matches.as_deref().unwrap_or_default().chunk_by(is_one_text).map(lines_of),
        );

        let more =
            self.next_offset.map(|next| format!("Go on with offset={next}, or narrow the search."));
        let telling = Telling { counts_binaries: rows.is_empty(), ..Telling::ALL };
        let left_out = self.coverage.text(more.as_deref().unwrap_or("Narrow the search."), telling);
        let none = if rows.is_empty() && total.is_none() { "No matches.\n" } else { "" };
        let large: Vec<String> = self.large_files.iter().map(|path| quoted(path)).collect();
        let large = match large.join(", ") {
            names if names.is_empty() => names,
            names => format!("[A large file is only searched when it is the path: {names}.]\n"),
        };
        [
            &total.unwrap_or_default(),
            &fence.around("search results", &rows),
            none,
            &left_out,
            &large,
        ]
        .concat()
    }
}

fn span_in(text: &str, regex: &Regex) -> Option<[usize; 2]> {
    let found = regex.find(text)?;
    Some([found.start(), found.end()].map(|at| text[..at].encode_utf16().count()))
}

/// The matches in one file or cell under its name, with each line of context once.
fn lines_of(matches: &[Match]) -> String {
    let mut rows = BTreeMap::new();
    for Match { line, text, before, after, .. } in matches {
        let above = (1..*line).rev().zip(before.iter().rev());
        let below = (line + lines::newlines(text) + 1..).zip(after);
        for (number, row) in above.chain(below) {
            rows.entry(number).or_insert(('-', row.as_str()));
        }
        rows.extend((*line..).zip(text.split('\n').map(|row| (':', row))));
    }
    let cell = matches[0].cell.map(|number| format!(" (cell {number})")).unwrap_or_default();
    let mut text = format!("{}{cell}\n", on_one_line(&matches[0].file_path));
    for (number, (mark, row)) in rows {
        _ = writeln!(text, "{number}{mark}{row}");
    }
    text
}
