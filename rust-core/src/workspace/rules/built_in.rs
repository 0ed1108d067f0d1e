//! The rules that hold in every workspace. A pattern names a file or folder at any depth; with a
//! `/` in the middle it also names the folder above.

use std::sync::LazyLock;

use super::wildcard::{Wildcard, Wildcards};
use crate::error::{Rule, Tier};
use crate::text::fold;

#[rustfmt::skip]
pub const SECRET_FILES: &[&str] = &[
    ".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.keystore", "*.jks", "id_rsa*",
    "id_ed25519*", "id_dsa*", "id_ecdsa*", "credentials.json", "service-account*.json",
    "*.credentials", ".htpasswd", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".pgpass",
    ".dev.vars", "*.tfstate", "*.tfstate.backup", ".aws/credentials", ".kube/config",
    ".docker/config.json", "*.secrets", "*.token", ".env-*", ".env_*", "_netrc",
    ".credentials.json", ".cargo/credentials", ".cargo/credentials.toml",
    "application_default_credentials.json", "*.env~", "#*.env#",
];
pub const SECRET_FOLDERS: &[&str] = &["secrets", ".secrets"];
/// What holds no secret, though a pattern above or the word "secret" may match it.
pub const PUBLIC_FILES: &[&str] = &["*.pub", ".env.d.ts", ".env.schema"];
/// How the words start that only look like "secret".
const OTHER_WORDS: &[&str] =
    &["secretary", "secretaria", "secretarie", "secretion", "secretive", "secretly", "secretory"];
const WORKFLOW_FOLDERS: &[&str] = &[".github/workflows", ".gitea/workflows", ".forgejo/workflows"];
pub const TEMPLATE_EXTENSIONS: &[&str] = &["example", "sample", "template", "dist"];
/// Source code and prose, which is not secret for being named, or kept in a folder named,
/// "secret".
#[rustfmt::skip]
pub const SOURCE_EXTENSIONS: &[&str] = &[
    "adoc", "astro", "bash", "c", "cc", "cjs", "clj", "cljs", "cpp", "cs", "css", "cts", "cxx",
    "dart", "elm", "erl", "ex", "exs", "fs", "go", "groovy", "h", "hh", "hpp", "hs", "htm", "html",
    "java", "jl", "js", "jsx", "kt", "kts", "less", "lua", "m", "markdown", "md", "mdx", "mjs",
    "ml", "mli", "mm", "mts", "nim", "php", "pl", "pm", "proto", "ps1", "py", "pyi", "r", "rb",
    "rs", "rst", "scala", "scss", "sh", "sql", "svelte", "swift", "tf", "ts", "tsx", "vb", "vue",
    "zig", "zsh",
];
#[rustfmt::skip]
pub const DENY_FILES: &[&str] = &[
    ".cordonignore", ".aiignore", ".aiexclude", ".cursorignore", ".clineignore", ".rooignore",
    ".geminiignore", ".codeiumignore",
];
/// The lines around what `setup` copies into `.geminiignore` for Gemini CLI. Cordon passes over that,
/// or else its secret files would all be denied.
pub const COPIED_RULES: [&str; 2] = [
    "# From here, cordon setup wrote lines for Gemini CLI alone.",
    "# Up to here, cordon setup wrote.",
];
pub const READ_ONLY_FILE: &str = ".cordonreadonly";
#[rustfmt::skip]
pub const PROTECTED: &[&str] = &[
    // Editors and containers.
    ".vscode", "*.code-workspace", ".idea", ".zed", ".devcontainer", ".devcontainer.json",
    // What many agents read.
    "AGENTS.md", "AGENT.md", "AGENTS.override.md", "SKILL.md", ".agents", ".agent", ".rules",
    ".mcp.json",
    // GitHub and Copilot.
    ".github/workflows", ".github/hooks", ".github/agents", ".github/chatmodes",
    ".github/instructions", ".github/prompts", ".github/skills", ".github/copilot",
    ".github/extensions", ".github/plugin", ".github/mcp.json", ".github/lsp.json",
    "copilot-instructions.md", ".copilot",
    // Each other agent's own.
    ".claude", ".claude.json", ".claude-plugin", "CLAUDE.md", "CLAUDE.local.md", ".codex",
    ".cursor", ".cursorrules", ".gemini", "GEMINI.md", ".opencode", "opencode.json",
    "opencode.jsonc", ".cline", ".clinerules*", ".roo", ".roomodes", ".roorules*", ".kilo",
    ".kilocode", ".kilocodemodes", ".kilocoderules*", "kilo.json", "kilo.jsonc", ".windsurf",
    ".windsurfrules", ".devin", ".kiro", ".amazonq", ".junie", ".aiassistant", ".continue",
    ".continuerules", ".continuerc.json", ".aider.conf.yml", ".amp", ".augment",
    ".augment-guidelines", ".factory", ".goose", ".goosehints", ".openhands", ".qwen", "QWEN.md",
    ".trae", "WARP.md", ".crush.json", "crush.json", "CRUSH.md",
    // Git's hooks and configuration.
    ".husky", ".githooks", ".pre-commit-config.yaml", "lefthook.*", "lefthook-local.*", ".lefthook*",
    ".gitconfig", ".gitmodules", ".config/git",
    // What a shell or a tool runs by itself when it starts.
    ".envrc", ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout",
    ".bash_aliases", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".cargo", ".yarn",
    ".yarnrc", ".yarnrc.yml", ".pnp.cjs", ".pnp.loader.mjs", ".pnpmfile.cjs", "bunfig.toml",
    ".bunfig.toml", ".mvn", "gradle-wrapper.properties", ".bazelrc", ".bazeliskrc", ".bazelversion",
    ".ripgreprc",
];

