//! A window of a text file, loaded or streamed.

use encoding_rs::Encoding;
use schemars::JsonSchema;
use serde::Serialize;

use super::{ReadResult, Reading};
use crate::error::{Code, Result, counted, quoted};
use crate::guard::fence::Fence;
use crate::stream::Stream;
use crate::text::kind::{self, FileType};
use crate::text::view::View;
use crate::text::window::{self, Position, Room, Window};
use crate::text::{hidden, lines};
use crate::toolkit::Outcome;
use crate::toolkit::capability::Audience;
use crate::workspace::CheckedPath;

/// A model that opens a long file of rows wants its shape, and would pay for a thousand.
const DATA_EXTENSIONS: &[&str] = &["csv", "jsonl", "log", "ndjson", "tsv"];
const LONG_DATA_LINES: usize = 200;
const FIRST_SIGHT_LINES: usize = 40;
const FIRST_SIGHT_CHARS: usize = 4000;

#[derive(Serialize, JsonSchema)]
pub struct LinesShown {
    encoding: &'static str,
    total_lines: usize,
    /// The first and the last line shown; zeros for an empty file.
    lines_shown: [usize; 2],
    /// Whether lines follow, or a line was cut.
    truncated: bool,
    /// The `start_line` that reads on, if lines follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_line: Option<usize>,
}

impl Reading<'_> {
    pub(super) fn text(
        &self,
        path: &CheckedPath,
        view: &View,
        mut room: Room,
        result: ReadResult,
    ) -> Result<Outcome<ReadResult>> {
        let total_lines = view.line_count();
        let start = self.start(path, total_lines)?;
        let mut most = self.most_lines();
        let is_long_data = total_lines > LONG_DATA_LINES
            && DATA_EXTENSIONS.contains(&&*kind::extension(path.shown()));
        if is_long_data && self.audience == Audience::Model && !self.names_a_window() {
            most = most.min(FIRST_SIGHT_LINES);
            room.size = room.size.min(FIRST_SIGHT_CHARS);
        }
        let mut window = window::take(
            lines::span(view.text(), start.0, most),
            start,
            room,
            self.workspace.settings(),
        );
        let stretches = std::mem::take(&mut window.stretches);
        self.seen.borrow_mut().note_read(path, view.bytes(), total_lines, stretches);
        let mut outcome = result.with_window(window, start.0, total_lines, view.encoding_name());
        outcome.warnings.splice(..0, view.decoding_warning());
        Ok(outcome)
    }

    /// A window of a file that is too large to load, or `None` if the file is not text.
    pub(super) async fn large(
        &self,
        path: &CheckedPath,
        encoding: &'static Encoding,
        room: Room,
    ) -> Result<Option<Outcome<ReadResult>>> {
        let Some(mut stream) = Stream::open(self.walker, path, encoding)? else { return Ok(None) };
        let limits = self.workspace.settings();
        if !self.names_a_window() {
            return Err(Code::TooLarge.because(format!(
                "{} comes to {} bytes, over the limit of {} (limits.maxFileBytes). Read a part of \
                 it with start_line or line_count, its end with start_line=-100, or grep it.",
                quoted(path.shown()),
                stream.size(),
                limits.max_file_bytes
            )));
        }
        let counts = stream.count_lines().await?;
        let start = self.start(path, counts.total)?;
        let excerpt = stream.excerpt(&counts, start, self.most_lines()).await?;
        let window = window::take_from(&excerpt.text, start, excerpt.is_complete, room, limits);
        let result = self.bare_result(path, FileType::Text, stream.mime_type, stream.size());
        let mut outcome = result.with_window(window, start.0, counts.total, stream.encoding.name());
        outcome.warnings.splice(..0, excerpt.decoding_warning);
        Ok(Some(outcome))
    }

    pub(super) fn start(&self, path: &CheckedPath, total_lines: usize) -> Result<Position> {
        let sent = self.args.start_line.unwrap_or(1);
        let count = sent.unsigned_abs() as usize;
        let first = if sent < 0 { total_lines.saturating_sub(count) + 1 } else { count };
        if first > total_lines.max(1) {
            let path = quoted(path.shown());
            let total = counted(total_lines, "line");
            return Err(Code::InvalidArguments
                .because(format!("{path} has {total}, so start_line {first} is past its end.")));
        }
        Ok((first, self.args.start_column.unwrap_or(1)))
    }

    pub(super) fn most_lines(&self) -> usize {
        self.args.line_count.unwrap_or(self.workspace.settings().default_lines)
    }

    fn names_a_window(&self) -> bool {
        self.args.start_line.is_some() || self.args.line_count.is_some()
    }
}

impl ReadResult {
    fn with_window(
        self,
        window: Window,
        first: usize,
        total_lines: usize,
        encoding: &'static str,
    ) -> Outcome<Self> {
        let last = first + window.count - 1;
        let next_line = (last < total_lines).then_some(last + 1);
        let shown = LinesShown {
            encoding,
            total_lines,
            lines_shown: [first.min(last), last],
            truncated: next_line.is_some() || window.has_cut_line,
            next_line,
        };
        let warnings = hidden::warning(&window.content, first).into_iter().collect();
        Outcome {
            output: Self { content: Some(window.content.into()), lines: Some(shown), ..self },
            warnings,
        }
    }
}

impl LinesShown {
    pub(super) fn text(&self, file_path: &str, content: &str, fence: &Fence) -> String {
        let path = quoted(file_path);
        let [first, last] = self.lines_shown;
        let total = self.total_lines;
        if total == 0 {
            return format!("{path} is empty.\n");
        }
        let numbered = fence.around(file_path, &lines::numbered(content, first));
        format!("{path}, lines {first}-{last} of {total}:\n{numbered}{}", read_on(self.next_line))
    }
}

pub(in crate::tools) fn read_on(next_line: Option<usize>) -> String {
    next_line
        .map(|next| format!("[More lines follow. Read on with start_line={next}.]\n"))
        .unwrap_or_default()
}
