//! The rules that hold in every workspace. A pattern names a file or folder at any depth; with a `/` in the middle
//! it also names the folder above.

use std::sync::LazyLock;

use super::access::{Rule, Tier};
use super::wildcard::{Wildcard, Wildcards};
use crate::text::fold;

#[rustfmt::skip]
pub const SECRET_FILES: &[&str] = &[
    ".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.keystore", "*.jks", "id_rsa*", "id_ed25519*",
    "id_dsa*", "id_ecdsa*", "credentials.json", "service-account*.json", "*.credentials", ".htpasswd", ".netrc",
    ".npmrc", ".pypirc", ".git-credentials", ".pgpass", ".dev.vars", "*.tfstate", "*.tfstate.backup",
    ".aws/credentials", ".kube/config", ".docker/config.json", "*.secrets", "*.token",
];
pub const SECRET_FOLDERS: &[&str] = &["secrets", ".secrets"];
pub const TEMPLATE_EXTENSIONS: &[&str] = &["example", "sample", "template", "dist"];
/// Source code and Markdown, which is not secret for being named, or kept in a folder named, "secret".
#[rustfmt::skip]
pub const SOURCE_EXTENSIONS: &[&str] = &[
    "astro", "bash", "c", "cc", "cjs", "clj", "cljs", "cpp", "cs", "css", "cts", "cxx", "dart", "elm", "erl", "ex",
    "exs", "fs", "go", "groovy", "h", "hh", "hpp", "hs", "htm", "html", "java", "jl", "js", "jsx", "kt", "kts", "less",
    "lua", "m", "markdown", "md", "mdx", "mjs", "ml", "mli", "mm", "mts", "nim", "php", "pl", "pm", "proto", "ps1",
    "py", "pyi", "r", "rb", "rs", "scala", "scss", "sh", "sql", "svelte", "swift", "tf", "ts", "tsx", "vb", "vue",
    "zig", "zsh",
];
#[rustfmt::skip]
pub const DENY_FILES: &[&str] = &[
    ".cordonignore", ".aiignore", ".aiexclude", ".cursorignore", ".clineignore", ".rooignore", ".geminiignore",
    ".codeiumignore",
];
pub const READ_ONLY_FILE: &str = ".cordonreadonly";
#[rustfmt::skip]
pub const PROTECTED: &[&str] = &[
    ".vscode", "*.code-workspace", ".devcontainer", ".devcontainer.json", ".github/workflows", ".github/hooks",
    ".github/agents", ".github/instructions", ".github/prompts", "copilot-instructions.md", ".husky", ".githooks",
    ".envrc", ".claude", ".cursor", ".cursorrules", ".clinerules", ".roo", ".gemini", ".codex", ".zed", ".opencode",
    "opencode.json", ".mcp.json", ".github/mcp.json", "AGENTS.md", "CLAUDE.md", "GEMINI.md",
];

static SECRET_NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(SECRET_FILES));
static PROTECTED_NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(PROTECTED));

/// The rule that makes a file secret. Both names are case-folded; `secret_folder` is the one it lies under, if any.
pub fn secret(folder: &str, name: &str, secret_folder: Option<&str>) -> Option<Rule> {
    let extension = || name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let by_word = || {
        let pattern = secret_folder.map(|folder| format!("{folder}/"));
        let pattern =
            pattern.or_else(|| name.as_bytes().windows(6).any(|part| part == b"secret").then(|| "*secret*".to_owned()));
        pattern.filter(|_| !SOURCE_EXTENSIONS.contains(&extension()))
    };
    let pattern = SECRET_NAMES.find(folder, name).map(str::to_owned).or_else(by_word)?;
    (!TEMPLATE_EXTENSIONS.contains(&extension())).then(|| Rule::built_in(Tier::Secret, &pattern))
}

/// The rule that keeps writes from a file or folder, and from all under it. Both names are case-folded.
pub fn write_guard(folder: &str, name: &str) -> Option<Rule> {
    if name == ".git" || name == READ_ONLY_FILE || DENY_FILES.contains(&name) {
        return Some(Rule::built_in(Tier::ReadOnly, name));
    }
    PROTECTED_NAMES.find(folder, name).map(|pattern| Rule::built_in(Tier::Protected, pattern))
}

/// Each pattern, with the folder that it names.
struct Names(Wildcards<(&'static str, Option<&'static str>)>);

impl Names {
    /// The first pattern that matches is the one that is named.
    #[expect(clippy::expect_used, reason = "the patterns are constants, and the tests use each")]
    fn new(patterns: &'static [&'static str]) -> Self {
        let entry = |pattern: &&'static str| {
            let (folder, name) =
                pattern.split_once('/').map_or((None, *pattern), |(folder, name)| (Some(folder), name));
            (Wildcard::new(&fold::case(name)).expect("a valid pattern"), (*pattern, folder))
        };
        Self(Wildcards::new(patterns.iter().rev().map(entry).collect()))
    }

    fn find(&self, folder: &str, name: &str) -> Option<&'static str> {
        self.0
            .last_match(name, |(_, above)| above.is_none_or(|above| above == folder).then_some(name))
            .map(|(pattern, _)| *pattern)
    }
}
