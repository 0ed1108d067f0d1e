//! Turns an outcome into the contract's result, and into the text that a model is shown.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::editor::Problem;
use super::pipeline::Success;
use super::{Format, Reply};
use crate::change::{ChangedFile, LeftOut};
use crate::error::{Error, Failure};
use crate::field::{DiffText, Label, Role, Roles, fields_of};
use crate::guard::fence::Fence;
use crate::media::image::Picture;
use crate::text::lines;
use crate::text::window::TextCap;
use crate::toolkit::Registered;

/// VS Code's chat moves a longer part out to a file. It counts UTF-16 units, which never outnumber
/// bytes.
const MOST_PART_BYTES: usize = 8000;

static CHANGED_ROLES: LazyLock<Roles> = LazyLock::new(Roles::of::<Changed>);
static FAILURE_ROLES: LazyLock<Roles> = LazyLock::new(Roles::of::<Failure>);

/// What every successful change adds to its tool's result.
#[derive(Serialize, JsonSchema)]
pub struct Changed {
    pub change_id: Label,
    /// A unified diff.
    pub diff: DiffText,
    /// What the editor newly reports in the changed files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_errors: Vec<Problem>,
    #[serde(flatten)]
    pub partial: Option<Partial>,
}

/// Of a change that the user allowed only in part. The tool's own counts are of what was asked for.
#[derive(Serialize, JsonSchema)]
pub struct Partial {
    pub left_out: LeftOut,
    /// Takes the place of a tool's own list.
    #[serde(rename = "files")]
    pub written: Vec<ChangedFile>,
    #[serde(skip)]
    pub word: String,
}

/// A result, with its fields still apart by the type that they come from.
#[derive(Default)]
pub struct Presented {
    output: Map<String, Value>,
    changed: Map<String, Value>,
    failure: Map<String, Value>,
    pub warnings: Vec<String>,
    /// Absent if the door did not ask for it.
    text: Option<String>,
    images: Vec<Picture>,
}

pub fn success(
    Success { output, warnings, changed }: Success,
    format: Format,
    fence: &Fence,
) -> Presented {
    let text = || match &changed {
        Some(changed @ Changed { partial: Some(partial), .. }) => {
            partial.text(fence) + &changed.text(fence, true)
        }
        Some(changed) => output.text(fence) + &changed.text(fence, output.needs_diff()),
        None => output.text(fence),
    };
    Presented {
        output: output.fields(),
        changed: fields_of(&changed),
        failure: Map::new(),
        warnings,
        text: (format == Format::Text).then(text),
        images: output.images(),
    }
}

pub fn failure(error: &Error, format: Format, fence: &Fence) -> Presented {
    let text = || match &error.0.details.closest {
        Some(closest) => {
            let fenced = fence.around("closest text", &format!("{}\n", closest.text));
            format!("{}The closest text:\n{fenced}", error.text())
        }
        None => error.text(),
    };
    let text = (format == Format::Text).then(text);
    Presented { failure: fields_of(error), text, ..Presented::default() }
}

/// For a failure that belongs to no call.
pub fn bare_failure(error: &Error) -> Reply {
    failure(error, Format::Text, &Fence { host: None }).into_reply(None)
}

impl Presented {
    /// Shows `visit` every text in the result's fields, with the role that its type gives it.
    pub fn each_text(&self, tool: Option<&Registered>, visit: &mut dyn FnMut(Role, &str)) {
        if !self.failure.is_empty() {
            FAILURE_ROLES.each_text(&self.failure, visit);
        } else if let Some(tool) = tool {
            tool.output_roles.each_text(&self.output, visit);
        }
        if !self.changed.is_empty() {
            CHANGED_ROLES.each_text(&self.changed, visit);
        }
    }

    pub fn into_reply(self, cap: Option<TextCap>) -> Reply {
        let Self { output, changed, failure, warnings, text, images } = self;
        let mut result = Map::new();
        result.insert("success".to_owned(), failure.is_empty().into());
        result.extend(output.into_iter().chain(changed).chain(failure));
        let parts = match text {
            Some(mut text) => {
                text.extend(warnings.iter().map(|warning| format!("Warning: {warning}\n")));
                if let Some(cap) = cap {
                    text = cap.fit(text);
                }
                in_parts(&text)
            }
            None => vec![],
        };
        if !warnings.is_empty() {
            result.insert("warnings".to_owned(), warnings.into());
        }
        Reply {
            tool: None,
            explanation: None,
            result,
            text: parts,
            error_for_user: None,
            images,
            is_text_alone: false,
        }
    }
}

impl Changed {
    fn text(&self, fence: &Fence, with_diff: bool) -> String {
        let error = |Problem { file_path, line, message }: &Problem| {
            format!("New error at {file_path}:{line}: {message}\n")
        };
        let errors = fence.around("editor", &self.new_errors.iter().map(error).collect::<String>());
        let diff = if with_diff { fence.around_diff(&self.diff) } else { String::new() };
        format!("{diff}{errors}[change_id: {}]\n", self.change_id)
    }
}

impl Partial {
    fn text(&self, fence: &Fence) -> String {
        let files: Vec<String> = self.left_out.files.iter().map(ToString::to_string).collect();
        format!(
            "The user allowed only a part of this. {} Left out, wholly or in part: {}. This was NOT made:\n{}This was made:\n",
            self.word,
            files.join(", "),
            fence.around_diff(&self.left_out.diff)
        )
    }
}

/// Cuts between lines where it can.
fn in_parts(mut text: &str) -> Vec<String> {
    let mut parts = vec![];
    while text.len() > MOST_PART_BYTES {
        let end = match lines::start_before(text, MOST_PART_BYTES) {
            0 => (0..=MOST_PART_BYTES).rfind(|&at| text.is_char_boundary(at)).unwrap_or(text.len()),
            line_start => line_start,
        };
        parts.push(text[..end].to_owned());
        text = &text[end..];
    }
    parts.push(text.to_owned());
    parts
}
