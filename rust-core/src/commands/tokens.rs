//! The user's side of tokens. A token is kept with each of the roots that it was made for.

use jiff::{Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, NoArgs};
use crate::error::{Code, Result, on_one_line, quoted};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::store::timestamp;
use crate::store::tokens::{Text, Token, TokenState, Tokens};
use crate::text::mask::OWN_TOKEN_PREFIX;
use crate::toolkit::capability::{Clock, Stored};
use crate::toolkit::{Cleared, Effect, Output, Plan, TokenScope, Tool};

const ID_BYTES: usize = 4;
const TEXT_BYTES: usize = 32;
const DEFAULT_GRACE: &str = "1h";

pub struct TokenCreate;
pub struct TokenList;
pub struct TokenRotate;
pub struct TokenGrant;
pub struct TokenRevoke;

#[derive(Deserialize, JsonSchema)]
pub struct CreateArgs {
    name: Option<Label>,
    /// How long it lasts, such as `30d`. The default is until it is revoked.
    expires: Option<Label>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RotateArgs {
    id: Label,
    /// How long the old text goes on working. The default is `1h`.
    grace: Option<Label>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ScopeArgs {
    id: Label,
    /// `write`, `run`, `network` or `memory`.
    scope: Option<Label>,
}

#[derive(Serialize, JsonSchema)]
pub struct NewToken {
    id: String,
    /// Shown this once.
    token: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct TokensResult {
    tokens: Vec<ListedToken>,
}

#[derive(Serialize, JsonSchema)]
struct ListedToken {
    id: String,
    name: String,
    state: TokenState,
    scopes: Vec<TokenScope>,
    created: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<String>,
}

impl Tool for TokenCreate {
    const NAME: &str = "token_create";
    const TITLE: &str = "Create a token";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = (Stored<'a, Tokens>, Clock<'a>);
    type Args = CreateArgs;
    type Output = NewToken;

    async fn plan(
        (tokens, clock): Self::Uses<'_>,
        CreateArgs { name, expires }: CreateArgs,
    ) -> Result<Plan<'_, NewToken>> {
        let expires = expires.map(|span| after(clock, &span)).transpose()?;
        let new = NewToken {
            expires: expires.map(timestamp),
            ..NewToken::new(clock, clock.random_hex(ID_BYTES))
        };
        let token = Token {
            id: new.id.clone(),
            name: name.unwrap_or_default().0,
            created: clock.now(),
            expires,
            is_revoked: false,
            scopes: vec![TokenScope::Read],
            texts: vec![Text::new(&new.token)],
        };
        Ok(Plan::effect(Effect::new(async move |cleared| {
            tokens.update_each(&cleared, |stored| stored.tokens.push(token.clone())).await?;
            Ok(new.into())
        })))
    }
}

impl Tool for TokenList {
    const NAME: &str = "token_list";
    const TITLE: &str = "List the tokens";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = (Stored<'a, Tokens>, Clock<'a>);
    type Args = NoArgs;
    type Output = TokensResult;

    async fn plan((tokens, clock): Self::Uses<'_>, _: NoArgs) -> Result<Plan<'_, TokensResult>> {
        let Tokens { tokens } = tokens.load()?;
        let listed = |token: Token| ListedToken {
            state: token.state(clock.now()),
            id: token.id,
            name: token.name,
            scopes: token.scopes,
            created: timestamp(token.created),
            expires: token.expires.map(timestamp),
        };
        Ok(Plan::answer(TokensResult { tokens: tokens.into_iter().map(listed).collect() }))
    }
}

impl Tool for TokenRotate {
    const NAME: &str = "token_rotate";
    const TITLE: &str = "Give a token a new text";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = (Stored<'a, Tokens>, Clock<'a>);
    type Args = RotateArgs;
    type Output = NewToken;

    async fn plan(
        (tokens, clock): Self::Uses<'_>,
        RotateArgs { id, grace }: RotateArgs,
    ) -> Result<Plan<'_, NewToken>> {
        let end = after(clock, grace.as_deref().unwrap_or(DEFAULT_GRACE))?;
        let new = NewToken::new(clock, active(&tokens, clock, &id)?);
        Ok(Plan::effect(Effect::new(async move |cleared| {
            let rotate = |token: &mut Token| {
                for text in &mut token.texts {
                    text.until = Some(text.until.unwrap_or(end).min(end));
                }
                token.texts.push(Text::new(&new.token));
            };
            change(&tokens, &cleared, &new.id, rotate).await?;
            Ok(new.into())
        })))
    }
}

impl Tool for TokenGrant {
    const NAME: &str = "token_grant";
    const TITLE: &str = "Add one scope to a token";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = (Stored<'a, Tokens>, Clock<'a>);
    type Args = ScopeArgs;
    type Output = Done;

    async fn plan(
        (tokens, clock): Self::Uses<'_>,
        ScopeArgs { id, scope }: ScopeArgs,
    ) -> Result<Plan<'_, Done>> {
        let scope = scope_named(&scope.unwrap_or_default())?;
        let id = active(&tokens, clock, &id)?;
        let add = move |token: &mut Token| {
            if !token.scopes.contains(&scope) {
                token.scopes.push(scope);
            }
        };
        Ok(Done::effect(async move |cleared| {
            change(&tokens, cleared, &id, add).await?;
            Ok(format!("Token {id} has the scope {scope}."))
        }))
    }
}

impl Tool for TokenRevoke {
    const NAME: &str = "token_revoke";
    const TITLE: &str = "Revoke a token, or one of its scopes";
    const NEEDS: &[TokenScope] = &[TokenScope::Write];

