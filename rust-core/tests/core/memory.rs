//! A disk in memory, with links, modes, Windows names, and faults on demand.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cordon_core::host::{
    Handle, Host, HostError, HostResult, Kind, Owner, Platform, Purpose, Stat,
};

use crate::unflushed::{BLOCK_BYTES, EntryChange, Unflushed};

pub struct Memory {
    pub platform: Platform,
    /// By resolved path.
    entries: RefCell<BTreeMap<String, Shared>>,
    open: RefCell<BTreeMap<Handle, (Shared, usize)>>,
    counter: Cell<u64>,
    pub clock: Cell<u64>,
    /// When each node last changed, by its address.
    changed: RefCell<BTreeMap<usize, f64>>,
    /// When each node was made, by its address, which a later one may get too.
    created: RefCell<BTreeMap<usize, f64>>,
    /// If there are any, the process is no administrator, and is in these groups.
    pub groups: RefCell<Vec<u32>>,
    /// The names of those that are held.
    pub locks: RefCell<BTreeSet<String>>,
    /// The name of every lock that was taken, in order.
    pub locked_before: RefCell<Vec<String>>,
    pub is_cancelled: Cell<bool>,
    pub fault: RefCell<Option<Fault>>,
    /// Another program's act, just before that path is next opened or listed.
    pub interloper: RefCell<Option<(String, Act)>>,
    /// Is called before every step that looks at the disk or changes it.
    pub watcher: RefCell<Option<Watcher>>,
    /// What a power cut could lose, once that is tracked.
    pub unflushed: RefCell<Option<Unflushed>>,
    /// Of files and of folders.
    pub reads: Cell<usize>,
    /// Every path that was asked about.
    pub touched: RefCell<Vec<String>>,
}

/// Fails the step that changes the disk after `after` others.
pub struct Fault {
    pub after: usize,
    pub error: HostError,
    /// Whether every later step fails too, as if the process had died.
    pub is_fatal: bool,
    pub has_struck: bool,
}

type Act = Box<dyn FnOnce(&Memory)>;
type Watcher = Box<dyn FnMut(&Memory, Io)>;
pub type Shared = Rc<RefCell<Node>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Io {
    Look,
    Change,
    Flush,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    pub kind: Kind,
    /// A link's target, for a link.
    pub bytes: Vec<u8>,
    pub mode: u32,
    pub owner: Owner,
    /// Stands for an ACL and extended attributes, which no call of the host reads or sets.
    pub has_attributes: bool,
}

impl Node {
    fn new(kind: Kind, mode: u32) -> Self {
        Self { kind, bytes: vec![], mode, owner: Owner::default(), has_attributes: false }
    }
}

impl Memory {
    pub fn new(platform: Platform) -> Self {
        let anchor = if platform == Platform::Windows { "C:" } else { "" };
        let top = Rc::new(RefCell::new(Node::new(Kind::Folder, 0o755)));
        Self {
            platform,
            entries: RefCell::new([(anchor.to_owned(), top)].into()),
            open: RefCell::default(),
            counter: Cell::new(0),
            clock: Cell::new(1_800_000_000_000),
            changed: RefCell::default(),
            created: RefCell::default(),
            groups: RefCell::default(),
            locks: RefCell::default(),
            locked_before: RefCell::default(),
            is_cancelled: Cell::new(false),
            fault: RefCell::default(),
            interloper: RefCell::default(),
            watcher: RefCell::default(),
            unflushed: RefCell::default(),
            reads: Cell::new(0),
            touched: RefCell::default(),
        }
    }

    /// Takes all that is on the disk as flushed, and notes from now on what is not.
    pub fn track_flushes(&self) {
        self.unflushed.replace(Some(Unflushed::since(self.entries.borrow().clone())));
    }

    /// Puts a new file in an old one's place, as an editor's safe save does.
    pub fn replace(&self, path: &str, node: Node) {
        self.entries.borrow_mut().insert(path.to_owned(), self.born(node));
        self.touch(path);
    }

