//! Searches a batch of files on a worker, and sketches those that it reads. Only a file's masked
//! view is ever matched.

use std::ops::ControlFlow;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::grams::Grams;
use super::literals;
use super::matches::{Hit, Matches, hits};
use super::pattern::{Compiled, Pattern};
use super::report::Skipped;
use super::sketches::{self, Forecast, Learned, Sketch};
use crate::text::notebook::{self, Notebook};
use crate::text::view::View;
use crate::text::{kind, lines};
use crate::work::Job;
use crate::workspace::{Batch, CheckedRef, EnvValues, FileStamp, Unread, Workspace};

/// Search results are for finding a place, so they show less of a long line than `read` does.
const MOST_LINE_CHARS: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct ScanJob {
    /// Without a query, the files are only sketched.
    pub query: Option<(Pattern, Wanted)>,
    pub files: Batch,
    /// One for each file, or none at all if stamps are not to be taken.
    pub forecasts: Vec<Option<(FileStamp, Forecast)>>,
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
    /// Those of the skipped files that are too large.
    pub large: Vec<String>,
    pub learned: Learned,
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

/// A file of the job that has to be read.
struct Reading {
    /// Its position among the job's files.
    index: usize,
    /// Whether a sketch is to be made of it.
    is_sketched: bool,
}

/// One job under way.
struct Scan<'a> {
    workspace: &'a Workspace,
    env_values: EnvValues<'a>,
    query: Option<(Rc<Compiled>, Wanted)>,
    scratch: &'a mut Vec<u8>,
    must_stop: &'a dyn Fn() -> bool,
    taken: usize,
    scanned: Scanned,
}

impl Job for ScanJob {
    const NAME: &str = "scan";
    type Output = Scanned;
}

