//! What follows a command, at its end or after a crash: what it planted goes, its changes are
//! journalled, and its work in git is kept.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::logging::files_for_log;
use super::pipeline::Call;
use super::setup::Setup;
use crate::change::ChangedFile;
use crate::error::Result;
use crate::host::{Kind, Stat};
use crate::sandbox::compare::{Changes, Comparison};
use crate::sandbox::git_mirror;
use crate::sandbox::ledger::Ledger;
use crate::sandbox::others::{EditorActs, Others};
use crate::sandbox::patrol::{self, Handled, Patrol};
use crate::sandbox::surveying::tops_of;
use crate::store::observed::{self, Difference};
use crate::store::runs::RunFolder;
use crate::workspace::survey::Survey;
use crate::workspace::{Workspace, is_within};

/// A command may have lived so much longer than its last sign of life.
const AFTERLIFE_MS: f64 = 100.0;

/// The workspace as it was before a command, and as it is now.
pub struct Scene {
    pub workspace: Rc<Workspace>,
    pub survey: Survey,
    ledger: Ledger,
    editor: Rc<EditorActs>,
    patrol: Patrol,
    /// What had a name that is not UTF-8 before the command.
    unnamable: BTreeSet<String>,
    /// When the command was gone, if that was a while ago.
    ended_ms: Option<f64>,
}

pub struct Settled {
    pub changes: Changes,
    pub change_id: Option<String>,
    pub has_planted: bool,
    pub notes: Vec<String>,
}

impl Scene {
    pub fn new(
        workspace: Rc<Workspace>,
        survey: Survey,
        ledger: Ledger,
        editor: Rc<EditorActs>,
    ) -> Self {
        Self {
            unnamable: survey.unnamable(),
            workspace,
            survey,
            ledger,
            editor,
            patrol: Patrol::default(),
            ended_ms: None,
        }
    }
}

impl Call {
    pub async fn settle(&self, mut scene: Scene, folder: &RunFolder) -> Result<Settled> {
        patrol::open_closed_folders(self.store.disk(), &mut scene.survey, &scene.ledger);
        scene.patrol.tolerate_nothing();
        self.handle_arrivals(&mut scene).await?;
        scene.survey.refresh();

        let lock = self.lock_regardless(&scene.workspace.projects()).await?;
        let others = self.others(&scene);
        let Scene { workspace, mut survey, mut ledger, patrol, unnamable, ended_ms, .. } = scene;
        let mirrors = std::mem::take(&mut ledger.mirrors);
        let can_undo = ledger.can_undo;
        let comparison = Comparison::new(&self.store, &workspace, ledger, others);
        let mut changes =
            comparison.with(&survey.swept_findings(), |stat| is_later(stat, ended_ms));
        changes.unnamable = unnamable.symmetric_difference(&survey.unnamable()).cloned().collect();
        drop(lock);
        let change_id = self.journal(&workspace, &survey, &changes.differences).await?;

        let mut notes = patrol.notes;
        notes.extend(git_mirror::copy_back(&mirrors, &*self.shared.host, folder));
        notes.extend(changes.beyond_undo(&workspace, can_undo));
        if change_id.is_some() && !folder.is_alone() {
            notes.push(
                "Another command is running here, so some of this change may be its doing.".into(),
            );
        }
        self.shared.last_survey.replace(Some(survey));
        Ok(Settled { changes, change_id, has_planted: patrol.has_taken, notes })
    }

    /// Has the patrol deal with new guarded files, and journals what it takes away. Gives a hidden
    /// file that somebody else has made and that the command could read, if there is one.
    pub async fn handle_arrivals(&self, scene: &mut Scene) -> Result<Option<String>> {
        let host = &*self.shared.host;
        let mut arrivals = scene.patrol.arrivals(host, &scene.survey, &scene.ledger);
        let came_later = |path: &str| {
            let stat = host.stat(path).ok().flatten();
            stat.is_some_and(|stat| is_later(&stat, scene.ended_ms))
        };
        arrivals.retain(|arrival| !came_later(&arrival.path));
        if arrivals.is_empty() {
            return Ok(None);
        }
        let lock = self.lock_regardless(&scene.workspace.projects()).await?;
        let others = self.others(scene);
        let Handled { taken, exposed } =
            scene.patrol.handle(self.store.disk(), &scene.workspace, arrivals, &others);
        if taken.is_empty() {
            return Ok(exposed);
        }
        let author = self.author_of_command();
        let id = lock.record_observed(observed::PATROL, author, &scene.workspace, &taken)?;
        let files = observed::as_shown(&scene.workspace, &observed::summary(&taken));
        let warning = self.log_change(json!({ "event": "taken_away" }), Some(&id), &files).await;
        scene.patrol.notes.extend(warning);
        Ok(exposed)
    }

