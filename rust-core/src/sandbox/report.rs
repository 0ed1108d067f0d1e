//! A command's changes in words: its files, its diff, and what can't be undone.

use std::borrow::Cow;

use super::compare::Changes;
use crate::change::{Action, ChangedFile};
use crate::error::{on_one_line, quoted};
use crate::settings::Settings;
use crate::store::observed::{self, Difference};
use crate::store::record::Contents;
use crate::text::diff::{self, NamedText, UnifiedDiff};
use crate::text::kind;
use crate::text::output::Masker;
use crate::workspace::Workspace;

const MOST_NAMED: usize = 8;

impl Changes {
    /// The changed files, each once, as results spell them.
    pub fn files(&self, workspace: &Workspace) -> Vec<ChangedFile> {
        let all = [observed::summary(&self.differences), self.unkept.clone()].concat();
        let mut files = observed::as_shown(workspace, &all);
        files.sort_by(|a, b| a.file_path.cmp(&b.file_path));
        files.dedup_by(|a, b| a.file_path == b.file_path);
        files
    }

    /// `masker` knows more values than a file's own folder does.
    pub fn diff(&self, workspace: &Workspace, masker: &mut Masker, limits: &Settings) -> String {
        let mut unified = UnifiedDiff::new(limits);
        for difference in &self.differences {
            if unified.is_full() {
                break;
            }
            add_to_diff(workspace, difference, masker, &mut unified);
        }
        unified.finish()
    }

    /// Names the changes that can't be undone. Without `can_undo` no file was kept, and the caller
    /// has said so already.
    pub fn beyond_undo(&self, workspace: &Workspace, can_undo: bool) -> Vec<String> {
        let unkept = if can_undo { self.unkept.as_slice() } else { &[] };
        let unkept = unkept.iter().map(|file| &file.file_path.0);
        let kinds: [(&str, Vec<&String>); 4] = [
            ("they are too large to keep, or unreadable", unkept.collect()),
            ("they are ignored, or installed packages", self.ignored.iter().collect()),
            ("their names are not UTF-8", self.unnamable.iter().collect()),
            ("they are new secret or denied files", self.hidden.iter().collect()),
        ];
        let sentence = |(why, paths): (&str, Vec<&String>)| {
            let shown: Vec<String> =
                paths.iter().map(|path| workspace.show_absolute(path)).collect();
            format!("Changes to these can't be undone, as {why}: {}.", listed(&shown))
        };
        kinds.into_iter().filter(|(_, paths)| !paths.is_empty()).map(sentence).collect()
    }
}

/// The first few names, in quotes.
pub fn listed(names: &[String]) -> String {
    let mut named: Vec<String> = names.iter().take(MOST_NAMED).map(|name| quoted(name)).collect();
    if names.len() > MOST_NAMED {
        named.push(format!("and {} more", names.len() - MOST_NAMED));
    }
    named.join(", ")
}

fn add_to_diff(
    workspace: &Workspace,
    difference: &Difference,
    masker: &mut Masker,
    unified: &mut UnifiedDiff,
) {
    let Difference { path, before, after } = difference;
    let Some(action) = difference.action() else { return };
    let shown = workspace.show_absolute(path);
    if let Some(mode) = new_mode(before, after) {
        unified.note(&format!("new mode 100{mode:o} for {}", on_one_line(&shown)));
    }
    let mut side = |contents: &Contents| match contents {
        Contents::Link(_) => Err("a link"),
        Contents::File { bytes, .. } => {
            let text = text_of(workspace, path, bytes).ok_or("a binary file")?;
            masker.learn_from(bytes);
            Ok(Some(NamedText { path: &shown, text: Cow::Owned(masker.mask(text)) }))
        }
        _ => Ok(None),
    };
    match (side(before), side(after)) {
        (Ok(old), Ok(new)) => {
            let hunks = diff::hunks(diff::text_of(old.as_ref()), diff::text_of(new.as_ref()));
            if action == Action::Update && hunks.is_empty() && before.bytes() != after.bytes() {
                unified.note(&format!(
                    "Only the line endings or the BOM of {} change",
                    on_one_line(&shown)
                ));
            }
            unified.add(old.as_ref(), new.as_ref(), &hunks);
        }
        (Err(kind), _) | (_, Err(kind)) => {
            let file = ChangedFile { file_path: shown.as_str().into(), action, from: None };
            unified.note(&format!("{file} ({kind})"));
        }
    }
}

/// What `read` would show, if that is text.
fn text_of(workspace: &Workspace, path: &str, bytes: &[u8]) -> Option<String> {
    let (root, _) = workspace.roots().innermost(&workspace.absolute(path)?)?;
    let encoding = workspace.charset(root, None).ok()?.encoding;
    let (file_type, _) = kind::of(path, bytes, encoding);
    if file_type != kind::FileType::Text {
        return None;
    }
    let view = workspace.view(path, bytes.to_vec(), encoding).ok()?;
    Some(view.text().to_owned())
}

/// A new file's mode is only worth a word if it can be run.
fn new_mode(before: &Contents, after: &Contents) -> Option<u32> {
    let Contents::File { mode: Some(mode), .. } = after else { return None };
    let is_news = match before {
        Contents::File { mode: old, .. } => old.is_some_and(|old| old != *mode),
        _ => mode & 0o111 != 0,
    };
    is_news.then_some(*mode)
}
