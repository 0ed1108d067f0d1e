//! The narrow things that a tool can be handed. It names them in `Tool::Uses`, and has no way to
//! the rest: a capability keeps what it is made from private.

mod access;
mod agent;
mod files;
mod journal;
mod log;
mod machine;
mod review;
mod state;
mod web;

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;

use super::Registered;
use super::session::{Session, Sessions};
use crate::error::Result;
use crate::guard::Gatekeeper;
use crate::guard::grants::Standing;
use crate::host::Host;
use crate::index::OpenIndexes;
use crate::index::github::SignIn;
use crate::meaning::server::Lookup;
use crate::media::pdf::ReadPdf;
use crate::question::{Ask, Pending};
use crate::review::Replay;
use crate::search::sketches::Sketches;
use crate::store::Store;
use crate::store::lock::Wait;
use crate::text::window::Room;
use crate::web::http::Network;
use crate::web::proxy::Proxies;
use crate::work::Workers;
use crate::workspace::Workspace;
pub use access::Access;
pub use agent::{Audience, Catalog, Conversation, HasPanel};
pub use journal::{History, Put};
pub use log::{Logs, RefusalLog};
pub use machine::{Execute, Machine, Programs};
pub use review::Reviews;
pub use state::{Clock, Inventory, Stored};
pub use web::{Compose, Downloads, Model, Web};

pub trait Capability<'a> {
    /// Whether it can reach beyond the machine.
    const REACHES_OUT: bool = false;

    fn supply(supplies: &Supplies<'a>) -> Self;
}

/// All that capabilities are made from. The pipeline gathers it for a call, and no tool sees it.
pub struct Supplies<'a> {
    pub host: &'a dyn Host,
    pub workspace: &'a Rc<Workspace>,
    pub sketches: &'a RefCell<Sketches>,
    pub standing: &'a Standing,
    pub store: &'a Rc<Store>,
    pub open_indexes: &'a OpenIndexes,
    pub replay: &'a RefCell<Replay>,
    pub session: &'a Session,
    pub sessions: &'a Sessions,
    pub pipeline: &'a dyn Pipeline,
    pub workers: Workers<'a>,
    pub waiting: &'a dyn Ask<Wait>,
    pub programs: &'a dyn Programs,
    pub room: Room,
    pub audience: Audience,
    pub has_panel: HasPanel,
    pub pdfs: &'a dyn Ask<ReadPdf>,
    /// Absent where there is no editor.
    pub language_server: Option<&'a dyn Ask<Lookup>>,
    pub network: &'a dyn Network,
    pub proxies: &'a Proxies,
    pub github_token: Option<&'a str>,
    /// Absent where there is no editor.
    pub sign_in: Option<&'a dyn Ask<SignIn>>,
    /// Absent where the caller has no model.
    pub model: Option<&'a dyn Ask<Compose>>,
}

/// What capabilities need of the call that they serve.
pub trait Pipeline: Gatekeeper {
    /// Logs the call before its effect, and fails if it cannot.
    fn announce(&self) -> Pending<'_, Result<()>>;
    fn log(&self, event: Value) -> Pending<'_, Result<()>>;
    /// Logs what a stranger caused, in the project of `path` if there is one.
    fn log_refusal<'a>(&'a self, event: Value, path: Option<&'a str>) -> Pending<'a, ()>;
    /// Stores a session's taint, if its conversation outlasts the engine.
    fn keep_taint<'a>(&'a self, session: &'a Session) -> Pending<'a, Result<()>>;
    /// Lets the workspace's projects read a downloaded repository from now on.
    fn keep_repository_grant<'a>(&'a self, repo: &'a str) -> Pending<'a, Result<()>>;
    /// Counts text that a model is shown towards the caller's daily tokens.
    fn count_tokens(&self, bytes: usize);
    /// The tools that the caller may use.
    fn offered_tools(&self) -> Pending<'_, Vec<&Registered>>;
    fn gets_text_alone(&self) -> bool;
    fn prove_sandbox(&self) -> Pending<'_, Result<()>>;
}

macro_rules! tuples {
    ($(($($part:ident),+))+) => {$(
        impl<'a, $($part: Capability<'a>),+> Capability<'a> for ($($part,)+) {
            const REACHES_OUT: bool = $($part::REACHES_OUT)||+;

            fn supply(supplies: &Supplies<'a>) -> Self {
                ($($part::supply(supplies),)+)
            }
        }
    )+};
}

tuples! { (A, B) (A, B, C) (A, B, C, D) }