    /// Creates the folders above it too.
    pub fn put(&self, path: &str, kind: Kind, bytes: &[u8]) {
        let parent = path.rsplit_once('/').unwrap().0;
        if self.find(parent, true).is_err() {
            self.put(parent, Kind::Folder, b"");
        }
        match self.find(path, false) {
            Ok(node) => {
                node.borrow_mut().kind = kind;
                node.borrow_mut().bytes = bytes.to_vec();
            }
            Err(_) => {
                self.create(path, kind, if kind == Kind::Folder { 0o755 } else { 0o644 })
                    .unwrap()
                    .borrow_mut()
                    .bytes = bytes.to_vec()
            }
        }
        self.touch(path);
    }

    pub fn alter(&self, path: &str, alter: impl FnOnce(&mut Node)) {
        alter(&mut self.find(path, false).unwrap().borrow_mut());
    }

    pub fn hard_link(&self, path: &str, existing: &str) {
        let path = self.resolve(path, false).unwrap();
        let node = self.find(existing, true).unwrap();
        self.entries.borrow_mut().insert(path, node);
    }

    pub fn get(&self, path: &str) -> Option<Node> {
        self.find(path, false).ok().map(|node| node.borrow().clone())
    }

    /// Everything whose path does not start with `but`.
    pub fn snapshot(&self, but: &str) -> BTreeMap<String, Node> {
        let entries = self.entries.borrow();
        let kept = entries.iter().filter(|(path, _)| !path.starts_with(but));
        kept.map(|(path, node)| (path.clone(), node.borrow().clone())).collect()
    }

    fn children(&self, folder: &str) -> Vec<(String, Kind)> {
        let entries = self.entries.borrow();
        let start = format!("{folder}/");
        let under = entries
            .range(start.clone()..)
            .map_while(|(path, node)| Some((path.strip_prefix(&start)?, node)));
        under
            .filter(|(name, _)| !name.contains('/'))
            .map(|(name, node)| (name.into(), node.borrow().kind))
            .collect()
    }

    /// Windows finds a name in any letter case, and by its short form.
    fn stored_name(&self, folder: &str, name: &str) -> String {
        let short =
            |long: &str| format!("{}~1", long.replace('.', "").chars().take(6).collect::<String>());
        let is_it = |stored: &String| {
            [stored.clone(), short(stored)].iter().any(|n| n.eq_ignore_ascii_case(name))
        };
        let siblings =
            if self.platform == Platform::Windows { self.children(folder) } else { vec![] };
        siblings.into_iter().map(|(stored, _)| stored).find(is_it).unwrap_or(name.to_owned())
    }

    /// The last name need not exist.
    fn resolve(&self, path: &str, follows_last: bool) -> HostResult<String> {
        self.touched.borrow_mut().push(path.to_owned());
        let reversed = |names: &str| {
            names.rsplit('/').filter(|n| !matches!(*n, "" | ".")).map(str::to_owned).collect()
        };
        let (anchor, rest) = path.split_once('/').unwrap_or((path, ""));
        let mut at = anchor.to_owned();
        let mut names: Vec<String> = reversed(rest);
        let mut links = 0;
        while let Some(name) = names.pop() {
            if self.entries.borrow().get(&at).ok_or(HostError::NotFound)?.borrow().kind
                != Kind::Folder
            {
                return Err(HostError::NotAFolder);
            }
            if name == ".." {
                at.truncate(at.rfind('/').unwrap_or(at.len()));
                continue;
            }
            let next = format!("{at}/{}", self.stored_name(&at, &name));
            let node = self.entries.borrow().get(&next).map(|node| node.borrow().clone());
            match node.filter(|node| node.kind == Kind::Link && (follows_last || !names.is_empty()))
            {
                None => at = next,
                Some(_) if links > 40 => return Err(HostError::Other("ELOOP".into())),
                Some(link) => {
                    let target = String::from_utf8(link.bytes).unwrap();
                    let absolute = target.strip_prefix(&format!("{anchor}/"));
                    at = absolute.map_or(at, |_| anchor.to_owned());
                    names.extend::<Vec<_>>(reversed(absolute.unwrap_or(&target)));
                    links += 1;
                }
            }
        }
        Ok(at)
    }

    fn find(&self, path: &str, follows_last: bool) -> HostResult<Shared> {
        let path = self.resolve(path, follows_last)?;
        self.entries.borrow().get(&path).cloned().ok_or(HostError::NotFound)
    }

