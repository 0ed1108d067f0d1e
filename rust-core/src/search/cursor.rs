//! Goes through a tree's listings in the order of the paths, and shows each entry to a visitor.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use foldhash::fast::FixedState;

use super::report::Coverage;
use super::visitor::{Entry, Visit, Visitor};
use super::walk::WalkArgs;
use crate::error::{Code, quoted};
use crate::host::Kind;
use crate::workspace::listing::{ListJob, Listed, Listing, Role};
use crate::workspace::watch::Look;
use crate::workspace::{Batch, CheckedPath, Intent, Location, Place, Workspace};

const MOST_WARNINGS: usize = 10;

pub(super) struct Cursor<'a> {
    workspace: &'a Workspace,
    args: WalkArgs,
    starts: VecDeque<CheckedPath>,
    pub look: Look,
    start_depth: usize,
    /// How many names the path of a listed folder may have.
    deepest: usize,
    stack: Vec<Frame>,
    listings: HashMap<Place, Rc<Listing>, FixedState>,
    /// Folders that no job has yet.
    pub wanted: BTreeSet<Place>,
    /// The entry at hand, as results spell it.
    shown: String,
    /// Where in `shown` the part below the start begins.
    below: usize,
    /// Roots that are walked in their own turn.
    own_turns: Vec<String>,
    /// The files for the next job.
    pub batch: Batch,
    pub coverage: Coverage,
    pub warnings: Vec<String>,
}

struct Frame {
    place: Place,
    listing: Option<Rc<Listing>>,
    offset: usize,
    /// The length of the folder's part of `shown`.
    prefix: usize,
}

/// Why a cursor went no further.
pub(super) enum Halt {
    BatchIsFull,
    NeedsListing,
    Ended,
}

impl<'a> Cursor<'a> {
    pub fn new(
        workspace: &'a Workspace,
        starts: Vec<CheckedPath>,
        args: WalkArgs,
        depth: usize,
    ) -> Self {
        let start_depth = starts.first().map_or(0, |start| start.requested().depth());
        let folders = starts.iter().filter(|start| start.is_folder());
        let own_turns = match starts.as_slice() {
            [_] => vec![],
            several => several.iter().map(|start| start.real().as_str().to_owned()).collect(),
        };
        Self {
            workspace,
            args,
            look: Look::default(),
            start_depth,
            deepest: start_depth.saturating_add(depth - 1),
            stack: vec![],
            listings: HashMap::default(),
            wanted: folders.map(|start| start.requested().clone()).collect(),
            shown: String::new(),
            below: 0,
            own_turns,
            starts: starts.into(),
            batch: Batch::default(),
            coverage: Coverage::default(),
            warnings: vec![],
        }
    }

    /// A job for the first `count` of the wanted folders.
    pub fn list_job(&mut self, count: usize, milliseconds: u64) -> ListJob {
        let folders: Vec<Place> =
            std::iter::from_fn(|| self.wanted.pop_first()).take(count).collect();
        // A job first reads the rules on its way down from the root. By listing as many folders as
        // it passes, it keeps the cost of a deep tree in proportion to its size.
        let fewest_folders = folders.iter().map(Place::depth).max().unwrap_or(0);
        ListJob {
            folders,
            fewest_folders,
            include_ignored: self.args.include_ignored,
            named_depth: self.start_depth,
            deepest: self.deepest,
            milliseconds,
            look: self.look,
        }
    }

    pub fn accept(&mut self, listed: Listed) {
        self.workspace.keep_listings(&listed.listings);
        self.listings.extend(listed.listings);
        self.wanted.extend(listed.unfinished);
    }

    pub fn advance<V: Visitor>(&mut self, visitor: &mut V) -> Halt {
        while self.batch.len() < V::BATCH {
            let visit = match self.stack.last() {
                None => {
                    let Some(start) = self.starts.pop_front() else { return Halt::Ended };
                    self.begin(&start, visitor)
                }
                Some(Frame { listing: None, place, .. }) => {
                    let Some(listing) = self.listings.remove(place) else {
                        return Halt::NeedsListing;
                    };
                    visitor.enter(&listing, &mut self.coverage);
                    self.open(listing);
                    continue;
                }
                Some(Frame { listing: Some(listing), .. }) => {
                    self.next_entry(&listing.clone(), visitor)
                }
            };
            if matches!(visit, Visit::Stop) {
                self.coverage.truncated = true;
                return Halt::Ended;
            }
        }
        Halt::BatchIsFull
    }

    /// `listing` is that of the innermost folder.
    fn next_entry(&mut self, listing: &Listing, visitor: &mut impl Visitor) -> Visit {
        let Some(frame) = self.stack.last_mut() else { return Visit::Next };
        let Some(entry) = listing.entry_at(frame.place.root, frame.offset) else {
            self.stack.pop();
            return Visit::Next;
        };
        frame.offset = entry.next;
        self.shown.truncate(frame.prefix);
        self.shown.push_str(entry.name);
        match entry.role {
            Role::Link => self.follow(entry.name, visitor),
            Role::Passage => self.descend(entry.name),
            role => match self.show(role, entry.location, visitor) {
                Visit::Next if role == Role::Folder => self.descend(entry.name),
                visit => visit,
            },
        }
    }

