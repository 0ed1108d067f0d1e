//! Finding files and text: the one walk, path patterns, the search of a file's view, and the sketches that spare it.

pub mod batch;
pub mod filter;
mod grams;
mod literals;
pub mod matches;
pub mod pattern;
pub mod report;
pub mod scan;
pub mod selection;
pub mod sketches;
pub mod visitor;
pub mod walk;
