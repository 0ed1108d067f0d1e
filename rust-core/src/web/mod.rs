//! The web: which addresses may be reached, how a page is fetched, and what is left of it for a
//! model.

pub mod address;
mod budget;
pub mod client;
pub mod fetch;
mod hiding;
mod html;
pub mod http;
pub mod page;
mod parse;
pub mod proxy;
mod style;
