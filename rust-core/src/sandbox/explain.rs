//! Says what the sandbox stopped, and what would allow it. A mount refuses without telling anyone, so
//! this is read from the command and from the errors in its output.

use super::policy::{Confinement, Guard};
use super::report::listed;
use super::{Places, is_within};
use crate::error::{Tier, quoted};
use crate::host::Kind;
use crate::text::dotenv;
use crate::workspace::Workspace;

const REFUSED_WRITE: &[&str] =
    &["read-only file system", "erofs", "resource busy", "ebusy", "operation not permitted"];
const MISSING: &[&str] = &["no such file", "enoent", "cannot find", "not found", "can't cd"];
const REFUSED_CONNECTION: &[&str] = &["connection refused", "econnrefused", "failed to connect"];
#[rustfmt::skip]
const NO_NETWORK: &[&str] = &[
    "could not resolve", "enotfound", "eai_again", "name resolution", "unknownhost",
    "network is unreachable", "enetunreach",
];
const LOOPBACK: &[&str] = &["localhost", "127.0.0.1", "::1"];
const MOST_GUARDS: usize = 6;
const SHORTEST_VARIABLE: usize = 4;

/// A command that has ended.
pub struct Case<'a> {
    pub workspace: &'a Workspace,
    pub confinement: &'a Confinement,
    pub places: &'a Places,
    pub env_files: &'a [(String, Vec<u8>)],
    /// The user's own home folder.
    pub home: &'a str,
    pub line: &'a str,
    pub output: &'a str,
    pub has_failed: bool,
}

