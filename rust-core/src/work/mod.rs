//! Long work, cut into jobs for workers that keep no state but what they have compiled. A job comes with a snapshot
//! of the rules, and the worker applies them itself.

mod crew;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::host::Host;
use crate::index::jobs::{self, ParseJob, SyntaxCheck};
use crate::index::{extract, languages};
use crate::search::batch::{Batch, Found};
use crate::search::scan::{ScanJob, Scanner};
use crate::web::page::PageJob;
use crate::workspace::Workspace;
use crate::workspace::listing::ListJob;
pub use crew::{Crew, Handed};

#[derive(Serialize, Deserialize)]
pub enum Job {
    List(ListJob),
    Scan(ScanJob),
    /// When each file was last changed.
    Times(Batch),
    Page(PageJob),
    Parse(ParseJob),
    Symbols {
        path: String,
        text: String,
    },
    Syntax(Vec<SyntaxCheck>),
    Stamps {
        paths: String,
        now: u64,
    },
}

pub struct Worker {
    host: Rc<dyn Host>,
    /// With the snapshot that it was made from.
    workspace: Option<(String, Workspace)>,
    scanner: Scanner,
}

impl Worker {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self { host, workspace: None, scanner: Scanner::default() }
    }

    /// `None` if the order is not one that a core of this build made.
    pub fn work(&mut self, order: &[u8]) -> Option<Vec<u8>> {
        let (snapshot, deadline, job): (&str, u64, Job) = postcard::from_bytes(order).ok()?;
        if self.workspace.as_ref().is_none_or(|(known, _)| known != snapshot) {
            let workspace =
                Workspace::new(self.host.clone(), serde_json::from_str(snapshot).ok()?, Rc::default()).ok()?;
            self.workspace = Some((snapshot.to_owned(), workspace));
        }
        let (host, workspace) = (&*self.host, &self.workspace.as_ref()?.1);
        let must_stop = || host.now() > deadline || host.cancelled();
        match job {
            Job::List(job) => postcard::to_stdvec(&workspace.list(&job)),
            Job::Scan(job) => postcard::to_stdvec(&self.scanner.scan(workspace, job, &must_stop)),
            Job::Page(job) => postcard::to_stdvec(&job.run(&must_stop)),
            Job::Parse(job) => postcard::to_stdvec(&job.run(host, workspace, &must_stop)),
            Job::Symbols { path, text } => {
                postcard::to_stdvec(&languages::of(&path).and_then(|language| extract::symbols(host, language, &text)))
            }
            Job::Syntax(checks) => {
                let lines = checks
                    .into_iter()
                    .take_while(|_| !must_stop())
                    .filter_map(|check| check.run(host).map(|line| (check.path, line)));
                postcard::to_stdvec(&lines.collect::<Vec<_>>())
            }
            Job::Stamps { paths, now } => postcard::to_stdvec(&jobs::stamps(host, &paths, now)),
            Job::Times(files) => {
                let time = |file: Found| {
                    (workspace.stat_found(&file).map_or(0.0, |stat| stat.modified_ms), file.shown.to_owned())
                };
                postcard::to_stdvec(&files.iter().map(time).collect::<Vec<_>>())
            }
        }
        .ok()
    }
}
