//! A GitHub repository as a read-only workspace of its own, from one archive at one commit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::archive::{self, Unpacked};
use crate::error::{Code, Error, Result, quoted};
use crate::guard::approval::{ApprovalRequest, Choice, Offer};
use crate::guard::grants::Grant;
use crate::guard::rates::Meter;
use crate::host::random_hex;
use crate::session::{Answer, Setup, Shared, Step};
use crate::tools::Context;
use crate::web::fetch::{self, HttpResponse, Private};

const MOST_REDIRECTS: usize = 5;

/// `OWNER/REPO` in lower case, which is how GitHub tells repositories apart, and the ref if one is named.
pub struct Name {
    pub repo: String,
    reference: Option<String>,
}

/// What is stored of a repository beside its files.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Repository {
    version: u32,
    pub repo: String,
    pub reference: Option<String>,
    pub commit: String,
    /// The folder of its files, in the folder of indexes.
    pub files: String,
}

impl Name {
    pub fn parse(sent: &str) -> Result<Self> {
        let text = sent.trim().trim_end_matches('/');
        let in_url =
            ["https://github.com/", "http://github.com/", "https://www.github.com/", "github.com/", "git@github.com:"]
                .iter()
                .find_map(|start| text.strip_prefix(start));
        let split = in_url.and_then(|path| path.split_once("/tree/").or(path.split_once("/commit/")));
        let (repo, reference) = split
            .or(in_url.unwrap_or(text).split_once('@'))
            .map_or((in_url.unwrap_or(text), None), |(repo, reference)| (repo, Some(reference)));
        let is_made_of = |text: &str, marks: &str| {
            (1..=200).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        let is_name =
            |text: &str, marks| is_made_of(text, marks) && text.len() <= 100 && !text.chars().all(|c| c == '.');
        let repo = repo.strip_suffix(".git").unwrap_or(repo);
        let is_valid = repo.split_once('/').is_some_and(|(owner, name)| is_name(owner, "-_") && is_name(name, "-_."))
            && reference.is_none_or(|reference| {
                is_made_of(reference, "-_./+@")
                    && reference.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
            });
        let invalid = || {
            Code::InvalidArguments.because(format!(
                "{} is not a GitHub repository. Send OWNER/REPO, OWNER/REPO@REF or its URL.",
                quoted(sent)
            ))
        };
        is_valid
            .then(|| Self { repo: repo.to_ascii_lowercase(), reference: reference.map(str::to_owned) })
            .ok_or_else(invalid)
    }

    /// Neither part can hold an `@`, so no two repositories share a folder.
    pub fn folder(&self) -> String {
        format!("repositories/{}@github", self.repo.replace('/', "@"))
    }
}

pub fn stored(shared: &Shared, folder: &str) -> Option<Repository> {
    let repository: Repository =
        serde_json::from_slice(&shared.store().read_index(&format!("{folder}/repository.json")).ok()?).ok()?;
    let own = repository.files.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
    (repository.version == 1
        && own.is_some_and(|name| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_hexdigit())))
    .then_some(repository)
}

/// The setup in which tools read a repository that has been indexed.
pub fn open(shared: &Shared, setup: &Setup, sent: &str) -> Result<Setup> {
    let name = Name::parse(sent)?;
    let is_asked = |stored: &Repository| {
        name.reference.as_ref().is_none_or(|asked| stored.reference.as_ref() == Some(asked) || *asked == stored.commit)
    };
    let missing =
        || Code::NotFound.because(format!("{} has not been indexed. Call index with this repo first.", quoted(sent)));
    setup
        .for_repository(shared, stored(shared, &name.folder()).filter(is_asked).ok_or_else(missing)?)
        .map_err(|_| missing())
}

/// Takes the place of an earlier download only once it is whole.
pub async fn download(context: &Context<'_>, sent: &str) -> Result<(Setup, Unpacked)> {
    let (name, shared, store) = (Name::parse(sent)?, context.shared, context.shared.store());
    context.call.check_outbound(name.reference.as_deref().unwrap_or_default(), None)?;
    permit(context, &name.repo).await?;
    context.call.meter(Meter::Fetches, context.settings)?;
    let archive = get_archive(context, &name).await?;
    let (folder, files) = (name.folder(), format!("{}/{}", name.folder(), random_hex(&*shared.host, 6)));
    let mut repository = Repository {
        version: 1,
        repo: name.repo,
        reference: name.reference,
        commit: String::new(),
        files: files.clone(),
    };
    store.make_index_folder(&files)?;
    let unpacked = archive::unpack(
        &store,
        &context.setup.for_repository(shared, repository.clone())?.workspace,
        &archive,
        &|| shared.host.cancelled(),
    );
    let unpacked = unpacked.inspect_err(|_| store.remove_index(&files))?;
    repository.commit.clone_from(&unpacked.commit);
    let earlier = stored(shared, &folder);
    store.write_index(&format!("{folder}/repository.json"), [serde_json::json!(repository).to_string()])?;
    for name in earlier
        .into_iter()
        .flat_map(|earlier| super::stored::files_of(&earlier.files).into_iter().chain([earlier.files]))
    {
        shared.indexes.borrow_mut().remove(&name);
        store.remove_index(&name);
    }
    Ok((context.setup.for_repository(shared, repository)?, unpacked))
}

