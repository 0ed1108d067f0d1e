//! `read`: a window of a text file, a notebook's cells, a PDF's pages, an image, or what kind of
//! file it is.

mod cells;
mod media;
mod text;

use std::cell::RefCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result, quoted};
use crate::field::{Base64, Content, FilePath, Label, RepoName};
use crate::guard::fence::Fence;
use crate::guard::seen::Seen;
use crate::media::image::Picture;
use crate::media::pdf::Pdfs;
use crate::search::walk::Walker;
use crate::text::kind::{self, FileType};
use crate::text::lines;
use crate::text::window::Room;
use crate::toolkit::capability::Audience;
use crate::toolkit::{Outcome, Output, Plan, Source, TokenScope, Tool};
use crate::workspace::{CheckedPath, Intent, Workspace};
use cells::CellsShown;
use media::PagesShown;
use text::LinesShown;
pub(super) use text::read_on;

/// The least room in which a file's result says something.
const LEAST_ROOM: usize = 400;
/// How much of a path that failed is given back.
const MOST_PATH_CHARS: usize = 300;

pub struct Read;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// Relative to the workspace. With several folders, start with the folder's name.
    file_path: Option<FilePath>,
    /// Several files, in place of file_path.
    file_paths: Option<Vec<FilePath>>,
    /// From 1. A negative one counts from the end.
    start_line: Option<i32>,
    /// The default is 1000.
    #[schemars(range(min = 1))]
    line_count: Option<usize>,
    /// To read on in a line that was cut.
    #[schemars(range(min = 1))]
    start_column: Option<usize>,
    /// Of a PDF, such as `2` or `3-5`.
    pages: Option<Label>,
    /// Of a notebook: this one alone, with more of its outputs.
    cell: Option<Label>,
    /// If the file has no BOM, and is not in the workspace's.
    encoding: Option<Label>,
    /// An indexed GitHub repository.
    #[expect(dead_code, reason = "the pipeline opens it")]
    repo: Option<RepoName>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ReadOutput {
    One(Box<ReadResult>),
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
    size: u64,
    /// The lines without numbers, or a one-line placeholder for an image or a PDF.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<Content>,
    #[serde(flatten)]
    lines: Option<LinesShown>,
    #[serde(flatten)]
    cells: Option<CellsShown>,
    #[serde(flatten)]
    pages: Option<PagesShown>,
    #[serde(skip)]
    picture: Option<Picture>,
    /// An image's or a PDF's bytes, in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Base64>,
    #[serde(flatten)]
    source: Source,
}

/// One call of the tool.
struct Reading<'a> {
    workspace: &'a Workspace,
    walker: Walker<'a>,
    seen: &'a RefCell<Seen>,
    pdfs: Pdfs<'a>,
    audience: Audience,
    args: Args,
}

impl Tool for Read {
    const NAME: &str = "read";
    const TITLE: &str = "Read a file";
    const DESCRIPTION: &str = "\
        Reads up to 1000 lines of a file, each behind its number and a tab, which are not part of \
        it. Also reads large logs, notebooks, PDFs and images. Line endings show as \\n, and \
        changes keep the file's own. Credentials show as ⟦secret:…⟧: keep such a placeholder whole \
        when you edit the file, and its value stays. Secret files are refused: do not try to reach \
        them another way. For an env file, use env.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read];

    type Uses<'a> = (Walker<'a>, &'a RefCell<Seen>, Room, (Pdfs<'a>, Audience));
    type Args = Args;
    type Output = ReadOutput;

    async fn plan(
        (walker, seen, room, (pdfs, audience)): Self::Uses<'_>,
        args: Args,
    ) -> Result<Plan<'_, ReadOutput>> {
        if args.start_line == Some(0) {
            return Err(
                Code::InvalidArguments.because("start_line counts from 1, or back from -1.")
            );
        }
        let reading = Reading { workspace: walker.workspace, walker, seen, pdfs, audience, args };
        match (&reading.args.file_path, &reading.args.file_paths) {
            (Some(sent), None) => {
                let Outcome { output, warnings } = reading.one(sent, room).await?;
                Ok(Plan::answer(ReadOutput::One(output.into())).warn(warnings))
            }
            (None, Some(paths)) if !paths.is_empty() => {
                reading.several(paths, room).await.map(Plan::answer)
            }
            _ => Err(Code::InvalidArguments
                .because("read needs the argument file_path, or else a list in file_paths.")),
        }
    }
}

