//! The taxonomy of refusals and failures. Every message names the cause and the next step.

mod details;
mod for_user;

use schemars::JsonSchema;
use serde::Serialize;

use crate::field::Label;
use crate::host::HostError;
pub use details::{Closest, Details, EditOutcome, EditReport, FirstDifference, Rule, Tier};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Boxed, so that a `Result` stays small.
#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{}", .0.error)]
#[serde(transparent)]
pub struct Error(pub Box<Failure>);

/// Why a call was refused or failed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Failure {
    #[schemars(with = "Label")]
    pub error: String,
    pub error_type: ErrorType,
    pub code: Code,
    #[serde(flatten)]
    pub details: Details,
    /// The absolute path of the file in Cordon's own state that is at fault.
    #[serde(skip)]
    state_file: Option<String>,
    /// What only a model's text adds, where programs rely on the message's exact words.
    #[serde(skip)]
    advice: Option<String>,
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
    Validation: InvalidArguments, UnknownTool, IsDirectory, NotADirectory, NotAFile, TooLarge,
        BinaryFile, AlreadyExists, Encoding, Stale, IncompleteContent, AmbiguousPath,
        InvalidPattern, InvalidPatch;
    Security: PathTraversal, OutsideWorkspace, SymlinkEscape, SecretFile, Denied, MatchCount,
        Placeholder, CanaryLeak, Exfiltration, BlockedAddress;
    FileNotFound: NotFound;
    Permission: ReadOnly, ApprovalRequired, Rejected, ToolDisabled, RateLimited, OsDenied;
    Execution: Io, Network, Timeout, Cancelled, Unavailable;
    Unknown: Internal;
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        let error = message.into();
        let details = Details::default();
        let error_type = self.error_type();
        let failure =
            Failure { error, error_type, code: self, details, state_file: None, advice: None };
        Error(Box::new(failure))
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

    /// Names the file that the failure is about.
    pub fn about(self, shown: &str) -> Self {
        self.with(|details| details.file_path = Some(shown.into()))
    }

    pub fn about_state(mut self, path: &str) -> Self {
        self.0.state_file = Some(path.to_owned());
        self
    }

    pub fn advising(mut self, advice: String) -> Self {
        self.0.advice = Some(advice);
        self
    }

    /// Speaks to the user, and adds what an agent is not told: where Cordon's own file is.
    pub fn for_the_user(mut self) -> Self {
        self.0.error = for_user::reworded(&self.0.error);
        if let Some(path) = self.0.state_file.take() {
            self.0.error += &format!(" Its path is {}.", quoted(&path));
        }
        self
    }

    /// Puts the place where it happened before the message.
    pub fn within(mut self, place: &str) -> Self {
        self.0.error = format!("{place}: {}", self.0.error);
        self
    }

    /// The error as a model is shown it.
    pub fn text(&self) -> String {
        let code = serde_json::json!(self.code());
        let advice = self.0.advice.as_ref().map(|advice| format!("{advice}\n")).unwrap_or_default();
        format!("Error ({}): {self}\n{advice}", code.as_str().unwrap_or_default())
    }

    pub fn paused() -> Self {
        Code::ToolDisabled.because(
            "The user has paused agents' access to this workspace. Stop, and ask them to resume it.",
        )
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
    over_limit(shown, size, limit as u64, "limits.maxFileBytes")
}

pub fn over_limit(shown: &str, size: u64, limit: u64, setting: &str) -> Error {
    Code::TooLarge.because(format!(
        "{} comes to {size} bytes, over the limit of {limit} ({setting}). Only the user can raise it.",
        quoted(shown)
    ))
}

/// The caller's own text, fit to stand in a message: in quotes, on one line, and short.
pub fn quoted(text: &str) -> String {
    const MOST: usize = 300;
    let mut shown = String::from('"');
    for character in text.chars().take(MOST) {
        if character.is_control() {
            shown.extend(character.escape_default())
        } else {
            shown.push(character)
        }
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