    fn create(&self, path: &str, kind: Kind, mode: u32) -> HostResult<Shared> {
        let path = self.resolve(path, false)?;
        let node = Node::new(kind, mode & !0o022);
        if self.entries.borrow().contains_key(&path) {
            return Err(HostError::Exists);
        }
        let node = self.born(node);
        self.entries.borrow_mut().insert(path.clone(), node.clone());
        self.track(|unflushed| unflushed.note(EntryChange::Create(path.clone(), node.clone())));
        self.touch_with_folder(&path);
        Ok(node)
    }

    fn born(&self, node: Node) -> Shared {
        let node = Rc::new(RefCell::new(node));
        let mut created = self.created.borrow_mut();
        *created.entry(Rc::as_ptr(&node).addr()).or_default() += 1.0;
        node
    }

    fn touch(&self, path: &str) {
        self.entries.borrow().get(path).inspect(|node| _ = self.touched_now(node));
    }

    fn touch_with_folder(&self, path: &str) {
        self.touch(path);
        self.touch(path.rsplit_once('/').unwrap().0);
    }

    /// The disk's clock ticks far more slowly than `now`, so that two changes often get the same
    /// time.
    fn touched_now(&self, node: &Shared) -> Shared {
        self.changed
            .borrow_mut()
            .insert(Rc::as_ptr(node).addr(), (self.clock.get() / 900 * 900) as f64 + 0.5);
        node.clone()
    }

    fn describe(&self, shared: &Shared) -> Stat {
        let node = shared.borrow();
        Stat {
            kind: node.kind,
            size: node.bytes.len() as u64,
            mode: node.mode,
            owner: node.owner,
            created_ms: self.created.borrow().get(&Rc::as_ptr(shared).addr()).map_or(0.0, |at| *at),
            hard_links: self
                .entries
                .borrow()
                .values()
                .filter(|other| Rc::ptr_eq(other, shared))
                .count() as u32,
            identity: (1, Rc::as_ptr(shared).addr() as u64),
            modified_ms: 0.0,
            changed_ms: self
                .changed
                .borrow()
                .get(&Rc::as_ptr(shared).addr())
                .copied()
                .unwrap_or(0.5),
        }
    }

    fn let_in(&self, path: &str) {
        self.watch(Io::Look);
        let interloper = self.interloper.borrow_mut().take_if(|(awaited, _)| awaited == path);
        interloper.into_iter().for_each(|(_, act)| act(self));
    }

    fn opened(&self, file: Handle) -> Shared {
        self.open.borrow()[&file].0.clone()
    }

    fn changing(&self, file: Handle) -> Shared {
        let node = self.opened(file);
        self.track(|unflushed| unflushed.note_write(&node));
        self.touched_now(&node)
    }

    fn track(&self, note: impl FnOnce(&mut Unflushed)) {
        self.unflushed.borrow_mut().as_mut().map(note);
    }

    fn watch(&self, io: Io) {
        let Some(mut watcher) = self.watcher.take() else { return };
        watcher(self, io);
        self.watcher.replace(Some(watcher));
    }

    fn step(&self) -> HostResult<()> {
        self.watch(Io::Change);
        self.strike()
    }

    fn strike(&self) -> HostResult<()> {
        match self.fault.borrow_mut().as_mut() {
            Some(fault) if fault.after > 0 => fault.after -= 1,
            Some(fault) if fault.is_fatal || !fault.has_struck => {
                fault.has_struck = true;
                return Err(fault.error.clone());
            }
            _ => {}
        }
        Ok(())
    }
}

impl Host for Memory {
    fn stat(&self, path: &str) -> HostResult<Option<Stat>> {
        self.watch(Io::Look);
        match self.find(path, false) {
            Err(HostError::NotFound) => Ok(None),
            found => found.map(|node| Some(self.describe(&node))),
        }
    }

    fn read_link(&self, path: &str) -> HostResult<String> {
        Ok(String::from_utf8(self.find(path, false)?.borrow().bytes.clone()).unwrap())
    }

    fn real_path(&self, path: &str) -> HostResult<String> {
        self.find(path, true)?;
        Ok(self.resolve(path, true)? + "/")
    }

