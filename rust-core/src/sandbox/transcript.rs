//! A command's masked output, in bounded memory: its start and its end.

use std::rc::Rc;

use super::policy::Surveyed;
use super::{Places, name_of};
use crate::host::{Host, read_unchecked};
use crate::text::dotenv::is_env_file;
use crate::text::lines;
use crate::text::mask::{self, Values};
use crate::text::output::{Masker, OutputStream, boundary_before};
use crate::text::placeholder::Masking;
use crate::workspace::{Workspace, real_path};

/// The room for the line that stands for what is left out.
const GAP_CHARS: usize = 80;

pub struct Transcript {
    stream: OutputStream,
    kept: Ends,
}

pub struct Log {
    pub text: String,
    is_cut: bool,
}

/// The first and the last `half` bytes of a text.
struct Ends {
    half: usize,
    start: String,
    end: String,
    is_cut: bool,
}

/// The env files that a survey found, with their bytes.
pub fn env_files(host: &dyn Host, surveyed: &Surveyed) -> Vec<(String, Vec<u8>)> {
    let guarded = surveyed.findings.iter().filter(|(_, finding)| finding.class.rule().is_some());
    let paths = guarded.map(|(path, _)| path).filter(|path| is_env_file(name_of(path)));
    paths.filter_map(|path| Some((path.clone(), read(host, path)?))).collect()
}

/// A command can print any file, so the values of all env files count, and those of the secret files
/// that it may read.
pub fn masking(
    host: &dyn Host,
    workspace: &Workspace,
    env_files: &[(String, Vec<u8>)],
    places: &Places,
) -> Masking {
    let mut masking = workspace.masking(&format!("{}/output", places.cwd));
    let files: Vec<Vec<u8>> = env_files.iter().map(|(_, bytes)| bytes.clone()).collect();
    masking.known.0.extend(mask::values_in_env_files(&files));

    let opened: Vec<Vec<u8>> = places.secrets.iter().filter_map(|path| read(host, path)).collect();
    let is_between_words = |byte: &u8| byte.is_ascii_whitespace() || b"\"'=,;:@".contains(byte);
    let words = opened.iter().flat_map(|bytes| bytes.split(is_between_words));
    masking.known.0.extend(Values::among(words).map(Rc::new));
    masking
}

fn read(host: &dyn Host, path: &str) -> Option<Vec<u8>> {
    read_unchecked(host, &real_path(host, path).ok()?, mask::MOST_ENV_FILE_BYTES).ok()
}

impl Transcript {
    pub fn new(masking: Masking, most_bytes: usize) -> Self {
        let half = most_bytes.saturating_sub(GAP_CHARS) / 2;
        let kept = Ends { half, start: String::new(), end: String::new(), is_cut: false };
        Self { stream: OutputStream::new(masking), kept }
    }

    /// Gives what can be shown now.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let shown = self.stream.push(bytes);
        self.kept.push(&shown);
        shown
    }

    /// Gives the last of what can be shown, the log, and a masker that knows all that it hid.
    pub fn finish(mut self) -> (String, Log, Masker) {
        let (rest, mut masker) = self.stream.finish();
        self.kept.push(&rest);
        let mut log = self.kept.into_log();
        // A value may have come before the line that gave it its name.
        if masker.has_learned() {
            log.text = masker.mask(log.text);
        }
        (rest, log, masker)
    }
}

impl Ends {
    fn push(&mut self, text: &str) {
        let room = if self.end.is_empty() { self.half - self.start.len() } else { 0 };
        let (start, end) = text.split_at(boundary_before(text, room.min(text.len())));
        self.start += start;
        self.end += end;
        if self.end.len() > 2 * self.half {
            self.cut();
        }
    }

    fn cut(&mut self) {
        let dropped = boundary_before(&self.end, self.end.len().saturating_sub(self.half));
        self.end.drain(..dropped);
        self.is_cut |= dropped > 0;
    }

    fn into_log(mut self) -> Log {
        self.cut();
        let text = match self.is_cut {
            true => around_gap(
                &self.start,
                "[Output is left out here: limits.maxFileBytes.]",
                &self.end,
            ),
            false => self.start + &self.end,
        };
        Log { text, is_cut: self.is_cut }
    }
}

impl Log {
    /// Its start and end in so many characters, and whether anything is left out.
    pub fn excerpt(&self, most_chars: usize) -> (String, bool) {
        let text = &self.text;
        if lines::split_after(text, most_chars).1.is_empty() {
            return (text.clone(), self.is_cut);
        }
        let half = most_chars.saturating_sub(GAP_CHARS) / 2;
        let (start, _) = lines::split_after(text, half);
        let end_start = text.char_indices().rev().nth(half).map_or(0, |(at, _)| at);
        let first = lines::number_at(text, start.len());
        let last = lines::number_at(text, end_start);
        let gap = format!("[Lines {first} to {last} are only in the log.]");
        (around_gap(start, &gap, &text[end_start..]), true)
    }
}

/// Leaves out the broken line on either side, unless that is all there is.
fn around_gap(start: &str, gap: &str, end: &str) -> String {
    let start = start.rsplit_once('\n').map_or(start, |(whole, _)| whole);
    let rest = end.split_once('\n').map(|(_, rest)| rest).filter(|rest| !rest.is_empty());
    format!("{start}\n{gap}\n{}", rest.unwrap_or(end))
}
