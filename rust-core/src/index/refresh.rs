//! Brings an index up to date before it answers. If every folder, rule file and source file has the stamp that it had
//! at the last walk, that proves it fresh. Otherwise the tree is walked, and the files whose stamp differs are parsed.

use std::cell::RefCell;

use super::jobs::{ParseJob, Parsed, Stamp, UNPROVEN};
use super::{Choices, Index, Indexed, languages};
use crate::error::{Result, quoted};
use crate::search::batch::Batch;
use crate::search::filter::PathPattern;
use crate::search::report::Coverage;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::search::walk::{self, Walk, WalkArgs};
use crate::tools::Context;
use crate::work::{Crew, Job};
use crate::workspace::listing::{Listing, Role};

const SKIPPED_FOLDERS: &[&str] = &["vendor", "build", "dist", "target"];
const GENERATED_ENDS: &[&str] =
    &[".min.js", ".min.mjs", ".bundle.js", ".pb.go", ".pb.cc", ".pb.h", "_pb2.py", ".g.cs", ".designer.cs", ".pnp.cjs"];
const MOST_SECRETS_NAMED: usize = 50;

#[derive(Default)]
pub struct Freshness {
    /// Counts the refreshes.
    round: u64,
    pub(super) proof: Option<Proof>,
    /// How many files have been parsed since the index was stored, and whether any has left it.
    unsaved: usize,
    has_lost_files: bool,
    /// How many files the refresh that is under way has got through.
    pub progress: usize,
}

#[derive(Clone)]
pub(super) struct Proof {
    /// The rules, the index's choices and the unsaved documents.
    conditions: (String, Choices, Vec<(String, u32)>),
    /// For each job its paths, and their stamps.
    parts: std::rc::Rc<Vec<(String, Vec<Stamp>)>>,
    outcome: Refreshed,
}

#[derive(Clone)]
pub struct Refreshed {
    /// An answer may only use the files that were checked in this round or a later one.
    pub round: u64,
    pub coverage: Coverage,
    pub warnings: Vec<String>,
    /// The secret files that were left out.
    pub secrets: Vec<String>,
}

struct Refresher<'a> {
    index: &'a RefCell<Index>,
    round: u64,
    unwanted: Vec<PathPattern>,
    include_ignored: bool,
    max_bytes: usize,
    files_left: usize,
    /// How many files each job that is still out has.
    batches: std::collections::VecDeque<usize>,
    secrets: Vec<String>,
    /// What has to keep its stamp. `None` if stamps cannot prove anything, because links are involved.
    watched: Option<Vec<String>>,
}

/// With a `path`, only what is under it. `is_patient` waits for the end, however long that takes.
pub async fn refresh(
    context: &Context<'_>,
    index: &RefCell<Index>,
    path: Option<&str>,
    is_patient: bool,
) -> Result<Refreshed> {
    let (choices, limits, started) = (index.borrow().choices.clone(), context.settings, context.shared.host.now());
    let conditions = (String::clone(&context.setup.snapshot), choices.clone(), context.workspace.document_versions());
    let proof = index.borrow().freshness.proof.clone().filter(|proof| proof.conditions == conditions && path.is_none());
    if let Some(proof) = proof
        && stamps(context, proof.parts.iter().map(|(paths, _)| paths.clone()).collect(), started)
            .await?
            .iter()
            .eq(proof.parts.iter().map(|(_, known)| known))
    {
        return Ok(proof.outcome);
    }
    let round = index.borrow().freshness.round + 1;
    index.borrow_mut().freshness.round = round;
    index.borrow_mut().freshness.progress = 0;
    let most_files =
        if context.setup.repository.is_some() { limits.index_repo_files } else { limits.index_workspace_files };
    let mut refresher = Refresher {
        index,
        round,
        unwanted: choices
            .extra_ignore_patterns
            .iter()
            .map(|sent| PathPattern::new(sent, false, false, limits))
            .collect::<Result<_>>()?,
        include_ignored: choices.include_ignored,
        max_bytes: choices.max_file_size.unwrap_or(limits.index_file_bytes).min(limits.max_file_bytes),
        files_left: choices.max_files.unwrap_or(most_files).min(most_files),
        batches: Default::default(),
        secrets: vec![],
        watched: (!choices.follow_symlinks && path.is_none()).then(|| context.workspace.ignore_files_above()),
    };
    let args = WalkArgs { follow_symlinks: choices.follow_symlinks, include_ignored: choices.include_ignored };
    let walk = Walk::new(context, walk::starts(context, path)?, args, usize::MAX);
    let (coverage, mut warnings) =
        walk.run_for(if is_patient { f64::MAX } else { limits.search_seconds }, &mut refresher).await?;
    let is_late = coverage.truncated && refresher.files_left > 0;
    warnings
        .extend(is_late.then(|| {
            "The index is still being built, so this answers from a part of the files. Ask again.".to_owned()
        }));
    warnings.extend(
        (coverage.truncated && !is_late)
            .then(|| "The index has reached its limit of files (max_files), and leaves out the rest.".to_owned()),
    );
    let outcome = Refreshed { round, coverage, warnings, secrets: refresher.secrets };
    if !is_late && path.is_none() {
        let mut index = index.borrow_mut();
        let before = index.files.len();
        index.files.retain(|_, file| file.checked_in >= round);
        index.freshness.has_lost_files |= index.files.len() < before;
    }
    save(context, index, is_patient)?;
    if let Some(watched) = refresher.watched.filter(|_| !is_late) {
        let share = watched.len().div_ceil(Crew::new(context, 0).size).max(512);
        let paths: Vec<String> = watched.chunks(share).map(|paths| paths.join("\0") + "\0").collect();
        // Stamped as of the walk's start, so that whatever changed during it is unproven.
        let known = stamps(context, paths.clone(), started).await?;
        let is_proven = known.len() == paths.len() && !known.iter().flatten().any(|stamp| *stamp == UNPROVEN);
        index.borrow_mut().freshness.proof = is_proven.then(|| Proof {
            conditions,
            parts: paths.into_iter().zip(known).collect::<Vec<_>>().into(),
            outcome: outcome.clone(),
        });
    }
    Ok(outcome)
}

