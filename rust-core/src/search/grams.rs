//! A compact filter of the runs of four bytes in a file, without letter case. It can say that a text is not in the
//! file, and never that it is.

use serde::{Deserialize, Serialize};

const LENGTH: usize = 4;
const MOST_BITS: usize = 1 << 20;
const BLOCK: usize = 64;
const FEWEST_BITS: usize = 64;
/// A filter is halved for as long as no more than so many of 64 bits are then set.
const FULLEST: usize = 28;

/// A power of two of bits.
#[derive(Serialize, Deserialize)]
pub struct Grams(#[serde(with = "serde_bytes")] Box<[u8]>);

impl Grams {
    pub fn of(bytes: &[u8], marks: &mut Vec<u8>) -> Self {
        // A byte for each bit, since a plain store is several times quicker than setting a bit.
        let size = bytes.len().min(bytes.len() / 4 + 4096).clamp(FEWEST_BITS, MOST_BITS).next_power_of_two();
        marks.resize(marks.len().max(MOST_BITS), 0);
        let Some(marks) = marks.first_chunk_mut::<MOST_BITS>() else { return Self(Box::default()) };
        marks[..size].fill(0);
        mark(bytes, size as u32 - 1, marks);
        let pack = |eight: &[u8; 8]| (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        let mut bits: Vec<u8> = marks[..size].as_chunks().0.iter().map(pack).collect();
        while bits.len() > FEWEST_BITS / 8 {
            let (low, high) = bits.split_at(bits.len() / 2);
            let halved: Vec<u8> = low.iter().zip(high).map(|(low, high)| low | high).collect();
            let set: u32 = halved.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word).count_ones()).sum();
            if set as usize > halved.len() / 8 * FULLEST {
                break;
            }
            bits = halved;
        }
        Self(bits.into())
    }

    pub fn may_hold(&self, hashes: &[u32]) -> bool {
        hashes.iter().all(|hash| {
            self.0
                .get((*hash as usize / 8) & self.0.len().wrapping_sub(1))
                .is_none_or(|byte| byte >> (hash % 8) & 1 == 1)
        })
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }
}

pub fn hashes(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.windows(LENGTH).filter_map(|run| run.first_chunk().map(hash))
}

/// Setting one bit folds the case of letters. That it also folds some marks together only lets more files through.
fn hash(run: &[u8; LENGTH]) -> u32 {
    let product = (u32::from_le_bytes(*run) | 0x2020_2020).wrapping_mul(0x9E37_79B1);
    product >> 12 ^ product >> 20
}

/// The runs that start at every fourth byte of a block lie side by side, so their hashes take vector instructions.
fn mark(mut bytes: &[u8], mask: u32, marks: &mut [u8; MOST_BITS]) {
    let mut places = [[0; BLOCK / LENGTH]; LENGTH];
    while let Some(block) = bytes.first_chunk::<{ BLOCK + LENGTH }>() {
        for (offset, places) in places.iter_mut().enumerate() {
            places.iter_mut().zip(block[offset..].as_chunks().0).for_each(|(place, run)| *place = hash(run) & mask);
        }
        places.as_flattened().iter().for_each(|place| marks[*place as usize % MOST_BITS] = 1);
        bytes = &bytes[BLOCK..];
    }
    hashes(bytes).for_each(|hash| marks[(hash & mask) as usize] = 1);
}
