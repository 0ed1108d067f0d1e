//! The visitor that refreshes an index: which files belong in it, and what their parsing gave.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use super::jobs::{ParseJob, Parsed, ParsedFiles, UNPROVEN};
use super::proof::Grounds;
use super::{Choices, Index, Indexed, languages, packages};
use crate::error::Result;
use crate::search::filter::PathPattern;
use crate::search::report::Coverage;
use crate::search::visitor::{Entry, Visit, Visitor};
use crate::text::kind;
use crate::workspace::listing::{Listing, Role};
use crate::workspace::{Batch, Workspace, joined};

/// Programming languages for which there is no grammar.
#[rustfmt::skip]
const UNPARSED: &[&str] = &[
    "clj", "dart", "erl", "ex", "exs", "fs", "groovy", "hs", "jl", "kt", "kts", "lua", "m", "ml",
    "nim", "pl", "proto", "ps1", "r", "scala", "sh", "sql", "svelte", "swift", "vb", "vue", "zig",
];
const GENERATED_ENDS: &[&str] = &[
    ".min.js",
    ".min.mjs",
    ".bundle.js",
    ".pb.go",
    ".pb.cc",
    ".pb.h",
    "_pb2.py",
    ".g.cs",
    ".designer.cs",
    ".pnp.cjs",
];
pub const MOST_SECRETS_NAMED: usize = 50;

pub(super) struct Refresher<'a> {
    index: &'a RefCell<Index>,
    round: u64,
    unwanted: Vec<PathPattern>,
    include_ignored: bool,
    max_bytes: usize,
    pub files_left: usize,
    /// How many files each job that is still out has.
    batches: VecDeque<usize>,
    pub secrets: Vec<String>,
    /// How many files there are in each language without a grammar, by extension.
    pub unparsed: BTreeMap<&'static str, usize>,
    /// The roots, and the folders that have a manifest.
    tops: HashSet<String>,
    /// The folder whose listing comes next, if its name is that of a build's output.
    doubtful: Option<String>,
    /// The last of those that proved to be one. Both are spelled as in results, with a slash.
    output: Option<String>,
    git_indexes: BTreeSet<String>,
    /// What has to keep its stamp. `None` if stamps cannot prove anything, because links are
    /// involved.
    pub grounds: Option<Grounds>,
}

impl<'a> Refresher<'a> {
    pub fn new(
        workspace: &Workspace,
        index: &'a RefCell<Index>,
        round: u64,
        choices: &Choices,
    ) -> Result<Self> {
        let limits = workspace.settings();
        let most_files = match workspace.repository() {
            Some(_) => limits.index_repo_files,
            None => limits.index_workspace_files,
        };
        let pattern = |sent: &String| PathPattern::new(sent, false, false, limits);
        Ok(Self {
            index,
            round,
            unwanted: choices.extra_ignore_patterns.iter().map(pattern).collect::<Result<_>>()?,
            include_ignored: choices.include_ignored,
            max_bytes: choices
                .max_file_size
                .unwrap_or(limits.index_file_bytes)
                .min(limits.max_file_bytes),
            files_left: choices.max_files.unwrap_or(most_files).min(most_files),
            batches: VecDeque::new(),
            secrets: vec![],
            unparsed: BTreeMap::new(),
            tops: workspace.roots().real_paths().into_iter().map(str::to_owned).collect(),
            doubtful: None,
            output: None,
            git_indexes: BTreeSet::new(),
            grounds: None,
        })
    }

    fn is_own_package(&self, folder: &Listing) -> bool {
        let (mut parent, name) = folder.real.rsplit_once('/').unwrap_or_default();
        let mut above = vec![];
        while !self.tops.contains(parent)
            && let Some((next, passed)) = parent.rsplit_once('/')
        {
            above.insert(0, passed);
            parent = next;
        }
        packages::is_own_package(folder, name, &above)
    }

    fn note_unparsed(&mut self, name: &str) {
        let extension = kind::extension(name);
        if let Some(known) = UNPARSED.iter().find(|known| **known == extension) {
            *self.unparsed.entry(known).or_default() += 1;
        }
    }
}

