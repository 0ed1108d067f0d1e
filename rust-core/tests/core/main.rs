//! Tests through `Core::call`, on an in-memory disk.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod approvals;
mod audit;
mod cases;
mod commands;
mod documents;
mod faults;
mod freshness;
mod guards;
mod leaks;
mod masking;
mod memory;
mod properties;
mod samples;
mod undo;
mod world;
