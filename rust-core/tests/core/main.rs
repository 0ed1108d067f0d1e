//! Tests through `Core::call`, on an in-memory disk.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod approvals;
mod audit;
mod cases;
mod clock;
mod commands;
mod depth;
mod documents;
mod env;
mod faults;
mod freshness;
mod fuzzed;
mod guards;
mod known_values;
mod leaks;
mod masking;
mod memory;
mod model;
mod outside_saves;
mod parts;
mod power_cuts;
mod projects;
mod properties;
mod review;
mod rules;
mod run;
mod samples;
mod screen;
mod state_trouble;
mod targets;
mod undo;
mod unflushed;
mod variants;
mod world;