impl Reading<'_> {
    /// Each file may take its share of the room that is left.
    async fn several(&self, paths: &[FilePath], mut room: Room) -> Result<ReadOutput> {
        if paths.len() > (room.size / LEAST_ROOM).max(2) {
            return Err(Code::TooLarge.because(
                "So many files do not fit in one result (limits.maxResultChars). Read fewer at a time.",
            ));
        }
        let mut files = vec![];
        let mut picture_room = self.workspace.settings().max_file_bytes as u64;
        for (index, sent) in paths.iter().enumerate() {
            self.workspace.check_cancelled()?;
            let share = room.share(paths.len() - index, LEAST_ROOM / 2);
            let file = match self.one(sent, share).await {
                Ok(Outcome { mut output, warnings }) => {
                    if output.size > picture_room {
                        output.data = None;
                        output.picture = None;
                    }
                    if output.data.is_some() {
                        picture_room -= output.size;
                    }
                    FileOutcome { success: true, result: Some(output), failure: None, warnings }
                }
                Err(error) => FileOutcome::failed(sent, error),
            };
            room.take(&file.text(&Fence { host: None }));
            room.size = room.size.saturating_sub(Fence::size_around(sent));
            files.push(file);
        }
        Ok(ReadOutput::Several { files })
    }

    async fn one(&self, sent: &str, room: Room) -> Result<Outcome<ReadResult>> {
        let workspace = self.workspace;
        let path = workspace.resolve(sent, Intent::Read)?;
        let encoding =
            workspace.charset(path.place().root, self.args.encoding.as_deref())?.encoding;
        if workspace.is_large(&path)
            && let Some(outcome) = self.large(&path, encoding, room).await?
        {
            return Ok(outcome);
        }
        let bytes = workspace.load(&path)?.ok_or_else(|| workspace.not_found(&path))?;
        let (file_type, mime_type) = kind::of(path.real().as_str(), &bytes, encoding);
        let result = self.bare_result(&path, file_type, mime_type, bytes.len() as u64);
        match file_type {
            FileType::Text => {
                let view = workspace.view(path.real().as_str(), bytes, encoding)?;
                self.text_or_cells(&path, &view, room, result)
            }
            FileType::Binary => Ok(result.into()),
            FileType::Image => self.image(&path, bytes, result).await,
            FileType::Pdf => self.pdf(&path, &bytes, room, result).await,
        }
    }

    fn bare_result(
        &self,
        path: &CheckedPath,
        file_type: FileType,
        mime_type: &'static str,
        size: u64,
    ) -> ReadResult {
        ReadResult {
            file_path: path.shown().into(),
            file_type,
            mime_type,
            size,
            content: None,
            lines: None,
            cells: None,
            pages: None,
            picture: None,
            data: None,
            source: Source::of(self.workspace),
        }
    }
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

    fn images(&self) -> Vec<Picture> {
        match self {
            Self::One(result) => result.picture.iter().cloned().collect(),
            Self::Several { files } => {
                files.iter().filter_map(|file| file.result.as_ref()?.picture.clone()).collect()
            }
        }
    }
}

impl FileOutcome {
    fn failed(sent: &str, error: Error) -> Self {
        let (path, _) = lines::split_after(sent, MOST_PATH_CHARS);
        let failure =
            error.with(|details| _ = details.file_path.get_or_insert_with(|| path.into()));
        Self { success: false, result: None, failure: Some(failure), warnings: vec![] }
    }

    fn text(&self, fence: &Fence) -> String {
        let result = self.result.iter().map(|result| result.text(fence));
        let failure = self.failure.iter().map(Error::text);
        let warnings = self.warnings.iter().map(|warning| format!("Warning: {warning}\n"));
        result.chain(failure).chain(warnings).collect()
    }
}

impl ReadResult {
    fn text(&self, fence: &Fence) -> String {
        let path = &self.file_path;
        match self {
            Self { cells: Some(cells), .. } => cells.text(path, fence),
            Self { pages: Some(pages), .. } => pages.text(path, fence),
            Self { lines: Some(shown), content: Some(content), .. } => {
                shown.text(path, content, fence)
            }
            Self { content: Some(placeholder), .. } => format!("{}: {placeholder}\n", quoted(path)),
            Self { mime_type, size, .. } => {
                format!("{}: [Binary file: {mime_type}, {size} bytes]\n", quoted(path))
            }
        }
    }
}
