//! Everything that needs a grant or an approval, and for each whether it is granted, what the user
//! is asked, and what the agent is told where there is nobody to ask.

use url::Url;

use super::approval::{self, ApprovalRequest, Choice, NOBODY_TO_ASK, Offer};
use super::grants::{Given, Grant, HostScope, Standing, host_of};
use super::run_permission::Wanted;
use super::taint::Taint;
use super::variables::loads_code_or_redirects;
use crate::change::{ChangeSet, Sealed};
use crate::error::{Code, Error, Result, quoted};
use crate::settings::Settings;
use crate::text::difference;
use crate::workspace::{CheckedPath, Workspace};

#[derive(Clone, Copy)]
pub enum Permission<'a> {
    Change(&'a Workspace, &'a ChangeSet),
    Fetch {
        url: &'a Url,
        /// Whether the host is on this machine or its private network.
        is_local: bool,
    },
    Download(&'a str),
    /// To read a repository that was downloaded for another project.
    ReadRepository(&'a str),
    /// To keep a fact, given as a sentence.
    Remember(&'a str),
    Run(&'a Wanted<'a>),
}

/// What a permission is judged by.
pub struct Circumstances<'a> {
    pub settings: &'a Settings,
    pub standing: &'a Standing,
    pub given: &'a Given,
    pub taint: &'a mut Taint,
    pub can_ask: bool,
}

pub enum Verdict {
    Granted,
    Ask(Box<ApprovalRequest>),
}

impl Circumstances<'_> {
    /// Fails if an approval is needed and there is nobody to ask.
    pub fn judge(&mut self, permission: Permission) -> Result<Verdict> {
        match permission {
            Permission::Change(workspace, changes) => self.change(workspace, changes),
            Permission::Fetch { url, is_local } => self.fetch(url, is_local),
            Permission::Download(repo) => {
                self.repository(repo, "Downloading", "download and index")
            }
            Permission::ReadRepository(repo) => self.repository(repo, "Reading", "read"),
            Permission::Remember(sentence) => self.remember(sentence),
            Permission::Run(wanted) => self.run(wanted),
        }
    }

    fn change(&mut self, workspace: &Workspace, changes: &ChangeSet) -> Result<Verdict> {
        // An undo that finds its work done only leaves a record.
        if changes.files.is_empty() {
            return Ok(Verdict::Granted);
        }
        let ungranted = changes
            .to_be_granted()
            .find(|(path, is_folder)| !self.standing.cover(self.given, path, *is_folder));
        let beyond_env = changes.sealed().find_map(|(path, sealed)| self.beyond_env(path, sealed));
        let is_covered = ungranted.is_none() && beyond_env.is_none();
        let provenance = self.provenance(changes);
        let suspension = self.suspension();
        if is_covered && provenance.is_none() && suspension.is_none() {
            return Ok(Verdict::Granted);
        }
        if !self.can_ask {
            return Err(match (ungranted, beyond_env) {
                (Some((path, _)), _) => approval::required(path),
                (None, Some(refusal)) => refusal,
                (None, None) => approval::distrusted(provenance, suspension),
            });
        }
        let mut request = ApprovalRequest::for_change(workspace, changes);
        if provenance.is_some() || beyond_env.is_some() {
            request.offers = vec![Offer::once()];
        } else if suspension.is_some() && is_covered {
            request.offers = vec![Offer::once(), Offer::restore()];
        } else if suspension.is_some() {
            request.offers.retain(|offer| matches!(offer.choice, Choice::Once | Choice::Session));
        }
        request.cautions.extend(changes.sealed().filter_map(|(_, sealed)| env_caution(sealed)));
        request.cautions.extend(provenance);
        request.cautions.extend(suspension);
        Ok(Verdict::Ask(request.into()))
    }

    /// The refusal of a change to an env file, if the grant `env` does not cover it.
    fn beyond_env(&self, path: &CheckedPath, sealed: &Sealed) -> Option<Error> {
        if path.protection().is_some() {
            return Some(approval::required(path));
        }
        let next = match env_caution(sealed) {
            Some(why) => format!("{why} That always asks. Ask the user to make this change."),
            None if self.standing.includes(self.given, &Grant::Env) => return None,
            None => how_to_grant(&Grant::Env),
        };
        let doing = format!("Changing {}", quoted(path.shown()));
        Some(nobody_to_ask(&doing, &next).about(path.shown()))
    }

    fn fetch(&self, url: &Url, is_local: bool) -> Result<Verdict> {
        if self.standing.reaches(self.given, url) {
            return Ok(Verdict::Granted);
        }
        let host = host_of(url);
        let grant = format!("fetch:{host}");
        if !self.can_ask {
            return Err(nobody_to_ask(&format!("Fetching from {host}"), &how_to_grant(&grant)));
        }
        let grants = vec![Grant::Fetch(HostScope::of(url))];
        let offer = Offer::new(Choice::Session, &format!("Allow {host}"), grants);
        let mut request = ApprovalRequest::to(format!("fetch {url}"), offer);
        if is_local {
            request.cautions.push(format!("{host} is on this machine or its private network."));
        }
        request.cautions.extend(self.taint.caution());
        Ok(Verdict::Ask(request.into()))
    }

    fn repository(&self, repo: &str, doing: &str, wish: &str) -> Result<Verdict> {
        let grant = Grant::Github(repo.to_owned());
        if self.standing.includes(self.given, &grant) {
            return Ok(Verdict::Granted);
        }
        if !self.can_ask {
            return Err(nobody_to_ask(&format!("{doing} {repo}"), &how_to_grant(&grant)));
        }
        let wish = format!("{wish} the GitHub repository {repo}");
        Ok(Verdict::Ask(ApprovalRequest::to(wish, Offer::for_session(grant)).into()))
    }

    fn remember(&mut self, sentence: &str) -> Result<Verdict> {
        let provenance = self.taint.provenance(sentence);
        if provenance.is_none() && self.standing.includes(self.given, &Grant::Memory) {
            return Ok(Verdict::Granted);
        }
        if !self.can_ask {
            let next = match provenance {
                Some(why) => format!("{why} That always asks."),
                None => how_to_grant(&Grant::Memory),
            };
            return Err(nobody_to_ask("Remembering this", &next));
        }
        let wish = format!("remember “{sentence}”");
        let mut request = ApprovalRequest::to(wish, Offer::for_session(Grant::Memory));
        if let Some(why) = provenance {
            request.offers = vec![Offer::once()];
            request.cautions.push(why);
        }
        Ok(Verdict::Ask(request.into()))
    }

    /// Why the session's write and run grants are not in force, if they are not.
    pub(super) fn suspension(&self) -> Option<String> {
        let is_lifted = self.taint.is_restored || self.standing.writes_after_web;
        if self.settings.web_escalate && !is_lifted { self.taint.caution() } else { None }
    }

    /// Where the text that a change adds came from, if it repeats untrusted text.
    fn provenance(&mut self, changes: &ChangeSet) -> Option<String> {
        if !self.taint.has_texts() || !changes.undoes.is_empty() {
            return None;
        }
        changes.as_seen().into_iter().find_map(|(file, before)| {
            let old = before.view().map_or("", |view| view.text());
            let sent = file.sealed.as_ref().and_then(|sealed| sealed.sent.as_ref());
            let new = sent.map(|sent| &sent.view).or(file.after.view())?.text();
            let hunks = difference::by_line(old, new);
            let added: String = hunks.into_iter().map(|hunk| &new[hunk.new]).collect();
            self.taint.provenance(&added)
        })
    }
}

/// Why a change to an env file needs a closer look, and is beyond the grant `env`.
fn env_caution(sealed: &Sealed) -> Option<String> {
    if let Some(name) = sealed.names.iter().find(|name| loads_code_or_redirects(name)) {
        return Some(format!("A variable such as {name} can load code or redirect traffic."));
    }
    let caution = "This changes or overrides a variable that an env file in the folder may have.";
    sealed.touches_others.then(|| caution.to_owned())
}

pub(super) fn nobody_to_ask(doing: &str, next: &str) -> Error {
    let message = format!("{doing} needs approval, and {NOBODY_TO_ASK} {next}");
    Code::ApprovalRequired.because(message)
}

fn how_to_grant(grant: &impl std::fmt::Display) -> String {
    format!("The user can grant it with `--allow {grant}`.")
}
