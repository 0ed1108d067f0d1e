//! The files that a host may take a path to mean. The hook judges each.

use percent_encoding::percent_decode_str;

use super::AgentHost;
use super::event::Event;
use crate::workspace::{Intent, Workspace};

/// The schemes under which VS Code opens a file of the machine.
const FILE_SCHEMES: &[&str] =
    &["vscode-remote", "vscode-notebook-cell", "vscode-userdata", "vscode-local", "git"];

pub struct Reader<'a> {
    pub workspace: &'a Workspace,
    pub host: AgentHost,
    pub event: &'a Event,
    /// What a relative path starts from, and what `~` stands for.
    pub folder: &'a str,
    pub user_folder: &'a str,
}

impl<'a> Reader<'a> {
    /// The files that a prompt for a second agent brings in. Only opencode reads those, past its hook.
    pub fn mentioned_files(&self) -> impl Iterator<Item = &'a String> {
        let exists = |mention: &&String| {
            self.readings(mention).iter().any(|path| self.workspace.has_foreign(path, self.folder))
        };
        let is_read = self.host == AgentHost::Opencode && self.event.tool == "task";
        let mentions = if is_read { self.event.mentions.as_slice() } else { &[] };
        mentions.iter().filter(exists)
    }

    /// Each path that the host may take `sent` for. There is none for a URI that names no file.
    pub fn readings(&self, sent: &str) -> Vec<String> {
        if let Some((scheme, rest)) = other_scheme(sent) {
            return as_file_url(scheme, rest).into_iter().collect();
        }
        let path = match sent.strip_prefix("~/") {
            Some(rest) => format!("{}/{rest}", self.user_folder),
            None => sent.to_owned(),
        };
        if self.host == AgentHost::Gemini { self.as_gemini_mends(&path) } else { vec![path] }
    }

    /// The paths that Gemini CLI may make of `sent`, which it mends after its hook has run.
    fn as_gemini_mends(&self, sent: &str) -> Vec<String> {
        let sent = sent.replace('\0', "");
        let mut paths = vec![percent_decode_str(&sent).decode_utf8_lossy().into_owned(), sent];
        paths.dedup();
        let is_missing = |path: &str| !self.workspace.has_foreign(path, self.folder);
        let without_at = |path: &String| {
            let first = path.split(['/', '\\']).next()?;
            let rest = path.strip_prefix('@')?;
            if first != "@" && !is_missing(first) {
                return None;
            }
            Some(rest.trim_start_matches(['/', '\\']).to_owned())
        };
        paths.extend(paths.iter().filter_map(without_at).collect::<Vec<_>>());
        let looks_up = self.event.intent == Intent::Write && self.event.tool != "write_file";
        if looks_up && paths.iter().all(|path| is_missing(path)) {
            paths.extend(self.workspace.files_ending_in(&paths));
        }
        paths
    }
}

/// The `file:` URL of what VS Code opens under another scheme. `rest` follows the scheme's colon.
fn as_file_url(scheme: &str, rest: &str) -> Option<String> {
    if !FILE_SCHEMES.contains(&scheme) {
        return None;
    }
    let from_path = match rest.strip_prefix("//") {
        Some(from_authority) => &from_authority[from_authority.find('/')?..],
        None => rest,
    };
    let path = from_path.split(['?', '#']).next()?;
    Some(format!("file://{path}"))
}

/// The scheme and the rest of a URI that is not `file:`. One with `..` in it does not count, since a
/// tool could take it for a path that leads elsewhere.
fn other_scheme(sent: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = sent.split_once(':')?;
    let is_word = scheme.len() > 1
        && scheme.chars().all(|letter| letter.is_ascii_alphanumeric() || "+-".contains(letter));
    let is_uri = is_word && (rest.starts_with('/') || scheme == "untitled");
    let climbs = rest.split(['/', '\\']).any(|name| name == "..");
    (is_uri && !climbs && !scheme.eq_ignore_ascii_case("file")).then_some((scheme, rest))
}
