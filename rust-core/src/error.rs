//! The taxonomy of refusals and failures. Every message names the cause and the next step.

use schemars::JsonSchema;
use serde::Serialize;

use crate::host::HostError;
use crate::text::closest::Closest;
use crate::tools::multiedit::EditReport;
use crate::workspace::Rule;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Boxed, so that a `Result` stays small.
#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{}", .0.error)]
#[serde(transparent)]
pub struct Error(pub Box<Failure>);

/// Why a call was refused or failed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Failure {
    pub error: String,
    pub error_type: ErrorType,
    pub code: Code,
    #[serde(flatten)]
    pub details: Details,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Details {
    /// The file that the failure is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<String>,
    /// The rule that refused the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    /// Existing paths with a name near the one asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestions: Option<Vec<String>>,
    /// How many matches there were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<usize>,
    /// The lines of the first matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closest: Option<Closest>,
    /// How long until a rate limit lets the call through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u32>,
    #[serde(flatten)]
    pub edits: Option<EditReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorType {
    Validation,
    Security,
    FileNotFound,
    Permission,
    Execution,
    Unknown,
}

macro_rules! codes {
    ($($kind:ident: $($code:ident),+;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Code { $($($code),+),+ }

        impl Code {
            pub const ALL: &[Code] = &[$($(Code::$code),+),+];

            pub fn error_type(self) -> ErrorType {
                match self { $($(Code::$code)|+ => ErrorType::$kind),+ }
            }
        }
    };
}

codes! {
    Validation: InvalidArguments, UnknownTool, IsDirectory, NotADirectory, NotAFile, TooLarge, BinaryFile,
        AlreadyExists, Encoding, Stale, IncompleteContent, AmbiguousPath, InvalidPattern, InvalidPatch;
    Security: PathTraversal, OutsideWorkspace, SymlinkEscape, SecretFile, Denied, MatchCount, Placeholder, CanaryLeak, Exfiltration, BlockedAddress;
    FileNotFound: NotFound;
    Permission: ReadOnly, ApprovalRequired, Rejected, ToolDisabled, RateLimited, OsDenied;
    Execution: Io, Network, Timeout, Cancelled, Unavailable;
    Unknown: Internal;
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        let (error, details) = (message.into(), Details::default());
        Error(Box::new(Failure { error, error_type: self.error_type(), code: self, details }))
    }
}

impl Error {
    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn with(mut self, add: impl FnOnce(&mut Details)) -> Self {
        add(&mut self.0.details);
        self
    }

    /// Puts the place where it happened before the message.
    pub fn within(mut self, place: &str) -> Self {
        self.0.error = format!("{place}: {}", self.0.error);
        self
    }

    /// As a model is shown it.
    pub fn text(&self) -> String {
        format!("Error ({}): {self}\n", serde_json::json!(self.code()).as_str().unwrap_or_default())
    }

    pub fn cancelled() -> Self {
        Code::Cancelled.because("The call was cancelled, and nothing was changed.")
    }

    /// Words a failed system call. `action` completes "Cannot …", and holds no absolute path.
    pub fn from_host(error: HostError, action: &str) -> Self {
        let (code, advice) = match error {
            HostError::NotFound => (Code::NotFound, "Check the path"),
            HostError::NotAFolder => (Code::NotADirectory, "Check the path"),
            HostError::BadName => (Code::InvalidArguments, "Send another name"),
            HostError::Denied => (Code::OsDenied, "Ask the user to change its permissions"),
            HostError::Full => (Code::Io, "Ask the user to free some space"),
            _ => (Code::Io, "Try again, and tell the user if it keeps failing"),
        };
        code.because(format!("Cannot {action}: {error}. {advice}."))
    }
}

pub fn too_large(shown: &str, size: u64, limit: usize) -> Error {
    Code::TooLarge.because(format!(
        "{} comes to {size} bytes, over the limit of {limit} (limits.maxFileBytes). Only the user can raise it.",
        quoted(shown)
    ))
}

/// The caller's own text, fit to stand in a message: in quotes, on one line, and short.
pub fn quoted(text: &str) -> String {
    const MOST: usize = 300;
    let mut shown = String::from('"');
    for character in text.chars().take(MOST) {
        if character.is_control() { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown + if text.chars().nth(MOST).is_some() { "…\"" } else { "\"" }
}

/// "1 line", "2 lines", "2 matches".
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { plural })
}

/// A name fit to stand on a line of its own: as it is, unless it holds a control character.
pub fn on_one_line(name: &str) -> String {
    if name.contains(char::is_control) { quoted(name) } else { name.to_owned() }
}
