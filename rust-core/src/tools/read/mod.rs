//! `read`: a window of a text file, or what kind of file it is.

use std::cell::RefCell;
use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result, counted, quoted};
use crate::field::{Base64, Content, FilePath, Label, RepoName};
use crate::guard::fence::Fence;
use crate::guard::seen::Seen;
use crate::text::kind::{self, FileType};
use crate::text::view::View;
use crate::text::window::Room;
use crate::text::{hidden, lines, mask, window};
use crate::toolkit::{Outcome, Output, Plan, Source, TokenScope, Tool};
use crate::workspace::{CheckedPath, Intent, Workspace};

/// The least room in which a file's result says something.
const LEAST_ROOM: usize = 400;

pub struct Read;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Relative to the workspace. With several folders, start with the folder's name.
    file_path: Option<FilePath>,
    /// Several files, in place of file_path.
    file_paths: Option<Vec<FilePath>>,
    /// The first line to show, from 1.
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    /// How many lines to show. The default is 1000.
    #[schemars(range(min = 1))]
    line_count: Option<usize>,
    /// To read on in a line that was cut.
    #[schemars(range(min = 1))]
    start_column: Option<usize>,
    /// If the file has no BOM, and is not in the workspace's.
    encoding: Option<Label>,
    /// An indexed GitHub repository.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<RepoName>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ReadOutput {
    One(ReadResult),
    Several {
        /// With `file_paths`: a result for each, which may be a failure.
        files: Vec<FileOutcome>,
    },
}

#[derive(Serialize, JsonSchema)]
#[schemars(extend("tsType" = "{ warnings?: string[] } & (({ success: true } & ReadResult) | ({ success: false } & Failure))"))]
pub struct FileOutcome {
    success: bool,
    #[serde(flatten)]
    result: Option<ReadResult>,
    #[serde(flatten)]
    failure: Option<Error>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Label>")]
    warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReadResult {
    file_path: FilePath,
    file_type: FileType,
    mime_type: &'static str,
    /// In bytes.
    size: usize,
    /// The lines without numbers, or a one-line placeholder for an image or a PDF.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<Content>,
    #[serde(flatten)]
    lines: Option<LinesShown>,
    /// An image's or a PDF's bytes, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Base64>,
    #[serde(flatten)]
    source: Source,
}

#[derive(Serialize, JsonSchema)]
struct LinesShown {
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

impl Tool for Read {
    const NAME: &str = "read";
    const TITLE: &str = "Read a file";
    const DESCRIPTION: &str = "\
        Reads up to 1000 lines of a file, each behind its number and a tab, which are not part of \
        it. The result says how to read on. Line endings show as \\n, and changes keep the file's \
        own. An image comes as an image. Credentials show as ⟦secret:…⟧: keep such a placeholder \
        whole when you edit the file, and its value stays. Secret files are refused: do not try to \
        reach them another way. For an env file, use env.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (&'a Workspace, &'a RefCell<Seen>, Room);
    type Args = Args;
    type Output = ReadOutput;

