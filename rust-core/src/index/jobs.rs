//! The index's work on a worker.

use serde::{Deserialize, Serialize};

use super::languages::Language;
use super::packed::Packed;
use super::{extract, languages};
use crate::host::{Host, Kind, Stat, mixed};
use crate::text::placeholder::Masking;
use crate::text::view::View;
use crate::text::{kind, lines, mask, notebook};
use crate::work::Job;
use crate::workspace::{Batch, CheckedRef, Unread, Workspace};

/// Stands for a file's state. It is `UNPROVEN` if the file could change again without the stamp
/// doing so.
pub type Stamp = u32;
pub const UNPROVEN: Stamp = 0;

#[derive(Serialize, Deserialize)]
pub struct ParseJob {
    pub files: Batch,
    /// The stamp that the index has for each.
    pub known: Vec<Stamp>,
    pub max_bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub struct ParsedFiles {
    pub outcomes: Vec<(String, Parsed)>,
    /// What their masking follows from, beside their own text.
    pub consulted: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Parsed {
    Unchanged,
    Symbols(Stamp, Packed),
    Generated,
    Binary,
    TooLarge,
    Unreadable,
}

/// Finds the symbols of one text.
#[derive(Serialize, Deserialize)]
pub struct SymbolsJob {
    pub path: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct StampsJob {
    /// Each path ends in a NUL.
    pub paths: String,
    pub now: u64,
}

/// Whose watch would tell of a change to an entry.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Witness {
    Itself,
    Parent,
    Nobody,
}

#[derive(Serialize, Deserialize)]
pub struct SyntaxJob(pub Vec<SyntaxCheck>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NewSyntaxError {
    pub path: String,
    pub line: usize,
}

/// A text that a change has left, and the one before it.
#[derive(Serialize, Deserialize)]
pub struct SyntaxCheck {
    pub path: String,
    pub old: Option<String>,
    pub new: String,
}

/// A file system's clock is coarse, so what was changed just before `now` may be changed again at
/// the same time.
pub fn stamp(stat: Option<&Stat>, now: u64) -> Stamp {
    let Some(stat @ Stat { changed_ms, .. }) = stat else { return 1 };
    let is_whole_second = (changed_ms / 1000.0).floor() * 1000.0 == *changed_ms;
    let tick = if is_whole_second { 2000.0 } else { 30.0 };
    let mixed = stat.fingerprint();
    if changed_ms + tick > now as f64 { UNPROVEN } else { (mixed ^ mixed >> 32) as u32 | 2 }
}

/// Signatures are stored masked, so a file also has to be parsed again once more is masked in it.
fn as_masked(stamp: Stamp, masking: &Masking) -> Stamp {
    if stamp == UNPROVEN {
        return UNPROVEN;
    }
    [mask::REVISION, masking.known.fingerprint()].into_iter().fold(stamp.into(), mixed) as u32 | 2
}

impl Job for ParseJob {
    const NAME: &str = "parse";
    const PARSES: bool = true;
    type Output = ParsedFiles;
}

impl Job for SymbolsJob {
    const NAME: &str = "symbols";
    const PARSES: bool = true;
    type Output = Option<Vec<extract::Symbol>>;
}

impl Job for StampsJob {
    const NAME: &str = "stamps";
    type Output = Vec<(Stamp, Witness)>;
}

impl Job for SyntaxJob {
    const NAME: &str = "syntax";
    const PARSES: bool = true;
    type Output = Vec<NewSyntaxError>;
}

impl SymbolsJob {
    pub fn run(self, host: &dyn Host) -> Option<Vec<extract::Symbol>> {
        let (language, code) = languages::code_in(&self.path, &self.text)?;
        extract::symbols(host, language, &code)
    }
}

impl StampsJob {
    pub fn run(self, host: &dyn Host) -> Vec<(Stamp, Witness)> {
        let taken = |stat: Option<Stat>| {
            (
                stamp(stat.as_ref(), self.now),
                match stat {
                    Some(Stat { kind: Kind::Folder, .. }) => Witness::Itself,
                    Some(stat) if stat.has_other_names() => Witness::Nobody,
                    _ => Witness::Parent,
                },
            )
        };
        host.stat_all(&self.paths).into_iter().map(taken).collect()
    }
}

impl SyntaxJob {
    pub fn run(self, host: &dyn Host, must_stop: &dyn Fn() -> bool) -> Vec<NewSyntaxError> {
        let checks = self.0.into_iter().take_while(|_| !must_stop());
        let error =
            |check: SyntaxCheck| Some(NewSyntaxError { line: check.run(host)?, path: check.path });
        checks.filter_map(error).collect()
    }
}

impl ParseJob {
    /// Ends early if it has to stop.
    pub fn run(
        self,
        host: &dyn Host,
        workspace: &Workspace,
        must_stop: &dyn Fn() -> bool,
    ) -> ParsedFiles {
        let mut env_values = workspace.env_values();
        let mut buffer = vec![];
        let mut outcomes = vec![];
        for (file, known) in self.files.iter().zip(self.known) {
            let stat = workspace.stat_found(&file);
            let masking = env_values.masking(file.real());
            let on_disk = as_masked(stamp(stat.as_ref(), host.now()), &masking);
            let now = if file.unsaved.is_some() { UNPROVEN } else { on_disk };
            let size =
                file.unsaved.map_or(stat.map_or(0, |stat| stat.size), |text| text.len() as u64);
            // Most of a large notebook is outputs, which are not parsed.
            let outcome = if size > self.max_bytes as u64 && !notebook::has_extension(file.shown) {
                Parsed::TooLarge
            } else if now == known && now != UNPROVEN {
                Parsed::Unchanged
            } else if must_stop() {
                break;
            } else {
                parse(host, workspace, &file, masking, &mut buffer).unwrap_or(Parsed::Unreadable)
            };
            outcomes.push((file.shown.to_owned(), outcome));
        }
        ParsedFiles { outcomes, consulted: env_values.consulted }
    }
}

fn parse(
    host: &dyn Host,
    workspace: &Workspace,
    file: &CheckedRef,
    masking: Masking,
    buffer: &mut Vec<u8>,
) -> Option<Parsed> {
    let encoding = workspace.charset(file.root, None).ok()?.encoding;
    let now = host.now();
    let (stat, bytes) = workspace.load_found(file, buffer);
    let stamp = stat.map_or(UNPROVEN, |stat| as_masked(stamp(Some(&stat), now), &masking));
    let bytes = match bytes {
        Err(Unread::TooLarge) => return Some(Parsed::TooLarge),
        loaded => loaded.ok()?,
    };
    if !workspace.is_still_in_place(file) {
        return None;
    }
    if !kind::is_text(file.real(), bytes, encoding) {
        return Some(Parsed::Binary);
    }
    let view = View::new(bytes.to_vec().into(), encoding, masking).ok()?;
    let (language, text) = languages::code_in(file.shown, view.text())?;
    let head = lines::split_after(&text, 600).0;
    let is_marked = head.lines().take(6).any(|line| {
        line.contains("@generated")
            || line.contains("Code generated") && line.contains("DO NOT EDIT")
            || line.contains("<auto-generated")
    });
    let is_minified = text.len() > 20_000 && text.len() / lines::count(&text) > 1000;
    if is_marked || is_minified {
        return Some(Parsed::Generated);
    }
    let symbols = extract::symbols(host, language, &text)?;
    Some(Parsed::Symbols(stamp, Packed::new(&symbols)))
}

impl SyntaxCheck {
    /// The line of an error that is new. Macros leave errors in sound code, so those that were
    /// there do not count.
    pub fn run(&self, host: &dyn Host) -> Option<usize> {
        let (Language { grammar, .. }, new) = languages::code_in(&self.path, &self.new)?;
        let errors = host.syntax_errors(grammar, &new).filter(|errors| !errors.is_empty())?;
        let old = self.old.as_deref().and_then(|old| Some(languages::code_in(&self.path, old)?.1));
        let old_errors = match &old {
            Some(old) => host.syntax_errors(grammar, old)?,
            None => vec![],
        };
        if errors.len() <= old_errors.len() {
            return None;
        }
        let byte_at = extract::byte_offsets(&new);
        let changed = lines::changed_part(old.as_deref().unwrap_or_default(), &new);
        let nearest = errors
            .iter()
            .filter_map(|offset| byte_at(*offset))
            .min_by_key(|at| at.abs_diff(changed.start))?;
        Some(lines::number_at(&new, nearest).min(lines::count(&new)))
    }
}
