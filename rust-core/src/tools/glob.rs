//! `glob`: files by the pattern of their path.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result, on_one_line};
use crate::field::{FilePath, Label, RepoName};
use crate::guard::fence::Fence;
use crate::search::filter::{self, PathPattern};
use crate::search::report::{Coverage, Telling};
use crate::search::starts;
use crate::search::times::{Timed, TimesJob};
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{Walk, WalkArgs, Walked, Walker};
use crate::text::window::Room;
use crate::toolkit::{Output, Plan, Source, TokenScope, Tool};
use crate::workspace::listing::Role;
use crate::workspace::{Batch, CheckedPath, Intent, Workspace, refuse_traversal};

const DEFAULT_RESULTS: usize = 500;

pub struct Glob;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Such as `*.rs` or `src/**/*.{ts,tsx}`.
    pattern: Label,
    /// The folder to look in, taken literally. The default is the workspace.
    path: Option<FilePath>,
    #[serde(default)]
    case_sensitive: bool,
    /// Also return folders that match.
    #[serde(default)]
    include_dirs: bool,
    /// The default is 500.
    #[schemars(range(min = 1))]
    max_results: Option<usize>,
    /// The last changed first.
    #[serde(default)]
    sort_by_time: bool,
    /// An indexed GitHub repository.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<RepoName>,
    #[serde(flatten)]
    walk: WalkArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct GlobResult {
    /// The paths.
    #[schemars(with = "Vec<FilePath>")]
    matches: Vec<String>,
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(flatten)]
    source: Source,
}

struct Matcher {
    pattern: PathPattern,
    args: Args,
    matches: Vec<String>,
    timed: Vec<Timed>,
    room: usize,
}

impl Tool for Glob {
    const NAME: &str = "glob";
    const TITLE: &str = "Find files by name";
    const DESCRIPTION: &str = "\
        Finds files by a glob. One without a slash matches at any depth, and letter case is \
        ignored. What .gitignore lists is left out unless you ask. To search inside files, use \
        grep.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Walker<'a>, Room);
    type Args = Args;
    type Output = GlobResult;

    async fn plan((walker, room): Self::Uses<'_>, args: Args) -> Result<Plan<'_, GlobResult>> {
        let workspace = walker.workspace;
        filter::check_length(&args.pattern, workspace.settings())?;
        if args.pattern.trim().is_empty() {
            return Err(Code::InvalidPattern
                .because("The pattern is empty. Send one such as *.rs, or * for every file."));
        }
        let (starts, rest) = narrowed(workspace, &args)?;
        let is_anchored = rest.len() < args.pattern.len();
        let pattern =
            PathPattern::new(rest, is_anchored, args.case_sensitive, workspace.settings())?;
        let walk = Walk::new(walker, starts, args.walk, pattern.depth);
        let mut matcher =
            Matcher { pattern, args, matches: vec![], timed: vec![], room: room.size };
        let Walked { mut coverage, warnings } = walk.run(&mut matcher).await?;
        matcher.matches.sort_unstable();
        let mut timed = std::mem::take(&mut matcher.timed);
        timed.sort_by(|a, b| b.modified_ms.total_cmp(&a.modified_ms));
        for file in timed {
            if !matcher.keep(&file.shown) {
                coverage.truncated = true;
                break;
            }
        }
        let source = Source::of(workspace);
        let result = GlobResult { matches: matcher.matches, coverage, source };
        Ok(Plan::answer(result).warn(warnings))
    }
}

/// Moves the start down through the pattern's leading names that are folders, whatever characters
/// they hold. Gives the starts, and the rest of the pattern.
fn narrowed<'a>(workspace: &Workspace, args: &'a Args) -> Result<(Vec<CheckedPath>, &'a str)> {
    let pattern: &str = &args.pattern;
    let starts = starts::find(workspace, args.path.as_deref())?;
    starts::require_folders(&starts)?;
    refuse_traversal(pattern)?;
    let above = match starts.as_slice() {
        [start] if args.path.is_some() => format!("{}/", start.shown()),
        _ => String::new(),
    };
    let is_absolute = pattern.starts_with('/') || pattern.get(1..3) == Some(":/");
    let base = if is_absolute { "" } else { &above };
    let resolve_up_to =
        |end: usize| workspace.resolve(&format!("{base}{}", &pattern[..end]), Intent::Read);
    // An absolute path starts outside the workspace, and may lead into it.
    let leads_on = |end: &usize| match resolve_up_to(*end) {
        Ok(path) => path.is_folder(),
        Err(error) => error.code() == Code::OutsideWorkspace,
    };
    let slashes = pattern.trim_end_matches('/').match_indices('/');
    let ends: Vec<usize> = slashes.map(|(at, _)| at).filter(|at| *at > 0).collect();
    if !ends.first().is_some_and(leads_on) {
        return Ok((starts, pattern));
    }
    // Each try resolves from the root, so trying every name would take the square of the depth.
    let end = ends[ends[1..].partition_point(leads_on)];
    // A leading slash also anchors a pattern, as in `/src/*.rs`.
    let is_anchored = || {
        let first = pattern.split('/').nth(1).unwrap_or_default();
        let in_start = || workspace.resolve(&format!("{above}{first}"), Intent::Read);
        first.contains('*') || in_start().is_ok_and(|path| path.is_folder())
    };
    match resolve_up_to(end) {
        Ok(folder) => Ok((vec![folder], &pattern[end + 1..])),
        Err(_) if is_anchored() => Ok((starts, pattern)),
        Err(outside) => Err(outside),
    }
}

impl Matcher {
    /// Adds a path to the matches if there is room for it, and says whether there was.
    fn keep(&mut self, path: &str) -> bool {
        let most = self.args.max_results.unwrap_or(DEFAULT_RESULTS);
        let has_room = self.matches.len() < most && self.room > path.len();
        if has_room {
            self.room -= path.len() + 1;
            self.matches.push(path.to_owned());
        }
        has_room
    }
}

impl Visitor for Matcher {
    type Job = TimesJob;
    const BATCH: usize = 2048;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        if entry.role == Role::Folder && self.pattern.note_folder(entry.name) {
            let above = entry.shown.len() - entry.below.len();
            self.matches.retain(|path| self.pattern.matches(path.get(above..).unwrap_or(path)));
        }
        let is_wanted = match entry.role {
            Role::Folder => self.args.include_dirs || self.pattern.is_for_folders,
            _ => !self.pattern.is_for_folders,
        };
        if !is_wanted || !self.pattern.matches(entry.below) {
            return Visit::Next;
        }
        match entry.role {
            Role::Secret => coverage.skipped.secret += 1,
            Role::Special => coverage.skipped.unreadable += 1,
            _ if self.args.sort_by_time => return Visit::Work,
            _ if !self.keep(entry.shown) => return Visit::Stop,
            _ => {}
        }
        Visit::Next
    }

    fn job(&mut self, files: Batch) -> TimesJob {
        TimesJob(files)
    }

    fn take(&mut self, times: Vec<Timed>, _: &mut Coverage) -> Result<bool> {
        self.timed.extend(times);
        Ok(true)
    }
}

impl Output for GlobResult {
    fn text(&self, fence: &Fence) -> String {
        let none = if self.matches.is_empty() { "No files match.\n" } else { "" };
        let paths: String = self.matches.iter().map(|path| on_one_line(path) + "\n").collect();
        let left_out =
            self.coverage.text("Narrow the pattern, or raise max_results.", Telling::ALL);
        fence.around("file names", &paths) + none + &left_out
    }
}
