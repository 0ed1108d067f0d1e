//! The outbound check: keeps workspace text that a session was shown, and credentials, out of what it sends.

use std::collections::HashSet;

use serde_json::Value;
use url::Url;

use super::decodings;
use super::runs::{self, Runs};
use crate::error::{Code, Result};
use crate::text::{mask, placeholder};

/// The fields of results that hold the text of files.
const TEXT_FIELDS: &[&str] = &["content", "text", "diff", "before", "after", "source", "signature", "summary"];
const RUN: usize = 32;
const DENSITY: usize = 48;
const MOST_LINKS: usize = 100_000;
const TEXT: u64 = 1;
const LINK: u64 = 2;

#[derive(Default)]
pub struct Outbound {
    runs: Runs,
    /// The hashes of links that were found in the project or on a page, and of those that the agent wrote itself.
    found: HashSet<u64>,
    written: HashSet<u64>,
}

impl Outbound {
    pub fn note_result(&mut self, field: &str, value: &Value) {
        match value {
            Value::String(text) if TEXT_FIELDS.contains(&field) => self.note(text, field == "diff"),
            Value::Array(items) => items.iter().for_each(|item| self.note_result(field, item)),
            Value::Object(fields) => fields.iter().for_each(|(field, value)| self.note_result(field, value)),
            _ => {}
        }
    }

    /// A page's links say nothing about the workspace, whatever they resemble.
    pub fn note_links(&mut self, page: &str) {
        let room = MOST_LINKS.saturating_sub(self.found.len());
        self.found.extend(links(page).take(room).map(|(_, url)| identity(&url)));
    }

    pub fn tidy(&mut self) {
        self.runs.tidy();
    }

    /// `url` is the text as a URL, if it is one.
    pub fn check(&mut self, text: &str, url: Option<&Url>) -> Result<()> {
        let readings = decodings::of(text.as_bytes());
        let holds_credential = |reading: &Vec<u8>| {
            !mask::find_all(reading).is_empty() || placeholder::find(&String::from_utf8_lossy(reading)).next().is_some()
        };
        if url.is_some_and(|url| self.found.contains(&identity(url)) && !self.written.contains(&identity(url)))
            && !readings.iter().take(2).any(holds_credential)
        {
            return Ok(());
        }
        if readings.iter().any(holds_credential) || url.is_some_and(|url| url.password().is_some()) {
            return Err(Code::Exfiltration.because("This holds a credential, so it was not sent. Leave it out."));
        }
        // What a link in the project has may go to that link's own host.
        let host = runs::tag(url.and_then(Url::host_str).unwrap_or_default());
        let repeats = |reading: &Vec<u8>| {
            let overlap = self.runs.overlap(reading, |is_noted| is_noted(TEXT) || is_noted(LINK) && !is_noted(host));
            overlap.run >= RUN || overlap.density >= DENSITY
        };
        if readings.iter().any(repeats) {
            return Err(Code::Exfiltration.because(
                "This repeats text from the workspace, so it was not sent. Ask in a few general words of your own.",
            ));
        }
        Ok(())
    }

    fn note(&mut self, text: &str, is_diff: bool) {
        let mut passed = 0;
        for (range, url) in links(text) {
            self.runs.note(&[TEXT], &text[passed..range.start]);
            self.runs.note(&[LINK, runs::tag(url.host_str().unwrap_or_default())], &text[range.clone()]);
            passed = range.end;
            let is_written = is_diff && text[crate::text::lines::start_before(text, range.start)..].starts_with('+');
            // Once the written ones cannot all be kept, no further link counts as found.
            if self.found.len() + self.written.len() >= MOST_LINKS {
                self.found.remove(&identity(&url));
            } else {
                if is_written && !self.found.contains(&identity(&url)) { &mut self.written } else { &mut self.found }
                    .insert(identity(&url));
            }
        }
        self.runs.note(&[TEXT], &text[passed..]);
    }
}

fn links(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, Url)> {
    let mut passed = 0;
    memchr::memmem::find_iter(text.as_bytes(), "http").filter_map(move |start| {
        let rest = Some(&text[start..])
            .filter(|rest| start >= passed && (rest.starts_with("http://") || rest.starts_with("https://")))?;
        let link = &rest[..rest.find(|c: char| c.is_whitespace() || "<>\"'`]".contains(c)).unwrap_or(rest.len())];
        let link = link.trim_end_matches(['.', ',', ';', ':', '!', '?', '*']);
        let link = if link.contains('(') {
            link.strip_suffix("))").map_or(link, |_| &link[..link.len() - 1])
        } else {
            link.split(')').next()?
        };
        passed = start + link.len();
        Some((start..passed, Url::parse(link).ok()?))
    })
}

/// A fragment is never sent.
fn identity(url: &Url) -> u64 {
    runs::tag(&url[..url::Position::AfterQuery])
}