impl Refreshed {
    pub fn secret_warnings(&self) -> impl Iterator<Item = String> {
        let more = self
            .coverage
            .skipped
            .secret
            .checked_sub(MOST_SECRETS_NAMED + 1)
            .map(|more| format!("{} more secret files were left out.", more + 1));
        self.secrets.iter().map(|path| format!("{} is a secret file, and was left out.", quoted(path))).chain(more)
    }
}

/// Gives fewer than it was asked for if the time runs out.
async fn stamps(context: &Context<'_>, parts: Vec<String>, now: u64) -> Result<Vec<Vec<Stamp>>> {
    let (mut crew, mut handed) = (Crew::new(context, context.shared.host.now() + 10_000), vec![]);
    parts.into_iter().try_for_each(|paths| crew.start(Job::Stamps { paths, now }).map(drop))?;
    while !crew.is_idle() {
        let Some(one) = crew.next().await? else { return Ok(vec![]) };
        handed.push(one);
    }
    handed.sort_by_key(|one| one.id);
    handed.iter().map(|one| one.output()).collect()
}

/// A stored index that lags does no harm, since each file's stamp is checked. One that holds a file which has since
/// been hidden would.
fn save(context: &Context, index: &RefCell<Index>, is_wanted: bool) -> Result<()> {
    let mut index = index.borrow_mut();
    if is_wanted || index.freshness.has_lost_files || index.freshness.unsaved * 50 > index.files.len() {
        super::stored::save(&context.shared.store(), &super::name_of(context), &index)?;
        (index.freshness.unsaved, index.freshness.has_lost_files) = (0, false);
    }
    Ok(())
}

impl Visitor for Refresher<'_> {
    type Output = Vec<(String, Parsed)>;
    const BATCH: usize = 64;

    fn enter(&mut self, listing: &Listing) {
        self.watched.take_if(|_| listing.is_unreadable || listing.has_linked_rules);
        let rule_files = listing.rule_files.iter().map(|name| crate::workspace::joined(&listing.real, name));
        self.watched.iter_mut().for_each(|watched| watched.extend(rule_files.clone().chain([listing.real.clone()])));
    }

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        let (name, is_folder) = (entry.name(), entry.role == Role::Folder);
        if entry.role == Role::Secret {
            coverage.skipped.secret += 1;
            self.secrets.extend((self.secrets.len() < MOST_SECRETS_NAMED).then(|| entry.shown.to_owned()));
            return Visit::Pass;
        }
        if !is_folder && (entry.role != Role::File || languages::of(name).is_none()) {
            coverage.skipped.binary += usize::from(crate::text::kind::has_binary_extension(name));
            return Visit::Pass;
        }
        let is_listed = if is_folder {
            SKIPPED_FOLDERS.contains(&name)
        } else {
            GENERATED_ENDS.iter().any(|end| name.to_ascii_lowercase().ends_with(end))
        };
        if is_listed && !self.include_ignored
            || self
                .unwanted
                .iter()
                .any(|pattern| pattern.covers(entry.shown, is_folder) || pattern.covers(entry.below, is_folder))
        {
            coverage.skipped.ignored += 1;
            return Visit::Pass;
        }
        if is_folder { Visit::Next } else { Visit::Work }
    }

    fn job(&mut self, files: Batch) -> Job {
        self.watched.iter_mut().for_each(|watched| watched.extend(files.iter().map(|file| file.real().to_owned())));
        self.batches.push_back(files.len());
        let index = self.index.borrow();
        let known =
            files.iter().map(|file| index.files.get(file.shown).map_or(UNPROVEN, |known| known.stamp)).collect();
        Job::Parse(ParseJob { files, known, max_bytes: self.max_bytes })
    }

    fn take(&mut self, outcomes: Self::Output, coverage: &mut Coverage) -> Result<bool> {
        let (mut index, is_whole) = (self.index.borrow_mut(), self.batches.pop_front() == Some(outcomes.len()));
        for (shown, outcome) in outcomes {
            match outcome {
                Parsed::Unchanged | Parsed::Symbols(..) if self.files_left == 0 => return Ok(false),
                Parsed::Unchanged => {
                    index.files.entry(shown).and_modify(|known| known.checked_in = known.checked_in.max(self.round));
                    self.files_left -= 1;
                }
                // A refresh that began later has the newer word.
                Parsed::Symbols(..) if index.files.get(&shown).is_some_and(|known| known.checked_in > self.round) => {
                    self.files_left -= 1
                }
                Parsed::Symbols(stamp, symbols) => {
                    index.files.insert(shown, Indexed { stamp, symbols, checked_in: self.round });
                    (self.files_left, index.freshness.unsaved) = (self.files_left - 1, index.freshness.unsaved + 1);
                }
                Parsed::Generated => coverage.skipped.ignored += 1,
                Parsed::Binary => coverage.skipped.binary += 1,
                Parsed::TooLarge => coverage.skipped.too_large += 1,
                Parsed::Unreadable => coverage.skipped.unreadable += 1,
            }
            index.freshness.progress += 1;
        }
        Ok(is_whole)
    }
}
