//! What the rules say of one path, and the refusal that follows from it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result, quoted};
use crate::workspace::Intent;

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Ignored,
    Protected,
    ReadOnly,
    Secret,
    Denied,
}

/// The rule that made a decision.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Rule {
    pub tier: Tier,
    pub pattern: String,
    /// `built-in`, a setting, or a rule file with its line.
    pub source: String,
}

/// The strictest rule that matches a path, if any does.
#[derive(Clone, Debug, Default)]
pub struct Access(pub Option<Rule>);

impl Rule {
    pub fn built_in(tier: Tier, pattern: &str) -> Self {
        Self { tier, pattern: pattern.to_owned(), source: "built-in".to_owned() }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}, {}", quoted(&self.pattern), self.source)
    }
}

impl Access {
    pub fn hard_linked() -> Self {
        Self(Some(Rule::built_in(Tier::Protected, "a file with several hard links")))
    }

    pub fn tier(&self) -> Option<Tier> {
        self.0.as_ref().map(|rule| rule.tier)
    }

    pub fn is_denied(&self) -> bool {
        self.tier() == Some(Tier::Denied)
    }

    /// The stricter of two decisions.
    pub fn and(self, other: Self) -> Self {
        if other.tier() > self.tier() { other } else { self }
    }

    /// Refuses what the rule forbids. What is left is the rule, if any, by which a write has to ask.
    pub fn permit(self, intent: Intent, shown: &str) -> Result<Option<Rule>> {
        let Some(rule) = self.0 else { return Ok(None) };
        const LIFT: &str = "Go on without it, or ask the user to add it to Cordon's `allow` setting";
        let (code, state, next) = match (rule.tier, intent) {
            (_, Intent::User) => return Ok(None),
            (Tier::Denied, _) => (Code::Denied, "hidden from agents", LIFT),
            (Tier::Secret, _) => (Code::SecretFile, "a secret file", LIFT),
            (Tier::ReadOnly, Intent::Write) => (Code::ReadOnly, "read-only", "Ask the user to make this change"),
            (Tier::Protected, Intent::Write) => return Ok(Some(rule)),
            (_, Intent::Read) | (Tier::Ignored, _) => return Ok(None),
        };
        Err(code.because(format!("{} is {state} (rule {rule}). {next}.", quoted(shown))).with(|details| {
            details.file_path = Some(shown.to_owned());
            details.rule = Some(rule);
        }))
    }
}
