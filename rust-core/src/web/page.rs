//! Makes a page's text from its bytes, on a worker.

use encoding_rs::{Encoding, UTF_8};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::budget::{Budget, Unconverted};
use super::html;
use crate::text::clean::Clean;
use crate::work::Job;

/// How far into a page its first tag and its charset are looked for.
const HEAD_BYTES: usize = 1024;
/// How far into a page a NUL is looked for.
const SNIFFED_BYTES: usize = 8192;
const TEXT_TYPE_ENDINGS: &[&str] = &["json", "xml", "javascript", "yaml", "toml"];

#[derive(Serialize, Deserialize)]
pub struct PageJob {
    pub url: String,
    /// In lower case.
    pub content_type: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub sanitises: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Page {
    pub text: Clean,
    pub removed: Removed,
}

/// What a reader would not have seen.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Removed {
    pub scripts: usize,
    pub comments: usize,
    pub attributes: usize,
    pub hidden: usize,
    pub characters: usize,
}

impl Job for PageJob {
    const NAME: &str = "page";
    type Output = Result<Page, Unconverted>;
}

impl PageJob {
    pub fn is_text(&self) -> bool {
        let essence = self.content_type.split(';').next().unwrap_or_default().trim();
        if matches!(essence, "" | "application/octet-stream") {
            return !self.first_bytes(SNIFFED_BYTES).contains(&0);
        }
        essence.starts_with("text/") || TEXT_TYPE_ENDINGS.iter().any(|end| essence.ends_with(end))
    }

    pub fn run(&self, must_stop: &dyn Fn() -> bool) -> Result<Page, Unconverted> {
        let (decoded, ..) = self.encoding().decode(&self.bytes);
        let mut removed = Removed::default();
        let text = if self.is_html() {
            let base: Url = self.url.parse().map_err(|_| Unconverted::Stopped)?;
            let mut budget = Budget::new(must_stop);
            html::to_markdown(&decoded, &base, self.sanitises, &mut removed, &mut budget)?
        } else {
            decoded.into_owned()
        };
        if !self.sanitises {
            return Ok(Page { text: Clean::unsanitised(text), removed });
        }
        let (text, characters) = Clean::counting(&text);
        Ok(Page { text, removed: Removed { characters, ..removed } })
    }

    fn is_html(&self) -> bool {
        if self.content_type.is_empty() {
            return self.first_bytes(HEAD_BYTES).trim_ascii_start().starts_with(b"<");
        }
        self.content_type.contains("html")
    }

    fn encoding(&self) -> &'static Encoding {
        let in_header = declared_charset(self.content_type.as_bytes());
        in_header.or_else(|| self.charset_in_page()).unwrap_or(UTF_8)
    }

    fn charset_in_page(&self) -> Option<&'static Encoding> {
        if !self.is_html() {
            return None;
        }
        let head = self.first_bytes(HEAD_BYTES).to_ascii_lowercase();
        let meta = memchr::memmem::find(&head, b"<meta")?;
        // A page whose declaration can be read as ASCII is not UTF-16, whatever that says.
        declared_charset(&head[meta..]).map(Encoding::output_encoding)
    }

    fn first_bytes(&self, count: usize) -> &[u8] {
        &self.bytes[..self.bytes.len().min(count)]
    }
}

fn declared_charset(text: &[u8]) -> Option<&'static Encoding> {
    let start = memchr::memmem::find(text, b"charset")? + "charset".len();
    let mut words = text[start..].split(|byte| b"=\"' ;>/".contains(byte));
    let label = words.find(|word| !word.is_empty())?;
    Encoding::for_label_no_replacement(label)
}
