//! The user's side of tokens. A token is kept with each of the roots that it was made for.

use jiff::{Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, NoArgs};
use crate::error::{Code, Result, on_one_line, quoted};
use crate::guard::fence::Fence;
use crate::host::random_hex;
use crate::store::timestamp;
use crate::store::tokens::{Text, Token, TokenState, Tokens};
use crate::text::mask::OWN_TOKEN_PREFIX;
use crate::tools::{Capability, Context, Output, Plan, Tool};

pub struct TokenCreate;
pub struct TokenList;
pub struct TokenRotate;
pub struct TokenGrant;
pub struct TokenRevoke;

#[derive(Deserialize, JsonSchema)]
pub struct CreateArgs {
    name: Option<String>,
    /// How long it lasts, such as `30d`. The default is until it is revoked.
    expires: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RotateArgs {
    id: String,
    /// How long the old text goes on working. The default is `1h`.
    grace: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ScopeArgs {
    id: String,
    /// `write`, `network` or `memory`.
    scope: Option<String>,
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
    scopes: Vec<Capability>,
    created: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<String>,
}

impl Tool for TokenCreate {
    const NAME: &str = "token_create";
    const TITLE: &str = "Create a token";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = CreateArgs;
    type Output = NewToken;

    async fn plan(context: &Context<'_>, CreateArgs { name, expires }: CreateArgs) -> Result<Plan<NewToken>> {
        let host = &*context.shared.host;
        let new = NewToken::new(context, random_hex(host, 4));
        let token = Token {
            id: new.id.clone(),
            name: name.unwrap_or_default(),
            created: host.now(),
            expires: expires.map(|span| after(context, &span)).transpose()?,
            is_revoked: false,
            scopes: vec![Capability::Read],
            texts: vec![Text::new(&new.token)],
        };
        in_each_root(context, |tokens| tokens.push(token.clone()))?;
        Ok(Plan::answer(NewToken { expires: token.expires.map(timestamp), ..new }))
    }
}

impl Tool for TokenList {
    const NAME: &str = "token_list";
    const TITLE: &str = "List the tokens";
    const NEEDS: &[Capability] = &[];

    type Args = NoArgs;
    type Output = TokensResult;

    async fn plan(context: &Context<'_>, _: NoArgs) -> Result<Plan<TokensResult>> {
        let Tokens { tokens } = context.shared.store().load(Some(context.workspace.root_named(None)))?;
        let listed = |token: Token| ListedToken {
            state: token.state(context.shared.host.now()),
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
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = RotateArgs;
    type Output = NewToken;

    async fn plan(context: &Context<'_>, RotateArgs { id, grace }: RotateArgs) -> Result<Plan<NewToken>> {
        let (end, new) =
            (after(context, grace.as_deref().unwrap_or("1h"))?, NewToken::new(context, active(context, &id)?));
        change(context, &new.id, |token| {
            token.texts.iter_mut().for_each(|text| text.until = Some(text.until.map_or(end, |until| until.min(end))));
            token.texts.push(Text::new(&new.token));
        })?;
        Ok(Plan::answer(new))
    }
}

impl Tool for TokenGrant {
    const NAME: &str = "token_grant";
    const TITLE: &str = "Add one scope to a token";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = ScopeArgs;
    type Output = Done;

    async fn plan(context: &Context<'_>, ScopeArgs { id, scope }: ScopeArgs) -> Result<Plan<Done>> {
        let (scope, id) = (scope_named(&scope.unwrap_or_default())?, active(context, &id)?);
        change(context, &id, |token| token.scopes.extend((!token.scopes.contains(&scope)).then_some(scope)))?;
        Ok(Done::saying(format!("Token {id} has the scope {scope}.")))
    }
}

impl Tool for TokenRevoke {
    const NAME: &str = "token_revoke";
    const TITLE: &str = "Revoke a token, or one of its scopes";
    const NEEDS: &[Capability] = &[Capability::Write];

    type Args = ScopeArgs;
    type Output = Done;

    async fn plan(context: &Context<'_>, ScopeArgs { id, scope }: ScopeArgs) -> Result<Plan<Done>> {
        let (scope, id) = (scope.as_deref().map(scope_named).transpose()?, known(context, &id)?.id);
        change(context, &id, |token| match scope {
            Some(scope) => token.scopes.retain(|other| *other != scope),
            None => token.is_revoked = true,
        })?;
        let state = scope.map_or("is revoked".to_owned(), |scope| format!("no longer has the scope {scope}"));
        Ok(Done::saying(format!("Token {id} {state}.")))
    }
}

impl NewToken {
    fn new(context: &Context, id: String) -> Self {
        Self { id, token: format!("{OWN_TOKEN_PREFIX}{}", random_hex(&*context.shared.host, 32)), expires: None }
    }
}

/// By its id, or by its text: whoever finds a leaked token may have nothing else.
fn known(context: &Context, sent: &str) -> Result<Token> {
    let (store, sent) = (context.shared.store(), sent.trim().to_ascii_lowercase());
    for root in context.workspace.roots().own() {
        let tokens: Tokens = store.load(Some(root.real.as_str()))?;
        if let Some(token) = tokens.by_id(&sent).or_else(|| Some(tokens.by_text(&sent, 0)?.0)) {
            return Ok(token.clone());
        }
    }
    Err(Code::NotFound.because("This workspace has no such token. `cordon token list` shows the ids."))
}

fn active(context: &Context, sent: &str) -> Result<String> {
    let token =
        Some(known(context, sent)?).filter(|token| token.state(context.shared.host.now()) == TokenState::Active);
    token
        .map(|token| token.id)
        .ok_or_else(|| Code::Stale.because("That token is revoked or expired. Create a new one."))
}

fn change(context: &Context, id: &str, change: impl Fn(&mut Token)) -> Result<()> {
    in_each_root(context, |tokens| tokens.iter_mut().filter(|token| token.id == id).for_each(&change))
}

fn in_each_root(context: &Context, change: impl Fn(&mut Vec<Token>)) -> Result<()> {
    let store = context.shared.store();
    let lock = store.lock()?;
    context.workspace.roots().own().iter().try_for_each(|root| {
        lock.update(Some(root.real.as_str()), |Tokens { tokens }| {
            change(tokens);
            Ok(())
        })
    })
}

fn scope_named(name: &str) -> Result<Capability> {
    let mut scopes = [Capability::Write, Capability::Network, Capability::Memory].into_iter();
    scopes.find(|scope| scope.to_string().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        Code::InvalidArguments
            .because(format!("{} is not a token's scope. Name one of: write, network, memory.", quoted(name)))
    })
}

/// The time at which a span from now ends. A bare number is seconds.
fn after(context: &Context, sent: &str) -> Result<u64> {
    let span = sent.trim().to_ascii_lowercase();
    let span = if span.ends_with(|last: char| last.is_ascii_digit()) { span + "s" } else { span };
    let duration = span.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let end = duration.ok().and_then(|duration| u64::try_from(duration.as_millis()).ok());
    end.map(|milliseconds| context.shared.host.now() + milliseconds).ok_or_else(|| {
        Code::InvalidArguments
            .because(format!("{} is not a length of time. Write one such as 90s, 15m, 12h or 30d.", quoted(sent)))
    })
}

impl Output for NewToken {
    fn text(&self, _: &Fence) -> String {
        let until = self.expires.as_ref().map_or(String::new(), |time| format!(", good until {time}"));
        format!("This is token {}{until}. Copy it now: Cordon keeps only its hash.\n", self.id)
    }
}

impl Output for TokensResult {
    fn text(&self, _: &Fence) -> String {
        let line = |ListedToken { id, name, state, scopes, created, expires }: &ListedToken| {
            let scopes = scopes.iter().map(Capability::to_string).collect::<Vec<_>>().join(",");
            let (state, until) = (format!("{state:?}").to_lowercase(), expires.as_deref().unwrap_or("revoked"));
            format!("{id}  {state:7}  {scopes:25}  {created} until {until}  {}", on_one_line(name))
                .trim_end()
                .to_owned()
                + "\n"
        };
        if self.tokens.is_empty() {
            "There are no tokens.\n".to_owned()
        } else {
            self.tokens.iter().map(line).collect()
        }
    }
}
