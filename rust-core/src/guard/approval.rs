//! The question that a person is asked before a change, and the answers to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grants::Grant;
use crate::change::{ChangeSet, ChangedFile, FileDiff, Wording};
use crate::error::{Code, Error, Rule, Tier, on_one_line, quoted};
use crate::text::clean::Clean;
use crate::text::diff::{self, Hunk, UnifiedDiff};
use crate::text::lines;
use crate::workspace::{CheckedPath, Place, Workspace};

/// How long a request can be answered.
pub const PATIENCE_MS: u32 = 15 * 60 * 1000;
/// In a refusal, what follows this says how the call could go ahead.
pub const NOBODY_TO_ASK: &str = "there is nobody to ask here.";
const MOST_NAMED: usize = 3;
const MOST_REASON_CHARS: usize = 2000;

/// Something that waits for the user.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct ApprovalRequest {
    /// Completes "An agent wants to …".
    pub wish: String,
    /// Why this needs a closer look.
    pub cautions: Vec<String>,
    pub files: Vec<RequestedFile>,
    pub diff: String,
    /// The whole of a command, with its invisible characters spelled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The agent's own words, which nobody has checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Clean>,
    pub offers: Vec<Offer>,
    /// Stands for exactly what is asked. The answer has to repeat it.
    pub hash: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RequestedFile {
    #[serde(flatten)]
    pub file: ChangedFile,
    /// The file that the bytes land in, if `file_path` goes through a link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through_link_to: Option<String>,
    /// The whole text before and after, for a diff editor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texts: Option<[String; 2]>,
    /// Where those texts differ.
    pub hunks: Vec<Hunk>,
    /// Its part of the request's diff.
    pub diff: String,
    /// As the editor spells it.
    pub absolute_path: String,
    /// Whether the rest can be allowed without it, and without any one of its hunks.
    pub can_untick: bool,
    pub can_untick_hunks: bool,
}

/// A way to say yes.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Offer {
    pub choice: Choice,
    pub label: String,
    #[serde(skip)]
    pub grants: Vec<Grant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Once,
    File,
    Folder,
    Command,
    Session,
    Reject,
}

impl Offer {
    pub fn new(choice: Choice, label: &str, grants: Vec<Grant>) -> Self {
        Self { choice, label: label.to_owned(), grants }
    }

    pub fn once() -> Self {
        Self::new(Choice::Once, "Allow Once", vec![])
    }

    /// Puts the grants back in force that untrusted content has suspended.
    pub fn restore() -> Self {
        Self::new(Choice::Session, "Allow and Restore Grants", vec![])
    }

    pub fn for_session(grant: Grant) -> Self {
        Self::new(Choice::Session, "Allow for This Session", vec![grant])
    }
}

impl ApprovalRequest {
    /// A request for something other than a change, which can be allowed once or by `offer`.
    pub fn to(wish: String, offer: Offer) -> Self {
        Self {
            hash: blake3::hash(wish.as_bytes()).to_string(),
            wish,
            offers: vec![Offer::once(), offer],
            ..Self::default()
        }
    }

    pub fn for_change(workspace: &Workspace, changes: &ChangeSet) -> Self {
        let mut unified = UnifiedDiff::new(workspace.settings());
        let separable = changes.separable();
        let mut files = vec![];
        for file_diff in changes.file_diffs(Wording::AsSent) {
            let start = unified.text().len();
            file_diff.write_to(&mut unified);
            let can_untick = separable.contains(file_diff.file.path.real());
            let diff = &unified.text()[start..];
            files.push(RequestedFile::new(workspace, file_diff, diff, can_untick));
        }
        let mut names: Vec<String> =
            files.iter().take(MOST_NAMED).map(RequestedFile::name).collect();
        if files.len() > MOST_NAMED {
            names.push(format!("{} more", files.len() - MOST_NAMED));
        }
        let caution = |path: &CheckedPath| {
            Some(format!("{}, so each change asks.", protection(path, path.protection()?)))
        };
        let cautions: Vec<String> = changes.paths().filter_map(caution).take(MOST_NAMED).collect();
        let offers =
            if cautions.is_empty() { offers(workspace, changes) } else { vec![Offer::once()] };
        Self {
            wish: names.join(", "),
            offers,
            cautions,
            files,
            diff: unified.finish(),
            command: None,
            explanation: None,
            hash: changes.hash(),
        }
    }
}

