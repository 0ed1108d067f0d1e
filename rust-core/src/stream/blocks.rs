//! One block of a large file: its bytes, its newlines and its masked text.
//!
//! Blocks are of one size, wherever the lines end. A line or a match belongs to the block that it
//! starts in.

use std::ops::Range;
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Deserialize, Serialize};

use crate::host::{Host, OpenFile, Purpose};
use crate::text::lines;
use crate::text::mask::{self, Values};
use crate::text::output::boundary_before;
use crate::text::placeholder::Masking;
use crate::text::view::View;
use crate::workspace::Workspace;

pub const BLOCK_BYTES: usize = 1 << 20;
/// How far a match and its context may reach out of their block.
const REACH: usize = 32 << 10;

/// A file that the rules have allowed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub real: String,
    /// A worker reads no other file that has come to have this path.
    pub identity: (u64, u64),
    pub size: u64,
    pub encoding: String,
    pub bom: Vec<u8>,
    /// Values to mask wherever they stand.
    pub learned: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub enum Trouble {
    Changed,
    Unreadable,
    Late,
    Encoding(String),
}

pub struct Blocks<'a> {
    file: OpenFile<'a>,
    source: &'a Source,
    pub encoding: &'static Encoding,
    masking: Masking,
    buffer: Vec<u8>,
}

/// A block with its surroundings.
pub struct BlockText {
    pub view: View,
    /// The part that has been masked with all that could bear on it. No other may be shown.
    safe: Range<usize>,
    /// The block itself, within the safe part.
    pub own: Range<usize>,
}

impl Source {
    pub fn block_count(&self) -> usize {
        self.size.div_ceil(BLOCK_BYTES as u64) as usize
    }
}

impl<'a> Blocks<'a> {
    pub fn open(
        host: &'a dyn Host,
        workspace: &Workspace,
        source: &'a Source,
    ) -> Result<Self, Trouble> {
        let file =
            OpenFile::new(host, &source.real, Purpose::Read).map_err(|_| Trouble::Changed)?;
        if !host.stat_open(file.handle).is_ok_and(|stat| stat.identity == source.identity) {
            return Err(Trouble::Changed);
        }
        let mut masking = workspace.masking(&source.real);
        let learned = Values::among(source.learned.iter().map(Vec::as_slice));
        masking.known.0.extend(learned.map(Rc::new));
        let encoding = Encoding::for_label(source.encoding.as_bytes()).unwrap_or(UTF_8);
        Ok(Self { file, source, encoding, masking, buffer: vec![0; BLOCK_BYTES + REACH] })
    }

    pub fn newline(&self) -> &'static [u8] {
        match self.encoding {
            wide if wide == UTF_16LE => b"\n\0",
            wide if wide == UTF_16BE => b"\0\n",
            _ => b"\n",
        }
    }

    /// The bytes of a block, and the same with as many after it as a match may reach.
    pub fn bytes(&mut self, index: usize) -> Result<(&[u8], &[u8]), Trouble> {
        let own = self.range(index);
        let length = (self.source.size - own.start).min(self.buffer.len() as u64) as usize;
        fill(&self.file, &mut self.buffer[..length], own.start)?;
        Ok((&self.buffer[..(own.end - own.start) as usize], &self.buffer[..length]))
    }

    pub fn text(&self, index: usize) -> Result<BlockText, Trouble> {
        let own = self.range(index);
        let (view, read) = self.view(index)?;
        let lead = self.source.bom.len() + self.newline().len();
        let place =
            |offset: u64| view.place_of_byte(lead + offset.saturating_sub(read.start) as usize);
        let own = place(own.start)..place(own.end);
        let is_first = read.start == self.source.bom.len() as u64;
        let is_last = read.end == self.source.size;
        let safe = around(view.text(), &own, is_first, is_last);
        Ok(BlockText { own: own.start - safe.start..own.end - safe.start, view, safe })
    }

    /// A block with its margins, and which bytes of the file those are.
    pub fn view(&self, index: usize) -> Result<(View, Range<u64>), Trouble> {
        let own = self.range(index);
        let margin = ((REACH + mask::REACH_BYTES) * self.newline().len()) as u64;
        let first = self.source.bom.len() as u64;
        let read =
            own.start.saturating_sub(margin).max(first)..self.source.size.min(own.end + margin);

        // After a newline, no bytes from the middle of the file can pass for a BOM.
        let mut bytes = [&self.source.bom, self.newline()].concat();
        let lead = bytes.len();
        bytes.resize(lead + read.end.saturating_sub(read.start) as usize, 0);
        fill(&self.file, &mut bytes[lead..], read.start)?;
        let view = View::new(bytes.into(), self.encoding, self.masking.clone());
        let view = view.map_err(|error| Trouble::Encoding(error.to_string()))?;
        Ok((view, read))
    }

    fn range(&self, index: usize) -> Range<u64> {
        let start = index as u64 * BLOCK_BYTES as u64;
        start..self.source.size.min(start + BLOCK_BYTES as u64)
    }
}

impl BlockText {
    pub fn safe(&self) -> &str {
        &self.view.text()[self.safe.clone()]
    }

    pub fn own(&self) -> &str {
        &self.safe()[self.own.clone()]
    }
}

pub fn count_newlines(bytes: &[u8], newline: &[u8]) -> usize {
    match newline {
        [only] => memchr::memchr_iter(*only, bytes).count(),
        _ => bytes.chunks_exact(newline.len()).filter(|unit| *unit == newline).count(),
    }
}

/// A block's text and as much beside it as is far enough from the ends of what was masked, in whole
/// lines if it can be.
fn around(text: &str, own: &Range<usize>, is_first: bool, is_last: bool) -> Range<usize> {
    let inner_start = boundary_before(text, mask::REACH_BYTES.min(own.start));
    let inner_end =
        boundary_before(text, text.len().saturating_sub(mask::REACH_BYTES).max(own.end));
    let first_line_start = lines::end_after(text, if is_first { 0 } else { inner_start }) + 1;
    let start = if first_line_start <= own.start { first_line_start } else { inner_start };
    if is_last {
        return start..text.len();
    }
    let last_line_start = lines::start_before(text, inner_end);
    let end = if last_line_start >= own.end { last_line_start } else { inner_end };
    start..end
}

fn fill(file: &OpenFile, into: &mut [u8], position: u64) -> Result<(), Trouble> {
    match file.fill_at(into, position) {
        Ok(count) if count == into.len() => Ok(()),
        Ok(_) => Err(Trouble::Changed),
        Err(_) => Err(Trouble::Unreadable),
    }
}