    fn list(&self, path: &str) -> HostResult<Vec<(String, Kind)>> {
        self.let_in(path);
        self.reads.set(self.reads.get() + 1);
        if self.find(path, true)?.borrow().kind != Kind::Folder {
            return Err(HostError::NotAFolder);
        }
        Ok(self.children(&self.resolve(path, true)?).into_iter().rev().collect())
    }

    fn check_writable(&self, path: &str) -> HostResult<()> {
        self.find(path, true).map(drop)
    }

    fn open(&self, path: &str, purpose: Purpose) -> HostResult<Handle> {
        self.let_in(path);
        let node = match purpose {
            Purpose::Create { mode } => {
                self.step().and_then(|()| self.create(path, Kind::File, mode))?
            }
            Purpose::Append => self
                .find(path, false)
                .or_else(|_| self.step().and_then(|()| self.create(path, Kind::File, 0o600)))?,
            _ => self.find(path, false)?,
        };
        let at = if purpose == Purpose::Append { node.borrow().bytes.len() } else { 0 };
        if node.borrow().kind == Kind::Link {
            return Err(HostError::Other("ELOOP".into()));
        }
        let handle = self.open.borrow().keys().last().map_or(0, |last| last + 1);
        self.open.borrow_mut().insert(handle, (node, at));
        Ok(handle)
    }

    fn stat_open(&self, file: Handle) -> HostResult<Stat> {
        self.watch(Io::Look);
        let stat = self.describe(&self.opened(file));
        // As Node 22.12 has it on Windows.
        Ok(Stat {
            identity: (
                stat.identity.0 + u64::from(self.platform == Platform::Windows),
                stat.identity.1,
            ),
            ..stat
        })
    }

    fn read(&self, file: Handle, into: &mut [u8]) -> HostResult<usize> {
        self.watch(Io::Look);
        self.reads.set(self.reads.get() + 1);
        let mut open = self.open.borrow_mut();
        let (node, at) = open.get_mut(&file).unwrap();
        let count =
            std::io::Read::read(&mut node.borrow().bytes.get(*at..).unwrap_or_default(), into)
                .unwrap();
        *at += count;
        Ok(count)
    }

    /// While a fault waits, a write takes several steps, so that it can be cut short.
    fn write(&self, file: Handle, bytes: &[u8], position: Option<usize>) -> HostResult<usize> {
        self.step()?;
        let node = self.changing(file);
        let stored = &mut node.borrow_mut().bytes;
        let at = position.unwrap_or(self.open.borrow()[&file].1).min(stored.len());
        let is_padded_state = bytes.ends_with(b"  ");
        let is_log_record = bytes.starts_with(b"{\"v\"");
        let count = match position {
            _ if self.fault.borrow().is_none() || is_padded_state => bytes.len(),
            Some(_) => bytes.len().min(BLOCK_BYTES - at % BLOCK_BYTES),
            None if at == 0 || is_log_record => bytes.len().div_ceil(2),
            None => bytes.len(),
        };
        stored.splice(at..stored.len().min(at + count), bytes[..count].iter().copied());
        if position.is_none() {
            self.open.borrow_mut().get_mut(&file).unwrap().1 = at + count;
        }
        Ok(count)
    }

    fn truncate(&self, file: Handle, length: u64) -> HostResult<()> {
        self.step().map(|()| self.changing(file).borrow_mut().bytes.resize(length as usize, 0))
    }

    fn set_mode(&self, file: Handle, mode: u32) -> HostResult<()> {
        self.step().map(|()| self.changing(file).borrow_mut().mode = mode)
    }

    fn set_mode_at(&self, path: &str, mode: u32) -> HostResult<()> {
        self.step()?;
        self.find(path, true).map(|node| node.borrow_mut().mode = mode)
    }

    fn read_at(&self, file: Handle, into: &mut [u8], position: u64) -> HostResult<usize> {
        self.open.borrow_mut().get_mut(&file).unwrap().1 = position as usize;
        self.read(file, into)
    }

