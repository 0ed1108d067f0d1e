//! The one walk. Workers list folders ahead of it, and it goes through their listings in the order of the paths.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::batch::Batch;
use super::report::Coverage;
use super::visitor::{Entry, Visit, Visitor};
use crate::error::{Code, Error, Result, quoted};
use crate::host::Kind;
use crate::tools::Context;
use crate::work::{Crew, Handed, Job};
use crate::workspace::listing::{ListJob, Listed, Listing, Role};
use crate::workspace::{CheckedPath, Intent, Place};

/// A small tree is listed within this time on the session's own thread, and then starts no worker.
const FIRST_SLICE_MS: u64 = 5;
const SLICE_MS: u64 = 12;
const MOST_WARNINGS: usize = 10;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct WalkArgs {
    /// Follow links that stay inside the workspace.
    #[serde(default)]
    pub follow_symlinks: bool,
    /// Also look at what .gitignore lists, and in node_modules and .git.
    #[serde(default)]
    pub include_ignored: bool,
}

pub struct Walk<'a> {
    context: &'a Context<'a>,
    args: WalkArgs,
    starts: VecDeque<CheckedPath>,
    /// How many names the path of a listed folder may have.
    deepest: usize,
    stack: Vec<Frame>,
    listings: HashMap<Place, Rc<Listing>>,
    /// Folders that no job has yet.
    wanted: BTreeSet<Place>,
    /// The entry at hand, as results spell it, and where in that the part below the start begins.
    shown: String,
    below: usize,
    /// Roots that are walked in their own turn.
    own_turns: Vec<String>,
    coverage: Coverage,
    warnings: Vec<String>,
}

struct Frame {
    place: Place,
    listing: Option<Rc<Listing>>,
    offset: usize,
    /// The length of the folder's part of `shown`.
    prefix: usize,
}

enum Halt {
    BatchIsFull,
    NeedsListing,
    Ended,
    Stopped,
}

impl<'a> Walk<'a> {
    /// `depth` is how many levels below each start are gone through.
    pub fn new(context: &'a Context<'a>, starts: Vec<CheckedPath>, args: WalkArgs, depth: usize) -> Self {
        let deepest = starts.first().map_or(0, |start| start.requested().depth()).saturating_add(depth - 1);
        Self {
            context,
            args,
            deepest,
            stack: vec![],
            listings: HashMap::new(),
            wanted: starts.iter().filter(|start| start.is_folder()).map(|start| start.requested().clone()).collect(),
            shown: String::new(),
            below: 0,
            own_turns: starts
                .iter()
                .filter(|_| starts.len() > 1)
                .map(|start| start.real().as_str().to_owned())
                .collect(),
            starts: starts.into(),
            coverage: Coverage::default(),
            warnings: vec![],
        }
    }

    /// Gives what was left out, and warnings.
    pub async fn run<V: Visitor>(self, visitor: &mut V) -> Result<(Coverage, Vec<String>)> {
        let seconds = self.context.settings.search_seconds;
        self.run_for(seconds, visitor).await
    }

