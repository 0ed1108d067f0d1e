//! One file's symbols, compressed. A large tree has millions, and a query opens only those of a few files.

use serde::{Deserialize, Serialize};

use super::extract::Symbol;

/// No block of LZ4 grows more than this when it is opened.
const MOST_GROWTH: usize = 255;

#[derive(Serialize, Deserialize)]
pub struct Packed {
    pub count: usize,
    /// The qualified names in lower case, one a line, so that a query passes over most files at once.
    pub names: Box<str>,
    size: usize,
    #[serde(with = "serde_bytes")]
    compressed: Box<[u8]>,
}

impl Packed {
    pub fn new(symbols: &[Symbol]) -> Self {
        let plain = postcard::to_stdvec(symbols).unwrap_or_default();
        Self {
            count: symbols.len(),
            names: symbols.iter().map(|symbol| symbol.qualified.to_lowercase() + "\n").collect::<String>().into(),
            size: plain.len(),
            // A copy takes no more room than it fills.
            compressed: lz4_flex::compress(&plain).as_slice().into(),
        }
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        postcard::from_bytes(&self.bytes()).unwrap_or_default()
    }

    /// All text of the symbols stands in them as it is.
    pub fn bytes(&self) -> Vec<u8> {
        lz4_flex::decompress(&self.compressed, self.size.min(self.compressed.len().saturating_mul(MOST_GROWTH)))
            .unwrap_or_default()
    }
}