    type Uses<'a> = Stored<'a, Tokens>;
    type Args = ScopeArgs;
    type Output = Done;

    async fn plan(
        tokens: Self::Uses<'_>,
        ScopeArgs { id, scope }: ScopeArgs,
    ) -> Result<Plan<'_, Done>> {
        let scope = scope.as_deref().map(scope_named).transpose()?;
        let id = known(&tokens, &id)?.id;
        let revoke = move |token: &mut Token| match scope {
            Some(scope) => token.scopes.retain(|other| *other != scope),
            None => token.is_revoked = true,
        };
        Ok(Done::effect(async move |cleared| {
            change(&tokens, cleared, &id, revoke).await?;
            Ok(match scope {
                Some(scope) => format!("Token {id} no longer has the scope {scope}."),
                None => format!("Token {id} is revoked."),
            })
        }))
    }
}

impl NewToken {
    fn new(clock: Clock, id: String) -> Self {
        Self {
            id,
            token: format!("{OWN_TOKEN_PREFIX}{}", clock.random_hex(TEXT_BYTES)),
            expires: None,
        }
    }
}

/// Finds a token by its id or by its text: whoever finds a leaked token may have nothing else.
fn known(stored: &Stored<Tokens>, sent: &str) -> Result<Token> {
    let sent = sent.trim().to_ascii_lowercase();
    for tokens in stored.load_each()? {
        let by_text = || tokens.by_text(&sent, 0).map(|(token, _)| token);
        if let Some(token) = tokens.by_id(&sent).or_else(by_text) {
            return Ok(token.clone());
        }
    }
    Err(Code::NotFound
        .because("This workspace has no such token. `cordon token list` shows the ids."))
}

/// Gives the id of the token that `sent` names, and fails if that is revoked or expired.
fn active(stored: &Stored<Tokens>, clock: Clock, sent: &str) -> Result<String> {
    let token = known(stored, sent)?;
    if token.state(clock.now()) != TokenState::Active {
        return Err(Code::Stale.because("That token is revoked or expired. Create a new one."));
    }
    Ok(token.id)
}

async fn change(
    stored: &Stored<'_, Tokens>,
    cleared: &Cleared<'_>,
    id: &str,
    change: impl Fn(&mut Token),
) -> Result<()> {
    let in_root = |Tokens { tokens }: &mut Tokens| {
        if let Some(token) = tokens.iter_mut().find(|token| token.id == id) {
            change(token);
        }
    };
    stored.update_each(cleared, in_root).await
}

fn scope_named(name: &str) -> Result<TokenScope> {
    let mut scopes =
        [TokenScope::Write, TokenScope::Network, TokenScope::Memory, TokenScope::Run].into_iter();
    scopes.find(|scope| scope.to_string().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        Code::InvalidArguments.because(format!(
            "{} is not a token's scope. Name one of: write, network, memory, run.",
            quoted(name)
        ))
    })
}

/// The time at which a span from now ends. A bare number is seconds.
fn after(clock: Clock, sent: &str) -> Result<u64> {
    let span = sent.trim().to_ascii_lowercase();
    let span = if span.ends_with(|last: char| last.is_ascii_digit()) { span + "s" } else { span };
    let duration =
        span.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let end = duration.ok().and_then(|duration| u64::try_from(duration.as_millis()).ok());
    end.map(|milliseconds| clock.now() + milliseconds).ok_or_else(|| {
        Code::InvalidArguments.because(format!(
            "{} is not a length of time. Write one such as 90s, 15m, 12h or 30d.",
            quoted(sent)
        ))
    })
}

impl Output for NewToken {
    fn text(&self, _: &Fence) -> String {
        let until =
            self.expires.as_ref().map_or(String::new(), |time| format!(", good until {time}"));
        format!("This is token {}{until}. Copy it now: Cordon keeps only its hash.\n", self.id)
    }
}

impl Output for TokensResult {
    fn text(&self, _: &Fence) -> String {
        let line = |ListedToken { id, name, state, scopes, created, expires }: &ListedToken| {
            let scopes = scopes.iter().map(TokenScope::to_string).collect::<Vec<_>>().join(",");
            let state = format!("{state:?}").to_lowercase();
            let until = expires.as_deref().unwrap_or("revoked");
            let name = on_one_line(name);
            let line = format!("{id}  {state:7}  {scopes:25}  {created} until {until}  {name}");
            format!("{}\n", line.trim_end())
        };
        if self.tokens.is_empty() {
            "There are no tokens.\n".to_owned()
        } else {
            self.tokens.iter().map(line).collect()
        }
    }
}
