//! Isolation: marks where content starts and ends in what a model is shown.

use crate::host::{Host, random_hex};
use crate::text::{brief, diff};

const ID_BYTES: usize = 8;
const MOST_SOURCE_CHARS: usize = 300;

pub struct Fence<'a> {
    /// `None` when `web.isolate` is off.
    pub host: Option<&'a dyn Host>,
}

impl Fence<'_> {
    /// The most that the tags add to a text.
    pub fn size_around(source: &str) -> usize {
        const TAGS: usize = 72;
        TAGS + 4 * ID_BYTES + source.len()
    }

    /// A diff in brief, with Cordon's word that it is cut outside.
    pub fn around_diff(&self, diff: &str) -> String {
        let whole = diff.strip_suffix(diff::CUT);
        let (shown, is_cut) = brief::of(whole.unwrap_or(diff));
        let note =
            if is_cut || whole.is_some() { "[Only a part of the diff is shown.]\n" } else { "" };
        self.around("diff", &shown) + note
    }

    /// The id is made after the content, which therefore cannot hold the closing tag.
    pub fn around(&self, source: &str, content: &str) -> String {
        let host = match self.host {
            Some(host) if !content.is_empty() => host,
            _ => return content.to_owned(),
        };
        let plain = |character: char| {
            if character.is_control() || "\"<>".contains(character) { '_' } else { character }
        };
        let id = random_hex(host, ID_BYTES);
        let source: String = source.chars().take(MOST_SOURCE_CHARS).map(plain).collect();
        let ending = if content.ends_with('\n') { "" } else { "\n" };
        format!(
            "<untrusted_content source=\"{source}\" \
             id=\"{id}\">\n{content}{ending}</untrusted_content id=\"{id}\">\n"
        )
    }
}