impl Case<'_> {
    pub fn explanations(&self) -> Vec<String> {
        let mut all = self.hidden_files();
        all.extend(self.refused_writes());
        all.extend(self.hidden_history());
        all.extend(self.paths_outside());
        all.extend(self.direct_connections());
        all
    }

    fn hidden_files(&self) -> Vec<String> {
        let errors = self.lines_with(&[MISSING, REFUSED_WRITE].concat());
        let is_wanted = |guard: &&Guard| {
            names(self.line, guard) || names(&errors, guard) || self.misses_a_variable_of(guard)
        };
        let hidden = self.confinement.guards.iter().filter(|guard| guard.is_hidden);
        let sentence = |guard: &Guard| {
            let (state, next) = match guard.rule.tier {
                Tier::Secret => (
                    "a secret file",
                    "If it has to read it, list it in `secrets`, which asks the user",
                ),
                _ => ("hidden from agents", "Only the user's `allow` setting opens it"),
            };
            format!(
                "{} is {state} (rule {}), so the command could neither read nor change it. {next}.",
                self.shown(guard),
                guard.rule
            )
        };
        hidden.filter(is_wanted).take(MOST_GUARDS).map(sentence).collect()
    }

    fn misses_a_variable_of(&self, guard: &Guard) -> bool {
        let file = self.env_files.iter().find(|(path, _)| self.has_failed && *path == guard.path);
        let Some((_, bytes)) = file else { return false };
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut variables = dotenv::parse(&text).into_iter().map(|variable| &text[variable.name]);
        variables.any(|name| {
            name.len() >= SHORTEST_VARIABLE && words(self.output).any(|word| word == name)
        })
    }

    fn refused_writes(&self) -> Vec<String> {
        let errors = self.lines_with(REFUSED_WRITE);
        let named: Vec<&Guard> =
            self.confinement.guards.iter().filter(|guard| names(&errors, guard)).collect();
        let is_git = errors.contains(".git/");
        let sentence = |guard: &&Guard| {
            let next = match guard.rule.tier {
                Tier::Protected => "Use `edit` or `write`, which ask the user",
                _ => "Ask the user to make this change",
            };
            format!("No command can change {} (rule {}). {next}.", self.shown(guard), guard.rule)
        };
        let kept = named.iter().filter(|guard| !guard.is_hidden && !guard.path.ends_with("/.git"));
        let mut sentences: Vec<String> = kept.take(MOST_GUARDS).map(sentence).collect();
        if is_git && self.confinement.may_write_git {
            sentences.push("No grant lets a command change git's hooks or settings.".to_owned());
        } else if is_git {
            sentences.push(
                "Staging and committing need the grant `git`, which the user can give.".to_owned(),
            );
        } else if named.is_empty() && !self.lines_with(&REFUSED_WRITE[..4]).is_empty() {
            sentences.push(
                "A command can only write in the workspace, its own home and /tmp, and cannot move \
                 or delete a folder that holds a guarded file. No grant changes that."
                    .to_owned(),
            );
        }
        sentences
    }

    fn hidden_history(&self) -> Option<String> {
        let reason = self.confinement.hidden_history?;
        let uses_git =
            words(self.line).any(|word| word == "git") || self.output.contains("fatal: ");
        uses_git.then(|| {
            format!(
                "Git's history is hidden from commands, since {reason}. The grant `git` shows it."
            )
        })
    }

    /// Only the path's spelling is looked at, so nothing is told of what exists outside.
    fn paths_outside(&self) -> Option<String> {
        let absolute = |word: &str| match word.strip_prefix('~') {
            Some(rest) => Some(format!("{}{rest}", self.home)),
            None if word.starts_with("../") => Some(format!("{}/{word}", self.places.cwd)),
            None => word.starts_with('/').then(|| word.to_owned()),
        };
        let scratch =
            self.confinement.policy.environment.get("TMPDIR").map_or("/tmp", String::as_str);
        let is_outside = |word: &&str| {
            let path = absolute(word).and_then(|path| self.workspace.absolute(&path));
            path.is_some_and(|path| {
                let is_own = ["/dev", "/proc"].iter().any(|own| is_within(path.as_str(), own));
                let is_scratch = path.parent().as_str() == scratch;
                !is_own && !is_scratch && !self.confinement.policy.shows(path.as_str())
            })
        };
        let errors = self.lines_with(MISSING);
        let mut outside: Vec<String> =
            words(&errors).filter(is_outside).map(str::to_owned).collect();
        outside.dedup();
        (!outside.is_empty()).then(|| {
            format!(
                "A command sees only the workspace and toolchains, and so not {}. \
                 The user can open a folder with the grant `read:DIR`.",
                listed(&outside)
            )
        })
    }

    fn direct_connections(&self) -> Option<String> {
        if !self.lines_with(NO_NETWORK).is_empty() {
            let advice = "The command has no network but the proxy that HTTP_PROXY and HTTPS_PROXY name. \
                The user can let a host through it with the grant `connect:HOST`.";
            return Some(advice.to_owned());
        }
        let errors = self.lines_with(REFUSED_CONNECTION);
        let after_host = LOOPBACK.iter().find_map(|host| Some(errors.split_once(host)?.1));
        let mut numbers =
            after_host.into_iter().flat_map(words).filter_map(|word| word.parse::<u16>().ok());
        let port = numbers.find(|port| *port > 1);
        let forwards = &self.confinement.policy.forwards;
        let is_forwarded = forwards.iter().any(|forward| Some(forward.port) == port);
        (!errors.is_empty() && !is_forwarded).then(|| {
            let port = port.map_or("PORT".to_owned(), |port| port.to_string());
            format!(
                "A command reaches only the servers that it starts itself. For one that runs on this \
                 machine, the user can give the grant `connect:localhost:{port}`."
            )
        })
    }

    fn lines_with(&self, phrases: &[&str]) -> String {
        let has_phrase = |line: &&str| {
            let line = line.to_ascii_lowercase();
            phrases.iter().any(|phrase| line.contains(phrase))
        };
        self.output.split_inclusive('\n').filter(has_phrase).collect()
    }

    fn shown(&self, guard: &Guard) -> String {
        quoted(&self.workspace.show_absolute(&guard.path))
    }
}

/// Whether a path in `text` could be the guarded one, or lie in it.
fn names(text: &str, guard: &Guard) -> bool {
    let name = guard.path.rsplit('/').next().unwrap_or_default();
    let leads_there = |word: &str| {
        let parts: Vec<&str> =
            word.split('/').filter(|part| !["", ".", ".."].contains(part)).collect();
        let Some(at) = parts.iter().position(|part| *part == name) else { return false };
        let may_hold_the_rest = at + 1 == parts.len() || guard.stat.kind != Kind::File;
        may_hold_the_rest && guard.path.ends_with(&format!("/{}", parts[..=at].join("/")))
    };
    text.contains(name) && words(text).any(leads_there)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || "'\"`‘’:;,()[]<>|&=$".contains(letter))
}
