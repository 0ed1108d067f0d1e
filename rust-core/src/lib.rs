//! Everything that Cordon decides. The crate does no I/O of its own: it asks a [`Host`], and every
//! call enters through [`Core::call`]. `docs/architecture.md` shows which module may import which.

mod change;
mod commands;
mod error;
mod field;
mod guard;
pub mod host;
mod hosts;
mod index;
mod manifest;
mod meaning;
mod media;
mod question;
mod review;
mod sandbox;
mod search;
mod session;
mod settings;
mod store;
mod stream;
mod text;
mod toolkit;
mod tools;
mod undo;
#[cfg(target_arch = "wasm32")]
mod wasm;
mod web;
mod work;
mod worker;
mod workspace;

pub use error::Error;
pub use host::Host;
pub use manifest::manifest;
pub use session::{Answer, Caller, Config, Core, Format, Step};
pub use work::Finished;
pub use worker::Worker;
