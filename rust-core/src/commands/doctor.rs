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
use crate::workspace::{AbsolutePath, Root, Workspace};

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

/// The trial of one host's set-up.
struct Examination<'a> {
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
        let hosts = match named {
            Some(host) => vec![host],
            None => HOSTS.map(|profile| profile.host).to_vec(),
        };
        for host in hosts {
            if let Some(installed) = find_installed(&machine, host, root, platform) {
                let examination = Examination {
                    workspace,
                    machine: &machine,
                    installed,
                    account: &account,
                    user: &user,
                    is_paused: access.pause().is_some(),
                    report: &mut report,
                };
                examination.run().await;
            } else if named.is_some() {
                let text =
                    format!("It is not set up here. Run `cordon setup {} --strict`.", host.name());
                report.add(host.title(), State::Fault, text);
            }
        }
        if report.findings.is_empty() {
            let text = "None is set up here. `cordon setup HOST --strict` sets one up.";
            report.add("Agents", State::Open, text);
        }
        if access.pause().is_some() {
            let text = "It is paused, so every call is refused. `cordon resume` ends that.";
            report.add("Project", State::Check, text);
        }
        report.add_sandbox(machine.prove_sandbox().await, platform);
        Ok(Plan::answer(report))
    }
}

/// Finds a host's set-up in the root, or in the nearest folder of its project above that.
fn find_installed<'a>(
    machine: &Machine<'a>,
    host: AgentHost,
    root: &Root,
    platform: Platform,
) -> Option<Installed<'a>> {
    let is_in_project = |folder: &AbsolutePath| folder.under(&root.project.top, platform).is_some();
    let in_folder = |folder| Installed { machine: machine.host, host, platform, folder };
    root.real.ancestors().take_while(is_in_project).map(in_folder).find(Installed::is_present)
}

impl Examination<'_> {
    async fn run(mut self) {
        if let Some(damage) = self.installed.damage() {
            return self.add(State::Fault, damage);
        }
        let host = self.installed.host;
        let is_strict = self.installed.hook_line().is_some_and(|line| line.contains(" --strict"));
        let option = if is_strict { " --strict" } else { "" };
        let again = format!("Run `cordon setup {}{option}` again.", host.name());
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
            let text = "Its entries or its own deny rules are not what a set-up writes now.";
            self.add(State::Check, format!("{text} {again}"));
        }
        self.check_loading();
        let is_own_fault =
            |finding: &Finding| finding.about == host.title() && finding.state == State::Fault;
        if !self.report.findings.iter().any(is_own_fault) {
            self.add(State::Works, host.guarded(is_strict));
        }
        for text in host.still_open(is_strict) {
            self.add(State::Open, text);
        }
    }

    /// What the set-up was made with, going by its server.
    fn launch(&self, is_strict: bool) -> Option<Launch> {
        let (words, home) = self.installed.server()?;
        let subcommand = words.iter().position(|word| word == "mcp")?;
        let program = &words[..subcommand];
        let options = &words[subcommand + 1..];
        let options =
            options.strip_prefix(&["--results", "text"].map(String::from)).unwrap_or(options);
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
        let input = messages.map(|message| format!("{message}\n")).concat();
        let output = self.start("server", &words, input).await?;
        if output.contains("secret_file") || self.is_paused && output.contains("tool_disabled") {
            return Ok("The server starts, and refuses a decoy secret.");
        }
        if output.contains("outside_workspace") {
            return Err("The entries are for another folder, as after a move or a copy.".to_owned());
        }
        let last_line = quoted(output.lines().last().unwrap_or_default());
        Err(format!("The server did not refuse a decoy secret as one: {last_line}."))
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
        let input = json!({ "file_path": self.decoy() });
        let event = json!({ "cwd": folder, "tool_name": "Read", "tool_input": input });
        let output = self.start("hook", &words, event.to_string()).await?;
        if !output.contains(r#""deny""#) {
            return Err("The hook let a decoy secret through.".to_owned());
        }
        Ok("The hook denies a decoy secret.")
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
            let text = format!(
                "Started in this subfolder, it loads neither server nor hook. Start it in {top}."
            );
            self.add(State::Fault, text);
        }
        let trust = self.installed.folder_trust(self.user);
        if matches!(trust, Trust::Withheld) {
            let text = format!(
                "It does not trust this folder, and so loads neither server nor hook. \
                 Start {title} here, and trust it."
            );
            self.add(State::Fault, text);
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

    /// Windows has no sandbox, so a failed trial is no fault there.
    fn add_sandbox(&mut self, trial: Result<()>, platform: Platform) {
        let works = "A trial could not read a hidden file, write outside or reach a server.";
        match trial {
            Ok(()) => self.add("Sandbox", State::Works, works),
            Err(error) if platform == Platform::Windows => self.add("Sandbox", State::Open, error),
            Err(error) => self.add("Sandbox", State::Fault, error),
        }
    }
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
