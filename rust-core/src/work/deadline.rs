//! The end of a span of time, which does not get longer when the clock is set back.

use std::cell::Cell;

/// All times are in milliseconds since 1970.
pub struct Deadline {
    end: Cell<u64>,
    last_look: Cell<u64>,
}

impl Deadline {
    pub fn after(milliseconds: u64, now: u64) -> Self {
        Self { end: Cell::new(now.saturating_add(milliseconds)), last_look: Cell::new(now) }
    }

    /// The deadline by a clock that reads `now`. If the clock was set back, it moves back as far.
    pub fn end(&self, now: u64) -> u64 {
        let set_back = self.last_look.replace(now).saturating_sub(now);
        self.end.set(self.end.get().saturating_sub(set_back));
        self.end.get()
    }

    pub fn left_ms(&self, now: u64) -> u64 {
        self.end(now).saturating_sub(now)
    }

    pub fn has_passed(&self, now: u64) -> bool {
        now > self.end(now)
    }
}
