//! Brings an index up to date before it answers. If every folder, rule file and source file has the
//! stamp that it had at the last walk, that proves it fresh. If only sources differ, those are parsed.
//! Otherwise the tree is walked, and the files whose stamp differs are parsed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::proof::{Conditions, Grounds, Proof};
use super::refresher::{MOST_SECRETS_NAMED, Refresher};
use super::{Choices, Index, Indexer, stored};
use crate::error::{Result, quoted};
use crate::search::report::{Coverage, Telling};
use crate::search::starts;
use crate::search::walk::{Walk, WalkArgs, Walked};
use crate::workspace::Intent;
use crate::workspace::watch::TRUST_MS;

/// An index is stored again once one file in this many has been parsed since.
const FILES_TO_AN_UNSAVED: usize = 50;

#[derive(Default)]
pub struct Freshness {
    /// Counts the refreshes.
    round: u64,
    pub(super) proof: Option<Rc<Proof>>,
    /// How many files have been parsed since the index was stored.
    pub(super) unsaved: usize,
    /// Whether any has left it since then.
    has_lost_files: bool,
    /// How many files the refresh that is under way has got through.
    pub(super) progress: usize,
}

#[derive(Clone)]
pub struct Refreshed {
    /// An answer may only use the files that were checked in this round or a later one.
    pub round: u64,
    pub coverage: Coverage,
    pub warnings: Vec<String>,
    /// The secret files that were left out.
    pub secrets: Vec<String>,
    /// How many files there are in each language without a grammar, by extension.
    unparsed: BTreeMap<&'static str, usize>,
    /// Whether the time ran out before the last file.
    pub is_unfinished: bool,
}

/// How long a refresh may take.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// As long as `limits.searchSeconds`.
    OfAQuery,
    Endless,
}