    /// Settles the commands that a crash has left.
    pub async fn recover_commands(&self, setup: &Setup) {
        for project in setup.workspace.projects() {
            for folder in self.store.abandoned_runs(&project) {
                match self.recover_command(setup, &folder).await {
                    Ok(notices) => {
                        folder.remove();
                        self.tell(&project, notices);
                    }
                    Err(error) => self.trace.borrow_mut().warnings.push(error.to_string()),
                }
            }
        }
    }

    async fn recover_command(&self, setup: &Setup, folder: &RunFolder) -> Result<Vec<String>> {
        let Some(ledger) = Ledger::load(folder) else { return Ok(vec![]) };
        let workspace = Rc::new(setup.workspace.with_roots(&ledger.roots)?);
        if workspace.roots().own().len() != ledger.roots.len() {
            return Ok(vec![
                "A command was interrupted, and one of its folders is gone since.".into(),
            ]);
        }
        let survey =
            Survey::new(&workspace, &tops_of(workspace.roots().own()), ledger.sources.clone());
        let last_sign = self.shared.host.stat(folder.sign_of_life().as_str()).ok().flatten();
        let ended_ms = Some(last_sign.map_or(0.0, |stat| stat.changed_ms + AFTERLIFE_MS));
        let scene =
            Scene { ended_ms, ..Scene::new(workspace.clone(), survey, ledger, Rc::default()) };

        let Settled { changes, change_id, mut notes, .. } = self.settle(scene, folder).await?;
        let event = json!({ "event": "command", "tool": "run", "outcome": "interrupted" });
        let files = changes.files(&workspace);
        notes.extend(self.log_change(event, change_id.as_deref(), &files).await);
        let kept =
            |id| format!("Cordon ended while a command ran. What that changed is the change {id}.");
        Ok(change_id.map(kept).into_iter().chain(notes).collect())
    }

    /// Logs a change that has already happened, so a failure to log it is only a warning.
    pub async fn log_change(
        &self,
        mut event: Value,
        id: Option<&str>,
        files: &[ChangedFile],
    ) -> Option<String> {
        event["change_id"] = id.into();
        event["files"] = files_for_log(files);
        let failure = self.log(event).await.err()?;
        Some(format!("What the command did is not in the audit log. {failure}"))
    }

    /// Each project that holds one of the files keeps the change.
    async fn journal(
        &self,
        workspace: &Workspace,
        survey: &Survey,
        differences: &[Difference],
    ) -> Result<Option<String>> {
        if differences.is_empty() {
            return Ok(None);
        }
        let inner = survey.repositories.iter().map(|repository| repository.top.as_str().to_owned());
        let is_touched = |top: &String| differences.iter().any(|file| is_within(&file.path, top));
        let projects: BTreeSet<String> =
            inner.chain(workspace.projects()).filter(is_touched).collect();
        let lock = self.lock_regardless(&Vec::from_iter(projects)).await?;
        lock.record_observed(observed::COMMAND, self.author_of_command(), workspace, differences)
            .map(Some)
    }

    fn others(&self, scene: &Scene) -> Others {
        Others::gather(&self.store, scene.workspace.roots(), &scene.ledger.since, &scene.editor)
    }
}

/// Whether an entry dates from after the command's end. A folder's time of change moves with what
/// is in it, so its time of creation counts.
fn is_later(stat: &Stat, ended_ms: Option<f64>) -> bool {
    let time = if stat.kind == Kind::Folder { stat.created_ms } else { stat.changed_ms };
    ended_ms.is_some_and(|ended_ms| time > ended_ms)
}
