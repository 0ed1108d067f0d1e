//! The text of a PDF's pages. The door gets it out with the library that draws them in the panel.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Code, Error, Result, quoted};
use crate::question::{Ask, Question, Unanswered};
use crate::text::placeholder::{Masked, Masking};
use crate::text::with_plain_endings;

const PATIENCE_MS: u32 = 20_000;
const MOST_MEMORY_BYTES: u32 = 1 << 30;
/// Parts the pages while they are masked as one text.
const PAGE_BREAK: char = '\u{C}';

pub struct Pdfs<'a>(pub &'a dyn Ask<ReadPdf>);

/// Give the text of these pages, and stop after the one that brings it past `most_chars`. Answer
/// `late` if that takes more time or memory than this.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ReadPdf {
    #[serde(with = "serde_bytes")]
    #[schemars(with = "Value", extend("tsType" = "Uint8Array"))]
    pub bytes: Vec<u8>,
    pub first_page: u32,
    pub last_page: u32,
    pub most_chars: usize,
    pub patience_ms: u32,
    pub most_memory_bytes: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PdfAnswer {
    Pages(PdfPages),
    NeedsPassword,
    Damaged,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PdfPages {
    pub total: u32,
    /// From the first page that was asked for.
    pub texts: Vec<String>,
}

pub enum Extracted {
    Masked {
        pages: PdfPages,
        holds_credential: bool,
    },
    /// Why there is no text.
    Nothing(&'static str),
}

impl Question for ReadPdf {
    type Answer = PdfAnswer;
}

impl Pdfs<'_> {
    pub async fn text(
        &self,
        bytes: &[u8],
        pages: RangeInclusive<u32>,
        most_chars: usize,
        masking: &Masking,
    ) -> Result<Extracted> {
        let question = ReadPdf {
            bytes: bytes.to_vec(),
            first_page: *pages.start(),
            last_page: *pages.end(),
            most_chars,
            patience_ms: PATIENCE_MS,
            most_memory_bytes: MOST_MEMORY_BYTES,
        };
        let reason = match self.0.ask(question).await {
            Ok(PdfAnswer::Pages(pages)) => return Ok(masked(pages, masking)),
            Ok(PdfAnswer::NeedsPassword) => "The PDF needs a password, so its text cannot be read.",
            Ok(PdfAnswer::Damaged) | Err(Unanswered::Failed) => {
                "The PDF is damaged, so its text cannot be read."
            }
            Err(Unanswered::Late) => {
                "The PDF's text takes too much time or memory to get out. Try other pages."
            }
            Err(Unanswered::Cancelled) => return Err(Error::cancelled()),
        };
        Ok(Extracted::Nothing(reason))
    }
}

/// `2`, `3-5`, or `3-` for that page and all after it.
pub fn page_range(sent: Option<&str>) -> Result<RangeInclusive<u32>> {
    let Some(sent) = sent else { return Ok(1..=u32::MAX) };
    let (first, last) = sent.split_once(['-', '–']).unwrap_or((sent, sent));
    let last = if last.trim().is_empty() { Ok(u32::MAX) } else { last.trim().parse() };
    match (first.trim().parse(), last) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err(Code::InvalidArguments.because(format!(
            "pages is {}. Send one page or one range, from 1, such as \"2\" or \"3-5\".",
            quoted(sent)
        ))),
    }
}

fn masked(PdfPages { total, texts }: PdfPages, masking: &Masking) -> Extracted {
    let mut all = String::new();
    for page in texts {
        let page = page.replace(PAGE_BREAK, " ");
        all.push_str(&with_plain_endings(page.trim_end()));
        all.extend(['\n', PAGE_BREAK]);
    }
    let masked = Masked::new(&all, masking.masks(&all)).text;
    let holds_credential = masked.is_some();
    let shown = masked.unwrap_or(all);
    let texts = shown.split_terminator(PAGE_BREAK).map(str::to_owned).collect();
    Extracted::Masked { pages: PdfPages { total, texts }, holds_credential }
}
