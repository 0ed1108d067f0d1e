//! Tests through `Core::call`, on an in-memory disk.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod approvals;
mod audit;
mod cases;
mod commands;
mod documents;
mod faults;
mod freshness;
mod fuzzed;
mod guards;
mod leaks;
mod masking;
mod memory;
mod properties;
mod samples;
mod targets;
mod undo;
mod variants;
mod world;
