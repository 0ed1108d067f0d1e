//! Finds the lines on which a name is an identifier, and the symbol that each lies in.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::host::Host;
use crate::index::{extract, languages};
use crate::search::scan;
use crate::search::walk::Walker;
use crate::text::lines;
use crate::work::{Job, JobQueue};

const FILES_A_JOB: usize = 8;

/// A file to look in.
#[derive(Serialize, Deserialize)]
pub struct Holder {
    pub path: String,
    /// Its view.
    pub text: String,
    /// The lines, if a language server has named them.
    pub lines: Option<Vec<usize>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Use {
    pub path: String,
    pub line: usize,
    pub text: String,
    /// The id of the innermost symbol around it.
    pub symbol: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct UsesJob {
    name: String,
    holders: Vec<Holder>,
    line_width: usize,
}

impl Job for UsesJob {
    const NAME: &str = "uses";
    const PARSES: bool = true;
    /// And whether every file was parsed.
    type Output = (Vec<Use>, bool);
}

/// In order. Also says whether every file was parsed.
pub async fn find(
    walker: Walker<'_>,
    name: &str,
    holders: impl Iterator<Item = Holder>,
) -> Result<(Vec<Use>, bool)> {
    let patience_ms = (walker.workspace.settings().search_seconds * 1000.0) as u64;
    let line_width = scan::line_width(walker.workspace);
    let mut queue = JobQueue::new(walker.workers, patience_ms);
    let mut holders = holders.peekable();
    let mut all = vec![];
    let mut is_complete = true;
    loop {
        while queue.has_room() && holders.peek().is_some() {
            let holders = holders.by_ref().take(FILES_A_JOB).collect();
            queue.start(UsesJob { name: name.to_owned(), holders, line_width })?;
        }
        if queue.is_idle() {
            break;
        }
        let Some(finished) = queue.next().await? else {
            is_complete = false;
            break;
        };
        let (uses, has_all) = finished.output::<UsesJob>()?;
        all.extend(uses);
        is_complete &= has_all;
    }
    all.sort();
    Ok((all, is_complete))
}

impl UsesJob {
    pub fn run(self, host: &dyn Host, must_stop: &dyn Fn() -> bool) -> (Vec<Use>, bool) {
        let in_time = self.holders.iter().take_while(|_| !must_stop());
        let found: Vec<Vec<Use>> = in_time.filter_map(|holder| self.within(host, holder)).collect();
        let is_complete = found.len() == self.holders.len();
        (found.into_iter().flatten().collect(), is_complete)
    }

    /// `None` if the parser gave up.
    fn within(
        &self,
        host: &dyn Host,
        Holder { path, text, lines: named }: &Holder,
    ) -> Option<Vec<Use>> {
        let parsed = languages::code_in(path, text);
        let code = parsed.as_ref().map_or(text.as_str(), |(_, code)| code);
        let language = parsed.as_ref().map(|(language, _)| *language);
        let mut numbers = match named {
            Some(numbers) => numbers.clone(),
            None => lines::numbers_at(
                code,
                extract::identifiers(host, language?, code, &self.name)?.into_iter(),
            )
            .collect(),
        };
        numbers.sort_unstable();
        numbers.dedup();
        let symbols = language
            .filter(|_| !numbers.is_empty())
            .and_then(|language| extract::symbols(host, language, code));
        let rows: Vec<&str> = code.lines().collect();
        let describe = |line: usize| {
            let row = rows.get(line - 1)?.trim();
            let around = symbols
                .iter()
                .flatten()
                .rfind(|symbol| (symbol.line..=symbol.end_line).contains(&line));
            let text = lines::excerpt(row, row.find(&self.name).unwrap_or(0), self.line_width)
                .into_owned();
            Some(Use {
                path: path.clone(),
                line,
                text,
                symbol: around.map(|symbol| symbol.id(path)),
            })
        };
        Some(numbers.into_iter().filter_map(describe).collect())
    }
}
