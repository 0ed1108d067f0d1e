//! Says what the sandbox stopped, and what would allow it. A mount refuses without telling anyone, so
//! this is read from the command and from the errors in its output.

use super::policy::{Confinement, Guard};
use super::report::listed;
use super::{Places, name_of};
use crate::error::{Tier, quoted};
use crate::host::Kind;
use crate::text::dotenv;
use crate::workspace::{Workspace, is_within};

// A phrase in lower case matches in any case, and a system's code only as it stands.
const REFUSED_BY_MOUNT: &[&str] = &["read-only file system", "EROFS", "resource busy", "EBUSY"];
const REFUSED_BY_SEATBELT: &[&str] = &["operation not permitted"];
const MISSING: &[&str] = &["no such file", "ENOENT", "cannot find", "not found", "can't cd"];
const REFUSED_CONNECTION: &[&str] = &["connection refused", "ECONNREFUSED", "failed to connect"];
#[rustfmt::skip]
const NO_NETWORK: &[&str] = &[
    "could not resolve host", "ENOTFOUND", "EAI_AGAIN", "name resolution", "unknownhostexception",
    "network is unreachable", "ENETUNREACH",
];
const GIT_SWITCHES: &[&str] = &["checkout", "switch", "merge", "rebase", "reset", "pull"];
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
    /// Whether the patrol has taken something away.
    pub has_planted: bool,
}

