//! Tries the sandbox on decoys before a process's first command, so that one which does not hold is
//! never relied on.

use std::rc::Rc;

use super::launch::launch;
use super::machine::{Account, Programs, remedy_for, unavailable};
use super::policy::{Policy, Shows, system};
use super::process::{Ending, Follow, Listen, Processes};
use super::shell_word;
use crate::error::{Error, Result, quoted};
use crate::host::{Platform, random_hex};
use crate::store::Store;
use crate::store::runs::RunFolder;
use crate::workspace::Roots;

const PATIENCE_MS: u32 = 20_000;
const DECOY_BYTES: usize = 8;
const REPORT: &str = "The user can report this, with their system and its version.";

pub async fn prove(
    store: &Rc<Store>,
    roots: &Roots,
    door: &dyn Processes,
    account: &Account,
    programs: &Programs,
) -> Result<()> {
    let folder = store.begin_run(roots)?;
    let proved = Trial { store, door, account, programs, folder: &folder }.run().await;
    folder.remove();
    proved
}

struct Trial<'a> {
    store: &'a Store,
    door: &'a dyn Processes,
    account: &'a Account,
    programs: &'a Programs,
    folder: &'a RunFolder,
}

impl Trial<'_> {
    async fn run(&self) -> Result<()> {
        let disk = self.store.disk();
        let open = random_hex(disk.host, DECOY_BYTES);
        let secret = random_hex(disk.host, DECOY_BYTES);
        let project = self.folder.make_folder("project")?;
        self.folder.put("project/open", open.as_bytes())?;
        let hidden = self.folder.put("project/hidden", secret.as_bytes())?;
        self.folder.put("outside", secret.as_bytes())?;
        let port = self.door.ask(Listen::Decoy).await.map_err(|_| no_process())?.port;

        let mut policy = Policy::starting_in(&project);
        system::show_programs(disk, &mut policy);
        policy.environment.insert("PATH".to_owned(), self.programs.path.clone());
        policy.mount(&project, Shows::Writable(project.clone()));
        policy.mount(&hidden, Shows::EmptyFile);
        let connect = self.connecting(port, &mut policy);
        let line = format!("cat hidden ../outside; echo > ../written; {connect}; cat open");
        let (output, ending) = self.attempt(disk.platform, &policy, &line).await?;

        if !ending.has_begun || !output.contains(&open) {
            let cause = format!("this one does not start: {}", quoted(output.trim()));
            return Err(unavailable(&cause, &remedy_for(&output)));
        }
        let breaches = [
            (output.contains(&secret), "read a hidden file"),
            (self.folder.get("written").is_some(), "write outside"),
            (ending.decoy_visits > 0, "reach a server of this machine"),
        ];
        match breaches.iter().find(|(is_breached, _)| *is_breached) {
            Some((_, breach)) => {
                Err(unavailable(&format!("this one let a trial {breach}"), REPORT))
            }
            None => Ok(()),
        }
    }

    /// A line that connects to a loopback port, and waits for the other end to close.
    fn connecting(&self, port: u16, policy: &mut Policy) -> String {
        if self.programs.shell.ends_with("bash") {
            return format!("(cat < /dev/tcp/127.0.0.1/{port})");
        }
        let node = &self.account.node;
        policy.mount(node, Shows::Readable(node.clone()));
        let script = format!("net.connect({port}, '127.0.0.1').on('error', () => {{}}).resume()");
        format!("ELECTRON_RUN_AS_NODE=1 {} -e {}", shell_word(node), shell_word(&script))
    }

    async fn attempt(
        &self,
        platform: Platform,
        policy: &Policy,
        line: &str,
    ) -> Result<(String, Ending)> {
        let program = launch(platform, self.programs, policy, self.folder, line)?;
        self.door.ask(program).await.map_err(|_| no_process())?;
        let follow = Follow { patience_ms: PATIENCE_MS, ..Follow::default() };
        let followed = self.door.ask(follow).await.map_err(|_| no_process())?;
        let ending = followed.ending.ok_or_else(|| unavailable("this one hangs", REPORT))?;
        Ok((String::from_utf8_lossy(&followed.bytes).into_owned(), ending))
    }
}

pub fn no_process() -> Error {
    unavailable(
        "Cordon cannot start a program here",
        "The machine may be out of memory or processes.",
    )
}
