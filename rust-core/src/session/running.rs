//! How a command is carried out: proved, authorised, logged, confined, followed and settled.

use std::rc::Rc;

use serde_json::json;

use super::Changed;
use super::following::Ended;
use super::pipeline::Call;
use super::settling::{Scene, Settled};
use super::setup::Setup;
use crate::error::{Code, Error, Result, quoted};
use crate::guard::grants::{Grant, HostScope};
use crate::guard::permission::Permission;
use crate::guard::run_permission::Wanted;
use crate::host::{Platform, random_hex};
use crate::question::Ask;
use crate::sandbox::explain::Case;
use crate::sandbox::gateway::{Openings, PROXY_PORT};
use crate::sandbox::launch::launch;
use crate::sandbox::ledger::{self, Ledger};
use crate::sandbox::machine::{Account, Describe, Programs, unavailable};
use crate::sandbox::policy::{Confinement, Inputs, Surveyed};
use crate::sandbox::process::Listen;
use crate::sandbox::proof::{self, no_process};
use crate::sandbox::report::listed;
use crate::sandbox::surveying::{self, Pace};
use crate::sandbox::transcript::{self, Transcript};
use crate::sandbox::{Command, Places, Ran};
use crate::settings::Settings;
use crate::store::runs::RunFolder;
use crate::store::trouble;
use crate::toolkit::TokenScope;
use crate::workspace::Workspace;

const MOST_LISTED_FILES: usize = 1_000;
const LOG_ID_BYTES: usize = 4;

/// A command that has run.
pub struct Finished {
    pub ran: Ran,
    pub warnings: Vec<String>,
    pub changed: Option<Changed>,
}

/// A command that waits in its sandbox for the word to begin.
pub struct Prepared<'a> {
    pub command: &'a Command,
    pub places: Places,
    pub confinement: Confinement,
    pub env_files: Vec<(String, Vec<u8>)>,
    pub home: String,
    pub warnings: Vec<String>,
}

impl Call {
    pub async fn run_command(&self, command: &Command) -> Result<Finished> {
        if !self.config.trusted {
            let message = "No command runs in an untrusted workspace. Ask the user to trust it.";
            return Err(Code::ReadOnly.because(message));
        }
        // A command can change any of the workspace's projects.
        self.trace.borrow_mut().projects.clear();
        let (account, programs) = self.proved_sandbox().await?;
        self.authorise_command(command).await?;
        self.announce(self.call_event(None)).await?;

        let setup = self.setup()?;
        let _turn = self.store.wait_for_turn(setup.workspace.roots(), &*self.mailbox).await;
        // The user may have changed something during the wait.
        let setup = self.setup()?;
        let folder = self.store.begin_run(setup.workspace.roots())?;
        let prepared = self.prepare(&setup, command, account, &programs, &folder).await;
        let (prepared, mut scene) = match prepared {
            Ok(prepared) => prepared,
            Err(error) => {
                folder.remove();
                return Err(error);
            }
        };
        let masking = transcript::masking(
            &*self.shared.host,
            &setup.workspace,
            &prepared.env_files,
            &prepared.places,
        );
        let transcript = Transcript::new(masking, setup.settings().max_file_bytes);
        // From here on, a failure leaves the folder to recovery.
        let ended = self.follow(&prepared, &mut scene, &folder, transcript).await?;
        let settled = self.settle(scene, &folder).await.map_err(trouble::after_a_command)?;
        folder.remove();
        self.finish(&setup.workspace, prepared, ended, settled).await
    }

    pub async fn proved_sandbox(&self) -> Result<(Account, Programs)> {
        let account = self.mailbox.ask(Describe {}).await.map_err(|_| no_process())?;
        let setup = self.setup()?;
        let roots = setup.workspace.roots();
        let programs = Programs::find(&*self.shared.host, roots, &account)?;
        if self.shared.proved.borrow().as_ref() != Some(&programs) {
            proof::prove(&self.store, roots, &*self.mailbox, &account, &programs).await?;
            self.shared.proved.replace(Some(programs.clone()));
        }
        Ok((account, programs))
    }

    /// The cautions take a survey, so they are only gathered if somebody will be asked.
    async fn authorise_command(&self, command: &Command) -> Result<()> {
        let setup = self.setup()?;
        let workspace = &setup.workspace;
        let Places { cwd, secrets } = command.places(workspace)?;
        let mut wanted = Wanted {
            line: &command.line,
            cwd: workspace.show_absolute(&cwd),
            secrets: secrets.iter().map(|path| workspace.show_absolute(path)).collect(),
            cautions: vec![],
        };
        if self.would_ask(Permission::Run(&wanted))? {
            let surveyed = self.survey(workspace).await?;
            wanted.cautions.extend(ledger::past_limit(&surveyed, workspace.settings()));
            wanted.cautions.extend(unsaved_typing(workspace));
            self.shared.last_survey.replace(Some(surveyed.survey));
        }
        self.authorise(Permission::Run(&wanted), || ()).await.map(drop)
    }

