//! The bearer tokens that open a root over HTTP. Only the SHA-256 of a token's text is ever stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::state_file::StateFile;
use crate::host::hex;

#[derive(Default, Serialize, Deserialize)]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

/// Times are milliseconds since 1970.
#[derive(Clone, Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    pub name: String,
    pub created: u64,
    pub expires: Option<u64>,
    pub is_revoked: bool,
    pub scopes: Vec<TokenScope>,
    /// The current text comes last. Those that were rotated out stay, so that the log can name the
    /// token they belonged to.
    pub texts: Vec<Text>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    pub sha256: String,
    /// The end of its grace period.
    pub until: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TokenState {
    Active,
    Expired,
    Revoked,
}

/// What a token has to have for a tool to be offered to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TokenScope {
    Read,
    Write,
    Network,
    Memory,
    Model,
    Run,
}

impl std::fmt::Display for TokenScope {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl StateFile for Tokens {
    const NAME: &str = "tokens.json";
}

impl Tokens {
    pub fn by_id(&self, id: &str) -> Option<&Token> {
        self.tokens.iter().find(|token| token.id == id)
    }

    /// Every hash is compared, each in constant time.
    pub fn by_text(&self, text: &str, now: u64) -> Option<(&Token, TokenState)> {
        let sent = Text::new(text).sha256;
        let mut found = None;
        for token in &self.tokens {
            for text in &token.texts {
                let is_same: bool = text.sha256.as_bytes().ct_eq(sent.as_bytes()).into();
                if is_same {
                    found = Some((token, text));
                }
            }
        }
        let (token, text) = found?;
        let is_rotated_out = !token.is_revoked && text.until.is_some_and(|until| until <= now);
        let state = if is_rotated_out { TokenState::Expired } else { token.state(now) };
        Some((token, state))
    }
}

impl Token {
    pub fn state(&self, now: u64) -> TokenState {
        match self.expires {
            _ if self.is_revoked => TokenState::Revoked,
            Some(expires) if expires <= now => TokenState::Expired,
            _ => TokenState::Active,
        }
    }
}

impl Text {
    pub fn new(text: &str) -> Self {
        Self { sha256: hex(&Sha256::digest(text)), until: None }
    }
}
