//! Hands out a call's jobs, and waits for them until a deadline.

use super::{Deadline, Finished, Job, Order, OrderHead, Work, Workers, failed};
use crate::error::{Error, Result};
use crate::question::Unanswered;

/// How long past its deadline a job may take to hand in what it has.
const GRACE_MS: u64 = 250;
/// A timer in JavaScript cannot wait for longer.
const LONGEST_WAIT_MS: u64 = i32::MAX as u64;

pub struct JobQueue<'a> {
    workers: Workers<'a>,
    /// The rules are only spelled out for the first job, since most calls start none.
    rules: &'a dyn AsRef<str>,
    unsent: Vec<Order>,
    /// A job with a lower id was left behind by an earlier queue of the same call.
    first_id: u32,
    /// A job that finished while orders were being sent.
    early: Option<Finished>,
    running: usize,
    /// How many jobs it has out at most.
    pub size: usize,
    deadline: Deadline,
}

impl<'a> JobQueue<'a> {
    pub fn new(workers: Workers<'a>, patience_ms: u64) -> Self {
        Self {
            workers,
            rules: &"",
            unsent: vec![],
            first_id: workers.started.get(),
            early: None,
            running: 0,
            size: workers.most_jobs(),
            deadline: Deadline::after(patience_ms, workers.now()),
        }
    }

    /// A job that opens files comes with a snapshot of the rules, and the worker applies them.
    pub fn under(self, rules: &'a dyn AsRef<str>) -> Self {
        Self { rules, ..self }
    }

    pub fn has_room(&self) -> bool {
        self.running < self.size
    }

    pub fn is_idle(&self) -> bool {
        self.running == 0
    }

    pub fn is_late(&self) -> bool {
        self.deadline.has_passed(self.workers.now())
    }

    /// Gives the job's id. The job goes out when the queue is next sent or waited for.
    pub fn start<J: Job>(&mut self, job: J) -> Result<u32> {
        let deadline = self.deadline.end(self.workers.now());
        let head = OrderHead { name: J::NAME, rules: self.rules.as_ref(), deadline };
        let bytes = postcard::to_stdvec(&(head, job)).map_err(|_| failed())?;
        let id = self.workers.started.get();
        self.workers.started.set(id + 1);
        self.running += 1;
        self.unsent.push(Order { id, parses: J::PARSES, bytes });
        Ok(id)
    }

    /// Has the workers begin, so that they work while the call does something else. If a finished job
    /// still waits to be taken, they begin when that has been.
    pub async fn send(&mut self) -> Result<()> {
        if !self.unsent.is_empty() && self.early.is_none() {
            self.early = self.wait(|_| 0).await?;
        }
        Ok(())
    }

    /// The next job to finish, or `None` if the time ran out first.
    pub async fn next(&mut self) -> Result<Option<Finished>> {
        let finished = match self.early.take() {
            None => self.wait(Self::patience_ms).await?,
            early => early,
        };
        if finished.is_some() {
            self.running -= 1;
        }
        Ok(finished)
    }

    fn patience_ms(&self) -> u32 {
        let now = self.workers.now();
        let end = self.deadline.end(now).saturating_add(GRACE_MS);
        end.saturating_sub(now).min(LONGEST_WAIT_MS) as u32
    }

    async fn wait(&mut self, patience_ms: fn(&Self) -> u32) -> Result<Option<Finished>> {
        loop {
            let orders = std::mem::take(&mut self.unsent);
            let patience_ms = patience_ms(self);
            let answer = self.workers.door.ask(Work { orders, patience_ms }).await;
            if self.workers.host.cancelled() {
                return Err(Error::cancelled());
            }
            return match answer {
                Ok(finished) if finished.id < self.first_id => continue,
                Ok(finished) => Ok(Some(finished)),
                Err(Unanswered::Late) => Ok(None),
                Err(Unanswered::Cancelled) => Err(Error::cancelled()),
                Err(Unanswered::Failed) => Err(failed()),
            };
        }
    }
}