static SECRET_NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(SECRET_FILES));
static PUBLIC_NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(PUBLIC_FILES));
static PROTECTED_NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(PROTECTED));

/// The rule that makes a file secret. `folder` is the path of its folder, or the end of that, and
/// is case-folded like `name`. `secret_folder` is the one it lies under, if any.
pub fn secret(folder: &str, name: &str, secret_folder: Option<&str>) -> Option<Rule> {
    let by_word = || {
        let pattern = match secret_folder {
            Some(folder) => format!("{folder}/"),
            None if says_secret(name) && !is_workflow(folder, name) => "*secret*".to_owned(),
            None => return None,
        };
        if SOURCE_EXTENSIONS.contains(&extension(name)) { None } else { Some(pattern) }
    };
    let pattern = SECRET_NAMES.find(folder, name).map(str::to_owned).or_else(by_word)?;
    if is_template(name) || PUBLIC_NAMES.find(folder, name).is_some() {
        return None;
    }
    Some(Rule::built_in(Tier::Secret, &pattern))
}

/// The rule that keeps writes from a file or folder, and from all under it. Both names are
/// case-folded.
pub fn write_guard(folder: &str, name: &str) -> Option<Rule> {
    if name == ".git" || name == READ_ONLY_FILE || DENY_FILES.contains(&name) {
        return Some(Rule::built_in(Tier::ReadOnly, name));
    }
    PROTECTED_NAMES.find(folder, name).map(|pattern| Rule::built_in(Tier::Protected, pattern))
}

fn says_secret(name: &str) -> bool {
    let is_other_word = |at: usize| OTHER_WORDS.iter().any(|word| name[at..].starts_with(word));
    let mut parts = name.as_bytes().windows(6).enumerate();
    parts.any(|(at, part)| part == b"secret" && !is_other_word(at))
}

fn is_workflow(folder: &str, name: &str) -> bool {
    matches!(extension(name), "yml" | "yaml")
        && WORKFLOW_FOLDERS.iter().any(|workflows| ends_in(folder, workflows))
}

/// People also write `.env-example` and `.env_sample`.
fn is_template(name: &str) -> bool {
    let ending = if name.starts_with(".env") { name.rsplit(['.', '-', '_']).next() } else { None };
    TEMPLATE_EXTENSIONS.contains(&ending.unwrap_or(extension(name)))
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether these are the last names of a path.
fn ends_in(path: &str, names: &str) -> bool {
    path.strip_suffix(names).is_some_and(|above| above.is_empty() || above.ends_with('/'))
}

/// One of the built-in lists, ready for matching.
struct Names(Wildcards<NamePattern>);

struct NamePattern {
    /// The whole pattern, as the list has it.
    pattern: &'static str,
    /// The folder that the name has to be in, if the pattern names one.
    folder: Option<&'static str>,
}

impl Names {
    /// The first pattern that matches is the one that is named.
    #[expect(clippy::expect_used, reason = "the patterns are constants, and the tests use each")]
    fn new(patterns: &'static [&'static str]) -> Self {
        let entry = |pattern: &&'static str| {
            let (folder, name) = match pattern.split_once('/') {
                Some((folder, name)) => (Some(folder), name),
                None => (None, *pattern),
            };
            let wildcard = Wildcard::new(&fold::case(name)).expect("a valid pattern");
            (wildcard, NamePattern { pattern, folder })
        };
        Self(Wildcards::new(patterns.iter().rev().map(entry).collect()))
    }

    fn find(&self, folder: &str, name: &str) -> Option<&'static str> {
        let subject = |entry: &NamePattern| {
            let is_in_folder = entry.folder.is_none_or(|above| ends_in(folder, above));
            is_in_folder.then_some(name)
        };
        Some(self.0.matching(name, subject).next()?.pattern)
    }
}
