//! The long work before a command: looking the workspace over, and keeping its old content. Other
//! calls are served in between.

use std::rc::Rc;

use super::ledger::{self, Ledger};
use super::policy::Surveyed;
use crate::error::{Code, Error, Result, quoted};
use crate::host::{Host, HostError};
use crate::question::Ask;
use crate::store::Store;
use crate::store::lock::Wait;
use crate::store::runs::RunFolder;
use crate::workspace::survey::{RuleSources, Survey};
use crate::workspace::{AbsolutePath, Root, Workspace, is_within};

const SLICE_MS: u64 = 40;
/// A folder that `read:DIR` opens is looked over before each command, so a larger one is left out.
const MOST_GRANTED_ENTRIES: usize = 50_000;

/// Lets other calls in, every so often.
pub struct Pace<'a> {
    host: &'a dyn Host,
    door: &'a dyn Ask<Wait>,
    slice_began: u64,
}

impl<'a> Pace<'a> {
    pub fn new(host: &'a dyn Host, door: &'a dyn Ask<Wait>) -> Self {
        Self { host, door, slice_began: host.now() }
    }

    /// Lets other calls in if this one has had its slice. Fails once the call is cancelled.
    async fn give_way(&mut self) -> Result<()> {
        if self.host.now().abs_diff(self.slice_began) < SLICE_MS {
            return Ok(());
        }
        _ = self.door.ask(Wait { milliseconds: 0 }).await;
        self.slice_began = self.host.now();
        if self.host.cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }
}

/// The roots that lie in no other of them.
pub fn tops_of(roots: &[Root]) -> Vec<AbsolutePath> {
    let holds = |outer: &Root, inner: &Root| {
        outer.real != inner.real && is_within(inner.real.as_str(), outer.real.as_str())
    };
    let tops = roots.iter().filter(|root| !roots.iter().any(|outer| holds(outer, root)));
    let mut tops: Vec<AbsolutePath> = tops.map(|root| root.real.clone()).collect();
    tops.dedup();
    tops
}

pub async fn own_folders(
    workspace: &Rc<Workspace>,
    earlier: Option<Survey>,
    pace: &mut Pace<'_>,
) -> Result<Surveyed> {
    let tops = tops_of(workspace.roots().own());
    let surveyed = survey(workspace, tops, earlier, usize::MAX, pace).await?;
    surveyed.ok_or_else(|| Code::OsDenied.because("A folder of the workspace cannot be listed."))
}

/// Surveys the folders that `read:DIR` opens. Also gives a warning for each that is left out.
pub async fn granted_folders(
    workspace: &Rc<Workspace>,
    pace: &mut Pace<'_>,
) -> Result<(Vec<Surveyed>, Vec<String>)> {
    let roots = workspace.roots();
    let is_own =
        |top: &AbsolutePath| roots.real_paths().iter().any(|own| is_within(top.as_str(), own));
    let mut granted = vec![];
    let mut warnings = vec![];
    for top in tops_of(&roots.all[roots.own().len()..]).into_iter().filter(|top| !is_own(top)) {
        let left_out = format!(
            "A command does not see {}: it has over {MOST_GRANTED_ENTRIES} entries, or cannot be listed.",
            quoted(top.as_str())
        );
        match survey(workspace, vec![top], None, MOST_GRANTED_ENTRIES, pace).await? {
            Some(surveyed) => granted.push(surveyed),
            None => warnings.push(left_out),
        }
    }
    Ok((granted, warnings))
}

/// `None` if the folders have more than `most` entries, or one of them cannot be listed.
async fn survey(
    workspace: &Rc<Workspace>,
    tops: Vec<AbsolutePath>,
    earlier: Option<Survey>,
    most: usize,
    pace: &mut Pace<'_>,
) -> Result<Option<Surveyed>> {
    let mut survey = Survey::new(workspace, &tops, RuleSources::default());
    if let Some(earlier) = earlier {
        survey.build_on(earlier);
    }
    while survey.size <= most && survey.advance() {
        pace.give_way().await?;
    }
    let is_top = |path: &str| tops.iter().any(|top| top.as_str() == path);
    if survey.size > most || survey.closed().any(is_top) {
        return Ok(None);
    }
    Ok(Some(Surveyed { findings: survey.findings_to_guard(), survey, tops }))
}

/// Packs the files' old content. Gives the reason if the command will not be undoable.
pub async fn keep_contents(
    workspace: &Workspace,
    store: &Store,
    folder: &RunFolder,
    surveyed: &Surveyed,
    ledger: &mut Ledger,
    pace: &mut Pace<'_>,
) -> Result<Option<String>> {
    let limits = workspace.settings();
    if let Some(reason) = ledger::past_limit(surveyed, limits) {
        return Ok(Some(reason));
    }
    // A full disk keeps no command from running, since one may be what makes room.
    let unkept = |error: HostError| {
        Ok(Some(format!(
            "This command can't be undone: the old content could not be kept, as {error}."
        )))
    };
    let mut packer = match store.packer(workspace.roots(), folder, pace.door).await {
        Ok(packer) => packer,
        Err(error) => return unkept(error),
    };
    let files = ledger.items.iter_mut().zip(surveyed.findings.values());
    for ((path, item), _) in files.filter(|(_, finding)| ledger::is_kept(finding, limits)) {
        if item.recall(&mut packer) {
            continue;
        }
        if let Err(error) = item.keep(store.disk(), path, &mut packer, limits.max_file_bytes) {
            return unkept(error);
        }
        pace.give_way().await?;
    }
    if let Err(error) = packer.finish() {
        return unkept(error);
    }
    ledger.can_undo = true;
    Ok(None)
}
