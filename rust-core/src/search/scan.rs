//! Searches a batch of files on a worker, and sketches those that it reads. Only a file's masked view is ever matched.

use std::ops::ControlFlow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::batch::{Batch, Found};
use super::grams::Grams;
use super::literals;
use super::matches::{Hit, Matches, hits};
use super::pattern::{Compiled, Pattern};
use super::report::Skipped;
use super::sketches::{self, Forecast, Made, Sketch};
use crate::text::{kind, lines};
use crate::workspace::{Stamp, Unread, Workspace};

/// Search results are for finding a place, so they show less of a long line than `read` does.
const MOST_LINE_CHARS: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct ScanJob {
    /// Without one, the files are only sketched.
    pub query: Option<(Pattern, Wanted)>,
    pub files: Batch,
    /// One for each file, or none at all if stamps are not to be taken.
    pub forecasts: Vec<Option<(Stamp, Forecast)>>,
    pub makes_sketches: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Wanted {
    /// No more than `most` matches, with `context` lines around each.
    Lines { most: usize, context: usize },
    /// Whether each file matches.
    Files,
    /// How many lines of each file match.
    Counts,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Scanned {
    pub files: Vec<FileHits>,
    pub skipped: Skipped,
    pub sketches: Vec<Made>,
    /// Whether the job gave up before its last file.
    pub is_cut_short: bool,
    /// Why the pattern could not be compiled.
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct FileHits {
    pub shown: String,
    pub count: usize,
    pub hits: Vec<Hit>,
}

#[derive(Default)]
pub struct Scanner {
    compiled: Option<(Pattern, Rc<Compiled>)>,
    /// Files are read straight into this, so that one without a hit costs no allocation.
    buffer: Vec<u8>,
    scratch: Vec<u8>,
}

/// One job under way.
struct Scan<'a> {
    workspace: &'a Workspace,
    query: Option<(Rc<Compiled>, Wanted)>,
    scratch: &'a mut Vec<u8>,
    must_stop: &'a dyn Fn() -> bool,
    taken: usize,
    scanned: Scanned,
}

impl Scanner {
    pub fn scan(&mut self, workspace: &Workspace, job: ScanJob, must_stop: &dyn Fn() -> bool) -> Scanned {
        let query = match job.query.map(|(pattern, wanted)| Ok((self.compile(pattern)?, wanted))).transpose() {
            Ok(query) => query,
            Err(problem) => return Scanned { problem: Some(problem), ..Scanned::default() },
        };
        let mut scan =
            Scan { workspace, query, scratch: &mut self.scratch, must_stop, taken: 0, scanned: Scanned::default() };
        let is_foreseen = job.forecasts.iter().any(Option::is_some);
        let stamps = if is_foreseen { workspace.stamps(job.files.reals()) } else { vec![] };
        // Each with its index, and whether it is to be sketched.
        let mut unread = vec![];
        for (index, file) in job.files.iter().enumerate() {
            let stamp = stamps.get(index).copied().flatten().filter(|_| file.unsaved.is_none());
            match job.forecasts.get(index).map(|known| known.filter(|(known, _)| Some(*known) == stamp)) {
                None => unread.push((file, (index, false))),
                Some(None) => unread.push((file, (index, job.makes_sketches))),
                Some(Some((_, Forecast::MayMatch))) if scan.query.is_some() => unread.push((file, (index, false))),
                Some(_) => {}
            }
        }
        let mut was_read = vec![false; job.files.len()];
        unread.iter().for_each(|(_, (index, _))| was_read[*index] = true);
        let end = unread.chunk_by(|(_, (_, a)), (_, (_, b))| !a && !b).try_for_each(|run| match run {
            [(file, (index, true))] => {
                let (stamp, bytes) = workspace.load_stamped(file, &mut self.buffer);
                scan.take(file, stamp, bytes).map_break(|()| *index)
            }
            _ => workspace.load_each(run, &mut self.buffer, |file, &(index, _), bytes| {
                scan.take(file, None, bytes).map_break(|()| index)
            }),
        });
        let passed = job.forecasts.iter().zip(was_read).take(end.break_value().unwrap_or(usize::MAX));
        for (_, forecast) in passed.filter_map(|(forecast, was_read)| forecast.filter(|_| !was_read)) {
            scan.scanned.skipped.binary += usize::from(forecast == Forecast::Binary);
            scan.scanned.skipped.too_large += usize::from(forecast == Forecast::TooLarge);
        }
        scan.scanned
    }

    fn compile(&mut self, pattern: Pattern) -> Result<Rc<Compiled>, String> {
        let compiled = match self.compiled.take().filter(|(known, _)| *known == pattern) {
            Some((_, compiled)) => compiled,
            None => Rc::new(pattern.compile().map_err(|error| error.to_string())?),
        };
        Ok(self.compiled.insert((pattern, compiled)).1.clone())
    }
}

impl Scan<'_> {
    /// `stamp` is given if the file is to be sketched.
    fn take(&mut self, file: &Found, stamp: Option<Stamp>, bytes: Result<&[u8], Unread>) -> ControlFlow<()> {
        let encoding =
            self.workspace.charset(file.root, None).map(|charset| charset.encoding).map_err(|_| Unread::Failed);
        let text = bytes.and_then(|bytes| {
            let encoding = encoding?;
            let is_plain =
                encoding_rs::Encoding::for_bom(bytes).map_or(encoding, |(marked, _)| marked).is_ascii_compatible();
            if kind::is_text(file.real(), bytes, encoding) {
                Ok((bytes, encoding, is_plain))
            } else {
                Err(Unread::Binary)
            }
        });
        let sketch = stamp.and_then(|_| match text {
            Ok((bytes, _, true)) => Some(Sketch::Text {
                grams: Grams::of(bytes, self.scratch),
                folds_to_ascii: literals::folds_to_ascii(bytes),
            }),
            Ok(_) => Some(Sketch::Opaque),
            Err(Unread::Binary) => Some(Sketch::Binary),
            Err(Unread::TooLarge) => Some(Sketch::TooLarge),
            Err(Unread::Failed) => None,
        });
        self.scanned.sketches.extend(stamp.zip(sketch).map(|(stamp, sketch)| (sketches::key(file), stamp, sketch)));
        let is_candidate = |bytes, scratch: &mut Vec<u8>, compiled: &Compiled| {
            compiled.literals.as_ref().is_none_or(|literals| literals.may_be_in(bytes, scratch))
        };
        match (text, &self.query) {
            (Err(Unread::Binary), _) => self.scanned.skipped.binary += 1,
            (Err(Unread::TooLarge), _) => self.scanned.skipped.too_large += 1,
            (Err(Unread::Failed), _) => self.scanned.skipped.unreadable += 1,
            (Ok((bytes, encoding, is_plain)), Some((compiled, _)))
                if !is_plain || is_candidate(bytes, self.scratch, compiled) =>
            {
                match self.workspace.view(file.real(), bytes.to_vec(), encoding) {
                    Ok(view) => self.search(file, view.text()),
                    Err(_) => self.scanned.skipped.binary += 1,
                }
            }
            _ => {}
        }
        self.taken += 1;
        self.scanned.is_cut_short |= self.taken.is_multiple_of(32) && (self.must_stop)();
        let is_full = matches!(self.query, Some((_, Wanted::Lines { most: 0, .. })));
        if is_full || self.scanned.is_cut_short { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Apart from `take`, so that V8 has less to optimise before a first search is quick.
    #[inline(never)]
    fn search(&mut self, file: &Found, text: &str) {
        let Some((compiled, wanted)) = &mut self.query else { return };
        let width = self.workspace.settings().max_line_chars.min(MOST_LINE_CHARS);
        let mut matches = Matches::new(text, &compiled.regex, compiled.is_multiline, self.must_stop);
        let (count, hits) = match wanted {
            Wanted::Files => (matches.next().map_or(0, |_| 1), vec![]),
            Wanted::Counts => (matches.by_ref().map(|(lines, _)| lines::newlines(&text[lines]) + 1).sum(), vec![]),
            Wanted::Lines { most, context } => {
                let hits = hits(text, matches.by_ref().take(*most), *context, width);
                *most -= hits.len();
                (hits.len(), hits)
            }
        };
        self.scanned.is_cut_short = matches.is_cut_short;
        if count > 0 && self.workspace.is_still_in_place(file) {
            self.scanned.files.push(FileHits { shown: file.shown.to_owned(), count, hits });
        }
    }
}
