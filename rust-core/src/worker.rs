//! Runs the jobs that calls hand out. Between jobs a worker keeps only what it can make again: its
//! workspace and its scanner.

use std::rc::Rc;

use crate::host::Host;
use crate::index::jobs::{ParseJob, StampsJob, SymbolsJob, SyntaxJob};
use crate::meaning::uses::UsesJob;
use crate::media::image::FitJob;
use crate::search::scan::{ScanJob, Scanner};
use crate::search::times::TimesJob;
use crate::stream::jobs::{CountJob, ExcerptJob, LearnJob, SearchJob};
use crate::web::page::PageJob;
use crate::work::{Job, OrderHead};
use crate::workspace::Workspace;
use crate::workspace::listing::ListJob;

pub struct Worker {
    host: Rc<dyn Host>,
    workspace: Option<Rc<Workspace>>,
    /// What `workspace` was made from.
    rules: String,
    scanner: Scanner,
}

impl Worker {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self { host, workspace: None, rules: String::new(), scanner: Scanner::default() }
    }

    /// `None` if the order is not one that a core of this build made.
    pub fn work(&mut self, order: &[u8]) -> Option<Vec<u8>> {
        let (head, job) = postcard::take_from_bytes::<OrderHead>(order).ok()?;
        let workspace = self.workspace_under(head.rules);
        let host = &*self.host;
        let must_stop = || host.now() > head.deadline || host.cancelled();
        match (head.name, workspace.as_deref()) {
            (ListJob::NAME, Some(workspace)) => run(job, |job: ListJob| workspace.list(&job)),
            (ScanJob::NAME, Some(workspace)) => {
                run(job, |job: ScanJob| self.scanner.scan(workspace, job, &must_stop))
            }
            (TimesJob::NAME, Some(workspace)) => run(job, |job: TimesJob| job.run(workspace)),
            (ParseJob::NAME, Some(workspace)) => {
                run(job, |job: ParseJob| job.run(host, workspace, &must_stop))
            }
            (CountJob::NAME, Some(workspace)) => run(job, |job: CountJob| job.run(host, workspace)),
            (LearnJob::NAME, Some(workspace)) => run(job, |job: LearnJob| job.run(host, workspace)),
            (ExcerptJob::NAME, Some(workspace)) => {
                run(job, |job: ExcerptJob| job.run(host, workspace, &must_stop))
            }
            (SearchJob::NAME, Some(workspace)) => {
                run(job, |job: SearchJob| job.run(host, workspace, &must_stop))
            }
            (FitJob::NAME, _) => run(job, FitJob::run),
            (UsesJob::NAME, _) => run(job, |job: UsesJob| job.run(host, &must_stop)),
            (PageJob::NAME, _) => run(job, |job: PageJob| job.run(&must_stop)),
            (SymbolsJob::NAME, _) => run(job, |job: SymbolsJob| job.run(host)),
            (SyntaxJob::NAME, _) => run(job, |job: SyntaxJob| job.run(host, &must_stop)),
            (StampsJob::NAME, _) => run(job, |job: StampsJob| job.run(host)),
            _ => None,
        }
    }

    fn workspace_under(&mut self, rules: &str) -> Option<Rc<Workspace>> {
        if rules.is_empty() {
            return None;
        }
        if self.rules != rules {
            let snapshot = serde_json::from_str(rules).ok()?;
            let workspace = Workspace::new(self.host.clone(), snapshot, Rc::default()).ok()?;
            self.workspace = Some(Rc::new(workspace));
            self.rules = rules.to_owned();
        }
        self.workspace.clone()
    }
}

fn run<J: Job>(bytes: &[u8], work: impl FnOnce(J) -> J::Output) -> Option<Vec<u8>> {
    let job = postcard::from_bytes(bytes).ok()?;
    postcard::to_stdvec(&work(job)).ok()
}
