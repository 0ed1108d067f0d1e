//! `doctor`: tries each set-up and the sandbox, and says what is guarded and what is not.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Code, Result, quoted};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::host::Platform;
use crate::hosts::configuration::Launch;
use crate::hosts::installed::{Installed, Trust};
use crate::hosts::{AgentHost, HOSTS, hidden};
use crate::sandbox::machine::Account;
use crate::toolkit::capability::{Access, Machine};
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{AbsolutePath, Workspace};

/// A name that is secret in any project. No such file has to exist.
const DECOY: &str = "cordon-doctor.pem";
const SCRIPTS: &[&str] = &["cordon.js", "cordon.mjs"];

pub struct Doctor;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The default is each that is set up.
    host: Option<Label>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct DoctorResult {
    findings: Vec<Finding>,
    has_fault: bool,
}

#[derive(Serialize, JsonSchema)]
struct Finding {
    about: &'static str,
    state: State,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "FindingState")]
enum State {
    Works,
    Fault,
    /// For the user to see to, if they have not.
    Check,
    Open,
}

/// One host's set-up under examination.
struct Visit<'a> {
    workspace: &'a Rc<Workspace>,
    machine: &'a Machine<'a>,
    installed: Installed<'a>,
    account: &'a Account,
    user: &'a AbsolutePath,
    is_paused: bool,
    report: &'a mut DoctorResult,
}

