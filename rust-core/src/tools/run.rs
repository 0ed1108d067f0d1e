//! `run`: a shell command in a sandbox.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::ChangedFile;
use crate::error::{Code, Result};
use crate::field::{Content, FilePath, Label};
use crate::guard::fence::Fence;
use crate::sandbox::{Command, Ran};
use crate::text::placeholder;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::Workspace;

const DEFAULT_SECONDS: f64 = 120.0;
const MOST_SECONDS: f64 = 86_400.0;
/// Linux takes no longer argument.
const MOST_COMMAND_BYTES: usize = 128_000;

pub struct Run;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    command: Label,
    /// The folder to start in. The default is the workspace.
    cwd: Option<FilePath>,
    /// The command is ended after this long. The default is 120.
    timeout_seconds: Option<f64>,
    /// Secret files that it may read, such as `.env`. This asks the user, and leaves it no network.
    #[serde(default)]
    secrets: Vec<FilePath>,
}

#[derive(Serialize, JsonSchema)]
pub struct RunResult {
    /// 137 for a command that was ended.
    exit_code: i32,
    /// Standard output and standard error together.
    output: Content,
    /// Whether the middle of the output is only in the log.
    truncated: bool,
    timed_out: bool,
    /// The path under which `read` and `grep` give the output, to this session.
    log: Label,
    /// The unignored files that it changed.
    files: Vec<ChangedFile>,
}

impl Tool for Run {
    const NAME: &str = "run";
    const TITLE: &str = "Run a command";
    const DESCRIPTION: &str = "\
        Runs a shell command in a sandbox: tests, builds, formatters, git. Gives its exit code, \
        output and diff, which undo takes back. Secret files look empty, and there is no input, \
        nor network without a grant. Its /tmp and processes end with it, so start a server in the \
        command that uses it. If a warning says that the sandbox stopped something, tell the user. \
        To read, search or edit, use the other tools.";
    const NEEDS: &[TokenScope] = &[TokenScope::Run];

    type Uses<'a> = &'a Workspace;
    type Args = Args;
    type Output = RunResult;

    async fn plan(workspace: Self::Uses<'_>, args: Args) -> Result<Plan<'_, RunResult>> {
        check_line(&args.command)?;
        let seconds = args.timeout_seconds.unwrap_or(DEFAULT_SECONDS);
        if seconds <= 0.0 || seconds > MOST_SECONDS {
            let message =
                format!("timeout_seconds must be more than 0, and at most {MOST_SECONDS}.");
            return Err(Code::InvalidArguments.because(message));
        }
        let first_root =
            || workspace.roots().own().first().map_or(".".to_owned(), |root| root.show(""));
        let command = Command {
            line: args.command.0,
            cwd: args.cwd.map(|cwd| cwd.0).filter(|cwd| !cwd.is_empty()).unwrap_or_else(first_root),
            timeout_ms: (seconds * 1000.0) as u64,
            secrets: args.secrets.into_iter().map(|path| path.0).collect(),
        };
        command.places(workspace)?;
        Ok(Plan::run(command, RunResult::from))
    }
}

fn check_line(line: &str) -> Result<()> {
    if line.len() > MOST_COMMAND_BYTES {
        return Err(Code::TooLarge.because(format!(
            "The command is over {MOST_COMMAND_BYTES} bytes. Write a script with `write`, and run that."
        )));
    }
    if line.trim().is_empty() || line.contains('\0') {
        return Err(Code::InvalidArguments
            .because("The command is empty, or holds a NUL. Send a shell line."));
    }
    if placeholder::find(line).next().is_some() {
        return Err(placeholder::refusal(
            "In a command a placeholder does not stand for its value",
        ));
    }
    Ok(())
}

impl From<Ran> for RunResult {
    fn from(Ran { exit_code, output, truncated, timed_out, log, files }: Ran) -> Self {
        Self { exit_code, output: output.into(), truncated, timed_out, log: log.into(), files }
    }
}

impl Output for RunResult {
    fn text(&self, fence: &Fence) -> String {
        let mut text = fence.around("command output", &self.output);
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        if self.timed_out {
            text +=
                "[The time ran out, and the command was ended. timeout_seconds gives it more.]\n";
        } else {
            text += &format!("[exit code {}]\n", self.exit_code);
        }
        if self.truncated {
            text += &format!("[`read` or `grep` {} for the rest of the output.]\n", self.log);
        }
        text
    }
}
