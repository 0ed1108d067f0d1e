//! `env`: lists the names in an env file and sets variables, and never shows a value.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::change::{FileChange, Sealed, SentLines, Side};
use crate::error::{Code, Result, counted, quoted};
use crate::field::{Content, FilePath, Label};
use crate::guard::fence::Fence;
use crate::text::encoding::Charset;
use crate::text::env_file::EnvFile;
use crate::text::env_value::Assignment;
use crate::text::hidden;
use crate::toolkit::{Output, Plan, TokenScope, Tool};
use crate::workspace::{CheckedPath, Intent, Workspace};

/// A file such as `.env.json` has an env file's name, and would be broken by a line of one.
#[rustfmt::skip]
const OTHER_FORMATS: &[&str] = &[
    "age", "asc", "cjs", "enc", "gpg", "js", "json", "mjs", "php", "ps1", "py", "rb", "toml", "ts",
    "xml", "yaml", "yml",
];

pub struct Env;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    /// The env file, such as .env or api/.env.local.
    file_path: FilePath,
    /// Names with their new values, such as {"SMTP_TIMEOUT": "10"}. Send each value as the program
    /// should get it, without quotes. Leave this out to list the names.
    #[serde(default)]
    #[schemars(
        with = "Option<std::collections::BTreeMap<String, Content>>",
        skip_serializing_if = "Map::is_empty"
    )]
    set: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
pub struct EnvResult {
    file_path: FilePath,
    /// In the order of the file, as it is after any change.
    variables: Vec<EnvVariable>,
    is_new_file: bool,
}

#[derive(Serialize, JsonSchema)]
struct EnvVariable {
    name: Label,
    line: usize,
    is_empty: bool,
}

impl Tool for Env {
    const NAME: &str = "env";
    const TITLE: &str = "List or set an env file's variables";
    const DESCRIPTION: &str = "\
        Works on an env file such as .env, which read refuses. Lists its variables' names, and \
        never a value. With set, adds or replaces variables and keeps all else. A value cannot \
        refer to a variable or run a command. For a credential that you lack, set it empty and \
        tell the user.";
    const NEEDS: &[TokenScope] = &[TokenScope::Read, TokenScope::Write];

    type Uses<'a> = &'a Workspace;
    type Args = Args;
    type Output = EnvResult;

    async fn plan(workspace: Self::Uses<'_>, args: Args) -> Result<Plan<'_, EnvResult>> {
        if args.set.is_empty() {
            let path = workspace.resolve_env_file(&args.file_path, Intent::Read)?;
            let bytes = workspace.load(&path)?.ok_or_else(|| workspace.not_found(&path))?;
            let file = workspace.env_file(&path, bytes)?;
            return Ok(Plan::answer(EnvResult::new(&path, &file, false)));
        }
        let path = workspace.resolve_env_file(&args.file_path, Intent::Write)?;
        check_format(&path)?;
        let assignments = assignments(&args.set, workspace.settings().max_edits)?;
        set(workspace, path, &assignments)
    }
}

/// A value that is already there is written all the same, so that no result confirms a guess.
fn set<'a>(
    workspace: &Workspace,
    path: CheckedPath,
    assignments: &[Assignment],
) -> Result<Plan<'a, EnvResult>> {
    let target = workspace.target(&path);
    let bytes = workspace.load(&path)?;
    let is_new_file = bytes.is_none();
    let before = match bytes {
        Some(bytes) => workspace.env_file(&path, bytes)?,
        None => EnvFile::empty(workspace.charset(path.place().root, None)?, target)?,
    };
    let is_script = path.real().name().to_ascii_lowercase().starts_with(".envrc");
    let after = before.set(assignments, is_script, target)?;

    let written = after.written_lines(assignments);
    let text: String = written.iter().map(|line| line.text.as_str()).collect();
    let sent = SentLines {
        view: workspace.new_view(&path, &text, Charset::default())?,
        numbers: written.iter().map(|line| line.line).collect(),
    };
    let names: Vec<&str> = assignments.iter().map(Assignment::name).collect();
    let replaced = names.iter().filter(|name| before.names().any(|old| old.name == **name));
    let is_set_here = names.iter().any(|name| before.may_have(name));
    let sealed = Sealed {
        sent: Some(sent),
        names: names.iter().map(ToString::to_string).collect(),
        replaced: replaced.map(ToString::to_string).collect(),
        touches_others: is_set_here || workspace.is_set_beside(&path, &names),
    };

    let result = EnvResult::new(&path, &after, is_new_file);
    let warnings = written.iter().filter_map(|line| hidden::warning(&line.text, line.line));
    let old_side = if is_new_file { Side::Absent } else { Side::Binary(before.bytes()) };
    let mut change = FileChange::new(path, old_side, Side::Binary(after.bytes()));
    change.sealed = Some(sealed.into());
    Ok(Plan::change(result, change).warn(warnings))
}

fn assignments(set: &Map<String, Value>, most: usize) -> Result<Vec<Assignment>> {
    if set.len() > most {
        let message = format!("One call sets at most {most} variables (limits.maxEdits).");
        return Err(Code::TooLarge.because(message));
    }
    let assignment = |(name, value): (&String, &Value)| match value {
        Value::String(text) => Assignment::new(name, text),
        Value::Number(_) | Value::Bool(_) => Assignment::new(name, &value.to_string()),
        _ => Err(Code::InvalidArguments.because(format!(
            "The value of {} must be a JSON string. Send \"\" for an empty one.",
            quoted(name)
        ))),
    };
    set.iter().map(assignment).collect()
}

fn check_format(path: &CheckedPath) -> Result<()> {
    let extension = path.real().name().rsplit('.').next().unwrap_or_default();
    if OTHER_FORMATS.contains(&extension.to_ascii_lowercase().as_str()) {
        return Err(Code::InvalidArguments.because(format!(
            "{} is not made of NAME=value lines. Ask the user to make this change.",
            quoted(path.shown())
        )));
    }
    Ok(())
}

impl EnvResult {
    fn new(path: &CheckedPath, file: &EnvFile, is_new_file: bool) -> Self {
        let variables = file.names().map(|named| EnvVariable {
            name: named.name.into(),
            line: named.line,
            is_empty: named.is_empty,
        });
        Self { file_path: path.shown().into(), variables: variables.collect(), is_new_file }
    }
}

impl Output for EnvResult {
    fn text(&self, fence: &Fence) -> String {
        let entry = |EnvVariable { name, line, is_empty }: &EnvVariable| {
            format!("{line}\t{name}{}\n", if *is_empty { " (empty)" } else { "" })
        };
        let listing: String = self.variables.iter().map(entry).collect();
        format!(
            "{} has {}. Values and comments are not shown.\n{}",
            quoted(&self.file_path),
            counted(self.variables.len(), "variable"),
            fence.around("variables", &listing)
        )
    }
}
