//! Whether a command is granted, and what the user is asked if it is not.

use super::approval::{ApprovalRequest, Choice, Offer};
use super::command_line::{made_visible, plain_words};
use super::grants::Grant;
use super::permission::{Circumstances, Verdict, nobody_to_ask};
use crate::error::{Error, Result, quoted};

/// A longer command, or one of several lines, is only shown whole, and not in a sentence.
const MOST_QUOTED_CHARS: usize = 200;
/// So many words make the grant that a refusal suggests.
const SUGGESTED_WORDS: usize = 2;

/// A command, with its paths as results spell them.
pub struct Wanted<'a> {
    pub line: &'a str,
    pub cwd: String,
    pub secrets: Vec<String>,
    /// What else the user should know of it.
    pub cautions: Vec<String>,
}

impl Circumstances<'_> {
    pub(super) fn run(&mut self, wanted: &Wanted) -> Result<Verdict> {
        let is_covered = self.standing.lets_run(self.given, wanted.line);
        let always_asks = wanted.secrets_caution().or_else(|| self.taint.provenance(wanted.line));
        let suspension = self.suspension();
        if is_covered && always_asks.is_none() && suspension.is_none() {
            return Ok(Verdict::Granted);
        }
        if !self.can_ask {
            // A suspension is only the reason where there is a grant to suspend.
            let suspension = if is_covered { suspension } else { None };
            return Err(wanted.refusal(always_asks, suspension));
        }
        let any = Offer::new(Choice::Session, "Allow Any Command", vec![Grant::Run(vec![])]);
        let this = vec![Grant::RunExactly(wanted.line.to_owned())];
        let further = match (&always_asks, &suspension) {
            (Some(_), _) => vec![],
            (None, Some(_)) if is_covered => vec![Offer::restore()],
            (None, Some(_)) => vec![any],
            (None, None) => {
                vec![Offer::new(Choice::Command, "Allow This Command", this), any]
            }
        };
        let mut cautions = Vec::from_iter(always_asks);
        cautions.extend(suspension);
        cautions.extend_from_slice(&wanted.cautions);
        let asked = serde_json::json!([wanted.line, wanted.cwd, wanted.secrets]).to_string();
        Ok(Verdict::Ask(Box::new(ApprovalRequest {
            wish: wanted.wish(),
            command: Some(made_visible(wanted.line)),
            cautions,
            offers: [Offer::once()].into_iter().chain(further).collect(),
            hash: blake3::hash(asked.as_bytes()).to_string(),
            ..ApprovalRequest::default()
        })))
    }
}

impl Wanted<'_> {
    fn wish(&self) -> String {
        let line = made_visible(self.line);
        let is_short = !line.contains('\n') && line.chars().count() <= MOST_QUOTED_CHARS;
        let what = if is_short { format!("“{line}”") } else { "a command".to_owned() };
        let place =
            if self.cwd == "." { String::new() } else { format!(" in {}", quoted(&self.cwd)) };
        format!("run {what}{place}")
    }

    fn secrets_caution(&self) -> Option<String> {
        if self.secrets.is_empty() {
            return None;
        }
        let names: Vec<String> = self.secrets.iter().map(|name| quoted(name)).collect();
        let names = names.join(", ");
        Some(format!(
            "It may read {names}, and could print or store that in disguise. It has no network."
        ))
    }

    fn refusal(&self, always_asks: Option<String>, suspension: Option<String>) -> Error {
        let narrow = match plain_words(self.line) {
            Some(words) => {
                let start = Grant::Run(words.into_iter().take(SUGGESTED_WORDS).collect());
                format!(
                    "`--allow {}` covers the commands that start so",
                    quoted(&start.to_string())
                )
            }
            None => "`run:WORDS` covers no shell operator, substitution or redirection".to_owned(),
        };
        let next = match (always_asks, suspension) {
            (Some(why), _) => format!("{why} That always asks."),
            (None, Some(why)) => {
                format!(
                    "{why} That suspends run grants, unless the user adds `--allow write-after-web`."
                )
            }
            (None, None) => format!("The user can grant it with `--allow run`. {narrow}."),
        };
        nobody_to_ask("Running this command", &next)
    }
}
