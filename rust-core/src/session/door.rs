//! How a call waits. Its stages are written as one `async` function, which the core polls by hand: the call leaves a
//! step for the door here and stops, and goes on when the door's answer has been put in.

use std::cell::{Cell, RefCell};
use std::task::Poll;

use super::{Answer, Step};
use crate::host::{Host, random_hex};

#[derive(Default)]
pub struct Door {
    pub(super) step: RefCell<Option<(String, Step)>>,
    pub(super) answer: RefCell<Option<Answer>>,
    /// How many jobs the call has started.
    pub jobs: Cell<u32>,
}

impl Door {
    /// `step` is given its ticket.
    pub async fn ask(&self, host: &dyn Host, step: impl FnOnce(String) -> Step) -> Answer {
        let ticket = random_hex(host, 16);
        self.step.replace(Some((ticket.clone(), step(ticket))));
        std::future::poll_fn(|_| self.answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    /// Runs a stage, and lets go of `held` if the stage has to wait.
    pub async fn dropping_on_wait<H, T>(&self, held: &mut Option<H>, stage: impl Future<Output = T>) -> T {
        let mut stage = std::pin::pin!(stage);
        std::future::poll_fn(|context| {
            let progress = stage.as_mut().poll(context);
            held.take_if(|_| progress.is_pending());
            progress
        })
        .await
    }
}
