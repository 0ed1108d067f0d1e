//! The time in which a command runs: its output, its connections, and the reasons to end it.

use super::pipeline::Call;
use super::running::Prepared;
use super::settling::Scene;
use crate::error::{Result, Tier, quoted};
use crate::question::Ask;
use crate::sandbox::gateway::Gateway;
use crate::sandbox::patrol;
use crate::sandbox::process::{Ending, Follow, Followed};
use crate::sandbox::proof::no_process;
use crate::sandbox::transcript::{Log, Transcript};
use crate::store::runs::RunFolder;
use crate::text::output::Masker;
use crate::web::client::Client;
use crate::work::Deadline;

/// How often the guards are looked at.
const TICK_MS: u32 = 50;
/// Patrolling the folders takes at most one part in so many of the time.
const PATROL_SHARE: u64 = 30;
/// How often a pause or a revoked token is looked for.
const RIGHTS_MS: u64 = 500;
const MOST_UNTRUSTED_CHARS: usize = 1 << 20;

/// A command that has ended, before its changes are looked for.
pub struct Ended {
    pub ending: Ending,
    pub timed_out: bool,
    pub log: Log,
    pub masker: Masker,
    pub notes: Vec<String>,
}

/// Why a command is ended.
enum Stop {
    Late,
    Told(String),
    /// It may have read a hidden file, so no more of its output is taken.
    Exposed(String),
}

/// When the command's time runs out, and when each of the slower checks is next due.
struct Deadlines {
    timeout: Deadline,
    patrol: Deadline,
    rights: Deadline,
}

impl Call {
    pub async fn follow(
        &self,
        prepared: &Prepared<'_>,
        scene: &mut Scene,
        folder: &RunFolder,
        mut transcript: Transcript,
    ) -> Result<Ended> {
        let workspace = scene.workspace.clone();
        let client =
            Client { network: &*self.mailbox, gatekeeper: self, proxies: &self.config.proxies };
        let has_secrets = !prepared.places.secrets.is_empty();
        let mut gateway = Gateway::new(client, workspace.settings(), has_secrets);
        let now = self.shared.host.now();
        let mut deadlines = Deadlines {
            timeout: Deadline::after(prepared.command.timeout_ms, now),
            patrol: Deadline::after(0, now),
            rights: Deadline::after(RIGHTS_MS, now),
        };
        let mut stop = self.broken_guard(prepared, scene);
        let mut next = Follow::default();
        let ending = loop {
            let follow =
                Follow { stop: stop.is_some(), patience_ms: TICK_MS, ..std::mem::take(&mut next) };
            let Followed { bytes, wanted, ending } =
                self.mailbox.ask(follow).await.map_err(|_| no_process())?;
            folder.show_life();
            // Output is only taken once the guards are known to have held while it was written.
            if !matches!(stop, Some(Stop::Exposed(_))) {
                stop =
                    self.exposure(prepared, scene, &mut deadlines, ending.is_some()).await.or(stop);
            }
            if !matches!(stop, Some(Stop::Exposed(_))) {
                next.shown = transcript.push(&bytes);
            }
            if let Some(ending) = ending {
                break ending;
            }
            stop = stop.or_else(|| self.other_reason_to_stop(&mut deadlines));
            if stop.is_some() {
                continue;
            }
            for url in wanted {
                let granted =
                    self.setup().map(|setup| self.granted_hosts(&setup)).unwrap_or_default();
                next.clearances.push(gateway.judge(url, &granted).await);
            }
        };

        let (rest, log, masker) = transcript.finish();
        _ = self.mailbox.ask(Follow { shown: next.shown + &rest, ..Follow::default() }).await;
        if let Some(host) = &gateway.untrusted {
            let (output, _) = log.excerpt(MOST_UNTRUSTED_CHARS);
            self.session.taint.borrow_mut().note_text(host, &output);
        }
        let mut notes = gateway.refusals;
        let timed_out = matches!(stop, Some(Stop::Late));
        if let Some(Stop::Told(why) | Stop::Exposed(why)) = stop {
            notes.insert(0, format!("The command was stopped. {why}"));
        }
        Ok(Ended { ending, timed_out, log, masker, notes })
    }

    /// Checks the guards, and patrols if that is due. Gives a reason to stop, if it finds one.
    async fn exposure(
        &self,
        prepared: &Prepared<'_>,
        scene: &mut Scene,
        deadlines: &mut Deadlines,
        has_ended: bool,
    ) -> Option<Stop> {
        if let Some(stop) = self.broken_guard(prepared, scene) {
            return Some(stop);
        }
        let host = &self.shared.host;
        let started = host.now();
        if !has_ended && !deadlines.patrol.has_passed(started) {
            return None;
        }
        let has_changed = scene.survey.refresh();
        let exposed = if has_changed { self.handle_arrivals(scene).await } else { Ok(None) };
        let took_ms = host.now().saturating_sub(started);
        deadlines.patrol = Deadline::after(took_ms * PATROL_SHARE, host.now());
        match exposed {
            Ok(None) => None,
            Ok(Some(path)) => Some(Stop::Exposed(format!(
                "{} was made from outside while it ran, so it could have read that. Run it again.",
                quoted(&scene.workspace.show_absolute(&path))
            ))),
            Err(error) => Some(Stop::Told(error.to_string())),
        }
    }

    fn broken_guard(&self, prepared: &Prepared, scene: &Scene) -> Option<Stop> {
        let guard = patrol::broken(&*self.shared.host, &prepared.confinement.guards)?;
        let name = match guard.rule.tier {
            Tier::Denied => "A hidden file".to_owned(),
            _ => quoted(&scene.workspace.show_absolute(&guard.path)),
        };
        let why = format!("{name} was replaced from outside, which lifts its guard. Run it again.");
        Some(if guard.is_hidden { Stop::Exposed(why) } else { Stop::Told(why) })
    }

    fn other_reason_to_stop(&self, deadlines: &mut Deadlines) -> Option<Stop> {
        let host = &self.shared.host;
        if host.cancelled() {
            return Some(Stop::Told("The user cancelled it.".to_owned()));
        }
        if deadlines.timeout.has_passed(host.now()) {
            return Some(Stop::Late);
        }
        if !deadlines.rights.has_passed(host.now()) {
            return None;
        }
        deadlines.rights = Deadline::after(RIGHTS_MS, host.now());
        let refusal = self.setup().and_then(|setup| self.check_still_allowed(&setup)).err()?;
        Some(Stop::Told(refusal.to_string()))
    }
}
