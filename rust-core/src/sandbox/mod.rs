//! Commands under the rules. The rules become a policy, and the policy a program's arguments; a door
//! starts that program and carries its bytes. What no policy can forbid a patrol looks for, and what the
//! command changed is found by comparing.

mod bubblewrap;
pub mod compare;
pub mod explain;
pub mod gateway;
pub mod git_mirror;
pub mod launch;
pub mod ledger;
pub mod machine;
pub mod others;
pub mod patrol;
pub mod policy;
pub mod process;
pub mod proof;
pub mod report;
mod seatbelt;
pub mod surveying;
pub mod transcript;

use crate::change::ChangedFile;
use crate::error::{Code, Result, quoted};
use crate::workspace::{Intent, Workspace};

/// What a caller wants run.
#[derive(Clone)]
pub struct Command {
    pub line: String,
    pub cwd: String,
    pub timeout_ms: u64,
    pub secrets: Vec<String>,
}

/// A command's paths, as the rules let them through.
pub struct Places {
    pub cwd: String,
    pub secrets: Vec<String>,
}

/// What came of a command.
pub struct Ran {
    pub exit_code: i32,
    pub output: String,
    pub truncated: bool,
    pub timed_out: bool,
    pub log: String,
    pub files: Vec<ChangedFile>,
}

impl Command {
    pub fn places(&self, workspace: &Workspace) -> Result<Places> {
        let cwd = workspace.resolve(&self.cwd, Intent::Read)?;
        if cwd.stat().is_none() {
            return Err(workspace.not_found(&cwd));
        }
        if !cwd.is_folder() {
            let message = format!("{} is not a folder. Send one as `cwd`.", quoted(cwd.shown()));
            return Err(Code::NotADirectory.because(message));
        }
        let secret = |sent: &String| Ok(workspace.resolve_secret(sent)?.real().as_str().to_owned());
        let secrets = self.secrets.iter().map(secret).collect::<Result<_>>()?;
        Ok(Places { cwd: cwd.real().as_str().to_owned(), secrets })
    }
}

/// The last name in a path.
fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A word that a shell takes as it is.
fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map(String::from).unwrap_or_default()
}
