//! What stands between an agent's wish and its effect.

pub mod approval;
pub mod canary;
mod command_line;
mod decodings;
pub mod fence;
mod gatekeeper;
pub mod grants;
pub mod markdown;
pub mod outbound;
pub mod overwrite;
pub mod permission;
pub mod rates;
pub mod redact;
pub mod run_permission;
mod runs;
pub mod seen;
pub mod taint;
mod variables;

pub use gatekeeper::Gatekeeper;
