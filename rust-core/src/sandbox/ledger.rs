//! How things stood before a command. It is stored before the command begins, so its changes can be
//! journalled even after a crash of Cordon.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::git_mirror::Mirror;
use super::policy::Surveyed;
use crate::error::Result;
use crate::host::{Host, HostResult, Kind, Owner, Stat};
use crate::settings::Settings;
use crate::store::anchor::Disk;
use crate::store::pack::{Blob, Packer};
use crate::store::runs::{LEDGER, RunFolder};
use crate::workspace::stamp;
use crate::workspace::survey::{Class, Finding, RuleSources};

/// Its file starts with this.
const FORMAT: &[u8] = b"cordon ledger 1\n";

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    pub roots: Vec<String>,
    /// The id of the newest change in the journal.
    pub since: String,
    pub sources: RuleSources,
    /// By path.
    pub items: BTreeMap<String, Item>,
    /// Whether the old content has been kept.
    pub can_undo: bool,
    pub mirrors: Vec<Mirror>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub category: Category,
    pub shape: Shape,
    pub mode: u32,
    pub owner: Owner,
    fingerprint: u64,
    /// Whether it could have changed again and kept its fingerprint.
    is_fresh: bool,
}

/// A survey's `Class`, without the rule.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Category {
    Ordinary,
    Ignored,
    Packages,
    Guarded,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// With its content, if that has been kept.
    File(Option<Blob>),
    Link(String),
    Folder,
    Special,
}

impl Ledger {
    pub fn new(host: &dyn Host, surveyed: &Surveyed, since: String, mirrors: Vec<Mirror>) -> Self {
        let now = host.now();
        let item = |(path, finding): (&String, &Finding)| {
            (path.clone(), Item::new(host, path, finding, now))
        };
        Self {
            roots: surveyed.survey.roots(),
            since,
            sources: surveyed.survey.sources.clone(),
            items: surveyed.findings.iter().map(item).collect(),
            can_undo: false,
            mirrors,
        }
    }

    pub fn save(&self, folder: &RunFolder) -> Result<()> {
        let bytes = postcard::to_extend(self, FORMAT.to_vec()).unwrap_or_default();
        folder.put(LEDGER, &bytes).map(drop)
    }

    /// `None` if the command never began.
    pub fn load(folder: &RunFolder) -> Option<Self> {
        postcard::from_bytes(folder.get(LEDGER)?.strip_prefix(FORMAT)?).ok()
    }
}

impl Item {
    fn new(host: &dyn Host, path: &str, Finding { class, stat }: &Finding, now: u64) -> Self {
        let shape = match stat.kind {
            Kind::File => Shape::File(None),
            Kind::Link => Shape::Link(host.read_link(path).unwrap_or_default()),
            Kind::Folder => Shape::Folder,
            Kind::Special => Shape::Special,
        };
        Self {
            category: class.into(),
            shape,
            mode: stat.mode,
            owner: stat.owner,
            fingerprint: stat.fingerprint(),
            is_fresh: stamp(stat, now).is_none(),
        }
    }

    /// Says whether the pack has the file's content from an earlier command.
    pub fn recall(&mut self, packer: &mut Packer) -> bool {
        let stamp = if self.is_fresh { None } else { self.fingerprint.try_into().ok() };
        let blob = packer.recall(stamp);
        self.shape = Shape::File(blob);
        blob.is_some()
    }

    /// Puts a file's content in the pack, unless it cannot be read.
    pub fn keep(
        &mut self,
        disk: Disk,
        path: &str,
        packer: &mut Packer,
        limit: usize,
    ) -> HostResult<()> {
        let now = disk.host.now();
        let Some((stat, bytes)) = disk.read(path, limit) else { return Ok(()) };
        self.shape = Shape::File(Some(packer.add(stamp(&stat, now), &bytes)?));
        self.fingerprint = stat.fingerprint();
        self.is_fresh = stamp(&stat, now).is_none();
        Ok(())
    }

    /// Whether the stat proves that it is unchanged. If not, only its content can tell.
    pub fn is_surely_unchanged(&self, stat: &Stat) -> bool {
        match self.shape {
            Shape::Folder if self.category != Category::Packages => {
                stat.kind == Kind::Folder && stat.mode == self.mode
            }
            Shape::File(Some(_)) if self.is_fresh => false,
            _ => stat.fingerprint() == self.fingerprint,
        }
    }
}

impl From<&Class> for Category {
    fn from(class: &Class) -> Self {
        match class {
            Class::Ordinary => Self::Ordinary,
            Class::Ignored => Self::Ignored,
            Class::Packages => Self::Packages,
            Class::Guarded(_) => Self::Guarded,
        }
    }
}

/// Whether a file's old content is to be kept.
pub fn is_kept(Finding { class, stat }: &Finding, limits: &Settings) -> bool {
    *class == Class::Ordinary
        && stat.kind == Kind::File
        && stat.size <= limits.max_file_bytes as u64
}

/// Why a command here cannot be undone, if it cannot.
pub fn past_limit(surveyed: &Surveyed, limits: &Settings) -> Option<String> {
    let kept = surveyed.findings.values().filter(|finding| is_kept(finding, limits));
    let bytes: u64 = kept.map(|finding| finding.stat.size).sum();
    if bytes <= limits.snapshot_bytes {
        return None;
    }
    Some(format!(
        "This command can't be undone: the workspace's unignored files take {bytes} bytes, \
         and limits.snapshotBytes is {}.",
        limits.snapshot_bytes
    ))
}
