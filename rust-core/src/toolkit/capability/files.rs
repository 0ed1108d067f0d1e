//! The capabilities on a workspace's files, none of which can write one.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Capability, Supplies};
use crate::guard::seen::Seen;
use crate::index::Indexer;
use crate::meaning::server::LanguageServer;
use crate::media::pdf::Pdfs;
use crate::search::sketches::Sketches;
use crate::search::walk::Walker;
use crate::settings::Settings;
use crate::text::window::Room;
use crate::workspace::Workspace;

impl<'a> Capability<'a> for &'a Settings {
    fn supply(supplies: &Supplies<'a>) -> Self {
        supplies.workspace.settings()
    }
}

/// Resolves paths under the rules, and reads files.
impl<'a> Capability<'a> for &'a Workspace {
    fn supply(supplies: &Supplies<'a>) -> Self {
        supplies.workspace
    }
}

/// The workspace, for a tool that has to keep hold of it.
impl<'a> Capability<'a> for &'a Rc<Workspace> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        supplies.workspace
    }
}

/// How much the result may hold.
impl Capability<'_> for Room {
    fn supply(supplies: &Supplies) -> Self {
        supplies.room
    }
}

/// What the session has seen of each file.
impl<'a> Capability<'a> for &'a RefCell<Seen> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        &supplies.session.seen
    }
}

impl<'a> Capability<'a> for Walker<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self { workspace: supplies.workspace, workers: supplies.workers }
    }
}

/// What earlier searches have learned of each file.
impl<'a> Capability<'a> for &'a RefCell<Sketches> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        supplies.sketches
    }
}

impl<'a> Capability<'a> for Indexer<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self::new(Walker::supply(supplies), supplies.store.index_folder(), supplies.open_indexes)
    }
}

impl<'a> Capability<'a> for Pdfs<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self(supplies.pdfs)
    }
}

impl<'a> Capability<'a> for LanguageServer<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self { workspace: supplies.workspace, editor: supplies.language_server }
    }
}
