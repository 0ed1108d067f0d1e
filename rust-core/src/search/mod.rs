//! Finding files and text: the one walk, path patterns, the search of a file's view, and the
//! sketches that spare it.

mod cursor;
pub mod filter;
mod grams;
pub mod holders;
mod literals;
pub mod matches;
pub mod pattern;
pub mod report;
pub mod scan;
pub mod selection;
pub mod sketches;
pub mod starts;
pub mod substitute;
pub mod times;
pub mod visitor;
pub mod walk;
