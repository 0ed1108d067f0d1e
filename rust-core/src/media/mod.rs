//! Pictures and PDFs, made fit for a model.

pub mod image;
pub mod pdf;