    async fn plan(
        (workspace, seen, room): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, ReadOutput>> {
        match (&args.file_path, &args.file_paths) {
            (Some(sent), None) => {
                let Outcome { output, warnings } = read(workspace, seen, sent, &args, room)?;
                Ok(Plan::answer(ReadOutput::One(output)).warn(warnings))
            }
            (None, Some(paths)) if !paths.is_empty() => {
                read_several(workspace, seen, paths, &args, room).map(Plan::answer)
            }
            _ => Err(Code::InvalidArguments
                .because("read needs the argument file_path, or else a list in file_paths.")),
        }
    }
}

/// Each file may take its share of the room that is left.
fn read_several(
    workspace: &Workspace,
    seen: &RefCell<Seen>,
    paths: &[FilePath],
    args: &Args,
    mut room: Room,
) -> Result<ReadOutput> {
    if paths.len() > (room.size / LEAST_ROOM).max(2) {
        return Err(Code::TooLarge.because(
            "So many files do not fit in one result (limits.maxResultChars). Read fewer at a time.",
        ));
    }
    let mut files = vec![];
    let mut picture_room = workspace.settings().max_file_bytes;
    for (index, sent) in paths.iter().enumerate() {
        workspace.check_cancelled()?;
        let share = room.share(paths.len() - index, LEAST_ROOM / 2);
        let file = match read(workspace, seen, sent, args, share) {
            Ok(Outcome { mut output, warnings }) => {
                if output.size > picture_room {
                    output.data = None;
                }
                if output.data.is_some() {
                    picture_room -= output.size;
                }
                FileOutcome { success: true, result: Some(output), failure: None, warnings }
            }
            Err(error) => {
                let failure = error.with(|details| {
                    _ = details
                        .file_path
                        .get_or_insert_with(|| lines::split_after(sent, 300).0.into())
                });
                FileOutcome {
                    success: false,
                    result: None,
                    failure: Some(failure),
                    warnings: vec![],
                }
            }
        };
        room.take(&file.text(&Fence { host: None }));
        room.size = room.size.saturating_sub(Fence::size_around(sent));
        files.push(file);
    }
    Ok(ReadOutput::Several { files })
}

fn read(
    workspace: &Workspace,
    seen: &RefCell<Seen>,
    sent: &str,
    args: &Args,
    room: Room,
) -> Result<Outcome<ReadResult>> {
    let path = workspace.resolve(sent, Intent::Read)?;
    let encoding = workspace.charset(path.place().root, args.encoding.as_deref())?.encoding;
    let bytes = workspace.load(&path)?.ok_or_else(|| workspace.not_found(&path))?;
    let (file_type, mime_type) = kind::of(path.real().as_str(), &bytes, encoding);
    let file_path = path.shown().into();
    let size = bytes.len();
    let source = Source::of(workspace);
    let mut result = ReadResult {
        file_path,
        file_type,
        mime_type,
        size,
        content: None,
        lines: None,
        data: None,
        source,
    };
    match file_type {
        FileType::Text => {
            let view = workspace.view(path.real().as_str(), bytes, encoding)?;
            read_text(workspace, seen, &path, &view, args, room, result)
        }
        FileType::Binary => Ok(result.into()),
        FileType::Image | FileType::Pdf => {
            let pixels = imagesize::blob_size(&bytes)
                .map(|size| format!(", {}×{}", size.width, size.height));
            let kind = if file_type == FileType::Pdf { "PDF" } else { "Image" };
            result.content = Some(
                format!("[{kind}: {mime_type}{}, {size} bytes]", pixels.unwrap_or_default()).into(),
            );
            // Otherwise a signature put before a text file would carry it out unmasked.
            let known = workspace.masking(path.real().as_str()).known;
            let holds_credential = !mask::find_in_any_width(&bytes, &known).is_empty();
            if holds_credential {
                let warning = "The file holds a credential, so its data is left out.".to_owned();
                return Ok(Outcome { output: result, warnings: vec![warning] });
            }
            result.data = Some(STANDARD.encode(&bytes).into());
            Ok(result.into())
        }
    }
}

fn read_text(
    workspace: &Workspace,
    seen: &RefCell<Seen>,
    path: &CheckedPath,
    view: &View,
    args: &Args,
    room: Room,
    mut result: ReadResult,
) -> Result<Outcome<ReadResult>> {
    let first = args.start_line.unwrap_or(1);
    let total_lines = view.line_count();
    let limits = workspace.settings();
    if first > total_lines.max(1) {
        let path = quoted(path.shown());
        let total = counted(total_lines, "line");
        return Err(Code::InvalidArguments
            .because(format!("{path} has {total}, so start_line {first} is past its end.")));
    }
    let start = (first, args.start_column.unwrap_or(1));
    let most = args.line_count.unwrap_or(limits.default_lines);
    let window = window::take(view.lines(first, most), start, room, limits);
    let last = first + window.count - 1;
    let next_line = (last < total_lines).then_some(last + 1);
    let warnings = [view.decoding_warning(), hidden::warning(&window.content, first)];
    seen.borrow_mut().note_read(path, view.bytes(), total_lines, window.stretches);
    result.content = Some(window.content.into());
    result.lines = Some(LinesShown {
        encoding: view.encoding_name(),
        total_lines,
        lines_shown: [first.min(last), last],
        truncated: next_line.is_some() || window.has_cut_line,
        next_line,
    });
    Ok(Outcome { output: result, warnings: warnings.into_iter().flatten().collect() })
}

impl Output for ReadOutput {
    fn text(&self, fence: &Fence) -> String {
        match self {
            Self::One(result) => result.text(fence),
            Self::Several { files } => {
                files.iter().map(|file| file.text(fence)).collect::<Vec<_>>().join("\n")
            }
        }
    }
}

impl FileOutcome {
    fn text(&self, fence: &Fence) -> String {
        let own = self
            .result
            .iter()
            .map(|result| result.text(fence))
            .chain(self.failure.iter().map(Error::text));
        own.chain(self.warnings.iter().map(|warning| format!("Warning: {warning}\n"))).collect()
    }
}

impl ReadResult {
    fn text(&self, fence: &Fence) -> String {
        let path = quoted(&self.file_path);
        let (Some(content), Some(shown)) = (&self.content, &self.lines) else {
            let binary = || format!("[Binary file: {}, {} bytes]", self.mime_type, self.size);
            return format!(
                "{path}: {}\n",
                self.content.as_deref().map_or_else(binary, str::to_owned)
            );
        };
        let [first, last] = shown.lines_shown;
        let total = shown.total_lines;
        if total == 0 {
            return format!("{path} is empty.\n");
        }
        let numbered = lines::numbered(content, first);
        let mut text = format!(
            "{path}, lines {first}-{last} of {total}:\n{}",
            fence.around(&self.file_path, &numbered)
        );
        if let Some(next) = shown.next_line {
            _ = writeln!(text, "[More lines follow. Read on with start_line={next}.]");
        }
        text
    }
}
