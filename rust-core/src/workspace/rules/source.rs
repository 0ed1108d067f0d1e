//! Turns a rule file's bytes into patterns, with what its vendor adds to gitignore syntax.

use super::built_in::COPIED_RULES;
use super::intended;
use super::patterns::Patterns;
use crate::text::{fold, lines};

/// Google's file. An empty one hides its whole folder, and only some of Google's products heed a
/// `!` line in it.
const AIEXCLUDE: &str = ".aiexclude";
/// Cline's file, in which `!include FILE` stands for that file's lines.
const CLINEIGNORE: &str = ".clineignore";
const GEMINIIGNORE: &str = ".geminiignore";

/// All that a rule file's patterns follow from.
#[derive(Clone, Hash, PartialEq, Eq)]
pub struct Source {
    pub name: &'static str,
    pub bytes: Vec<u8>,
    /// Its folder's resolved and given path, case-folded.
    pub folders: [String; 2],
    /// The index of each line that includes a file, with that file's bytes if it can be read.
    pub included: Vec<(usize, Option<Vec<u8>>)>,
}

impl Source {
    /// The error says what about the file makes it match everything.
    pub fn compile(&self) -> Result<Patterns, String> {
        let text = self.text()?;
        if self.name == AIEXCLUDE && text.trim().is_empty() {
            return Err("is empty".to_owned());
        }
        let mut readings: Vec<_> = text.lines().map(|line| self.readings(line)).collect();
        // An included file's patterns count as readings of the line that includes it, so no
        // refusal quotes a file that may be secret.
        for (index, bytes) in &self.included {
            let included = bytes.as_deref().and_then(decode).ok_or_else(|| {
                format!("includes a file on line {} that cannot be read", index + 1)
            })?;
            readings[*index] = included.lines().flat_map(|line| self.readings(line)).collect();
        }
        let shown: Vec<String> = text.lines().map(|line| self.shown(line)).collect();
        Patterns::new(shown.iter().map(String::as_str).zip(readings)).map_err(unreadable)
    }

    pub fn text(&self) -> Result<String, String> {
        let text = decode(&self.bytes).ok_or_else(|| unreadable("it is not UTF-8"))?;
        Ok(if self.name == GEMINIIGNORE { without_copied_rules(text) } else { text })
    }

    /// The index of each line that includes a file, with that file's path from the folder.
    pub fn includes(&self) -> Vec<(usize, String)> {
        if self.name != CLINEIGNORE {
            return vec![];
        }
        let include = |(index, line): (usize, &str)| {
            let directive = line.trim_start_matches('\u{FEFF}').trim();
            Some((index, directive.strip_prefix("!include ")?.trim().to_owned()))
        };
        self.text().unwrap_or_default().lines().enumerate().filter_map(include).collect()
    }

    /// Whether it is a `!` line in a file that has none.
    pub fn passes_over(&self, line: &str) -> bool {
        self.name == AIEXCLUDE && line.starts_with('!')
    }

    /// A line as refusals quote it. No result tells where the workspace is, so an absolute path is
    /// given from the folder.
    fn shown(&self, line: &str) -> String {
        let folded = fold::case(line);
        let spellings = intended::respellings(&folded, &self.folders);
        let mut all = spellings.iter().chain([&folded]);
        let relative = all.find_map(|spelling| intended::from_folder(spelling, &self.folders));
        relative.unwrap_or_else(|| line.to_owned())
    }

    fn readings(&self, line: &str) -> Vec<String> {
        if self.passes_over(line) {
            return vec![];
        }
        intended::readings(&fold::case(line), &self.folders)
    }
}

pub fn unreadable(reason: impl std::fmt::Display) -> String {
    format!("cannot be read: {reason}")
}

/// Each other line keeps its number.
fn without_copied_rules(mut text: String) -> String {
    if let [Some(start), Some(end)] = COPIED_RULES.map(|mark| text.find(mark))
        && start < end
    {
        text.replace_range(start..end, &"\n".repeat(lines::newlines(&text[start..end])));
    }
    text
}

/// `None` unless all but the comments is UTF-8.
fn decode(bytes: &[u8]) -> Option<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // An editor shows a CR alone as the end of a line, and one comment would otherwise swallow
    // every rule.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_garbled = |line: &str| !line.starts_with('#') && line.contains(['\0', '\u{FFFD}']);
    if text.lines().any(is_garbled) { None } else { Some(text) }
}