impl Tool for Doctor {
    const NAME: &str = "doctor";
    const TITLE: &str = "Try the set-up and the sandbox";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = (&'a Rc<Workspace>, Machine<'a>, Access<'a>);
    type Args = Args;
    type Output = DoctorResult;

    async fn plan(
        (workspace, machine, access): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, DoctorResult>> {
        let named = args.host.as_deref().map(AgentHost::named).transpose()?;
        let no_folder = || Code::Unavailable.because("Open the project's folder first.");
        let root = access.roots.first().ok_or_else(no_folder)?;
        let account = machine.account().await?;
        let user = workspace.absolute(&account.home).unwrap_or(root.real.clone());
        let platform = workspace.roots().platform;
        let mut report = DoctorResult::default();
        for host in named.map_or(HOSTS.map(|profile| profile.host).to_vec(), |host| vec![host]) {
            let in_folder = |folder| Installed { machine: machine.host, host, platform, folder };
            let mut folders = root
                .real
                .ancestors()
                .take_while(|folder| folder.under(&root.project.top, platform).is_some())
                .map(in_folder);
            match folders.find(Installed::is_present) {
                Some(installed) => {
                    let is_paused = access.pause().is_some();
                    Visit {
                        workspace,
                        machine: &machine,
                        installed,
                        account: &account,
                        user: &user,
                        is_paused,
                        report: &mut report,
                    }
                    .run()
                    .await;
                }
                None if named.is_some() => {
                    let text = format!(
                        "It is not set up here. Run `cordon setup {} --strict`.",
                        host.name()
                    );
                    report.add(host.title(), State::Fault, text);
                }
                None => {}
            }
        }
        if report.findings.is_empty() {
            report.add(
                "Agents",
                State::Open,
                "None is set up here. `cordon setup HOST --strict` sets one up.",
            );
        }
        if access.pause().is_some() {
            report.add(
                "Project",
                State::Check,
                "It is paused, so every call is refused. `cordon resume` ends that.",
            );
        }
        match machine.prove_sandbox().await {
            Ok(()) => report.add(
                "Sandbox",
                State::Works,
                "A trial could not read a hidden file, write outside or reach a server.",
            ),
            Err(error) if platform == Platform::Windows => {
                report.add("Sandbox", State::Open, error)
            }
            Err(error) => report.add("Sandbox", State::Fault, error),
        }
        Ok(Plan::answer(report))
    }
}

impl Visit<'_> {
    async fn run(mut self) {
        if let Some(damage) = self.installed.damage() {
            return self.add(State::Fault, damage);
        }
        let host = self.installed.host;
        let is_strict = self.installed.hook_line().is_some_and(|line| line.contains(" --strict"));
        let again = format!(
            "Run `cordon setup {}{}` again.",
            host.name(),
            if is_strict { " --strict" } else { "" }
        );
        let launch = self.launch(is_strict);
        let server = self.try_server().await;
        let hook = self.try_hook(launch.as_ref()).await;
        for outcome in [server, hook] {
            match outcome {
                Ok(text) => self.add(State::Works, text),
                Err(text) => self.add(State::Fault, format!("{text} {again}")),
            }
        }
        if launch.is_some_and(|launch| !self.installed.is_up_to_date(&launch)) {
            self.add(
                State::Check,
                format!(
                    "Its entries or its own deny rules are not what a set-up writes now. {again}"
                ),
            );
        }
        self.check_loading();
        let has_fault = self
            .report
            .findings
            .iter()
            .any(|finding| finding.about == host.title() && finding.state == State::Fault);
        if !has_fault {
            self.add(State::Works, host.guarded(is_strict));
        }
        for text in host.still_open(is_strict) {
            self.add(State::Open, text);
        }
    }

    /// What the set-up was made with, going by its server.
    fn launch(&self, is_strict: bool) -> Option<Launch> {
        let (words, home) = self.installed.server()?;
        let (program, rest) = words.split_at(words.iter().position(|word| word == "mcp")?);
        let options =
            rest[1..].strip_prefix(&["--results", "text"].map(String::from)).unwrap_or(&rest[1..]);
        let workspace =
            self.workspace.with_roots(&[self.installed.folder.as_str().to_owned()]).ok()?;
        let hidden = hidden::lines(&Rc::new(workspace));
        Some(Launch {
            program: program.to_vec(),
            options: options.to_vec(),
            home,
            platform: self.installed.platform,
            is_strict,
            hidden,
        })
    }

    async fn try_server(&self) -> Result<&'static str, String> {
        let (words, _) = self.installed.server().ok_or("It has no entry for the server.")?;
        let client = json!({ "name": "cordon-doctor", "version": "1" });
        let greeting =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let call = json!({ "name": "read", "arguments": { "file_path": self.decoy() } });
        let messages = [
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting }),
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
        ];
        let output = self
            .start("server", &words, messages.map(|message| format!("{message}\n")).concat())
            .await?;
        match output.contains("secret_file") || self.is_paused && output.contains("tool_disabled") {
            true => Ok("The server starts, and refuses a decoy secret."),
            false if output.contains("outside_workspace") => {
                Err("The entries are for another folder, as after a move or a copy.".to_owned())
            }
            false => Err(format!(
                "The server did not refuse a decoy secret as one: {}.",
                last_line(&output)
            )),
        }
    }

    async fn try_hook(&self, launch: Option<&Launch>) -> Result<&'static str, String> {
        self.installed.hook_line().ok_or("It has no hook, so its own tools are not guarded.")?;
        let on_windows = launch.filter(|launch| launch.platform == Platform::Windows);
        let words = self
            .installed
            .hook_words()
            .or(on_windows.map(|launch| self.installed.host.hook_words(launch)));
        let words = words.ok_or("The hook's command is not one that a set-up writes.")?;
        let folder = self.installed.folder.as_str();
        let event = json!({ "cwd": folder, "tool_name": "Read", "tool_input": { "file_path": self.decoy() } });
        let output = self.start("hook", &words, event.to_string()).await?;
        match output.contains(r#""deny""#) {
            true => Ok("The hook denies a decoy secret."),
            false => Err("The hook let a decoy secret through.".to_owned()),
        }
    }

    /// The entry may have come with a clone, so only Node with a script of Cordon's name is started, and
    /// neither from the project itself unless this is that very Cordon.
    async fn start(&self, what: &str, words: &[String], input: String) -> Result<String, String> {
        let name = |at: usize| {
            words.get(at).and_then(|word| word.rsplit(['/', '\\']).next()).unwrap_or_default()
        };
        let is_cordon = name(0).starts_with("node") && SCRIPTS.contains(&name(1));
        let mut programs = words.iter().take(2).filter(|word| *word != "node");
        if !is_cordon || !programs.all(|program| self.is_users(program)) {
            return Err(format!(
                "The {what} is not started as a set-up would, so it was not tried."
            ));
        }
        let home = self.installed.server().and_then(|(_, home)| home);
        let executed =
            self.machine.execute(words, home, self.installed.folder.as_str(), input).await;
        executed.map_err(|complaint| {
            format!("The {what} does not start: {}.", quoted(complaint.trim()))
        })
    }

    fn is_users(&self, program: &str) -> bool {
        let platform = self.installed.platform;
        let resolved =
            |path: &str| Some(self.workspace.absolute(path)?.resolved(self.machine.host, platform));
        let (Some(path), Some(own)) = (resolved(program), resolved(&self.account.listener)) else {
            return false;
        };
        let is_own =
            path.parent() == own.parent() || Some(&path) == resolved(&self.account.node).as_ref();
        is_own || path.under(&self.installed.folder, platform).is_none()
    }

    fn check_loading(&mut self) {
        let host = self.installed.host;
        let title = host.title();
        if let Some(setting) = self.installed.hooks_turned_off(self.user) {
            self.add(State::Fault, format!("It runs no hook, because of {setting}."));
        }
        if self.installed.is_server_turned_off() {
            self.add(State::Fault, "Its settings turn the server `cordon` off. Turn it on again.");
        }
        if host == AgentHost::Gemini
            && self.installed.folder.as_str() != self.workspace.roots().first_path()
        {
            let top = quoted(self.installed.folder.as_str());
            self.add(State::Fault, format!("Started in this subfolder, it loads neither server nor hook. Start it in {top}."));
        }
        let trust = self.installed.folder_trust(self.user);
        if matches!(trust, Trust::Withheld) {
            self.add(State::Fault, format!("It does not trust this folder, and so loads neither server nor hook. Start {title} here, and trust it."));
        } else if matches!(trust, Trust::Unknown) || !self.installed.is_hook_trusted(self.user) {
            host.conditions().iter().for_each(|text| self.add(State::Check, text));
        }
    }

    fn decoy(&self) -> String {
        self.installed.folder.join(DECOY).as_str().to_owned()
    }

    fn add(&mut self, state: State, text: impl ToString) {
        self.report.add(self.installed.host.title(), state, text);
    }
}

impl DoctorResult {
    fn add(&mut self, about: &'static str, state: State, text: impl ToString) {
        self.has_fault |= state == State::Fault;
        self.findings.push(Finding { about, state, text: text.to_string() });
    }
}

fn last_line(output: &str) -> String {
    quoted(output.lines().last().unwrap_or_default())
}

impl Output for DoctorResult {
    fn text(&self, _: &Fence) -> String {
        let line = |Finding { state, text, .. }: &Finding| {
            let word = match state {
                State::Works => "works",
                State::Fault => "FAULT",
                State::Check => "check",
                State::Open => "open ",
            };
            format!("  {word}  {text}\n")
        };
        let part = |findings: &[Finding]| {
            format!("{}\n{}", findings[0].about, findings.iter().map(line).collect::<String>())
        };
        self.findings.chunk_by(|a, b| a.about == b.about).map(part).collect()
    }
}
