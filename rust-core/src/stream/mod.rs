//! Reads and searches a text file that is too large to load. Workers take it a block at a time, and
//! mask each block with what stands around it.

mod blocks;
pub mod jobs;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use encoding_rs::Encoding;

use crate::error::{Code, Error, Result, over_limit, quoted};
use crate::search::pattern::Pattern;
use crate::search::scan::{FileHits, Wanted};
use crate::search::walk::Walker;
use crate::text::kind::{self, FileType};
use crate::text::window::Position;
use crate::work::{Job, JobQueue};
use crate::workspace::CheckedPath;
use blocks::{Source, Trouble};
use jobs::{CountJob, Excerpt, ExcerptJob, LearnJob, SearchJob};

const BLOCKS_A_JOB: usize = 16;
/// A value that is masked in so many of the first blocks is masked in all. To learn from every
/// block would take ten times as long as to search them.
const LEARNED_BLOCKS: usize = 32;
const LEARNED_BLOCKS_A_JOB: usize = 4;
const MOST_LEARNED: usize = 10_000;

/// A large file as it was when it was opened. What is added to it later is not seen.
pub struct Stream<'a> {
    walker: Walker<'a>,
    path: &'a CheckedPath,
    source: Source,
    pub mime_type: &'static str,
    pub encoding: &'static Encoding,
}

/// How many newlines each block has.
pub struct LineCounts {
    by_block: Vec<u32>,
    pub total: usize,
}

impl<'a> Stream<'a> {
    /// `None` if the file is not text.
    pub fn open(
        walker: Walker<'a>,
        path: &'a CheckedPath,
        encoding: &'static Encoding,
    ) -> Result<Option<Self>> {
        let (start, stat) = walker.workspace.load_start(path, kind::SNIFF_BYTES)?;
        let (FileType::Text, mime_type) = kind::of(path.real().as_str(), &start, encoding) else {
            return Ok(None);
        };
        let limit = walker.workspace.settings().max_stream_bytes;
        if stat.size > limit {
            return Err(over_limit(path.shown(), stat.size, limit, "limits.maxStreamBytes"));
        }
        let (encoding, bom_length) = Encoding::for_bom(&start).unwrap_or((encoding, 0));
        let source = Source {
            real: path.real().as_str().to_owned(),
            identity: stat.identity,
            size: stat.size,
            encoding: encoding.name().to_owned(),
            bom: start[..bom_length].to_vec(),
            learned: vec![],
        };
        Ok(Some(Self { walker, path, source, mime_type, encoding }))
    }

    pub fn size(&self) -> u64 {
        self.source.size
    }

    pub async fn count_lines(&self) -> Result<LineCounts> {
        let mut by_block = vec![];
        let mut is_ended = true;
        let jobs = self
            .stretches(usize::MAX, BLOCKS_A_JOB)
            .map(|blocks| CountJob { source: self.source.clone(), blocks });
        self.run_all(jobs, |counted: jobs::Counted| {
            by_block.extend(counted.newlines);
            is_ended = counted.ends_in_newline;
        })
        .await?;
        let newlines = by_block.iter().map(|count| *count as usize).fold(0, usize::saturating_add);
        Ok(LineCounts { by_block, total: newlines.saturating_add(usize::from(!is_ended)) })
    }

    /// The masked text from a position on: so many lines, or as many as make a block.
    pub async fn excerpt(
        &mut self,
        counts: &LineCounts,
        (line, column): Position,
        line_count: usize,
    ) -> Result<Excerpt> {
        self.learn().await?;
        let mut first_block = 0;
        let mut lines_to_pass = line - 1;
        for newlines in counts.by_block.iter().map(|count| *count as usize) {
            if newlines >= lines_to_pass {
                break;
            }
            lines_to_pass -= newlines;
            first_block += 1;
        }
        let source = self.source.clone();
        let job = ExcerptJob {
            source,
            first_block,
            lines_to_pass,
            columns_to_pass: column - 1,
            line_count,
        };
        let mut excerpt = Excerpt::default();
        self.run_all([job].into_iter(), |made| excerpt = made).await?;
        Ok(excerpt)
    }