    fn set_owner(&self, file: Handle, owner: Owner) -> HostResult<()> {
        self.step()?;
        let groups = self.groups.borrow();
        let is_own = owner.user == Owner::default().user && groups.contains(&owner.group);
        if !groups.is_empty() && !is_own {
            return Err(HostError::Denied);
        }
        self.changing(file).borrow_mut().owner = owner;
        Ok(())
    }

    fn flush(&self, file: Handle) -> HostResult<()> {
        self.watch(Io::Flush);
        self.strike()?;
        self.track(|unflushed| unflushed.flush_file(&self.opened(file)));
        Ok(())
    }

    fn flush_folder(&self, path: &str) -> HostResult<()> {
        self.watch(Io::Flush);
        self.strike()?;
        if self.find(path, true)?.borrow().kind != Kind::Folder {
            return Err(HostError::NotAFolder);
        }
        let path = self.resolve(path, true)?;
        self.track(|unflushed| unflushed.flush_folder(&path));
        Ok(())
    }

    fn close(&self, file: Handle) {
        self.open.borrow_mut().remove(&file);
    }

    fn rename(&self, from: &str, to: &str) -> HostResult<()> {
        self.step()?;
        self.find(from, false)?;
        let from = self.resolve(from, false)?;
        let mut target = self.resolve(to, false)?;
        if target == from {
            target = format!(
                "{}/{}",
                target.rsplit_once('/').unwrap().0,
                to.rsplit_once('/').unwrap().1
            );
        } else if !self.children(&target).is_empty() {
            return Err(HostError::Other("ENOTEMPTY".into()));
        }
        let change = EntryChange::Rename(from.clone(), target.clone());
        change.apply(&mut self.entries.borrow_mut());
        self.track(|unflushed| unflushed.note(change));
        [from, target].iter().for_each(|path| self.touch_with_folder(path));
        Ok(())
    }

    fn remove_file(&self, path: &str) -> HostResult<()> {
        self.step()?;
        let path = self.resolve(path, false)?;
        self.touch_with_folder(&path);
        self.entries.borrow_mut().remove(&path).ok_or(HostError::NotFound)?;
        self.track(|unflushed| unflushed.note(EntryChange::Remove(path)));
        Ok(())
    }

    fn make_link(&self, path: &str, target: &str) -> HostResult<()> {
        self.step()
            .and_then(|()| self.create(path, Kind::Link, 0o644))
            .map(|link| link.borrow_mut().bytes = target.into())
    }

    fn make_folder(&self, path: &str, mode: u32) -> HostResult<()> {
        self.step().and_then(|()| self.create(path, Kind::Folder, mode)).map(drop)
    }

    fn remove_folder(&self, path: &str) -> HostResult<()> {
        if !self.list(path)?.is_empty() {
            return Err(HostError::Other("ENOTEMPTY".into()));
        }
        self.remove_file(path)
    }

    fn try_lock(&self, name: &str, _: &str) -> HostResult<bool> {
        self.locked_before.borrow_mut().push(name.to_owned());
        Ok(self.locks.borrow_mut().insert(name.to_owned()))
    }

    fn unlock(&self, name: &str) {
        self.locks.borrow_mut().remove(name);
    }

    /// Knows one language: `def NAME(…` to the end of the line is a function.
    fn captures(&self, _: &str, _: &str, _: &str, text: &str) -> Option<Vec<u32>> {
        let units = |at: usize| text[..at].encode_utf16().count() as u32;
        let function = |(at, _): (usize, &str)| {
            let [name_end, end] =
                ['(', '\n'].map(|mark| text[at..].find(mark).map_or(text.len(), |end| at + end));
            [2, 0, units(at), units(end), 9, units(at + 4), units(name_end.min(end).max(at + 4))]
        };
        Some(text.match_indices("def ").flat_map(function).collect())
    }

    fn syntax_errors(&self, _: &str, _: &str) -> Option<Vec<u32>> {
        Some(vec![])
    }

    /// Time passes with each look, so that a walk is cut into many jobs.
    fn now(&self) -> u64 {
        self.clock.replace(self.clock.get() + 3)
    }

    fn random(&self, into: &mut [u8]) {
        let count = self.counter.replace(self.counter.get() + 1);
        blake3::Hasher::new().update(&count.to_le_bytes()).finalize_xof().fill(into);
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.get()
    }
}
