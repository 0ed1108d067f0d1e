//! Where a name is used: by the editor's language server where there is one, and else by its spelling.

pub mod server;
pub mod uses;

use std::ops::Range;

use crate::text::view::View;
use crate::workspace::CheckedPath;

/// One occurrence of the name that a call is about.
pub struct Subject {
    pub path: CheckedPath,
    pub view: View,
    pub name: String,
    /// Where it is in the view. Absent in a notebook, whose cells an editor has apart.
    pub range: Option<Range<usize>>,
}