async fn permit(context: &Context<'_>, repo: &str) -> Result<()> {
    context.call.check_scopes(context.setup, &[crate::tools::Capability::Network])?;
    let is_granted = || context.setup.standing.downloads(&context.session.given.borrow(), repo);
    if is_granted() {
        return Ok(());
    }
    if !context.call.can_ask() {
        let next = format!("The user can grant it with `--allow github:{repo}`");
        return Err(Code::ApprovalRequired
            .because(format!("Downloading {repo} needs approval, and there is nobody to ask here. {next}.")));
    }
    let offer = Offer::new(Choice::Session, "Allow for This Session", vec![Grant::Github(repo.to_owned())]);
    context
        .call
        .approve(ApprovalRequest::to(format!("download and index the GitHub repository {repo}"), offer), is_granted)
        .await
}

/// The token goes to the API's own origin, and never after a redirect to another.
async fn get_archive(context: &Context<'_>, Name { repo, reference }: &Name) -> Result<Vec<u8>> {
    let (limits, host) = (context.settings, &*context.shared.host);
    let reference = reference.as_ref().map_or(String::new(), |reference| format!("/{reference}"));
    let api =
        fetch::parse(&format!("{}/repos/{repo}/tarball{reference}", limits.github_api_url.trim_end_matches('/')))?;
    let token = if let Answer::Token { token } = context.door.ask(host, |ticket| Step::GithubToken { ticket }).await {
        token
    } else {
        None
    };
    let mut url: Url = api.clone();
    for _ in 0..=MOST_REDIRECTS {
        let mut headers = vec![["accept", "application/vnd.github+json"].map(str::to_owned)];
        headers.extend(
            token
                .iter()
                .filter(|_| url.origin() == api.origin())
                .map(|token| ["authorization".to_owned(), format!("Bearer {token}")]),
        );
        // The user has named the API's host, which may well be on their own network.
        let (own, other) = (api.host_str().unwrap_or_default(), url.host_str().unwrap_or_default());
        let private =
            if other == own || other.ends_with(&format!(".{own}")) { Private::Allowed } else { Private::ByGrant };
        let most = (usize::try_from(limits.repo_bytes).unwrap_or(usize::MAX), "limits.repoBytes");
        let response =
            fetch::get(context, &url, private, headers, most, limits.fetch_seconds.saturating_mul(10_000)).await?;
        match response.redirect(&url)? {
            Some(next) if next.scheme() == "https" || api.scheme() == "http" => url = next,
            None if response.status == 200 => return Ok(response.bytes),
            _ => return Err(refusal(&response, repo, token.is_some(), host.now())),
        }
    }
    Err(Code::Network.because("GitHub keeps redirecting. Try again later."))
}

fn refusal(response: &HttpResponse, repo: &str, has_token: bool, now: u64) -> Error {
    let number = |name| response.header(name).and_then(|value| value.parse::<u64>().ok());
    let until_reset = number("x-ratelimit-reset")
        .filter(|_| number("x-ratelimit-remaining") == Some(0))
        .map(|reset| reset.saturating_mul(1000).saturating_sub(now));
    let sign_in = if has_token {
        ""
    } else {
        " The user can give Cordon their GitHub sign-in in VS Code's Accounts menu, or set GITHUB_TOKEN."
    };
    let wait = number("retry-after").map(|seconds| seconds.saturating_mul(1000)).or(until_reset);
    // A secondary limit may only show in the message.
    let is_limited = wait.is_some() || memchr::memmem::find(&response.bytes, b"rate limit").is_some();
    match response.status {
        status if status == 429 || status == 403 && is_limited => {
            let wait = wait.unwrap_or(60_000).clamp(1000, 86_400_000);
            Code::RateLimited
                .because(format!("GitHub's rate limit is used up for {} s.{sign_in}", wait / 1000))
                .with(|details| details.retry_after_ms = Some(wait as u32))
        }
        300 => Code::InvalidArguments
            .because(format!("{repo} has a tag and a branch of that name. Send @refs/tags/NAME or @refs/heads/NAME.")),
        404 => {
            Code::NotFound.because(format!("GitHub has no repository {repo} with that ref, or it is private.{sign_in}"))
        }
        401 => Code::Network
            .because("GitHub does not accept the token. Ask the user to sign in again, or to renew GITHUB_TOKEN."),
        status => Code::Network.because(format!("GitHub answered with status {status}. Try again later.{sign_in}")),
    }
}
