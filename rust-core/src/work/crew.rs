//! The session's side of long work: hands out a call's jobs, and waits for them until its deadline.

use serde::de::DeserializeOwned;

use super::Job;
use crate::error::{Code, Error, Result};
use crate::session::{Answer, Order, Step};
use crate::tools::Context;

/// How long past its deadline a job may take to hand in what it has.
const GRACE_MS: u64 = 250;

/// The jobs of one call.
pub struct Crew<'a> {
    context: &'a Context<'a>,
    unsent: Vec<Order>,
    /// A job with a lower id was left behind by an earlier crew of the same call.
    first_id: u32,
    /// One that finished while orders were being sent.
    early: Option<Handed>,
    running: usize,
    /// How many jobs it has out at most.
    pub size: usize,
    /// Milliseconds since 1970.
    pub deadline: u64,
}

/// A finished job's output.
pub struct Handed {
    pub id: u32,
    bytes: Vec<u8>,
}

impl<'a> Crew<'a> {
    pub fn new(context: &'a Context<'a>, deadline: u64) -> Self {
        // Each worker has a job in hand and one waiting, so that none stands still between two.
        let size = 2 * context.shared.config.borrow().workers.max(1);
        Self { context, unsent: vec![], first_id: context.door.jobs.get(), early: None, running: 0, size, deadline }
    }

    pub fn has_room(&self) -> bool {
        self.running < self.size
    }

    pub fn is_idle(&self) -> bool {
        self.running == 0
    }

    pub fn start(&mut self, job: Job) -> Result<u32> {
        let parses = matches!(job, Job::Parse(_) | Job::Symbols { .. } | Job::Syntax(_));
        let bytes = postcard::to_stdvec(&(&*self.context.setup.snapshot, self.deadline, job)).map_err(|_| failed())?;
        let id = self.context.door.jobs.replace(self.context.door.jobs.get() + 1);
        self.running += 1;
        self.unsent.push(Order { id, parses, bytes });
        Ok(id)
    }

    /// Has the workers begin, so that they work while the call does something else.
    pub async fn send(&mut self) -> Result<()> {
        self.early = self.wait_until(0).await?;
        Ok(())
    }

    /// The next job to finish, or `None` if the time ran out first.
    pub async fn next(&mut self) -> Result<Option<Handed>> {
        let handed = match self.early.take() {
            None => self.wait_until(self.deadline.saturating_add(GRACE_MS)).await?,
            early => early,
        };
        self.running -= usize::from(handed.is_some());
        Ok(handed)
    }

    async fn wait_until(&mut self, end: u64) -> Result<Option<Handed>> {
        let host = &*self.context.shared.host;
        loop {
            let (orders, patience_ms) =
                (std::mem::take(&mut self.unsent), end.saturating_sub(host.now()).min(i32::MAX as u64) as u32);
            let answer = self.context.door.ask(host, |ticket| Step::Work { ticket, orders, patience_ms }).await;
            self.context.check_cancelled()?;
            return match answer {
                Answer::Worked { id, .. } if id < self.first_id => continue,
                Answer::Worked { id, bytes } => Ok(Some(Handed { id, bytes })),
                Answer::Late => Ok(None),
                Answer::Cancelled => Err(Error::cancelled()),
                _ => Err(failed()),
            };
        }
    }
}

impl Handed {
    pub fn output<T: DeserializeOwned>(&self) -> Result<T> {
        postcard::from_bytes(&self.bytes).map_err(|_| failed())
    }
}

fn failed() -> Error {
    Code::Internal.because("One of Cordon's workers failed. Try again with a narrower path.")
}
