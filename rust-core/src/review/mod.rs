//! All that agents have changed and the user has not yet kept, whichever door it came through.
//!
//! It is worked out from the journal. Each file has a base: what it would hold without the agents'
//! changes. What anybody else writes is carried over into the base, and so is a hunk that is kept.

mod base;
mod content;
mod replay;
mod reverting;
mod version;

use std::collections::HashMap;
use std::rc::Rc;

use crate::change::{Action, ChangedFile};
use crate::error::{Code, Error, Result, quoted};
use crate::store::kept::Rest;
use crate::text::{difference, lines};
use crate::workspace::{CheckedPath, Intent, ResolveOptions, Workspace};
use content::{Content, Writer};
pub use replay::Replay;
use replay::{Made, Tracked};
pub use reverting::plan_undo;
use version::Version;

/// What the journal names as the tool of an undo in a review.
pub const REVERT: &str = "revert";

const HUNK_ID_DIGITS: usize = 12;

/// One file that waits for review.
pub struct Pending {
    /// Names it in a decision.
    pub key: String,
    pub path: CheckedPath,
    pub moved_from: Option<String>,
    /// The agents' changes to it, the oldest first.
    pub changes: Vec<Rc<Made>>,
    /// As of now. Absent if it was only moved.
    content: Option<Content>,
}

/// Lines that an agent has changed.
pub struct Hunk<'a> {
    /// It outlasts typing elsewhere in the file.
    pub id: String,
    /// Where the new lines start, from 1.
    pub line: usize,
    pub old: &'a str,
    pub new: &'a str,
    ranges: difference::Hunk,
}

impl Replay {
    /// The workspace's files that wait for review, in the order of their paths. `only` is a
    /// resolved path.
    pub fn pending(&self, workspace: &Workspace, only: Option<&str>) -> Vec<Pending> {
        let wanted =
            self.files().filter(|(key, _)| only.is_none_or(|only| replay::path_of(key) == only));
        wanted.filter_map(|(key, tracked)| Pending::of(workspace, key, tracked)).collect()
    }

    /// A file of the project that lies outside this workspace may still wait.
    pub fn is_all_kept(&self, workspace: &Workspace) -> bool {
        self.files().all(|(key, tracked)| {
            resolve(workspace, replay::path_of(key)).is_ok()
                && Pending::of(workspace, key, tracked).is_none()
        })
    }

    /// The file that a decision is about, unless an agent has changed it since the user looked.
    pub fn decided(&self, workspace: &Workspace, key: &str, newest: &str) -> Result<Pending> {
        let pending = self.file(key).and_then(|tracked| Pending::of(workspace, key, tracked));
        let shown = workspace.show_absolute(replay::path_of(key));
        pending.filter(|file| file.newest() == newest).ok_or_else(|| changed_meanwhile(&shown))
    }
}

impl Pending {
    fn of(workspace: &Workspace, key: &str, tracked: &Tracked) -> Option<Self> {
        let path = resolve(workspace, replay::path_of(key)).ok()?;
        let is_displaced = key != replay::path_of(key);
        let mut content = tracked.content.clone();
        if !is_displaced && let Some(content) = &mut content {
            content.follow(Version::on_disk(workspace, &path), Writer::Other);
        }
        let moved_from = if path.stat().is_some() { tracked.moved_from.clone() } else { None };
        if moved_from.is_none() && !content.as_ref().is_some_and(Content::differs) {
            return None;
        }
        Some(Self {
            key: key.to_owned(),
            path,
            moved_from,
            changes: tracked.changes.clone(),
            content,
        })
    }

    /// The id of the newest change to it.
    pub fn newest(&self) -> &str {
        self.changes.last().map_or("", |made| &made.id)
    }

    pub fn summary(&self, workspace: &Workspace) -> ChangedFile {
        let (was_there, is_there) = self.is_there();
        let action = match self.moved_from {
            Some(_) => Action::Move,
            None => Action::between(was_there, is_there).unwrap_or(Action::Update),
        };
        let from = self.moved_from.as_ref().map(|from| workspace.show_absolute(from).into());
        ChangedFile { file_path: self.path.shown().into(), action, from }
    }

