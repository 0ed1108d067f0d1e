//! Files as text: what kind a file is, the one view of it, and how text is found, replaced and
//! compared.

pub mod brief;
pub mod clean;
pub mod closest;
mod decoded;
pub mod diff;
pub mod difference;
pub mod dotenv;
mod doubt;
pub mod editable;
pub mod encoding;
pub mod env_file;
pub mod env_value;
pub mod escapes;
pub mod find;
pub mod fold;
pub mod hidden;
pub mod kind;
pub mod lines;
pub mod loose;
pub mod mask;
pub mod notebook;
mod offsets;
pub mod output;
pub mod patch;
pub mod placeholder;
pub mod splice;
pub mod syntax;
pub mod view;
pub mod window;

pub use decoded::{unmasked, with_plain_endings};