impl Indexer<'_> {
    /// Brings the index up to date. With a `path`, only what is under it is refreshed.
    pub async fn refresh(
        &self,
        index: &RefCell<Index>,
        path: Option<&str>,
        patience: Patience,
    ) -> Result<Refreshed> {
        let started = self.walker.workers.now();
        let look = self.workspace().look(TRUST_MS);
        let conditions = Conditions {
            rules: self.workspace().snapshot().as_ref().to_owned(),
            choices: index.borrow().choices.clone(),
            document_versions: self.workspace().document_versions(),
        };
        let proof = index.borrow().freshness.proof.clone();
        if let Some(proof) = proof
            && path.is_none()
            && proof.conditions == conditions
            && let Some(edits) = proof.check(self.walker, look).await?
            && self.parse_again(index, &conditions.choices, &edits.paths()).await?
        {
            edits.mend_proof();
            self.save(&mut index.borrow_mut(), false)?;
            return Ok(proof.outcome.clone());
        }
        let (outcome, grounds) = self.walk(index, &conditions.choices, path, patience).await?;
        if !outcome.is_unfinished && path.is_none() {
            index.borrow_mut().drop_unchecked(outcome.round);
        }
        self.save(&mut index.borrow_mut(), patience == Patience::Endless)?;
        if let Some(grounds) = grounds
            && !outcome.is_unfinished
        {
            let proof =
                Proof::new(self.walker, grounds, (started, look), conditions, outcome.clone())
                    .await?;
            index.borrow_mut().freshness.proof = proof.map(Rc::new);
        }
        Ok(outcome)
    }

    /// Says whether each of the files at these resolved paths was in the index, and still is.
    async fn parse_again(
        &self,
        index: &RefCell<Index>,
        choices: &Choices,
        paths: &[&str],
    ) -> Result<bool> {
        if paths.is_empty() {
            return Ok(true);
        }
        let workspace = self.workspace();
        let indexed = |path: &&str| {
            let file = workspace.resolve(path, Intent::Read).ok()?;
            let is_indexed = index.borrow().files.contains_key(file.shown());
            (is_indexed && file.real().as_str() == *path).then_some(file)
        };
        let Some(files) = paths.iter().map(indexed).collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        let names: Vec<String> = files.iter().map(|file| file.shown().to_owned()).collect();
        let round = index.borrow_mut().freshness.begin_round();
        let mut refresher = Refresher::new(workspace, index, round, choices)?;
        Walk::new(self.walker, files, WalkArgs::default(), 1).run(&mut refresher).await?;
        let parsed = &index.borrow().files;
        Ok(names.iter().all(|name| parsed.get(name).is_some_and(|file| file.checked_in >= round)))
    }

    /// Parses the files that have changed. Also gives the paths that have to keep their stamps, if
    /// stamps can prove anything.
    async fn walk(
        &self,
        index: &RefCell<Index>,
        choices: &Choices,
        path: Option<&str>,
        patience: Patience,
    ) -> Result<(Refreshed, Option<Grounds>)> {
        let workspace = self.workspace();
        let round = index.borrow_mut().freshness.begin_round();
        let mut refresher = Refresher::new(workspace, index, round, choices)?;
        if !choices.follow_symlinks && path.is_none() {
            refresher.grounds =
                Some(Grounds { sources: vec![], others: workspace.rule_files_above() });
        }
        let args = WalkArgs {
            follow_symlinks: choices.follow_symlinks,
            include_ignored: choices.include_ignored,
        };
        let seconds = match patience {
            Patience::OfAQuery => workspace.settings().search_seconds,
            Patience::Endless => f64::MAX,
        };
        let walk = Walk::new(self.walker, starts::find(workspace, path)?, args, usize::MAX);
        let Walked { coverage, mut warnings } = walk.run_for(seconds, &mut refresher).await?;
        let is_unfinished = coverage.truncated && refresher.files_left > 0;
        if is_unfinished {
            warnings.push(
                "The index is still being built, so this answers from a part of the files. \
                 Ask again."
                    .to_owned(),
            );
        } else if coverage.truncated {
            warnings.push(
                "The index has reached its limit of files (max_files), and leaves out the rest."
                    .to_owned(),
            );
        }
        let Refresher { secrets, unparsed, grounds, .. } = refresher;
        Ok((Refreshed { round, coverage, warnings, secrets, unparsed, is_unfinished }, grounds))
    }

    /// A stored index that lags does no harm, since each file's stamp is checked. One that holds a
    /// file which has since been hidden would.
    fn save(&self, index: &mut Index, is_wanted: bool) -> Result<()> {
        let lags = index.freshness.unsaved * FILES_TO_AN_UNSAVED > index.files.len();
        if is_wanted || index.freshness.has_lost_files || lags {
            stored::save(self.folder, &self.name(), index)?;
            index.freshness.unsaved = 0;
            index.freshness.has_lost_files = false;
        }
        Ok(())
    }
}

impl Index {
    /// Drops the files that a whole walk did not come by.
    fn drop_unchecked(&mut self, round: u64) {
        let before = self.files.len();
        self.files.retain(|_, file| file.checked_in >= round);
        self.freshness.has_lost_files |= self.files.len() < before;
    }
}

impl Freshness {
    fn begin_round(&mut self) -> u64 {
        self.round += 1;
        self.progress = 0;
        self.round
    }
}

impl Refreshed {
    /// What could hold a definition and is not in the index, each reason with its count.
    pub fn left_out(&self) -> Vec<String> {
        let telling =
            Telling { can_follow_links: false, can_include_ignored: false, counts_binaries: false };
        let unparsed = self.unparsed.iter().map(|(end, count)| format!("{count} in *.{end}"));
        unparsed.chain(self.coverage.left_out(telling)).collect()
    }

    pub fn secret_warnings(&self) -> Vec<String> {
        let named = |path: &String| format!("{} is a secret file, and was left out.", quoted(path));
        let mut warnings: Vec<String> = self.secrets.iter().map(named).collect();
        let more = self.coverage.skipped.secret.saturating_sub(MOST_SECRETS_NAMED);
        if more > 0 {
            warnings.push(format!("{more} more secret files were left out."));
        }
        warnings
    }
}