impl RequestedFile {
    fn new(workspace: &Workspace, file_diff: FileDiff, diff: &str, can_untick: bool) -> Self {
        let can_untick_hunks = can_untick && file_diff.has_separable_hunks();
        let FileDiff { file, texts, .. } = file_diff;
        let landing = workspace.show(file.path.place());
        let mut requested = Self {
            file: file.summary(),
            through_link_to: (landing != file.path.shown()).then_some(landing),
            texts: None,
            hunks: vec![],
            diff: diff.to_owned(),
            absolute_path: workspace.as_given(file.path.requested()).as_str().to_owned(),
            can_untick,
            can_untick_hunks,
        };
        if let Some(texts) = texts {
            let sides = [texts.old.as_ref(), texts.new.as_ref()];
            requested.texts = Some(sides.map(|side| diff::text_of(side).to_owned()));
            requested.hunks = texts.hunks;
        }
        requested
    }

    fn name(&self) -> String {
        match &self.through_link_to {
            Some(target) => format!("{} (a link to {})", self.file, on_one_line(target)),
            None => self.file.to_string(),
        }
    }
}

/// Grants grow a step at a time: these files, the folder that holds them, or every ordinary file.
fn offers(workspace: &Workspace, changes: &ChangeSet) -> Vec<Offer> {
    let places: Vec<&Place> = changes.files.iter().map(|file| file.path.place()).collect();
    let grant = |place: &Place, is_folder| Grant::Write {
        real: workspace.spell(place),
        shown: workspace.show(place),
        is_folder,
    };
    let mut offers = vec![Offer::once()];
    if changes.beneath.is_empty() {
        let label = if places.len() == 1 { "Allow This File" } else { "Allow These Files" };
        let grants = places.iter().map(|place| grant(place, false)).collect();
        offers.push(Offer::new(Choice::File, label, grants));
    }
    if let Some(folder) = common_folder(&places) {
        let label = format!("Allow {}/", on_one_line(&workspace.show(&folder)));
        offers.push(Offer::new(Choice::Folder, &label, vec![grant(&folder, true)]));
    }
    offers.push(Offer::for_session(Grant::WriteAll));
    offers
}

/// The innermost folder below a root that holds all of the places.
fn common_folder(places: &[&Place]) -> Option<Place> {
    let parent = |place: &Place| Some(place.split()?.0);
    let holds_all = |folder: &Place| {
        let start = format!("{}/", folder.relative);
        places.iter().all(|place| place.root == folder.root && place.relative.starts_with(&start))
    };
    std::iter::successors(parent(places.first()?), parent).find(holds_all)
}

fn protection(path: &CheckedPath, rule: &Rule) -> String {
    let state = if rule.tier == Tier::Secret { "a secret file" } else { "protected" };
    format!("{} is {state} (rule {rule})", quoted(path.shown()))
}

/// The refusal where there is nobody to ask.
pub fn required(path: &CheckedPath) -> Error {
    let message = match path.protection() {
        Some(rule) => format!(
            "{}: each change or move needs the user's approval, whatever `--allow write` grants, \
             and {NOBODY_TO_ASK} Ask the user to make this change.",
            protection(path, rule)
        ),
        None => format!(
            "Changing {} needs approval, and {NOBODY_TO_ASK} The user can grant it \
             with `--allow write`, or with `--allow write:GLOB` for some files.",
            quoted(path.shown())
        ),
    };
    Code::ApprovalRequired.because(message).with(|details| {
        details.file_path = Some(path.shown().into());
        details.rule = path.protection().cloned();
    })
}

/// What another agent is told of its own write to a protected file.
pub fn for_hook(path: &CheckedPath, can_ask: bool) -> Error {
    let mut refusal = required(path);
    let next = if can_ask {
        "so each change asks"
    } else {
        "and Cordon cannot ask through this tool. Leave the change to the user"
    };
    let message = path.protection().map(|rule| format!("{}, {next}.", protection(path, rule)));
    refusal.0.error = message.unwrap_or_default();
    refusal
}

/// The refusal, where there is nobody to ask, of a change that the grants would otherwise cover.
pub fn distrusted(provenance: Option<String>, suspension: Option<String>) -> Error {
    let why = match (provenance, suspension) {
        (Some(why), _) => {
            format!("{why} That always asks: write it in your own words, or leave it to the user.")
        }
        (None, Some(why)) => format!(
            "{why} That suspends write grants, unless the user adds `--allow write-after-web`."
        ),
        (None, None) => String::new(),
    };
    Code::ApprovalRequired.because(format!("This change needs approval, and {NOBODY_TO_ASK} {why}"))
}

pub fn rejected(reason: Option<&str>) -> Error {
    Code::Rejected
        .because(format!("The user rejected this, and nothing was done. {}", their_word(reason)))
}

/// What an agent is told after a no.
pub fn their_word(reason: Option<&str>) -> String {
    match reason.map(str::trim).filter(|reason| !reason.is_empty()) {
        Some(reason) => format!("They say: {}", lines::excerpt(reason, 0, MOST_REASON_CHARS)),
        None => "Ask what they want instead.".to_owned(),
    }
}
