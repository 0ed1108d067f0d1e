//! An image, and the pages of a PDF.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ReadResult, Reading};
use crate::error::{Code, Result, counted, quoted};
use crate::field::Content;
use crate::guard::fence::Fence;
use crate::media::image::{self, FitJob, Fitted, MOST_PIXELS};
use crate::media::pdf::{self, Extracted, PdfPages};
use crate::text::window::{self, Room};
use crate::text::{hidden, lines, mask};
use crate::toolkit::Outcome;
use crate::toolkit::capability::Audience;
use crate::workspace::CheckedPath;

const HOLDS_CREDENTIAL: &str = "The file holds a credential, so its data is left out.";

#[derive(Serialize, JsonSchema)]
pub struct PagesShown {
    /// Of a PDF: each page behind a line such as `[Page 2]`.
    text: Content,
    total_pages: u32,
    /// The first and the last page shown.
    pages_shown: [u32; 2],
    /// The page that reads on, if more of those that were asked for follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page: Option<u32>,
    /// Where the one page shown goes on, if it is too long.
    #[serde(skip)]
    next_line: Option<usize>,
}

impl Reading<'_> {
    pub(super) async fn image(
        &self,
        path: &CheckedPath,
        bytes: Vec<u8>,
        mut result: ReadResult,
    ) -> Result<Outcome<ReadResult>> {
        let pixels =
            imagesize::blob_size(&bytes).map(|size| format!(", {}×{}", size.width, size.height));
        let description = format!(
            "[Image: {}{}, {} bytes]",
            result.mime_type,
            pixels.unwrap_or_default(),
            result.size
        );
        result.content = Some(description.into());
        if self.holds_credential(path, &bytes) {
            return Ok(Outcome { output: result, warnings: vec![HOLDS_CREDENTIAL.to_owned()] });
        }
        result.data = Some(STANDARD.encode(&bytes).into());
        if self.audience == Audience::Program {
            return Ok(result.into());
        }
        let warning = match self.walker.workers.run(FitJob(bytes), image::PATIENCE_MS).await? {
            Some(Fitted::Picture(picture, scaled)) => {
                result.picture = Some(picture);
                scaled.map(|(width, height)| format!("The image is scaled to {width}×{height}."))
            }
            Some(Fitted::TooManyPixels) => {
                return Err(Code::TooLarge.because(format!(
                    "{} unpacks to over {MOST_PIXELS} pixels, so it is not opened.",
                    quoted(path.shown())
                )));
            }
            Some(Fitted::OtherFormat) => {
                Some("Only PNG, JPEG, GIF and WebP can be shown to you.".to_owned())
            }
            Some(Fitted::Broken) => Some("The image is damaged, so it is not shown.".to_owned()),
            None => Some("The image took too long to open, so it is not shown.".to_owned()),
        };
        Ok(Outcome { output: result, warnings: warning.into_iter().collect() })
    }

    pub(super) async fn pdf(
        &self,
        path: &CheckedPath,
        bytes: &[u8],
        room: Room,
        mut result: ReadResult,
    ) -> Result<Outcome<ReadResult>> {
        let asked = pdf::page_range(self.args.pages.as_deref())?;
        result.content = Some(format!("[PDF: {}, {} bytes]", result.mime_type, result.size).into());
        let masking = self.workspace.masking(path.real().as_str());
        let mut hides_data = self.holds_credential(path, bytes);
        let mut warnings = vec![];
        match self.pdfs.text(bytes, asked.clone(), room.size, &masking).await? {
            Extracted::Masked { pages, holds_credential } => {
                hides_data |= holds_credential;
                let (shown, blank) = self.pages(path, pages, *asked.start(), *asked.end(), room)?;
                warnings.extend(without_text(&blank));
                warnings.extend(hidden::warning(&shown.text, 1));
                result.pages = Some(shown);
            }
            Extracted::Nothing(why) => warnings.push(why.to_owned()),
        }
        if !hides_data {
            result.data = Some(STANDARD.encode(bytes).into());
        } else if self.audience != Audience::Model {
            warnings.insert(0, HOLDS_CREDENTIAL.to_owned());
        }
        Ok(Outcome { output: result, warnings })
    }

    /// Takes whole pages, but for a first one that is too long. Also gives those without text.
    fn pages(
        &self,
        path: &CheckedPath,
        pages: PdfPages,
        first: u32,
        last: u32,
        mut room: Room,
    ) -> Result<(PagesShown, Vec<u32>)> {
        let PdfPages { total, texts } = pages;
        let Some((first_text, others)) = texts.split_first() else {
            let message = format!(
                "{} has {}, so page {first} is past its end.",
                quoted(path.shown()),
                counted(total as usize, "page")
            );
            return Err(Code::InvalidArguments.because(message));
        };
        let start = self
            .start(path, lines::count(first_text))
            .map_err(|error| error.within("Pick a PDF's pages with pages. On this page"))?;
        let rest = lines::span(first_text, start.0, usize::MAX);
        let window = window::take(rest, start, room, self.workspace.settings());
        let next_line = (window.count < lines::count(rest)).then_some(start.0 + window.count);
        let mut text = format!("[Page {first}]\n{}", window.content);
        room.take(&text);
        let mut last_shown = first;
        let following = if next_line.is_none() { others } else { &[] };
        for page in following {
            let headed = format!("[Page {}]\n{page}", last_shown + 1);
            if !room.has_place_for(&headed) {
                break;
            }
            room.take(&headed);
            text += &headed;
            last_shown += 1;
        }
        let blank = (first..=last_shown).zip(&texts).filter(|(_, page)| page.trim().is_empty());
        let next_page = (last_shown < last.min(total)).then_some(last_shown + 1);
        let shown = PagesShown {
            text: text.into(),
            total_pages: total,
            pages_shown: [first, last_shown],
            next_page,
            next_line,
        };
        Ok((shown, blank.map(|(number, _)| number).collect()))
    }

    /// Without this check, an image's signature put before a text would carry it out unmasked.
    fn holds_credential(&self, path: &CheckedPath, bytes: &[u8]) -> bool {
        let known = self.workspace.masking(path.real().as_str()).known;
        !mask::find_in_any_width(bytes, &known).is_empty()
    }
}

fn without_text(pages: &[u32]) -> Option<String> {
    let which = match pages {
        [] => return None,
        [only] => format!("Page {only} has"),
        [first, .., last] => format!("{} pages, from {first} to {last}, have", pages.len()),
    };
    Some(format!("{which} no text. A scan is a picture, and its words cannot be read."))
}

impl PagesShown {
    pub(super) fn text(&self, file_path: &str, fence: &Fence) -> String {
        let [first, last] = self.pages_shown;
        let more = match (self.next_line, self.next_page) {
            (Some(line), _) => format!(
                "[The page goes on. Read on with pages=\"{first}-\" and start_line={line}.]\n"
            ),
            (None, Some(page)) => format!("[More pages follow. Read on with pages=\"{page}-\".]\n"),
            (None, None) => String::new(),
        };
        let pages = fence.around(file_path, &self.text);
        format!(
            "{}, pages {first}-{last} of {}:\n{pages}{more}",
            quoted(file_path),
            self.total_pages
        )
    }
}