impl Visitor for Refresher<'_> {
    type Job = ParseJob;
    const BATCH: usize = 64;

    fn enter(&mut self, listing: &Listing, coverage: &mut Coverage) {
        if let Some(folder) = self.doubtful.take()
            && !self.is_own_package(listing)
        {
            self.output = Some(folder);
            coverage.skipped.ignored += 1;
        }
        if packages::has_manifest(listing) {
            self.tops.insert(listing.real.clone());
        }
        if listing.is_unreadable || listing.has_linked_rules {
            self.grounds = None;
        }
        let Some(Grounds { others, .. }) = &mut self.grounds else { return };
        others.extend(listing.rule_files.iter().map(|name| joined(&listing.real, name)));
        others.push(listing.real.clone());
        others
            .extend(listing.git_index.clone().filter(|path| self.git_indexes.insert(path.clone())));
    }

    fn visit(&mut self, entry: &Entry, coverage: &mut Coverage) -> Visit {
        let name = entry.name;
        let is_folder = entry.role == Role::Folder;
        self.doubtful = None;
        if self.output.as_ref().is_some_and(|folder| entry.shown.starts_with(folder)) {
            return Visit::Pass;
        }
        if entry.role == Role::Secret {
            coverage.skipped.secret += 1;
            if self.secrets.len() < MOST_SECRETS_NAMED {
                self.secrets.push(entry.shown.to_owned());
            }
            return Visit::Pass;
        }
        if !is_folder && (entry.role != Role::File || languages::of(name).is_none()) {
            coverage.skipped.binary += usize::from(kind::has_binary_extension(name));
            self.note_unparsed(name);
            return Visit::Pass;
        }
        let is_generated =
            !is_folder && GENERATED_ENDS.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
        let is_unwanted = |pattern: &PathPattern| {
            pattern.covers(entry.shown, is_folder) || pattern.covers(entry.below, is_folder)
        };
        if is_generated && !self.include_ignored || self.unwanted.iter().any(is_unwanted) {
            coverage.skipped.ignored += 1;
            return Visit::Pass;
        }
        if is_folder && packages::is_doubtful(name) && !self.include_ignored {
            self.doubtful = Some(format!("{}/", entry.shown));
        }
        if is_folder { Visit::Next } else { Visit::Work }
    }

    fn job(&mut self, files: Batch) -> ParseJob {
        if let Some(grounds) = &mut self.grounds {
            grounds.sources.extend(files.iter().map(|file| file.real().to_owned()));
        }
        self.batches.push_back(files.len());
        let index = self.index.borrow();
        let known = files
            .iter()
            .map(|file| index.files.get(file.shown).map_or(UNPROVEN, |known| known.stamp))
            .collect();
        ParseJob { files, known, max_bytes: self.max_bytes }
    }

    fn take(&mut self, parsed: ParsedFiles, coverage: &mut Coverage) -> Result<bool> {
        let ParsedFiles { outcomes, consulted } = parsed;
        if let Some(grounds) = &mut self.grounds {
            grounds.others.extend(consulted);
        }
        let mut index = self.index.borrow_mut();
        let is_whole = self.batches.pop_front() == Some(outcomes.len());
        for (shown, outcome) in outcomes {
            match outcome {
                Parsed::Unchanged | Parsed::Symbols(..) if self.files_left == 0 => {
                    return Ok(false);
                }
                Parsed::Unchanged => {
                    if let Some(known) = index.files.get_mut(&shown) {
                        known.checked_in = known.checked_in.max(self.round);
                    }
                    self.files_left -= 1;
                }
                // A refresh that began later has the newer word.
                Parsed::Symbols(..)
                    if index
                        .files
                        .get(&shown)
                        .is_some_and(|known| known.checked_in > self.round) =>
                {
                    self.files_left -= 1
                }
                Parsed::Symbols(stamp, symbols) => {
                    index.files.insert(shown, Indexed { stamp, symbols, checked_in: self.round });
                    self.files_left -= 1;
                    index.freshness.unsaved += 1;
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
