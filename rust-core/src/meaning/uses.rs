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
    /// The text of the file's view.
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
    /// The uses, and whether every file was parsed.
    type Output = (Vec<Use>, bool);
}

/// The uses of `name` in order of path and line, and whether every file was parsed.
pub async fn find(
    walker: Walker<'_>,
    name: &str,
    holders: impl Iterator<Item = Holder>,
) -> Result<(Vec<Use>, bool)> {
    let patience_ms = walker.workspace.settings().search_ms();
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

    /// The uses in one file. `None` if the parser gave up.
    fn within(&self, host: &dyn Host, holder: &Holder) -> Option<Vec<Use>> {
        let Holder { path, text, .. } = holder;
        let parsed = languages::code_in(path, text);
        let code = parsed.as_ref().map_or(text.as_str(), |(_, code)| code);
        let language = parsed.as_ref().map(|(language, _)| *language);
        let mut numbers = match &holder.lines {
            Some(numbers) => numbers.clone(),
            None => {
                let offsets = extract::identifiers(host, language?, code, &self.name)?;
                lines::numbers_at(code, offsets.into_iter()).collect()
            }
        };
        if numbers.is_empty() {
            return Some(vec![]);
        }
        numbers.sort_unstable();
        numbers.dedup();

        let symbols = language.and_then(|language| extract::symbols(host, language, code));
        let symbols = symbols.unwrap_or_default();
        let rows: Vec<&str> = code.lines().collect();
        let describe = |line: usize| {
            let row = rows.get(line - 1)?.trim();
            let name_start = row.find(&self.name).unwrap_or(0);
            let text = lines::excerpt(row, name_start, self.line_width).into_owned();
            let around =
                symbols.iter().rfind(|symbol| (symbol.line..=symbol.end_line).contains(&line));
            let symbol = around.map(|symbol| symbol.id(path));
            Some(Use { path: path.clone(), line, text, symbol })
        };
        Some(numbers.into_iter().filter_map(describe).collect())
    }
}