    fn begin(&mut self, start: &CheckedPath, visitor: &mut impl Visitor) -> Visit {
        if !start.is_folder() {
            self.shown = start.shown().to_owned();
            self.below = self.shown.rfind('/').map_or(0, |at| at + 1);
            return self.show(role_of(start), Some(start.location()), visitor);
        }
        self.shown = match start.shown() {
            "." => String::new(),
            folder => format!("{}/", folder.trim_end_matches('/')),
        };
        self.below = self.shown.len();
        self.push_frame(start.requested().clone());
        Visit::Next
    }

    fn open(&mut self, listing: Rc<Listing>) {
        if self.stack.len() > 1 && self.own_turns.contains(&listing.real) {
            self.stack.pop();
            return;
        }
        self.coverage.skipped.denied += listing.denied;
        self.coverage.skipped.ignored += listing.ignored;
        self.coverage.git_folders += usize::from(listing.has_ignored_git);
        if listing.is_unreadable {
            self.coverage.skipped.unreadable += 1;
            self.warn("could not be listed");
        }
        if let Some(frame) = self.stack.last_mut() {
            frame.listing = Some(listing);
        }
    }

    fn show(
        &mut self,
        role: Role,
        location: Option<Location>,
        visitor: &mut impl Visitor,
    ) -> Visit {
        let name_start = self.stack.last().map_or(self.below, |frame| frame.prefix);
        let entry = Entry {
            role,
            shown: &self.shown,
            below: &self.shown[self.below..],
            name: &self.shown[name_start..],
            location,
        };
        match (visitor.visit(&entry, &mut self.coverage), location) {
            (Visit::Work, Some(location)) => {
                self.batch.push(self.workspace, location, &self.shown);
                Visit::Next
            }
            (Visit::Work, None) => Visit::Next,
            (visit, _) => visit,
        }
    }

    fn descend(&mut self, name: &str) -> Visit {
        self.shown.push('/');
        if let Some(place) = self.place_of(name).filter(|place| place.depth() <= self.deepest) {
            self.push_frame(place);
        }
        Visit::Next
    }

    fn push_frame(&mut self, place: Place) {
        self.stack.push(Frame { place, listing: None, offset: 0, prefix: self.shown.len() });
    }

    fn place_of(&self, name: &str) -> Option<Place> {
        Some(self.stack.last()?.place.join(name))
    }

    /// A link goes through the resolver, so the rules bind its target too.
    fn follow(&mut self, name: &str, visitor: &mut impl Visitor) -> Visit {
        let place = match self.place_of(name) {
            Some(place) if self.args.follow_symlinks => place,
            _ => return self.pass_link(None),
        };
        let path = match self.workspace.check(&place, Intent::Read).map_err(|error| error.code()) {
            Ok(path) if path.stat().is_some() => path,
            Err(Code::Denied) => {
                self.coverage.skipped.denied += 1;
                return Visit::Pass;
            }
            Err(Code::SecretFile) => return self.show(Role::Secret, None, visitor),
            Err(Code::SymlinkEscape) => {
                return self.pass_link(Some("is a link that leads outside the workspace"));
            }
            _ => return self.pass_link(Some("is a link that leads nowhere")),
        };
        if path.is_folder() && self.is_inside(&path) {
            return self.pass_link(Some("is a link back to a folder above it"));
        }
        match self.show(role_of(&path), Some(path.location()), visitor) {
            Visit::Next if path.is_folder() && place.depth() <= self.deepest => {
                self.wanted.insert(place);
                self.descend(name)
            }
            visit => visit,
        }
    }

    /// Whether any folder on the way here is `folder`, or lies under it.
    fn is_inside(&self, folder: &CheckedPath) -> bool {
        let start = format!("{}/", folder.real().as_str().trim_end_matches('/'));
        let mut passed = self.stack.iter().filter_map(|frame| frame.listing.as_ref());
        passed.any(|listing| format!("{}/", listing.real).starts_with(&start))
    }

    fn pass_link(&mut self, why: Option<&str>) -> Visit {
        self.coverage.skipped.symlink += 1;
        if let Some(why) = why {
            self.warn(why);
        }
        Visit::Pass
    }

    fn warn(&mut self, why: &str) {
        if self.warnings.len() < MOST_WARNINGS {
            let path = quoted(self.shown.trim_end_matches('/'));
            self.warnings.push(format!("{path} {why}, and was skipped."));
        }
    }
}

fn role_of(path: &CheckedPath) -> Role {
    match path.stat().map(|stat| stat.kind) {
        Some(Kind::File) => Role::File,
        Some(Kind::Folder) => Role::Folder,
        _ => Role::Special,
    }
}
