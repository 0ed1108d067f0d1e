//! What a walk did not look at, so that "no matches" never hides "didn't look".

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many entries were left out, by reason. A folder counts once, whatever it holds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub secret: usize,
    pub denied: usize,
    pub ignored: usize,
    pub binary: usize,
    pub too_large: usize,
    pub symlink: usize,
    pub unreadable: usize,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Coverage {
    /// Whether there may be more than is shown.
    pub truncated: bool,
    /// How many `secret`, `denied`, `ignored`, `binary`, `too_large`, `symlink` and `unreadable` entries were left out.
    pub skipped: Skipped,
    /// How many of the ignored are a `.git`, which nobody expects to be searched.
    #[serde(skip)]
    pub git_folders: usize,
}

/// What a model is told of the entries that were left out.
#[derive(Clone, Copy)]
pub struct Telling {
    /// Whether the tool has the argument `follow_symlinks`.
    pub can_follow_links: bool,
    /// Whether it has `include_ignored`.
    pub can_include_ignored: bool,
    /// A binary file holds no text to miss. It is only a reason where nothing was found.
    pub counts_binaries: bool,
}

impl Telling {
    pub const ALL: Self =
        Self { can_follow_links: true, can_include_ignored: true, counts_binaries: true };
}

impl std::ops::AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.secret += other.secret;
        self.denied += other.denied;
        self.ignored += other.ignored;
        self.binary += other.binary;
        self.too_large += other.too_large;
        self.symlink += other.symlink;
        self.unreadable += other.unreadable;
    }
}

impl Coverage {
    /// The closing lines of what a model is shown. `more` says how to get what was cut.
    pub fn text(&self, more: &str, telling: Telling) -> String {
        let cut =
            if self.truncated { format!("[There may be more. {more}]\n") } else { String::new() };
        match self.left_out(telling) {
            listed if listed.is_empty() => cut,
            listed => format!("{cut}[Skipped: {}.]\n", listed.join(", ")),
        }
    }

    /// Each reason with its count.
    pub fn left_out(&self, telling: Telling) -> Vec<String> {
        let Skipped { secret, denied, ignored, binary, too_large, symlink, unreadable } =
            self.skipped;
        let see = |is_taken: bool, hint| if is_taken { hint } else { "" };
        let counts = [
            (secret, "secret", ""),
            (denied, "denied", ""),
            (
                ignored - self.git_folders,
                "ignored",
                see(telling.can_include_ignored, " (see include_ignored)"),
            ),
            (if telling.counts_binaries { binary } else { 0 }, "binary", ""),
            (too_large, "too large", ""),
            (symlink, "links", see(telling.can_follow_links, " (see follow_symlinks)")),
            (unreadable, "unreadable", ""),
        ];
        let some = counts.iter().filter(|(count, ..)| *count > 0);
        some.map(|(count, why, hint)| format!("{count} {why}{hint}")).collect()
    }
}