impl Case<'_> {
    pub fn explanations(&self) -> Vec<String> {
        let refusals = self.lines_with(&[REFUSED_BY_MOUNT, REFUSED_BY_SEATBELT].concat());
        let mut all = self.hidden_files(&refusals);
        match self.refused_git(&refusals) {
            Some(sentence) => all.push(sentence.to_owned()),
            None => all.extend(self.refused_writes(&refusals)),
        }
        all.extend(self.hidden_history());
        all.extend(self.paths_outside());
        all.extend(self.direct_connections());
        all
    }

    fn hidden_files(&self, refusals: &str) -> Vec<String> {
        let text = [self.line, refusals, &self.lines_with(MISSING)].join("\n");
        let mut wanted = self.named_in(&text, |guard| guard.is_hidden);
        if wanted.is_empty() {
            wanted.extend(
                self.confinement.guards.iter().filter(|guard| self.misses_a_variable_of(guard)),
            );
        }
        let sentence = |guard: &Guard| {
            let (state, next) = match guard.rule.tier {
                Tier::Secret => (
                    "a secret file",
                    "To read it, list it in `secrets`, which asks the user. \
                     For more, it needs their `allow` setting",
                ),
                _ => ("hidden from agents", "Only the user's `allow` setting opens it"),
            };
            let name = self.shown(guard);
            let rule = &guard.rule;
            format!(
                "{name} is {state} (rule {rule}), so a command can neither read nor change it. {next}."
            )
        };
        wanted.into_iter().take(MOST_GUARDS).map(sentence).collect()
    }

    fn misses_a_variable_of(&self, guard: &Guard) -> bool {
        if !self.has_failed || !guard.is_hidden {
            return false;
        }
        let Some((_, bytes)) = self.env_files.iter().find(|(path, _)| *path == guard.path) else {
            return false;
        };
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let mut variables = dotenv::parse(&text).into_iter().map(|variable| &text[variable.name]);
        variables.any(|name| {
            name.len() >= SHORTEST_VARIABLE && words(self.output).any(|word| word == name)
        })
    }

    fn refused_git(&self, refusals: &str) -> Option<&'static str> {
        let has_git_word = |wanted: &[&str]| {
            self.uses_git() && words(self.line).any(|word| wanted.contains(&word))
        };
        // A stash fails without a word on why.
        let is_stash_refused =
            self.has_failed && !self.confinement.may_write_git && has_git_word(&["stash"]);
        let is_refused = refusals.contains(".git/") || is_stash_refused;
        let has_switched = has_git_word(GIT_SWITCHES);
        if has_switched && (self.has_planted || refusals.contains("unable to unlink")) {
            return Some(
                "Git could not bring a guarded file up to date, so that now shows as changed or \
                 deleted. Keep it out of commits, and ask the user to `git restore` it.",
            );
        }
        if !is_refused {
            return None;
        }
        Some(match self.confinement.may_write_git {
            true => "No grant lets a command change git's hooks or settings.",
            false => "Writing to `.git` needs the grant `git`, which the user can give.",
        })
    }

    /// A program that writes beside a file and renames names its own file in the error.
    fn refused_writes(&self, refusals: &str) -> Vec<String> {
        let mut named = self.named_in(refusals, |_| true);
        let is_by_mount = !self.lines_with(REFUSED_BY_MOUNT).is_empty();
        if named.is_empty() && is_by_mount {
            named = self.named_in(self.line, |_| true);
        }
        if named.is_empty() && is_by_mount {
            let general = "A command can only write in the workspace, its own home and /tmp, and \
                cannot move or delete a folder that holds a guarded file. No grant changes that.";
            return vec![general.to_owned()];
        }
        let sentence = |guard: &Guard| {
            let next = match guard.rule.tier {
                Tier::Protected => "Use `edit` or `write`, which ask the user",
                _ => "Ask the user to make this change",
            };
            format!("No command can change {} (rule {}). {next}.", self.shown(guard), guard.rule)
        };
        named.into_iter().filter(|guard| !guard.is_hidden).take(MOST_GUARDS).map(sentence).collect()
    }

    fn hidden_history(&self) -> Option<String> {
        let reason = self.confinement.hidden_history?;
        if !self.uses_git() && !self.output.contains("fatal: ") {
            return None;
        }
        Some(format!(
            "Git's history is hidden from commands, since {reason}. The grant `git` shows it."
        ))
    }

    /// Only the path's spelling is looked at, so nothing is told of what exists outside.
    fn paths_outside(&self) -> Option<String> {
        let policy = &self.confinement.policy;
        let scratch = policy.environment.get("TMPDIR").map_or("/tmp", String::as_str);
        let is_outside = |word: &&str| {
            self.absolute(word).is_some_and(|path| {
                let is_own = ["/dev", "/proc"].iter().any(|own| is_within(&path, own));
                let is_scratch = path.rsplit_once('/').is_some_and(|(folder, _)| folder == scratch);
                path != "/" && !is_own && !is_scratch && !policy.shows(&path)
            })
        };
        let errors = self.lines_with(MISSING);
        let paths =
            words(&errors).filter(|word| word.starts_with(['/', '~']) || word.starts_with("../"));
        let mut outside: Vec<String> = paths.filter(is_outside).map(str::to_owned).collect();
        outside.dedup();
        if outside.is_empty() {
            return None;
        }
        Some(format!(
            "A command sees only the workspace and toolchains, so it would not find {} even if \
             that exists. The user can open a folder with the grant `read:DIR`.",
            listed(&outside)
        ))
    }

    fn direct_connections(&self) -> Option<String> {
        if !self.lines_with(NO_NETWORK).is_empty() {
            let advice = "The command has no network but the proxy that HTTP_PROXY and HTTPS_PROXY \
                name. The user can let a host through it with the grant `connect:HOST`.";
            return Some(advice.to_owned());
        }
        let errors = self.lines_with(REFUSED_CONNECTION);
        let port = loopback_port_in(&errors);
        let is_forwarded =
            self.confinement.policy.forwards.iter().any(|forward| Some(forward.port) == port);
        if errors.is_empty() || is_forwarded {
            return None;
        }
        let port = port.map_or("PORT".to_owned(), |port| port.to_string());
        Some(format!(
            "A command reaches only the servers that it starts itself. For one that runs on this \
             machine, the user can give the grant `connect:localhost:{port}`."
        ))
    }

    /// The guards that a path in `text` leads to. The command may have changed its folder, so where a
    /// path leads to none from `cwd`, any that ends in it counts.
    fn named_in(&self, text: &str, is_wanted: impl Fn(&Guard) -> bool) -> Vec<&Guard> {
        let is_mentioned = |guard: &&Guard| is_wanted(guard) && text.contains(name_of(&guard.path));
        let guards: Vec<&Guard> = self.confinement.guards.iter().filter(is_mentioned).collect();
        let mut named: Vec<&Guard> = vec![];
        let names_a_guard =
            |word: &&str| guards.iter().any(|guard| word.contains(name_of(&guard.path)));
        for word in words(text).filter(names_a_guard) {
            let path = self.absolute(word).unwrap_or_default();
            let exact = guards.iter().find(|guard| is_within(&path, &guard.path));
            let meant = exact.or_else(|| guards.iter().find(|guard| may_lead_to(word, guard)));
            if let Some(guard) = meant
                && named.iter().all(|other| other.path != guard.path)
            {
                named.push(guard);
            }
        }
        named
    }

    fn absolute(&self, word: &str) -> Option<String> {
        let path = match word.strip_prefix('~') {
            Some(rest) => format!("{}{rest}", self.home),
            None if word.starts_with('/') => word.to_owned(),
            None => format!("{}/{word}", self.places.cwd),
        };
        Some(self.workspace.absolute(&path)?.as_str().to_owned())
    }

    fn uses_git(&self) -> bool {
        words(self.line).any(|word| word == "git")
    }

    fn lines_with(&self, phrases: &[&str]) -> String {
        let has_phrase = |line: &&str| {
            let lower = line.to_ascii_lowercase();
            phrases.iter().any(|phrase| line.contains(phrase) || lower.contains(phrase))
        };
        self.output.split_inclusive('\n').filter(has_phrase).collect()
    }

    fn shown(&self, guard: &Guard) -> String {
        quoted(&self.workspace.show_absolute(&guard.path))
    }
}

/// The first number after a name for the loopback, passing over the 1 of a `::1`.
fn loopback_port_in(errors: &str) -> Option<u16> {
    let (_, after_host) = LOOPBACK.iter().find_map(|host| errors.split_once(host))?;
    words(after_host).filter_map(|word| word.parse().ok()).find(|port| *port > 1)
}

/// Whether a relative path could be the guarded one, or lie in it.
fn may_lead_to(word: &str, guard: &Guard) -> bool {
    let parts: Vec<&str> = word.split('/').filter(|part| !["", ".", ".."].contains(part)).collect();
    let Some(at) = parts.iter().position(|part| *part == name_of(&guard.path)) else {
        return false;
    };
    let may_hold_the_rest = at + 1 == parts.len() || guard.stat.kind != Kind::File;
    may_hold_the_rest && guard.path.ends_with(&format!("/{}", parts[..=at].join("/")))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || "'\"`‘’:;,()[]<>|&=$".contains(letter))
}
