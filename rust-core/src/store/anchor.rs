//! Works in folders that a running command can rearrange. On Linux each step goes through the handle
//! of a folder, so a link that is swapped in leads nowhere. Elsewhere the way is only checked first.

use super::record::Contents;
use crate::host::{Host, HostError, HostResult, Kind, OpenFile, Platform, Purpose, Stat};
use crate::workspace::real_path;

const OWNER_MODE: u32 = 0o700;
/// Keeps a tree that was built to be deep from using up the stack.
const DEEPEST: usize = 200;

#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub host: &'a dyn Host,
    pub platform: Platform,
}

/// A folder that stays the same one.
pub struct Anchor<'a> {
    disk: Disk<'a>,
    way: String,
    depth: usize,
    handle: Option<OpenFile<'a>>,
}

impl<'a> Disk<'a> {
    /// Fails if a link lies on the way to `folder`.
    pub fn anchor(self, folder: &str) -> HostResult<Anchor<'a>> {
        let anchor = Anchor::open(self, folder, 0)?;
        let is_in_place = real_path(self.host, &anchor.way)? == folder;
        if is_in_place { Ok(anchor) } else { Err(HostError::NotAFolder) }
    }

    /// The anchor of a path's folder, and its name there.
    pub fn anchor_above(self, path: &str) -> HostResult<(Anchor<'a>, &str)> {
        let (folder, name) = path.rsplit_once('/').ok_or(HostError::BadName)?;
        Ok((self.anchor(folder)?, name))
    }

    /// A regular file of at most `limit` bytes, if no link lies on the way to it.
    pub fn read(self, path: &str, limit: usize) -> Option<(Stat, Vec<u8>)> {
        let file = OpenFile::new(self.host, path, Purpose::Read).ok()?;
        let opened = match self.platform {
            Platform::Linux => self.host.read_link(&way_through(&file)),
            _ => real_path(self.host, path),
        };
        let stat = self.host.stat_open(file.handle).ok()?;
        if opened.ok()? != path || stat.kind != Kind::File {
            return None;
        }
        Some((stat, file.read_up_to(stat.size, limit).ok()??))
    }
}

impl<'a> Anchor<'a> {
    fn open(disk: Disk<'a>, path: &str, depth: usize) -> HostResult<Self> {
        if depth > DEEPEST {
            return Err(HostError::BadName);
        }
        let is_linux = disk.platform == Platform::Linux;
        let handle =
            is_linux.then(|| OpenFile::new(disk.host, path, Purpose::Anchor)).transpose()?;
        let way = handle.as_ref().map_or(path.to_owned(), way_through);
        Ok(Self { disk, way, depth, handle })
    }

    pub fn entry(&self, name: &str) -> String {
        format!("{}/{name}", self.way)
    }

    /// Gives its owner back the right to list and change it.
    pub fn open_up(&self) -> HostResult<()> {
        let host = self.disk.host;
        let stat = match &self.handle {
            Some(folder) => host.stat_open(folder.handle)?,
            None => host.stat(&self.way)?.ok_or(HostError::NotFound)?,
        };
        if stat.mode & OWNER_MODE == OWNER_MODE {
            return Ok(());
        }
        host.set_mode_at(&self.way, stat.mode | OWNER_MODE)
    }

    /// Removes an entry with all that is in it.
    pub fn remove(&self, name: &str) -> HostResult<()> {
        let host = self.disk.host;
        let Some(stat) = host.stat(&self.entry(name))? else { return Ok(()) };
        if stat.kind != Kind::Folder {
            return host.remove_file(&self.entry(name));
        }
        let (inside, names) = self.enter(name)?;
        for name in names {
            inside.remove(&name)?;
        }
        host.remove_folder(&self.entry(name))
    }

    /// Reads an entry with all that is in it, as if it were at `path`. It takes the bytes from `room`.
    pub fn read_all(
        &self,
        name: &str,
        path: String,
        room: &mut usize,
        into: &mut Vec<(String, Contents)>,
    ) -> HostResult<()> {
        let host = self.disk.host;
        let entry = self.entry(name);
        let Some(Stat { kind, mode, owner, size, .. }) = host.stat(&entry)? else { return Ok(()) };
        match kind {
            Kind::Special => {}
            Kind::Link => into.push((path, Contents::Link(host.read_link(&entry)?))),
            Kind::File => {
                let file = OpenFile::new(host, &entry, Purpose::Read)?;
                let bytes = file.read_up_to(size, *room)?.ok_or(HostError::Full)?;
                *room -= bytes.len();
                into.push((path, Contents::File { bytes, mode: Some(mode), owner: Some(owner) }));
            }
            Kind::Folder => {
                into.push((path.clone(), Contents::Folder { mode, owner: Some(owner) }));
                let (inside, names) = self.enter(name)?;
                for name in names {
                    inside.read_all(&name, format!("{path}/{name}"), room, into)?;
                }
            }
        }
        Ok(())
    }

    fn enter(&self, name: &str) -> HostResult<(Self, Vec<String>)> {
        let inside = Self::open(self.disk, &self.entry(name), self.depth + 1)?;
        inside.open_up()?;
        let entries = self.disk.host.list(&inside.way)?;
        Ok((inside, entries.into_iter().map(|(name, _)| name).collect()))
    }
}

fn way_through(file: &OpenFile) -> String {
    format!("/proc/self/fd/{}", file.handle)
}