    /// The sandbox is built while the old content is being kept.
    async fn prepare<'a>(
        &self,
        setup: &Setup,
        command: &'a Command,
        account: Account,
        programs: &Programs,
        folder: &RunFolder,
    ) -> Result<(Prepared<'a>, Scene)> {
        self.check_still_allowed(setup)?;
        let workspace = &setup.workspace;
        let places = command.places(workspace)?;
        let editor = self.shared.heed_editor();
        let newest = self.store.history(workspace.roots()).flatten().next();
        let since = newest.map(|listed| listed.header.id).unwrap_or_default();
        let surveyed = self.survey(workspace).await?;
        let mut pace = self.pace();
        let (granted, mut warnings) = surveying::granted_folders(workspace, &mut pace).await?;

        let hosts = if places.secrets.is_empty() { self.granted_hosts(setup) } else { vec![] };
        let mut confinement = Confinement::new(&Inputs {
            workspace,
            store: &self.store,
            folder,
            account: &account,
            private_settings: &self.shared.private_settings,
            surveyed: &surveyed,
            granted: &granted,
            places: &places,
            openings: &Openings::new(hosts, self.proxy_port().await?),
            may_write_git: setup.standing.includes(&self.session.given.borrow(), &Grant::Git),
        })?;
        let program =
            launch(self.config.platform, programs, &confinement.policy, folder, &command.line)?;
        self.mailbox.ask(program).await.map_err(|_| no_process())?;

        let host = &*self.shared.host;
        let mirrors = std::mem::take(&mut confinement.mirrors);
        let mut ledger = Ledger::new(host, &surveyed, since, mirrors);
        let unkept = surveying::keep_contents(
            workspace,
            &self.store,
            folder,
            &surveyed,
            &mut ledger,
            &mut pace,
        );
        warnings.extend(unkept.await?);
        warnings.extend(unsaved_typing(workspace));
        workspace.check_cancelled()?;
        ledger.save(folder)?;
        let env_files = transcript::env_files(host, &surveyed);
        let prepared =
            Prepared { command, places, confinement, env_files, home: account.home, warnings };
        Ok((prepared, Scene::new(workspace.clone(), surveyed.survey, ledger, editor)))
    }

    async fn survey(&self, workspace: &Rc<Workspace>) -> Result<Surveyed> {
        let earlier = self.shared.last_survey.take();
        surveying::own_folders(workspace, earlier, &mut self.pace()).await
    }

    async fn proxy_port(&self) -> Result<u16> {
        if self.config.platform == Platform::Linux {
            return Ok(PROXY_PORT);
        }
        Ok(self.mailbox.ask(Listen::Proxy).await.map_err(|_| no_process())?.port)
    }

    /// A token without the scope for the network gets none.
    pub fn granted_hosts(&self, setup: &Setup) -> Vec<HostScope> {
        let hosts = setup.standing.hosts_to_connect(&self.session.given.borrow());
        if self.check_scopes(setup, &[TokenScope::Network]).is_ok() { hosts } else { vec![] }
    }

    fn pace(&self) -> Pace<'_> {
        Pace::new(&*self.shared.host, &*self.mailbox)
    }

    async fn finish(
        &self,
        workspace: &Rc<Workspace>,
        prepared: Prepared<'_>,
        Ended { ending, timed_out, log, mut masker, mut notes }: Ended,
        Settled { changes, change_id, has_planted, notes: settling_notes }: Settled,
    ) -> Result<Finished> {
        let room = self.room(workspace.settings()).size / 2;
        let (output, truncated) = log.excerpt(room);
        if !ending.has_begun && notes.is_empty() && !timed_out {
            return Err(not_started(workspace, &output));
        }
        let case = Case {
            workspace,
            confinement: &prepared.confinement,
            places: &prepared.places,
            env_files: &prepared.env_files,
            home: &prepared.home,
            line: &prepared.command.line,
            output: &output,
            has_failed: ending.exit_code != 0,
            has_planted,
        };
        notes.extend(case.explanations());
        let mut warnings = [prepared.warnings, notes, settling_notes].concat();

        let log_name = format!("run-{}.log", random_hex(&*self.shared.host, LOG_ID_BYTES));
        if let Err(error) = self.keep_log(workspace, &log_name, &log.text) {
            warnings.push(format!("The log could not be kept. {error}"));
        }
        let mut files = changes.files(workspace);
        let outcome =
            json!({ "event": "command", "exit_code": ending.exit_code, "timed_out": timed_out });
        warnings.extend(self.log_change(outcome, change_id.as_deref(), &files).await);
        if files.len() > MOST_LISTED_FILES {
            warnings.push(format!("`files` lists {MOST_LISTED_FILES} of {}.", files.len()));
            files.truncate(MOST_LISTED_FILES);
        }
        self.session.changes.borrow_mut().extend(change_id.clone());
        let limits = Settings { max_result_chars: room, ..workspace.settings().clone() };
        let changed = change_id.map(|id| Changed {
            change_id: id.into(),
            diff: changes.diff(workspace, &mut masker, &limits).into(),
            partial: None,
            new_errors: vec![],
        });
        let ran =
            Ran { exit_code: ending.exit_code, output, truncated, timed_out, log: log_name, files };
        Ok(Finished { ran, warnings, changed })
    }

    /// Stores a command's output, and lets this session read it by that name.
    fn keep_log(&self, workspace: &Workspace, name: &str, text: &str) -> Result<()> {
        let folder = self.store.keep_log(workspace.roots(), name, text)?;
        self.session.logs.borrow_mut().insert(name.to_owned(), folder);
        Ok(())
    }
}

fn unsaved_typing(workspace: &Workspace) -> Option<String> {
    let files = workspace.unsaved_files();
    if files.is_empty() {
        return None;
    }
    Some(format!(
        "A command reads the disk, and so misses the unsaved typing in {}.",
        listed(&files)
    ))
}

fn not_started(workspace: &Workspace, complaint: &str) -> Error {
    let cause =
        format!("this one did not start: {}", quoted(workspace.without_roots(complaint).trim()));
    unavailable(&cause, "If a file was being replaced just then, try again.")
}