impl Scanner {
    pub fn scan(
        &mut self,
        workspace: &Workspace,
        job: ScanJob,
        must_stop: &dyn Fn() -> bool,
    ) -> Scanned {
        let query = match job.query {
            Some((pattern, wanted)) => match self.compile(pattern) {
                Ok(compiled) => Some((compiled, wanted)),
                Err(problem) => return Scanned { problem: Some(problem), ..Scanned::default() },
            },
            None => None,
        };
        let mut scan = Scan {
            workspace,
            env_values: workspace.env_values(),
            query,
            scratch: &mut self.scratch,
            must_stop,
            taken: 0,
            scanned: Scanned::default(),
        };
        let is_foreseen = job.forecasts.iter().any(Option::is_some);
        let stamps = if is_foreseen { workspace.stamps(job.files.reals()) } else { vec![] };
        scan.scanned.learned.moment = job.files.moment;
        let mut unread = vec![];
        let mut was_read = vec![false; job.files.len()];
        for (index, file) in job.files.iter().enumerate() {
            let stamp =
                if file.unsaved.is_some() { None } else { stamps.get(index).copied().flatten() };
            if is_foreseen {
                scan.scanned.learned.stamps.push((sketches::key(file.root, file.real()), stamp));
            }
            let is_sketched = match job.forecasts.get(index) {
                None => false,
                Some(Some((known, forecast))) if Some(*known) == stamp => {
                    if *forecast != Forecast::MayMatch || scan.query.is_none() {
                        continue;
                    }
                    false
                }
                // The file has no sketch, or has changed since it was made.
                Some(_) => job.makes_sketches,
            };
            unread.push((file, Reading { index, is_sketched }));
            was_read[index] = true;
        }

        // A file that is sketched is read alone, with its stamp. The others are read in groups.
        let mut groups = unread.chunk_by(|(_, a), (_, b)| !a.is_sketched && !b.is_sketched);
        let end = groups.try_for_each(|group| match group {
            [(file, reading)] if reading.is_sketched => {
                let (stamp, bytes) = workspace.load_stamped(file, &mut self.buffer);
                scan.take(file, stamp, bytes).map_break(|()| reading.index)
            }
            _ => workspace.load_each(group, &mut self.buffer, |file, reading, bytes| {
                scan.take(file, None, bytes).map_break(|()| reading.index)
            }),
        });

        // Up to where the scan ended, a file that was not read counts as its sketch says.
        let passed = end.break_value().unwrap_or(usize::MAX);
        for ((known, was_read), file) in
            job.forecasts.iter().zip(was_read).zip(job.files.iter()).take(passed)
        {
            match known {
                _ if was_read => {}
                Some((_, Forecast::Binary)) => scan.scanned.skipped.binary += 1,
                Some((_, Forecast::TooLarge)) => scan.scanned.skip_large(&file),
                _ => {}
            }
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
    fn take(
        &mut self,
        file: &CheckedRef,
        stamp: Option<FileStamp>,
        bytes: Result<&[u8], Unread>,
    ) -> ControlFlow<()> {
        let encoding = self
            .workspace
            .charset(file.root, None)
            .map(|charset| charset.encoding)
            .map_err(|_| Unread::Failed);
        let text = bytes.and_then(|bytes| {
            let encoding = encoding?;
            // Whether what a match needs is spelled in the bytes as it is in the text.
            let is_plain = encoding_rs::Encoding::for_bom(bytes)
                .map_or(encoding, |(marked, _)| marked)
                .is_ascii_compatible()
                && !notebook::has_extension(file.shown);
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
        if let Some(stamp) = stamp
            && let Some(sketch) = sketch
        {
            self.scanned.learned.made.push((sketches::key(file.root, file.real()), stamp, sketch));
        }
        let is_candidate = |bytes, scratch: &mut Vec<u8>, compiled: &Compiled| {
            compiled.literals.as_ref().is_none_or(|literals| literals.may_be_in(bytes, scratch))
        };
        match (text, &self.query) {
            (Err(Unread::Binary), _) => self.scanned.skipped.binary += 1,
            (Err(Unread::TooLarge), _) => self.scanned.skip_large(file),
            (Err(Unread::Failed), _) => self.scanned.skipped.unreadable += 1,
            (Ok((bytes, encoding, is_plain)), Some((compiled, _)))
                if !is_plain || is_candidate(bytes, self.scratch, compiled) =>
            {
                let masking = self.env_values.masking(file.real());
                match View::new(bytes.to_vec().into(), encoding, masking) {
                    Ok(view) => self.search(file, view.text()),
                    Err(_) => self.scanned.skipped.binary += 1,
                }
            }
            _ => {}
        }
        self.taken += 1;
        self.scanned.is_cut_short |= self.taken.is_multiple_of(32) && (self.must_stop)();
        let is_full = matches!(self.query, Some((_, Wanted::Lines { most: 0, .. })));
        if is_full || self.scanned.is_cut_short {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// This is kept apart from `take`, so that V8 has less to optimise before a first search is
    /// quick.
    #[inline(never)]
    fn search(&mut self, file: &CheckedRef, text: &str) {
        let (count, hits) = match Notebook::at(file.shown, text) {
            Some(notebook) => self.search_cells(&notebook),
            None => self.search_text(text),
        };
        if count > 0 && self.workspace.is_still_in_place(file) {
            self.scanned.files.push(FileHits { shown: file.shown.to_owned(), count, hits });
        }
    }

    fn search_cells(&mut self, notebook: &Notebook) -> (usize, Vec<Hit>) {
        let mut total = 0;
        let mut all = vec![];
        for (cell, strings) in notebook.texts() {
            let (count, hits) = self.search_text(&strings.text);
            total += count;
            all.extend(hits.into_iter().map(|hit| {
                let place = strings.place_of(lines::start_of(&strings.text, hit.line));
                Hit { line: lines::number_at(notebook.json, place), cell: Some(cell), ..hit }
            }));
        }
        (total, all)
    }

    fn search_text(&mut self, text: &str) -> (usize, Vec<Hit>) {
        let Some((compiled, wanted)) = &mut self.query else { return (0, vec![]) };
        let mut matches =
            Matches::new(text, &compiled.regex, compiled.is_multiline, self.must_stop);
        let found = match wanted {
            Wanted::Files => (matches.next().map_or(0, |_| 1), vec![]),
            Wanted::Counts => {
                (matches.by_ref().map(|(lines, _)| lines::newlines(&text[lines]) + 1).sum(), vec![])
            }
            Wanted::Lines { most, context } => {
                let hits =
                    hits(text, matches.by_ref().take(*most), *context, line_width(self.workspace));
                *most -= hits.len();
                (hits.len(), hits)
            }
        };
        self.scanned.is_cut_short |= matches.is_cut_short;
        found
    }
}

impl Scanned {
    fn skip_large(&mut self, file: &CheckedRef) {
        self.skipped.too_large += 1;
        self.large.push(file.shown.to_owned());
    }
}

/// How many characters of a line a hit shows.
pub fn line_width(workspace: &Workspace) -> usize {
    workspace.settings().max_line_chars.min(MOST_LINE_CHARS)
}
