//! Reads the journals of a workspace's roots as one list, the newest change first.

use std::collections::HashSet;

use super::record::{Header, Record, Unreadable};
use super::{Store, unusable};
use crate::error::{Code, Result, quoted};
use crate::host::{OpenFile, Purpose, read_unchecked};
use crate::workspace::{AbsolutePath, Roots};

pub struct Listed {
    pub header: Header,
    /// Whether a later change took it back, and has not been taken back itself.
    pub is_undone: bool,
    path: AbsolutePath,
}

impl Store {
    /// Records are read as they are reached. One that is damaged, or of a later release, is passed over.
    pub fn history(&self, roots: &Roots) -> impl Iterator<Item = Listed> {
        let folders: Vec<_> =
            roots.own().iter().map(|root| self.folder_of(root.real.as_str()).join("journal")).collect();
        let in_folder = |(index, folder): (usize, &AbsolutePath)| {
            self.host.list(folder.as_str()).unwrap_or_default().into_iter().map(move |(name, _)| (name, index))
        };
        let mut names: Vec<_> = folders.iter().enumerate().flat_map(in_folder).collect();
        names.sort_unstable();
        let mut undone = HashSet::new();
        names.into_iter().rev().filter(|(name, _)| name.ends_with(".change")).filter_map(move |(name, index)| {
            let path = folders[index].join(&name);
            let header = self.header(&path)?;
            let is_undone = undone.contains(&header.id);
            undone.extend(header.undoes.iter().filter(|_| !is_undone).cloned());
            Some(Listed { header, is_undone, path })
        })
    }

    pub fn record(&self, listed: &Listed) -> Result<Record> {
        let bytes = read_unchecked(&*self.host, listed.path.as_str(), super::recovery::MAX_BYTES).map_err(unusable)?;
        Record::parse(bytes).map_err(|problem| {
            let why = if matches!(problem, Unreadable::Newer) { "is of a later release" } else { "is damaged" };
            Code::Io
                .because(format!("The record of change {} {why}, so nothing was undone.", quoted(&listed.header.id)))
        })
    }

    fn header(&self, path: &AbsolutePath) -> Option<Header> {
        let (file, mut line, mut chunk) =
            (OpenFile::new(&*self.host, path.as_str(), Purpose::Read).ok()?, vec![], [0; 8192]);
        loop {
            let count = self.host.read(file.handle, &mut chunk).ok().filter(|count| *count > 0)?;
            let end = memchr::memchr(b'\n', &chunk[..count]);
            line.extend_from_slice(&chunk[..end.unwrap_or(count)]);
            if end.is_some() {
                return Header::parse(&line).ok();
            }
        }
    }
}
