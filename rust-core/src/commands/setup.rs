//! `setup`: adds Cordon's MCP server and hook to another agent's configuration, or removes them. It
//! is a change like any other, so it is journalled and can be undone.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::tree::Tree;
use crate::change::{ChangedFile, Side, Wording};
use crate::error::{Code, Error, Result, quoted};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::hosts::configuration::{Entry, Launch};
use crate::hosts::{AgentHost, hidden, merge};
use crate::store::record::Contents;
use crate::text::splice::Replacement;
use crate::toolkit::capability::{History, Put};
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::survey::upwards;
use crate::workspace::{CheckedPath, Intent, Place, Workspace};

pub struct Setup;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    host: Label,
    /// The words that start Cordon's command line.
    #[schemars(with = "Vec<Label>")]
    program: Vec<String>,
    /// Further options for the server and the hook.
    #[schemars(with = "Option<Vec<Label>>")]
    options: Option<Vec<String>>,
    /// The state folder, if it has been moved.
    home: Option<Label>,
    /// Turn the agent's own file and shell tools off.
    #[serde(default)]
    strict: bool,
    #[serde(default)]
    remove: bool,
    /// Only say what would change.
    #[serde(default)]
    preview: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct SetupResult {
    files: Vec<ChangedFile>,
    diff: String,
    /// What the user has to do or know before it binds.
    conditions: Vec<Label>,
}

/// Plans the change to one host's files.
struct Planner<'a> {
    workspace: &'a Workspace,
    tree: Tree<'a>,
}

impl Tool for Setup {
    const NAME: &str = "setup";
    const TITLE: &str = "Set up another agent";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = (&'a Rc<Workspace>, History<'a>);
    type Args = Args;
    type Output = SetupResult;

    async fn plan(
        (workspace, history): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, SetupResult>> {
        let roots = workspace.roots();
        if roots.own().is_empty() || args.program.is_empty() {
            return Err(Code::Unavailable
                .because("There is nothing to set up. Open the project's folder first."));
        }
        let host = AgentHost::named(&args.host)?;
        let named = roots.own().iter().flat_map(|root| ["--root", root.given.as_str()]);
        let own_options = named.chain(["--follow-worktree"]).map(String::from);
        let launch = Launch {
            program: args.program,
            options: own_options.chain(args.options.into_iter().flatten()).collect(),
            home: args.home.map(|home| home.0),
            platform: roots.platform,
            is_strict: args.strict,
            hidden: if args.strict || args.remove { vec![] } else { hidden::lines(workspace) },
        };
        let mut by_file: BTreeMap<&str, Vec<Entry>> = BTreeMap::new();
        for entry in host.entries(&launch) {
            by_file.entry(entry.file).or_default().push(entry);
        }

        let mut planner = Planner { workspace, tree: Tree::new(workspace, Intent::User) };
        if args.remove {
            planner.remove(&by_file, &history.puts_by(Self::NAME))?;
        } else {
            for (file, entries) in &by_file {
                planner.rewrite(file, |text| entries.iter().try_fold(text, merge::with))?;
            }
        }
        let changes = planner.tree.finish()?;
        let conditions = if args.remove { &[] } else { host.conditions() };
        let result = SetupResult {
            files: changes.summary(),
            diff: changes.unified_diff(Wording::AsRead, workspace.settings()),
            conditions: conditions.iter().map(|text| (*text).into()).collect(),
        };
        Ok(if args.preview { Plan::answer(result) } else { Plan::change(result, changes) })
    }
}

impl Planner<'_> {
    /// `earlier` is what set-ups have done, the newest first. With it a file that nobody has changed
    /// since gets its very bytes back, and a folder stays that was there before.
    fn remove(&mut self, by_file: &BTreeMap<&str, Vec<Entry>>, earlier: &[Put]) -> Result<()> {
        let mut emptied = BTreeSet::new();
        for (file, entries) in by_file {
            let path = self.path(file)?;
            let without = |text| entries.iter().try_fold(text, merge::without);
            let puts: Vec<&Put> =
                earlier.iter().filter(|put| put.path == path.real().as_str()).collect();
            for Put { before, after, .. } in &puts {
                let now = self.tree.open(&path)?.after.clone();
                let text = text_of(&now);
                if now.bytes() != after.bytes() || without(text.clone()) == Ok(text) {
                    break;
                }
                self.restore(&path, before)?;
            }
            self.rewrite(file, without)?;
            let entry = self.tree.open(&path)?;
            if entry.after.is_absent() && !entry.before.is_absent() {
                emptied.extend(upwards(file).skip(1).map(|folder| (folder, puts.is_empty())));
            }
        }
        for (folder, is_unrecorded) in emptied.into_iter().rev() {
            let folder = self.path(folder)?;
            if is_unrecorded || earlier.iter().any(|put| put.path == folder.real().as_str()) {
                self.tree.remove_if_empty(&folder)?;
            }
        }
        Ok(())
    }

    fn restore(&mut self, path: &CheckedPath, contents: &Contents) -> Result<()> {
        let side = match contents.bytes() {
            Some(bytes) => self.tree.side_of(path, bytes.to_vec())?,
            None => Side::Absent,
        };
        self.tree.open(path)?.after = side;
        Ok(())
    }

    fn rewrite(
        &mut self,
        file: &str,
        edit: impl FnOnce(Option<String>) -> Result<Option<String>, String>,
    ) -> Result<()> {
        let workspace = self.workspace;
        let path = self.path(file)?;
        let now = self.tree.open(&path)?.after.clone();
        if !now.is_absent() && now.view().is_none() {
            return Err(left_alone(file, "it is not a text file"));
        }
        let new = edit(text_of(&now)).map_err(|why| left_alone(file, &why))?;
        if new == text_of(&now) {
            return Ok(());
        }
        self.tree.open(&path)?.after = match (now.view(), new) {
            (_, None) => Side::Absent,
            (None, Some(text)) => workspace.new_view(&path, &text, Default::default())?.into(),
            (Some(view), Some(text)) => {
                let whole = Replacement { range: 0..view.text().len(), text: text.into() };
                view.replace(std::iter::once(whole), workspace.target(&path))?.into()
            }
        };
        Ok(())
    }

    fn path(&self, relative: &str) -> Result<CheckedPath> {
        self.workspace.check(&Place { root: 0, relative: relative.to_owned() }, Intent::User)
    }
}

fn text_of(side: &Side) -> Option<String> {
    Some(side.view()?.text().to_owned())
}

fn left_alone(file: &str, why: &str) -> Error {
    let message =
        format!("{} was left as it is, since {why}. Mend it, and try again.", quoted(file));
    Code::InvalidArguments.because(message)
}

impl Output for SetupResult {
    fn text(&self, _: &Fence) -> String {
        self.files.iter().map(|file| format!("{file}\n")).collect()
    }
}
