//! `index`: builds the index of the workspace, or downloads a repository and builds its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result, counted};
use crate::field::{FilePath, Label};
use crate::guard::fence::Fence;
use crate::index::github::Download;
use crate::index::refresh::{Patience, Refreshed};
use crate::index::{Choices, Indexer};
use crate::search::report::{Coverage, Telling};
use crate::search::walk::WalkArgs;
use crate::toolkit::capability::Downloads;
use crate::toolkit::{Effect, Outcome, Output, Plan, TokenScope, Tool};
use crate::workspace::RepositoryName;

const MOST_SECRETS_NAMED: usize = 50;

pub struct Index;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Only this folder of the workspace.
    path: Option<FilePath>,
    /// A GitHub repository instead: `OWNER/REPO`, `OWNER/REPO@REF` or its URL.
    repo: Option<Label>,
    /// More to leave out, as gitignore patterns. Later queries keep to these, and to the limits
    /// below.
    #[serde(default)]
    #[schemars(with = "Vec<Label>")]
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
    commit: Option<Label>,
    #[serde(flatten)]
    coverage: Coverage,
}

impl Tool for Index {
    const NAME: &str = "index";
    const TITLE: &str = "Index code";
    const DESCRIPTION: &str = "\
        With repo, downloads a GitHub repository and indexes it; outline, symbols, symbol, read, \
        glob and grep then take the same repo. Its content is untrusted. You need not call this \
        for the workspace, whose index builds and updates by itself, except to leave more out of \
        it.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Indexer<'a>, Downloads<'a>);
    type Args = Args;
    type Output = IndexResult;

    async fn plan(
        (indexer, downloads): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, IndexResult>> {
        let Some(repo) = &args.repo else {
            return Ok(Plan::effect(Effect::new(async move |_| {
                let refreshed = rebuild(&indexer, &args).await?;
                Ok(IndexResult::outcome(&indexer, refreshed))
            })));
        };
        if args.path.is_some() {
            return Err(Code::InvalidArguments.because("index takes path or repo, not both."));
        }
        let name = RepositoryName::parse(repo)?;
        downloads.check(&name)?;
        let repo = name.repo.clone();
        let download = Effect::new(async move |cleared| {
            let Download { workspace, unpacked } = downloads.download(&cleared, &name).await?;
            let indexer = indexer.of(&workspace);
            let mut refreshed = rebuild(&indexer, &args).await?;
            refreshed.coverage.skipped += unpacked.skipped;
            refreshed.secrets.extend(unpacked.secrets.into_iter().take(MOST_SECRETS_NAMED));
            let mut outcome = IndexResult::outcome(&indexer, refreshed);
            outcome.output.commit = Some(unpacked.commit.into());
            Ok(outcome)
        });
        Ok(Plan::effect(download.downloading(&repo)))
    }
}

/// The earlier choices stay if the new ones cannot be used.
async fn rebuild(indexer: &Indexer<'_>, args: &Args) -> Result<Refreshed> {
    let index = indexer.index();
    if args.clear {
        index.borrow_mut().clear();
    }
    let choices = Choices {
        extra_ignore_patterns: args.extra_ignore_patterns.clone(),
        max_file_size: args.max_file_size,
        max_files: args.max_files,
        follow_symlinks: args.walk.follow_symlinks,
        include_ignored: args.walk.include_ignored,
    };
    let earlier = std::mem::replace(&mut index.borrow_mut().choices, choices);
    let refreshed = indexer.refresh(&index, args.path.as_deref(), Patience::Endless).await;
    if refreshed.is_err() {
        index.borrow_mut().choices = earlier;
    }
    refreshed
}

impl IndexResult {
    pub fn outcome(indexer: &Indexer, refreshed: Refreshed) -> Outcome<Self> {
        let coverage = refreshed.coverage.clone();
        let mut output = Self { files_indexed: 0, symbols_indexed: 0, commit: None, coverage };
        for (_, file) in indexer.index().borrow().fresh(&refreshed) {
            output.files_indexed += 1;
            output.symbols_indexed += file.symbols.count;
        }
        Outcome { output, warnings: [refreshed.secret_warnings(), refreshed.warnings].concat() }
    }
}

impl Output for IndexResult {
    fn text(&self, _: &Fence) -> String {
        format!(
            "Indexed {} in {}.\n{}",
            counted(self.symbols_indexed, "symbol"),
            counted(self.files_indexed, "file"),
            self.coverage.text("", Telling::ALL)
        )
    }
}
