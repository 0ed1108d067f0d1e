//! `ls`: what is in a folder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, counted, on_one_line};
use crate::field::{FilePath, Label};
use crate::guard::fence::Fence;
use crate::search::filter::PathPattern;
use crate::search::report::{Coverage, Telling};
use crate::search::starts;
use crate::search::times::TimesJob;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{Walk, WalkArgs, Walked, Walker};
use crate::text::window::Room;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::listing::Role;
use crate::workspace::{Batch, Workspace};

/// What an entry takes beside its name.
const ENTRY_CHARS: usize = 20;

pub struct Ls;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The default is the workspace.
    path: Option<FilePath>,
    /// Also show names that start with a dot.
    #[serde(default)]
    show_hidden: bool,
    /// Glob patterns for names to leave out, such as `*.log`.
    #[serde(default)]
    ignore: Vec<Label>,
    /// How many levels to show. The default is 1.
    #[schemars(range(min = 1))]
    depth: Option<usize>,
    #[serde(flatten)]
    walk: WalkArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct LsResult {
    /// The folder that was listed.
    path: FilePath,
    /// Each with its `name` from that folder, its `type`, a file's `size`, and `access: "secret"` for a secret file.
    entries: Vec<LsEntry>,
    /// How many names that start with a dot were left out, apart from secret files.
    hidden: usize,
    #[serde(flatten)]
    coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
struct LsEntry {
    name: FilePath,
    #[serde(rename = "type")]
    kind: EntryType,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    access: Option<&'static str>,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum EntryType {
    File,
    Directory,
    Other,
}

struct Lister<'a> {
    workspace: &'a Workspace,
    show_hidden: bool,
    ignore: Vec<PathPattern>,
    /// Whether names start with their root's, because several are listed.
    names_roots: bool,
    entries: Vec<LsEntry>,
    hidden: usize,
    room: usize,
}

impl Tool for Ls {
    const NAME: &str = "ls";
    const TITLE: &str = "List a folder";
    const DESCRIPTION: &str = "\
        Lists a folder's names and sizes. Dot files and what .gitignore lists are left out unless \
        you ask. To find files by name, use glob.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Walker<'a>, Room);
    type Args = Args;
    type Output = LsResult;

    async fn plan((walker, room): Self::Uses<'_>, args: Args) -> Result<Plan<'_, LsResult>> {
        let workspace = walker.workspace;
        let starts = starts::find(workspace, args.path.as_deref())?;
        starts::require_folders(&starts)?;
        let ignore = args
            .ignore
            .iter()
            .map(|sent| PathPattern::new(sent, false, false, workspace.settings()))
            .collect::<Result<_>>()?;
        let names_roots = starts.len() > 1;
        let room = room.size;
        let path = if names_roots { "." } else { starts[0].shown() }.into();
        let mut lister = Lister {
            workspace,
            show_hidden: args.show_hidden,
            ignore,
            names_roots,
            entries: vec![],
            hidden: 0,
            room,
        };
        if names_roots {
            lister.entries.extend(starts.iter().map(|root| LsEntry {
                name: root.shown().into(),
                kind: EntryType::Directory,
                size: None,
                access: None,
            }));
        }
        // Several roots are themselves the first level.
        let levels_inside = args.depth.unwrap_or(1) - usize::from(names_roots);
        let Walked { coverage, warnings } = match levels_inside {
            0 => Default::default(),
            depth => Walk::new(walker, starts, args.walk, depth).run(&mut lister).await?,
        };
        lister.entries.sort_by(|a, b| a.name.split('/').cmp(b.name.split('/')));
        let Lister { entries, hidden, .. } = lister;
        Ok(Plan::answer(LsResult { path, entries, hidden, coverage }).warn(warnings))
    }
}

impl Visitor for Lister<'_> {
    type Job = TimesJob;

    fn job(&mut self, files: Batch) -> TimesJob {
        TimesJob(files)
    }

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        let is_folder = entry.role == Role::Folder;
        let is_unwanted = self.ignore.iter().any(|pattern| pattern.covers(entry.below, is_folder));
        if is_unwanted || !self.show_hidden && entry.name.starts_with('.') {
            self.hidden += usize::from(!is_unwanted && entry.role != Role::Secret);
            coverage.skipped.secret += usize::from(entry.role == Role::Secret);
            return Visit::Pass;
        }
        let name: FilePath = if self.names_roots { entry.shown } else { entry.below }.into();
        let Some(room) = self.room.checked_sub(name.len() + ENTRY_CHARS) else {
            return Visit::Stop;
        };
        self.room = room;
        let (kind, size) = match entry.role {
            Role::Folder => (EntryType::Directory, None),
            Role::File => {
                let stat = entry.location.and_then(|location| self.workspace.stat_at(location));
                (EntryType::File, stat.map(|stat| stat.size))
            }
            Role::Secret => (EntryType::File, None),
            _ => (EntryType::Other, None),
        };
        self.entries.push(LsEntry {
            name,
            kind,
            size,
            access: (entry.role == Role::Secret).then_some("secret"),
        });
        Visit::Next
    }
}

impl Output for LsResult {
    fn text(&self, fence: &Fence) -> String {
        let line = |LsEntry { name, kind, size, access }: &LsEntry| {
            let note = access.map(str::to_owned).or(size.map(|size| format!("{size} bytes")));
            let slash = if *kind == EntryType::Directory { "/" } else { "" };
            let note = note.map(|note| format!(" ({note})")).unwrap_or_default();
            format!("{}{slash}{note}\n", on_one_line(name))
        };
        let entries = if self.entries.is_empty() {
            "Nothing to show.\n".to_owned()
        } else {
            fence.around(&self.path, &self.entries.iter().map(line).collect::<String>())
        };
        let hidden = match self.hidden {
            0 => String::new(),
            count => format!(
                "[Hidden: {} with a leading dot (see show_hidden).]\n",
                counted(count, "name")
            ),
        };
        entries
            + &hidden
            + &self.coverage.text("List a folder further down, or use glob.", Telling::ALL)
    }
}
