//! A changed file's base and its present version, as others go on writing it.

use super::base;
use super::version::Version;

const OWNER_MAY_RUN: u32 = 0o100;

#[derive(Clone)]
pub struct Content {
    pub base: Version,
    pub now: Version,
    /// The change, and the operation in it, whose record has the base's very bytes.
    pub original: Option<(String, usize)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    /// It keeps a file's line endings and encoding, so a base that stays still has its very bytes.
    Cordon,
    /// Any other program may have converted them.
    Other,
}

impl Content {
    /// Takes in what somebody who is no agent has made of the file.
    pub fn follow(&mut self, now: Version, writer: Writer) {
        match (self.base.text_or_nothing(), self.now.text(), now.text()) {
            _ if now.is(&self.now) => {}
            (Some(base), Some(seen), Some(text)) if text != base => {
                // A file that an agent made stays new until it has lines of somebody else's.
                let counts =
                    |carried: &String| !self.base.is_absent() || !carried.trim().is_empty();
                if let Some(carried) = base::following(base, seen, text).filter(counts) {
                    self.base = Version::of_text(&carried, self.base.mode());
                    self.original = None;
                }
                if writer == Writer::Other {
                    self.original = None;
                }
            }
            // They have put it back, deleted it, or replaced it with something of their own.
            _ => *self = Self { base: now.clone(), now: now.clone(), original: None },
        }
        self.now = now;
    }

    pub fn differs(&self) -> bool {
        !self.base.is(&self.now) || self.mode_to_restore().is_some()
    }

    /// Only the right to run a file is compared, as in git.
    pub fn mode_to_restore(&self) -> Option<u32> {
        let (old, new) = self.base.mode().zip(self.now.mode())?;
        ((old ^ new) & OWNER_MAY_RUN != 0).then_some(old)
    }
}
