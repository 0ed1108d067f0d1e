//! `grep`: lines by a regular expression.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, counted, on_one_line};
use crate::field::{Content, FilePath, Label, RepoName};
use crate::guard::fence::Fence;
use crate::search::matches::Hit;
use crate::search::pattern::Pattern;
use crate::search::report::Coverage;
use crate::search::scan::{FileHits, ScanJob, Scanned, Wanted};
use crate::search::selection::Selection;
use crate::search::sketches::Sketches;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{Walk, WalkArgs, Walked, Walker};
use crate::search::{filter, starts};
use crate::text::lines;
use crate::text::window::Room;
use crate::toolkit::{Output, Plan, Source, TokenScope, Tool};
use crate::workspace::Batch;

const DEFAULT_MATCHES: usize = 100;
const MOST_CONTEXT: usize = 100;

pub struct Grep;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// A regular expression, such as `fn \w+_test`. There are no lookarounds or backreferences.
    pattern: Label,
    /// The folder or file to search. The default is the workspace.
    path: Option<FilePath>,
    /// Search only files that match this glob, such as `*.{ts,tsx}` or `src/**`. With `!` first,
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
    /// How many lines to show before and after each match, up to 100.
    context: Option<usize>,
    /// `lines` (the default), `files` for the paths alone, or `count` for the number of matching
    /// lines.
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
    /// With `output: "lines"`: each with `file_path`, `line` and `text`, and `before` and `after` if there is `context`.
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<Vec<Match>>,
    /// With `output: "files"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<FilePath>>")]
    files: Option<Vec<String>>,
    /// With `output: "count"`: the number of matching lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    total_matches: Option<usize>,
    /// The `offset` of the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, JsonSchema)]
struct Match {
    file_path: FilePath,
    line: usize,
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
    /// The page, in matches from the first, and how many matches there have been.
    page: std::ops::Range<usize>,
    passed: usize,
    room: usize,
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

    type Uses<'a> = (Walker<'a>, &'a RefCell<Sketches>, Room);
    type Args = Args;
    type Output = GrepResult;

    async fn plan(
        (walker, sketches, room): Self::Uses<'_>,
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
                Some(pattern),
                args.include.as_deref(),
            )?,
            shape,
            context: args.context.unwrap_or(0).min(MOST_CONTEXT),
            page: offset..offset.saturating_add(args.max_matches.unwrap_or(DEFAULT_MATCHES)),
            passed: 0,
            room: room.size,
            result: GrepResult {
                matches: (shape == Shape::Lines).then(Vec::new),
                files: (shape == Shape::Files).then(Vec::new),
                total_matches: (shape == Shape::Count).then_some(0),
                next_offset: None,
                coverage: Coverage::default(),
                source: Source::of(workspace),
            },
        };
        let starts = starts::find(workspace, args.path.as_deref())?;
        let Walked { coverage, warnings } =
            Walk::new(walker, starts, args.walk, usize::MAX).run(&mut searcher).await?;
        Ok(Plan::answer(GrepResult { coverage, ..searcher.result }).warn(warnings))
    }
}

impl Searcher<'_> {
    /// Counts a match, and says whether it is on the page. `None` if it is the first after the
    /// page.
    fn admit(&mut self, size: usize) -> Option<bool> {
        let is_on_page = self.page.contains(&self.passed);
        // A page takes its first match whatever the size.
        let is_out_of_room = is_on_page && size > self.room && self.passed > self.page.start;
        if self.passed == self.page.end || is_out_of_room {
            self.result.next_offset = Some(self.passed);
            return None;
        }
        self.passed += 1;
        if is_on_page {
            self.room = self.room.saturating_sub(size);
        }
        Some(is_on_page)
    }

    fn add(&mut self, FileHits { shown, count, hits }: FileHits) -> Option<()> {
        if let Some(total) = &mut self.result.total_matches {
            *total += count;
        } else if self.shape == Shape::Files && self.admit(shown.len() + 1)? {
            self.result.files.get_or_insert_default().push(shown.clone());
        }
        for Hit { line, mut text, mut before, mut after } in hits {
            let room = self.room;
            let around = before.iter().chain(&after).map(|line| line.len() + 8).sum::<usize>();
            let size = shown.len() + text.len() + 8 * (lines::newlines(&text) + 1) + around;
            if self.admit(size)? {
                if size > room {
                    text = lines::excerpt(&text, 0, room / 2 + 1).into_owned();
                    before = vec![];
                    after = vec![];
                }
                self.result.matches.get_or_insert_default().push(Match {
                    file_path: shown.as_str().into(),
                    line,
                    text,
                    before,
                    after,
                });
            }
        }
        Some(())
    }
}

impl Visitor for Searcher<'_> {
    type Job = ScanJob;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        self.selection.visit(entry, coverage)
    }

    fn job(&mut self, files: Batch) -> ScanJob {
        // No more lines than this can fit, however many were asked for.
        let end =
            self.page.end.min(self.page.start.saturating_add(self.room / 8)).max(self.passed + 1);
        let wanted = match self.shape {
            Shape::Lines => Wanted::Lines {
                most: (end - self.passed)
                    .saturating_add(self.passed.saturating_sub(self.page.start) + 1),
                context: self.context,
            },
            Shape::Files => Wanted::Files,
            Shape::Count => Wanted::Counts,
        };
        self.selection.job(files, wanted)
    }

    fn take(&mut self, mut scanned: Scanned, coverage: &mut Coverage) -> Result<bool> {
        self.selection.take(&mut scanned, coverage)?;
        let has_room = scanned.files.into_iter().try_for_each(|file| self.add(file)).is_some();
        Ok(has_room && !scanned.is_cut_short)
    }
}

impl Output for GrepResult {
    fn text(&self, fence: &Fence) -> String {
        let total = self
            .total_matches
            .map(|total| format!("{}.\n", counted(total, "matching line")))
            .unwrap_or_default();
        let mut text: String =
            self.files.iter().flatten().map(|path| on_one_line(path) + "\n").collect();
        let matches = self.matches.as_deref().unwrap_or_default();
        for file in matches.chunk_by(|a, b| a.file_path == b.file_path) {
            let mut rows = BTreeMap::new();
            for Match { line, text, before, after, .. } in file {
                let above = (line - before.len()..).zip(before);
                let below = (line + lines::newlines(text) + 1..).zip(after);
                for (number, row) in above.chain(below) {
                    rows.entry(number).or_insert(('-', row.as_str()));
                }
                rows.extend((*line..).zip(text.split('\n').map(|row| (':', row))));
            }
            _ = writeln!(text, "{}", on_one_line(&file[0].file_path));
            for (number, (mark, row)) in rows {
                _ = writeln!(text, "{number}{mark}{row}");
            }
        }
        let more =
            self.next_offset.map(|next| format!("Go on with offset={next}, or narrow the search."));
        let none = if text.is_empty() && total.is_empty() { "No matches.\n" } else { "" };
        total
            + &fence.around("search results", &text)
            + none
            + &self.coverage.text(more.as_deref().unwrap_or("Narrow the search."))
    }
}
