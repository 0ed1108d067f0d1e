//! The question that a person is asked before a change, and the answers to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grants::Grant;
use crate::change::{ChangeSet, ChangedFile, FileChange, Side};
use crate::error::{Code, Error, on_one_line, quoted};
use crate::text::clean::Clean;
use crate::text::view::View;
use crate::workspace::{CheckedPath, Place, Rule, Workspace};

/// How long a request can be answered.
pub const PATIENCE_MS: u32 = 15 * 60 * 1000;
const MOST_NAMED: usize = 3;

/// Something that waits for the user.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct ApprovalRequest {
    /// Completes "An agent wants to …".
    pub wish: String,
    /// Why this needs a closer look.
    pub cautions: Vec<String>,
    pub files: Vec<RequestedFile>,
    pub diff: String,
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
}

impl ApprovalRequest {
    /// For something other than a change, which can be allowed once or by `offer`.
    pub fn to(wish: String, offer: Offer) -> Self {
        Self {
            hash: blake3::hash(wish.as_bytes()).to_string(),
            wish,
            offers: vec![Offer::once(), offer],
            ..Self::default()
        }
    }

    pub fn for_change(workspace: &Workspace, changes: &ChangeSet) -> Self {
        let requested = |(file, before): (&FileChange, &Side)| {
            let text = |side: &Side| side.view().map(View::text).or(side.is_absent().then_some("")).map(str::to_owned);
            RequestedFile {
                file: file.summary(),
                through_link_to: Some(workspace.show(file.path.place())).filter(|to| to != file.path.shown()),
                texts: text(before).zip(text(&file.after)).map(Into::into),
            }
        };
        let files: Vec<RequestedFile> = changes.as_seen().into_iter().map(requested).collect();
        let name = |requested: &RequestedFile| {
            let link = requested.through_link_to.as_ref().map(|to| format!(" (a link to {})", on_one_line(to)));
            format!("{}{}", requested.file, link.unwrap_or_default())
        };
        let more = (files.len() > MOST_NAMED).then(|| format!("{} more", files.len() - MOST_NAMED));
        let protected = |path: &CheckedPath| Some(protection(path, path.protection()?) + ", so each change asks.");
        let cautions: Vec<String> = changes.paths().filter_map(protected).take(MOST_NAMED).collect();
        Self {
            wish: files.iter().take(MOST_NAMED).map(name).chain(more).collect::<Vec<_>>().join(", "),
            offers: if cautions.is_empty() { offers(workspace, changes) } else { vec![Offer::once()] },
            cautions,
            files,
            diff: changes.diff_to_approve(workspace.settings()),
            explanation: None,
            hash: changes.hash(),
        }
    }
}

/// Grants grow one scope at a time: these files, the folder that holds them, or every ordinary file.
fn offers(workspace: &Workspace, changes: &ChangeSet) -> Vec<Offer> {
    let places: Vec<&Place> = changes.files.iter().map(|file| file.path.place()).collect();
    let grant = |place: &Place, is_folder| Grant::Write {
        real: workspace.spell(place),
        shown: workspace.show(place),
        is_folder,
    };
    let holds_all = |folder: &Place| {
        places
            .iter()
            .all(|place| place.root == folder.root && place.relative.starts_with(&format!("{}/", folder.relative)))
    };
    let folder = std::iter::successors(places[0].split(), |(folder, _)| folder.split().map(|(above, _)| (above, "")))
        .map(|(folder, _)| folder)
        .find(holds_all);
    let label = if places.len() == 1 { "Allow This File" } else { "Allow These Files" };
    let files = changes
        .beneath
        .is_empty()
        .then(|| Offer::new(Choice::File, label, places.iter().map(|place| grant(place, false)).collect()));
    let folder = folder.map(|folder| {
        Offer::new(
            Choice::Folder,
            &format!("Allow {}/", on_one_line(&workspace.show(&folder))),
            vec![grant(&folder, true)],
        )
    });
    let all = Offer::new(Choice::Session, "Allow for This Session", vec![Grant::WriteAll]);
    [Some(Offer::once()), files, folder, Some(all)].into_iter().flatten().collect()
}

fn protection(path: &CheckedPath, rule: &Rule) -> String {
    format!("{} is protected (rule {rule})", quoted(path.shown()))
}

/// The refusal where there is nobody to ask.
pub fn required(path: &CheckedPath) -> Error {
    let message = match path.protection() {
        Some(rule) => format!(
            "{}: each write needs the user's approval, whatever `--allow write` grants, and there is nobody to ask here. \
             Ask the user to make this change.",
            protection(path, rule)
        ),
        None => format!(
            "Changing {} needs approval, and there is nobody to ask here. \
             The user can grant it with `--allow write`, or with `--allow write:GLOB` for some files.",
            quoted(path.shown())
        ),
    };
    Code::ApprovalRequired.because(message).with(|details| {
        details.file_path = Some(path.shown().to_owned());
        details.rule = path.protection().cloned();
    })
}

/// What another agent is told of its own write to a protected file.
pub fn for_hook(path: &CheckedPath, can_ask: bool) -> Error {
    let mut refusal = required(path);
    let next = if can_ask { "so each change asks" } else { "and this agent cannot ask. Leave the change to the user" };
    refusal.0.error = path.protection().map(|rule| format!("{}, {next}.", protection(path, rule))).unwrap_or_default();
    refusal
}

/// The refusal, where there is nobody to ask, of a change that the grants would otherwise cover.
pub fn distrusted(provenance: Option<String>, suspension: Option<String>) -> Error {
    let why =
        provenance.map(|why| format!("{why} That always asks: write it in your own words, or leave it to the user."));
    let why = why.or(suspension
        .map(|why| format!("{why} That suspends write grants, unless the user adds `--allow write-after-web`.")));
    Code::ApprovalRequired
        .because(format!("This change needs approval, and there is nobody to ask here. {}", why.unwrap_or_default()))
}

pub fn rejected(reason: Option<&str>) -> Error {
    let next = match reason.map(str::trim).filter(|reason| !reason.is_empty()) {
        Some(reason) => format!("They say: {}", crate::text::lines::excerpt(reason, 0, 2000)),
        None => "Ask what they want instead.".to_owned(),
    };
    Code::Rejected.because(format!("The user rejected this, and nothing was done. {next}"))
}