    /// Whether there is a file in its base, and now.
    pub fn is_there(&self) -> (bool, bool) {
        match &self.content {
            Some(Content { base, now, .. }) => (!base.is_absent(), !now.is_absent()),
            None => (true, true),
        }
    }

    /// Its base and its text now, unmasked, if both are text. Where there is no file it is empty.
    pub fn texts(&self) -> Option<(&str, &str)> {
        let Content { base, now, .. } = self.content.as_ref()?;
        Some((base.text_or_nothing()?, now.text_or_nothing()?))
    }

    /// What has changed that its lines do not show.
    pub fn remark(&self) -> Option<String> {
        let content = self.content.as_ref().filter(|content| content.differs())?;
        match (&content.now, content.mode_to_restore().zip(content.now.mode())) {
            (Version::Link(target), _) => Some(format!("It is a link to {}.", quoted(target))),
            (_, Some((old, new))) => Some(format!("Its mode went from {old:o} to {new:o}.")),
            (now, None) if now.text().is_some() && now.text() == content.base.text() => {
                Some("Only its line endings or its encoding changed.".to_owned())
            }
            _ => None,
        }
    }

    pub fn hunks(&self) -> Vec<Hunk<'_>> {
        let Some((base, now)) = self.texts() else { return vec![] };
        let all = difference::by_line(base, now);
        let numbers = lines::numbers_at(now, all.iter().map(|hunk| hunk.new.start));
        let mut alike = HashMap::new();
        let mut hunks = vec![];
        for (ranges, line) in all.iter().zip(numbers) {
            let old = &base[ranges.old.clone()];
            let new = &now[ranges.new.clone()];
            let ordinal = alike.entry((old, new)).and_modify(|count| *count += 1).or_insert(1);
            let id = format!("{}-{ordinal}", hunk_hash(old, new));
            hunks.push(Hunk { id, line, old, new, ranges: ranges.clone() });
        }
        // Once one of several that are alike is gone, no other may answer to its id.
        for hunk in &mut hunks {
            hunk.id += &format!("of{}", alike[&(hunk.old, hunk.new)]);
        }
        hunks
    }

    /// What is left to review once a hunk is kept. `None` if that is nothing.
    pub fn keeping(&self, hunk_id: &str) -> Result<Option<Rest>> {
        let (base, now, hunk) = self.find(hunk_id)?;
        let base = [&base[..hunk.old.start], &now[hunk.new], &base[hunk.old.end..]].concat();
        if base == now && self.moved_from.is_none() {
            return Ok(None);
        }
        Ok(Some(Rest { base, text: now.to_owned() }))
    }

    /// Its text without one hunk.
    fn without(&self, hunk_id: &str) -> Result<String> {
        let (base, now, hunk) = self.find(hunk_id)?;
        Ok([&now[..hunk.new.start], &base[hunk.old], &now[hunk.new.end..]].concat())
    }

    fn find(&self, hunk_id: &str) -> Result<(&str, &str, difference::Hunk)> {
        let stale = || changed_meanwhile(self.path.shown());
        let (base, now) = self.texts().ok_or_else(stale)?;
        let hunk = self.hunks().into_iter().find(|hunk| hunk.id == hunk_id).ok_or_else(stale)?;
        Ok((base, now, hunk.ranges))
    }
}

fn hunk_hash(old: &str, new: &str) -> String {
    /// No UTF-8 text holds this byte.
    const SEPARATOR: u8 = 0xFF;
    let mut hasher = blake3::Hasher::new();
    hasher.update(old.as_bytes()).update(&[SEPARATOR]).update(new.as_bytes());
    hasher.finalize().to_hex()[..HUNK_ID_DIGITS].to_owned()
}

/// A link that has since been put in the way is not followed.
fn resolve(workspace: &Workspace, real: &str) -> Result<CheckedPath> {
    let options = ResolveOptions { keeps_link: true, ..ResolveOptions::default() };
    let path = workspace.resolve_as(real, Intent::User, options)?;
    if path.real().as_str() == real { Ok(path) } else { Err(changed_meanwhile(path.shown())) }
}

fn changed_meanwhile(shown: &str) -> Error {
    Code::Stale.because(format!(
        "{} has changed since you looked, so nothing was done. Look at it again.",
        quoted(shown)
    ))
}