    /// The file's matches, and whether the time ran out before all were found.
    pub async fn search(&mut self, pattern: &Pattern, wanted: Wanted) -> Result<(FileHits, bool)> {
        pattern.compile()?;
        self.learn().await?;
        let most = match wanted {
            Wanted::Lines { most, .. } => most,
            Wanted::Files => 1,
            Wanted::Counts => usize::MAX,
        };
        let job = |blocks| SearchJob {
            source: self.source.clone(),
            blocks,
            pattern: pattern.clone(),
            wanted,
        };
        let mut all = jobs::Searched::default();
        let take = |searched| {
            all.append(searched);
            all.count < most && !all.is_cut_short
        };
        let is_in_time = self.run(self.stretches(usize::MAX, BLOCKS_A_JOB).map(job), take).await?;
        let found =
            FileHits { shown: self.path.shown().to_owned(), count: all.count, hits: all.hits };
        Ok((found, all.is_cut_short || !is_in_time))
    }

    async fn learn(&mut self) -> Result<()> {
        let mut learned = BTreeSet::new();
        let stretches = self.stretches(LEARNED_BLOCKS, LEARNED_BLOCKS_A_JOB);
        let jobs = stretches.map(|blocks| LearnJob { source: self.source.clone(), blocks });
        self.run_all(jobs, |values: Vec<Vec<u8>>| {
            let room = MOST_LEARNED - learned.len();
            learned.extend(values.into_iter().take(room));
        })
        .await?;
        self.source.learned = learned.into_iter().collect();
        Ok(())
    }

    /// The first `most` blocks, so many at a time.
    fn stretches(&self, most: usize, each: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.source.block_count().min(most);
        (0..count).step_by(each).map(move |start| start..count.min(start + each))
    }

    async fn run_all<J, T>(
        &self,
        jobs: impl Iterator<Item = J>,
        mut take: impl FnMut(T),
    ) -> Result<()>
    where
        J: Job<Output = Result<T, Trouble>>,
    {
        let go_on = |output| {
            take(output);
            true
        };
        if self.run(jobs, go_on).await? { Ok(()) } else { Err(self.refusal(Trouble::Late)) }
    }

    /// Gives `take` the outputs in the order of their jobs, for as long as it wants more. Says
    /// whether that was done in time.
    async fn run<J, T>(
        &self,
        mut jobs: impl Iterator<Item = J>,
        mut take: impl FnMut(T) -> bool,
    ) -> Result<bool>
    where
        J: Job<Output = Result<T, Trouble>>,
    {
        let workspace = self.walker.workspace;
        let patience_ms = workspace.settings().search_ms();
        let mut queue = JobQueue::new(self.walker.workers, patience_ms).under(workspace.snapshot());
        // Each job by its id, with its output once it has finished, until `take` has had that.
        let mut started = BTreeMap::new();
        loop {
            while started.len() < 2 * queue.size
                && queue.has_room()
                && let Some(job) = jobs.next()
            {
                started.insert(queue.start(job)?, None);
            }
            if started.is_empty() {
                return Ok(true);
            }
            let Some(finished) = queue.next().await? else { return Ok(false) };
            started.insert(finished.id, Some(finished.output::<J>()?));
            while let Some(mut first) = started.first_entry()
                && let Some(output) = first.get_mut().take()
            {
                first.remove();
                if !take(output.map_err(|trouble| self.refusal(trouble))?) {
                    return Ok(true);
                }
            }
        }
    }

    fn refusal(&self, trouble: Trouble) -> Error {
        let shown = quoted(self.path.shown());
        match trouble {
            Trouble::Changed => Code::Stale
                .because(format!("{shown} was replaced or cut while it was read. Try again.")),
            Trouble::Unreadable => {
                Code::Io.because(format!("{shown} could not be read to its end."))
            }
            Trouble::Late => Code::Timeout
                .because(format!("{shown} could not be read within limits.searchSeconds.")),
            Trouble::Encoding(message) => Code::Encoding.because(message),
        }
    }
}
