//! The outbound check: keeps workspace text that a session was shown, and credentials, out of what
//! it sends.

use std::collections::HashSet;

use url::Url;

use super::decodings;
use super::runs::{self, Runs};
use crate::error::{Code, Result};
use crate::field::Role;
use crate::text::{lines, mask, placeholder};

/// A text repeats the workspace's from so many known letters in a row, or so many close together.
const RUN: usize = 32;
const DENSITY: usize = 48;
const MOST_LINKS: usize = 100_000;
/// The tags that shown text is noted under. A link is also noted under its host's.
const TEXT: u64 = 1;
const LINK: u64 = 2;

#[derive(Default)]
pub struct Outbound {
    runs: Runs,
    /// The hashes of links that were found in the project or on a page, and of those that the agent
    /// wrote itself.
    found: HashSet<u64>,
    written: HashSet<u64>,
}

impl Outbound {
    /// Takes one text of a result from the workspace.
    pub fn note_shown(&mut self, role: Role, text: &str) {
        match role {
            Role::Content => self.note(text, false),
            Role::DiffText => self.note(text, true),
            // It could repeat what the agent sent, so no link in it counts as found.
            Role::Unknown => self.runs.note(&[TEXT], text),
            Role::Label | Role::FilePath | Role::RepoName | Role::Base64 | Role::WebText => {}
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
        let is_found_link = url.is_some_and(|url| self.is_found(url));
        self.check_text(text, url, is_found_link)
    }

    /// Checks a hop on the way from `asked`. The agent had no hand in a link that it found, nor in
    /// where that leads, so such a hop counts as found too.
    pub fn check_redirect(&mut self, asked: &Url, hop: &Url) -> Result<()> {
        let is_found_link = self.is_found(asked) || self.is_found(hop);
        self.check_text(hop.as_str(), Some(hop), is_found_link).map_err(|_| {
            Code::Exfiltration.because(
                "The page redirects to a URL that holds a credential or repeats text from the \
                 workspace, so that was not asked for. Try another page.",
            )
        })
    }

    fn is_found(&self, url: &Url) -> bool {
        let link = identity(url);
        self.found.contains(&link) && !self.written.contains(&link)
    }

    fn check_text(&mut self, text: &str, url: Option<&Url>, is_found_link: bool) -> Result<()> {
        let readings = decodings::of(text.as_bytes());
        let holds_credential = |reading: &Vec<u8>| {
            !mask::find_by_format(reading).is_empty()
                || placeholder::find(&String::from_utf8_lossy(reading)).next().is_some()
        };
        // Deeper readings of a found link are left out: only the text and its first decoding count.
        let mut plain_readings = readings.iter().take(2);
        if is_found_link && !plain_readings.any(holds_credential) {
            return Ok(());
        }
        let has_password = url.is_some_and(|url| url.password().is_some());
        if has_password || readings.iter().any(holds_credential) {
            return Err(Code::Exfiltration
                .because("This holds a credential, so it was not sent. Leave it out."));
        }
        // What a link in the project has may go to that link's own host.
        let host = runs::tag(url.and_then(Url::host_str).unwrap_or_default());
        let repeats = |reading: &Vec<u8>| {
            let overlap = self
                .runs
                .overlap(reading, |is_noted| is_noted(TEXT) || is_noted(LINK) && !is_noted(host));
            overlap.run >= RUN || overlap.density >= DENSITY
        };
        if readings.iter().any(repeats) {
            return Err(Code::Exfiltration.because(
                "This repeats text from the workspace, so it was not sent. Ask in a few general \
                 words of your own.",
            ));
        }
        Ok(())
    }

    fn note(&mut self, text: &str, is_diff: bool) {
        let mut passed = 0;
        for (range, url) in links(text) {
            self.runs.note(&[TEXT], &text[passed..range.start]);
            let host = runs::tag(url.host_str().unwrap_or_default());
            self.runs.note(&[LINK, host], &text[range.clone()]);
            passed = range.end;
            let is_written =
                is_diff && text[lines::start_before(text, range.start)..].starts_with('+');
            let link = identity(&url);
            // Once the written ones cannot all be kept, no further link counts as found.
            if self.found.len() + self.written.len() >= MOST_LINKS {
                self.found.remove(&link);
            } else if is_written && !self.found.contains(&link) {
                self.written.insert(link);
            } else {
                self.found.insert(link);
            }
        }
        self.runs.note(&[TEXT], &text[passed..]);
    }
}

fn links(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, Url)> {
    let mut passed = 0;
    memchr::memmem::find_iter(text.as_bytes(), "http").filter_map(move |start| {
        let rest = &text[start..];
        let has_scheme = rest.starts_with("http://") || rest.starts_with("https://");
        if start < passed || !has_scheme {
            return None;
        }
        let link = link_at_start(rest);
        passed = start + link.len();
        Some((start..passed, Url::parse(link).ok()?))
    })
}

/// Leaves out the punctuation that follows a link, and a bracket that closes around it.
fn link_at_start(text: &str) -> &str {
    let ends_link = |c: char| c.is_whitespace() || "<>\"'`]".contains(c);
    let link = &text[..text.find(ends_link).unwrap_or(text.len())];
    let link = link.trim_end_matches(['.', ',', ';', ':', '!', '?', '*']);
    if !link.contains('(') {
        return &link[..link.find(')').unwrap_or(link.len())];
    }
    if link.ends_with("))") { &link[..link.len() - 1] } else { link }
}

/// The hash of a link without its fragment, which is never sent.
fn identity(url: &Url) -> u64 {
    runs::tag(&url[..url::Position::AfterQuery])
}
