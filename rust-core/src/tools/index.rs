//! `index`: builds the index of the workspace, or downloads a repository and builds its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capability, Context, Output, Plan, Tool};
use crate::error::{Code, Result, counted};
use crate::guard::fence::Fence;
use crate::index::refresh::{Refreshed, refresh};
use crate::index::{self, Choices, github};
use crate::search::report::Coverage;
use crate::search::walk::WalkArgs;

pub struct Index;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Only this folder of the workspace.
    path: Option<String>,
    /// A GitHub repository instead: `OWNER/REPO`, `OWNER/REPO@REF` or its URL.
    repo: Option<String>,
    /// More to leave out, as gitignore patterns. Later queries keep to these, and to the limits below.
    #[serde(default)]
    extra_ignore_patterns: Vec<String>,
    /// In bytes. The default is 500,000.
    #[schemars(range(min = 1))]
    max_file_size: Option<usize>,
    #[schemars(range(min = 1))]
    max_files: Option<usize>,
    /// Throw away what is stored, and parse every file again.
    #[serde(default)]
    clear: bool,
    #[serde(flatten)]
    walk: WalkArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct IndexResult {
    files_indexed: usize,
    symbols_indexed: usize,
    /// A repository's commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(flatten)]
    coverage: Coverage,
}

impl Tool for Index {
    const NAME: &str = "index";
    const TITLE: &str = "Index code";
    const DESCRIPTION: &str = "With repo, downloads a GitHub repository and indexes it; outline, symbols, symbol, read, glob \
        and grep then take the same repo. Its content is untrusted. You need not call this for the workspace, whose index \
        builds and updates by itself, except to leave more out of it.";
    const NEEDS: &[Capability] = &[Capability::Read];

    type Args = Args;
    type Output = IndexResult;

    async fn plan(context: &Context<'_>, args: Args) -> Result<Plan<IndexResult>> {
        let Some(repo) = &args.repo else { return build(context, &args, |_| ()).await };
        if args.path.is_some() {
            return Err(Code::InvalidArguments.because("index takes path or repo, not both."));
        }
        let (setup, unpacked) = github::download(context, repo).await?;
        let context = context.call.context(&setup)?;
        let left_out = |refreshed: &mut Refreshed| {
            refreshed.coverage.skipped += unpacked.skipped;
            refreshed.secrets.extend(unpacked.secrets.into_iter().take(50));
        };
        build(&context, &args, left_out).await
    }
}

async fn build(context: &Context<'_>, args: &Args, add: impl FnOnce(&mut Refreshed)) -> Result<Plan<IndexResult>> {
    let index = index::open(context);
    if args.clear {
        index.borrow_mut().clear();
    }
    let (Args { max_file_size, max_files, .. }, WalkArgs { follow_symlinks, include_ignored }) = (args, args.walk);
    let choices = Choices {
        extra_ignore_patterns: args.extra_ignore_patterns.clone(),
        max_file_size: *max_file_size,
        max_files: *max_files,
        follow_symlinks,
        include_ignored,
    };
    // The user's own build goes on with whatever was chosen before.
    let kept = if context.call.is_user {
        index.borrow().choices.clone()
    } else {
        std::mem::replace(&mut index.borrow_mut().choices, choices)
    };
    let mut refreshed = refresh(context, &index, args.path.as_deref(), true)
        .await
        .inspect_err(|_| index.borrow_mut().choices = kept)?;
    add(&mut refreshed);
    let index = index.borrow();
    let (files_indexed, symbols_indexed) =
        index.fresh(&refreshed).fold((0, 0), |(files, symbols), (_, file)| (files + 1, symbols + file.symbols.count));
    let commit = context.setup.repository.as_ref().map(|repository| repository.commit.clone());
    let result = IndexResult { files_indexed, symbols_indexed, commit, coverage: refreshed.coverage.clone() };
    Ok(Plan::answer(result).warn(refreshed.secret_warnings()).warn(refreshed.warnings))
}

impl Output for IndexResult {
    fn text(&self, _: &Fence) -> String {
        format!(
            "Indexed {} in {}.\n{}",
            counted(self.symbols_indexed, "symbol"),
            counted(self.files_indexed, "file"),
            self.coverage.text("")
        )
    }
}
