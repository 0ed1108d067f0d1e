//! `glob`: files by the pattern of their path.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capability, Context, Output, Plan, Source, Tool};
use crate::error::{Code, Result, on_one_line};
use crate::guard::fence::Fence;
use crate::search::filter::{self, PathPattern};
use crate::search::report::Coverage;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{self, Walk, WalkArgs};
use crate::text::window;
use crate::workspace::listing::Role;
use crate::workspace::{CheckedPath, Intent};

const DEFAULT_RESULTS: usize = 500;

pub struct Glob;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Such as `*.rs`, which matches at any depth, or `src/**/*.{ts,tsx}`.
    pattern: String,
    /// The folder to look in, taken literally. The default is the workspace.
    path: Option<String>,
    #[serde(default)]
    case_sensitive: bool,
    /// Also return folders that match.
    #[serde(default)]
    include_dirs: bool,
    /// The default is 500.
    #[schemars(range(min = 1))]
    max_results: Option<usize>,
    /// Sort by time of change, the newest first, instead of by path.
    #[serde(default)]
    sort_by_time: bool,
    /// An indexed GitHub repository, in place of the workspace.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<String>,
    #[serde(flatten)]
    walk: WalkArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct GlobResult {
    /// The paths.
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
    timed: Vec<(f64, String)>,
    room: usize,
}

impl Tool for Glob {
    const NAME: &str = "glob";
    const TITLE: &str = "Find files by name";
    const DESCRIPTION: &str = "Finds files by a glob pattern, and returns their paths. A pattern without a slash, such as \
        *.test.ts, matches at any depth; ** matches any number of folders, and {a,b} either. Letter case is ignored. \
        Dot files are included; what .gitignore lists is not, unless you ask. The result counts what was skipped. To \
        search inside files, use grep.";
    const NEEDS: &[Capability] = &[Capability::Read];

    type Args = Args;
    type Output = GlobResult;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<GlobResult>> {
        filter::check_length(&args.pattern, context.settings)?;
        if args.pattern.trim().is_empty() {
            return Err(
                Code::InvalidPattern.because("The pattern is empty. Send one such as *.rs, or * for every file.")
            );
        }
        let (starts, rest) = narrowed(context, &args)?;
        let pattern = PathPattern::new(rest, rest.len() < args.pattern.len(), args.case_sensitive, context.settings)?;
        let walk = Walk::new(context, starts, args.walk, pattern.depth);
        let mut matcher =
            Matcher { pattern, args, matches: vec![], timed: vec![], room: window::budget(context.settings) };
        let (mut coverage, warnings) = walk.run(&mut matcher).await?;
        matcher.matches.sort_unstable();
        let mut timed = std::mem::take(&mut matcher.timed);
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        coverage.truncated |= !timed.iter().all(|(_, path)| matcher.keep(path));
        Ok(Plan::answer(GlobResult { matches: matcher.matches, coverage, source: context.source() }).warn(warnings))
    }
}

/// Moves the start down through the pattern's leading names that are folders, whatever characters they hold.
fn narrowed<'a>(context: &Context, args: &'a Args) -> Result<(Vec<CheckedPath>, &'a str)> {
    let (mut starts, mut rest) = (walk::starts(context, args.path.as_deref())?, args.pattern.as_str());
    walk::require_folders(&starts)?;
    let above =
        args.path.as_ref().filter(|_| starts.len() == 1).map_or(String::new(), |_| format!("{}/", starts[0].shown()));
    crate::workspace::refuse_traversal(rest)?;
    let is_absolute = rest.starts_with('/') || rest.get(1..3) == Some(":/");
    let mut outside = None;
    for (at, _) in args.pattern.trim_end_matches('/').match_indices('/').filter(|(at, _)| *at > 0) {
        let names = &args.pattern[..at];
        match context
            .workspace
            .resolve(&if is_absolute { names.to_owned() } else { above.clone() + names }, Intent::Read)
        {
            Ok(folder) if folder.is_folder() => (starts, rest, outside) = (vec![folder], &args.pattern[at + 1..], None),
            Err(error) if error.code() == Code::OutsideWorkspace => outside = Some(error),
            _ => break,
        }
    }
    // A leading slash also anchors a pattern, as in `/src/*.rs`.
    let first = rest.split('/').nth(1).unwrap_or_default();
    let is_anchor = || {
        first.contains('*')
            || context.workspace.resolve(&(above + first), Intent::Read).is_ok_and(|path| path.is_folder())
    };
    outside.filter(|_| !is_anchor()).map_or(Ok((starts, rest)), Err)
}

impl Matcher {
    /// Whether there was room for it.
    fn keep(&mut self, path: &str) -> bool {
        let has_room = self.matches.len() < self.args.max_results.unwrap_or(DEFAULT_RESULTS) && self.room > path.len();
        if has_room {
            self.room -= path.len() + 1;
            self.matches.push(path.to_owned());
        }
        has_room
    }
}

impl Visitor for Matcher {
    type Output = Vec<(f64, String)>;
    const BATCH: usize = 2048;

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        if entry.role == Role::Folder && self.pattern.note_folder(entry.name()) {
            let above = entry.shown.len() - entry.below.len();
            self.matches.retain(|path| self.pattern.matches(path.get(above..).unwrap_or(path)));
        }
        let is_wanted = match entry.role {
            Role::Folder => self.args.include_dirs || self.pattern.is_for_folders,
            _ => !self.pattern.is_for_folders,
        };
        match entry.role {
            _ if !is_wanted || !self.pattern.matches(entry.below) => {}
            Role::Secret => coverage.skipped.secret += 1,
            Role::Special => coverage.skipped.unreadable += 1,
            _ if self.args.sort_by_time => return Visit::Work,
            _ if !self.keep(entry.shown) => return Visit::Stop,
            _ => {}
        }
        Visit::Next
    }

    fn take(&mut self, times: Self::Output, _: &mut Coverage) -> Result<bool> {
        self.timed.extend(times);
        Ok(true)
    }
}

impl Output for GlobResult {
    fn text(&self, fence: &Fence) -> String {
        let none = if self.matches.is_empty() { "No files match.\n" } else { "" };
        let paths: String = self.matches.iter().map(|path| on_one_line(path) + "\n").collect();
        fence.around("file names", &paths) + none + &self.coverage.text("Narrow the pattern, or raise max_results.")
    }
}