    pub async fn run_for<V: Visitor>(mut self, seconds: f64, visitor: &mut V) -> Result<(Coverage, Vec<String>)> {
        let host = &self.context.shared.host;
        let mut crew = Crew::new(self.context, host.now().saturating_add((seconds * 1000.0) as u64));
        crew.size = if V::IS_GENTLE { crew.size.div_ceil(4) } else { crew.size };
        let first = self.list_job(usize::MAX, FIRST_SLICE_MS);
        self.accept(self.context.workspace.list(&first));
        let (mut batch, mut batches) = (Batch::default(), VecDeque::<(u32, Option<Handed>)>::new());
        let mut has_ended = false;
        let is_late = 'walk: loop {
            while crew.has_room() && !has_ended {
                match self.advance(visitor, &mut batch) {
                    Halt::Stopped => {
                        self.coverage.truncated = true;
                        (has_ended, self.stack, self.starts) = (true, vec![], VecDeque::new());
                    }
                    Halt::Ended => has_ended = true,
                    Halt::BatchIsFull => {}
                    Halt::NeedsListing if self.wanted.is_empty() => break,
                    Halt::NeedsListing => {
                        let share = self.wanted.len().div_ceil(crew.size).min(64);
                        crew.start(Job::List(self.list_job(share, SLICE_MS)))?;
                        continue;
                    }
                }
                if !batch.is_empty() {
                    batches.push_back((crew.start(visitor.job(std::mem::take(&mut batch)))?, None));
                }
            }
            if has_ended && batches.is_empty() || crew.is_idle() {
                break false;
            }
            let Some(handed) = crew.next().await? else { break true };
            match batches.iter_mut().find(|(id, _)| *id == handed.id) {
                Some((_, slot)) => *slot = Some(handed),
                None => self.accept(handed.output()?),
            }
            while let Some(handed) = batches.front_mut().and_then(|(_, slot)| slot.take()) {
                batches.pop_front();
                if !visitor.take(handed.output()?, &mut self.coverage)? {
                    self.coverage.truncated = true;
                    break 'walk host.now() > crew.deadline;
                }
            }
            if host.now() > crew.deadline && !(has_ended && batches.is_empty()) {
                break true;
            }
        };
        if is_late {
            self.coverage.truncated = true;
            self.warnings
                .push(format!("The search stopped after {seconds} s (limits.searchSeconds). Narrow it with `path`."));
        }
        Ok((self.coverage, self.warnings))
    }

    fn list_job(&mut self, count: usize, milliseconds: u64) -> ListJob {
        let folders = std::iter::from_fn(|| self.wanted.pop_first()).take(count).collect();
        ListJob { folders, include_ignored: self.args.include_ignored, deepest: self.deepest, milliseconds }
    }

    fn accept(&mut self, listed: Listed) {
        self.context.workspace.keep_listings(&listed.listings);
        self.listings.extend(listed.listings);
        self.wanted.extend(listed.unfinished);
    }

    fn advance<V: Visitor>(&mut self, visitor: &mut V, batch: &mut Batch) -> Halt {
        while batch.len() < V::BATCH {
            let visit = match self.stack.last_mut() {
                None => {
                    let Some(start) = self.starts.pop_front() else { return Halt::Ended };
                    self.begin(&start, visitor, batch)
                }
                Some(Frame { listing: None, place, .. }) => {
                    let Some(listing) = self.listings.remove(place) else { return Halt::NeedsListing };
                    visitor.enter(&listing);
                    self.open(listing);
                    continue;
                }
                Some(Frame { listing: Some(listing), offset, prefix, place }) => {
                    let (listing, root) = (listing.clone(), place.root);
                    let Some((role, name, next)) = listing.entry_at(*offset) else {
                        self.stack.pop();
                        continue;
                    };
                    *offset = next;
                    self.shown.truncate(*prefix);
                    self.shown.push_str(name);
                    match role {
                        Role::Link => self.follow(name, visitor, batch),
                        Role::Passage => self.descend(name),
                        _ => match self.show(role, root, [&listing.real, name], visitor, batch) {
                            Visit::Next if role == Role::Folder => self.descend(name),
                            visit => visit,
                        },
                    }
                }
            };
            if matches!(visit, Visit::Stop) {
                return Halt::Stopped;
            }
        }
        Halt::BatchIsFull
    }

    fn begin(&mut self, start: &CheckedPath, visitor: &mut impl Visitor, batch: &mut Batch) -> Visit {
        if !start.is_folder() {
            self.shown = start.shown().to_owned();
            self.below = self.shown.rfind('/').map_or(0, |at| at + 1);
            return self.show(role_of(start), start.place().root, [start.real().as_str(), ""], visitor, batch);
        }
        self.shown =
            if start.shown() == "." { String::new() } else { format!("{}/", start.shown().trim_end_matches('/')) };
        self.below = self.shown.len();
        self.stack.push(Frame { place: start.requested().clone(), listing: None, offset: 0, prefix: self.below });
        Visit::Next
    }

    fn open(&mut self, listing: Rc<Listing>) {
        if self.stack.len() > 1 && self.own_turns.contains(&listing.real) {
            self.stack.pop();
            return;
        }
        let skipped = &mut self.coverage.skipped;
        (skipped.denied, skipped.ignored) = (skipped.denied + listing.denied, skipped.ignored + listing.ignored);
        if listing.is_unreadable {
            skipped.unreadable += 1;
            self.warn("could not be listed");
        }
        if let Some(frame) = self.stack.last_mut() {
            frame.listing = Some(listing);
        }
    }

    fn show(
        &mut self,
        role: Role,
        root: usize,
        real: [&str; 2],
        visitor: &mut impl Visitor,
        batch: &mut Batch,
    ) -> Visit {
        let entry = Entry { role, shown: &self.shown, below: &self.shown[self.below..], root, real };
        let visit = visitor.visit(&entry, &mut self.coverage);
        if matches!(visit, Visit::Work) && role != Role::Secret {
            batch.push(root, &self.shown, real, |real| self.context.workspace.unsaved_bytes(real));
            return Visit::Next;
        }
        visit
    }

    fn descend(&mut self, name: &str) -> Visit {
        let place = self.stack.last().map(|frame| frame.place.join(name)).filter(|place| place.depth() <= self.deepest);
        self.shown.push('/');
        self.stack.extend(place.map(|place| Frame { place, listing: None, offset: 0, prefix: self.shown.len() }));
        Visit::Next
    }

    /// A link goes through the resolver, so the rules bind its target too.
    fn follow(&mut self, name: &str, visitor: &mut impl Visitor, batch: &mut Batch) -> Visit {
        let place = self.stack.last().map(|frame| frame.place.join(name)).filter(|_| self.args.follow_symlinks);
        let Some(place) = place else { return self.pass_link(None) };
        let path = match self.context.workspace.check(&place, Intent::Read).map_err(|error| error.code()) {
            Ok(path) if path.stat().is_some() => path,
            Err(Code::Denied) => {
                self.coverage.skipped.denied += 1;
                return Visit::Pass;
            }
            Err(Code::SecretFile) => return self.show(Role::Secret, place.root, ["", ""], visitor, batch),
            Err(Code::SymlinkEscape) => return self.pass_link(Some("is a link that leads outside the workspace")),
            _ => return self.pass_link(Some("is a link that leads nowhere")),
        };
        let target = format!("{}/", path.real().as_str().trim_end_matches('/'));
        let mut passed = self.stack.iter().filter_map(|frame| frame.listing.as_ref());
        if path.is_folder() && passed.any(|listing| format!("{}/", listing.real).starts_with(&target)) {
            return self.pass_link(Some("is a link back to a folder above it"));
        }
        match self.show(role_of(&path), path.place().root, [path.real().as_str(), ""], visitor, batch) {
            Visit::Next if path.is_folder() && place.depth() <= self.deepest => {
                self.wanted.insert(place);
                self.descend(name)
            }
            visit => visit,
        }
    }

    fn pass_link(&mut self, why: Option<&str>) -> Visit {
        self.coverage.skipped.symlink += 1;
        why.inspect(|why| self.warn(why));
        Visit::Pass
    }

    fn warn(&mut self, why: &str) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(format!("{} {why}, and was skipped.", quoted(self.shown.trim_end_matches('/'))));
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

/// Where a walk begins: at `path`, or in each of the workspace's folders.
pub fn starts(context: &Context, path: Option<&str>) -> Result<Vec<CheckedPath>> {
    let workspace = context.workspace;
    let mut roots: Vec<usize> = (0..workspace.roots().own().len()).collect();
    roots.sort_by_key(|root| format!("{}/", workspace.roots().all[*root].label));
    match path.filter(|path| !matches!(path.trim(), "" | "." | "./")) {
        None if !roots.is_empty() => roots
            .into_iter()
            .map(|root| workspace.check(&Place { root, relative: String::new() }, Intent::Read))
            .collect(),
        path => {
            let start = workspace.resolve(path.unwrap_or("."), Intent::Read)?;
            if start.stat().is_some() { Ok(vec![start]) } else { Err(workspace.not_found(&start)) }
        }
    }
}

pub fn require_folders(starts: &[CheckedPath]) -> Result<()> {
    let not_folder = |file: &CheckedPath| -> Error {
        Code::NotADirectory
            .because(format!("{} is not a folder. Send a folder's path, or use read.", quoted(file.shown())))
    };
    starts.iter().find(|start| !start.is_folder()).map_or(Ok(()), |file| Err(not_folder(file)))
}
