//! The user's settings, each defined once. The editor's manifest and the reference page are
//! generated from here.

mod editor_rules;
mod layer;

use jsonc_parser::ParseOptions;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Code, Error, Result, quoted};
pub use editor_rules::EditorRules;
pub use layer::{Layer, Place};

/// JSON as editors write their settings: with comments and trailing commas, and nothing else.
pub const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const MIB: usize = 1 << 20;
/// Sizes stay well inside what a 32-bit memory can add up.
const LARGEST_SIZE: usize = 1024 * MIB;
const LEAST_TEXT_CHARS: usize = 500;

macro_rules! settings {
    ($($(#[$about:meta])+ $key:literal $field:ident: $kind:ty = $default:expr;)+) => {
        #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
        #[serde(default)]
        pub struct Settings {
            $($(#[$about])+ #[serde(rename = $key)] pub $field: $kind,)+
            /// No setting of its own: what other editors' settings add to these.
            #[schemars(skip)]
            pub editor_rules: Vec<EditorRules>,
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)+ editor_rules: vec![] }
            }
        }

        const KEYS: &[&str] = &[$($key),+];
    };
}

settings! {
    /// Paths that agents can never read, write or list, as gitignore patterns.
    "deny" deny: Vec<String> = vec![];
    /// Paths that agents can read but never write, as gitignore patterns.
    "readOnly" read_only: Vec<String> = vec![];
    /// Paths that agents may use although a secret or denied rule matches them, as gitignore
    /// patterns. Start a pattern with a workspace folder's absolute path to keep it to that folder.
    /// A pattern for a denied folder leaves the secret files in it secret.
    "allow" allow: Vec<String> = vec![];
    /// Standing grants, so that Cordon does not ask: `write`, `write:GLOB` such as `write:src/**`,
    /// `read:DIR` for a folder outside the workspace, `fetch:HOST[:PORT]`, `github:OWNER/REPO`,
    /// `memory`, `env` for new variables in env files, `run`, `run:WORDS` such as `run:npm test`,
    /// `connect:HOST[:PORT]` for a command's traffic, `git` for its commits, and `write-after-web`,
    /// which keeps write and run grants in force after untrusted content. Protected files always
    /// ask.
    "grants" grants: Vec<String> = vec![];
    /// Tools that refuse every call, such as `write`.
    "disabledTools" disabled_tools: Vec<String> = vec![];
    /// The encoding of files without a BOM, such as `windows-1252`. Empty means the editor's
    /// `files.encoding`, or UTF-8 where there is no editor.
    "encoding" encoding: String = String::new();

    /// The largest file that is read whole or written, in bytes.
    "limits.maxFileBytes" max_file_bytes: usize = 10 * MIB;
    /// The largest text file that is read in windows, or searched when it is named, in bytes.
    "limits.maxStreamBytes" max_stream_bytes: u64 = 4096 * MIB as u64;
    /// How many lines `read` shows when it is not given `line_count`.
    "limits.defaultLines" default_lines: usize = 1_000;
    /// How many characters of one line are shown.
    "limits.maxLineChars" max_line_chars: usize = 2_000;
    /// How many characters of text, diff or hints one result holds.
    "limits.maxResultChars" max_result_chars: usize = 100_000;
    /// How much text a model is sent in one result, counted in bytes of UTF-8. 0 means what the MCP
    /// client is known to take, or else no more limit than `limits.maxResultChars`.
    "limits.maxTextChars" max_text_chars: usize = 0;
    /// The largest request, in bytes of JSON. It may also hold at most 250,000 items and fields, or
    /// 16 times `limits.maxEdits` if that is more.
    "limits.maxRequestBytes" max_request_bytes: usize = 32 * MIB;
    /// How many edits one `multiedit` takes, how many files one `patch` or `replace`, and how many
    /// hunks in each.
    "limits.maxEdits" max_edits: usize = 1_000;
    /// The size of a project's journal, in bytes. The oldest changes go first. Those over 64 MiB, such
    /// as a large file's deletion, may take eight times as much besides.
    "limits.journalBytes" journal_bytes: u64 = 512 * MIB as u64;
    /// How many bytes of a workspace's unignored files are kept, so that a command can be undone.
    /// In a larger workspace a command still runs, without undo.
    "limits.snapshotBytes" snapshot_bytes: u64 = 2048 * MIB as u64;
    /// How long a change waits for the editor's new errors in a file that is open, in milliseconds.
    /// 0 turns it off.
    "limits.diagnosticsMs" diagnostics_ms: u32 = 750;
    /// The longest search pattern, in characters.
    "limits.maxPatternChars" max_pattern_chars: usize = 4_096;
    /// How long a search runs before it returns what it has, in seconds.
    "limits.searchSeconds" search_seconds: f64 = 20.0;
    /// How much memory may go to what makes later searches quick, in bytes. 0 turns that off, with
    /// its work in the background.
    "limits.searchCacheBytes" search_cache_bytes: usize = 256 * MIB;
    /// On Linux, a tree with more entries than this is watched, so that a search or a command need
    /// not look at each of them first.
    "limits.sweptEntries" swept_entries: usize = 5000;
    /// The largest file that is indexed, or checked for syntax errors after a change, in bytes.
    "limits.indexFileBytes" index_file_bytes: usize = 500_000;
    /// How many files of a GitHub repository are indexed.
    "limits.indexRepoFiles" index_repo_files: usize = 500;
    /// The largest GitHub repository, packed or unpacked, in bytes.
    "limits.repoBytes" repo_bytes: u64 = 200 * MIB as u64;
    /// How many files of the workspace are indexed.
    "limits.indexWorkspaceFiles" index_workspace_files: usize = 100_000;
    /// The largest web page, in bytes after decompression.
    "limits.fetchBytes" fetch_bytes: usize = 5 * MIB;
    /// How long a fetch may take, with its redirects, in seconds.
    "limits.fetchSeconds" fetch_seconds: u32 = 30;
    /// How many characters of one source go into research.
    "limits.sourceChars" source_chars: usize = 12_000;
    /// How many characters of all sources go into research.
    "limits.synthesisChars" synthesis_chars: usize = 48_000;
    /// How long a chat's or a token's session lasts without a call, in minutes.
    "limits.sessionMinutes" session_minutes: u32 = 120;
    /// Calls a minute for each client. 0 turns the limit off.
    "limits.callsPerMinute" calls_per_minute: usize = 1_200;
    /// Changes a minute for each client. 0 turns the limit off.
    "limits.writesPerMinute" writes_per_minute: usize = 300;
    /// Fetches a minute for each client. 0 turns the limit off.
    "limits.fetchesPerMinute" fetches_per_minute: usize = 30;
    /// Estimated tokens a day for each client. 0 turns the limit off.
    "limits.dailyTokens" daily_tokens: u64 = 20_000_000;

    /// More environment variables that a command gets, by name. One that holds a credential is
    /// still left out.
    "run.environment" run_environment: Vec<String> = vec![];
    /// The address of GitHub's API.
    "github.apiUrl" github_api_url: String = "https://api.github.com".into();
    /// Remove hidden content from web pages.
    "web.sanitize" web_sanitize: bool = true;
    /// Fence untrusted content in what a model is shown.
    "web.isolate" web_isolate: bool = true;
    /// Suspend write and run grants after untrusted content.
    "web.escalate" web_escalate: bool = true;
    /// Quarantine facts that were learned after untrusted content.
    "web.quarantine" web_quarantine: bool = true;
    /// Let quarantined facts into prompts.
    "web.untrustedInContext" web_untrusted_in_context: bool = false;
    /// Hosts whose pages do not taint a session.
    "web.trustedHosts" web_trusted_hosts: Vec<String> = vec![];
}

impl Settings {
    pub fn new(layer: &Layer) -> Result<Self> {
        let mut given = layer.values.clone();
        given.retain(|_, value| !value.is_null());
        if given.is_empty() {
            return Ok(Self::default());
        }
        let settings: Self = serde_path_to_error::deserialize(Value::Object(given))
            .map_err(|error| invalid(&error.path().to_string(), &in_json_words(error.inner())))?;
        settings.check()?;
        Ok(settings)
    }

    /// `limits.searchSeconds` in milliseconds.
    pub fn search_ms(&self) -> u64 {
        (self.search_seconds * 1000.0) as u64
    }

    fn check(&self) -> Result<()> {
        let sizes = [
            ("limits.maxFileBytes", self.max_file_bytes),
            ("limits.defaultLines", self.default_lines),
            ("limits.maxLineChars", self.max_line_chars),
            ("limits.maxResultChars", self.max_result_chars),
            ("limits.maxRequestBytes", self.max_request_bytes),
            ("limits.maxEdits", self.max_edits),
            ("limits.maxPatternChars", self.max_pattern_chars),
        ];
        if let Some((key, _)) = sizes.iter().find(|(_, size)| !(1..=LARGEST_SIZE).contains(size)) {
            return Err(invalid(key, &format!("it must be from 1 to {LARGEST_SIZE}")));
        }
        if (1..LEAST_TEXT_CHARS).contains(&self.max_text_chars) {
            return Err(invalid(
                "limits.maxTextChars",
                &format!("it must be 0, or from {LEAST_TEXT_CHARS}"),
            ));
        }
        if self.search_seconds < 0.0 {
            return Err(invalid("limits.searchSeconds", "it cannot be negative"));
        }
        Ok(())
    }
}

/// The library names the types of Rust.
fn in_json_words(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let wanted = match message.rsplit_once(", expected ").map(|(_, wanted)| wanted) {
        Some("usize" | "u32" | "u64") => "a whole number from 0",
        Some("f64") => "a number",
        Some("a boolean") => "true or false",
        Some("a sequence") => "a list",
        Some("a string") => "text in quotes",
        Some("a map") => "an object",
        _ => return message,
    };
    format!("it must be {wanted}")
}

pub fn invalid(key: &str, reason: &str) -> Error {
    Code::InvalidArguments.because(format!("The setting {} is not valid: {reason}.", quoted(key)))
}
