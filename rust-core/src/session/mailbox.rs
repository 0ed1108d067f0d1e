//! How a call waits. Its stages are one `async` function, which the core polls by hand: the call
//! leaves a step here and stops, and goes on when the door's answer has been put in.

use std::cell::RefCell;
use std::rc::Rc;
use std::task::Poll;

use super::{Answer, Step};
use crate::host::{Host, random_hex};

const TICKET_BYTES: usize = 16;

pub struct Mailbox {
    host: Rc<dyn Host>,
    pub outgoing: RefCell<Option<Posted>>,
    pub incoming: RefCell<Option<Answer>>,
}

pub struct Posted {
    pub ticket: String,
    pub step: Step,
}

impl Mailbox {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self { host, outgoing: RefCell::default(), incoming: RefCell::default() }
    }

    /// Posts the step that `step` makes of a new ticket, and waits for the answer.
    pub async fn exchange(&self, step: impl FnOnce(String) -> Step) -> Answer {
        let ticket = random_hex(&*self.host, TICKET_BYTES);
        self.outgoing.replace(Some(Posted { step: step(ticket.clone()), ticket }));
        std::future::poll_fn(|_| self.incoming.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}
