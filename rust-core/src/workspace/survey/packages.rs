//! Where a built-in name says nothing about a file: among installed packages, and on what a compiler
//! made. Only names tell such a place. A marker file would not do, since a command could put one
//! beside a secret.

use crate::error::{Rule, Tier};
use crate::host::{Host, Kind};
use crate::text::kind;
use crate::workspace::{AbsolutePath, joined};

/// These hold packages even where no ignore file names them.
const ALWAYS_INSTALLED: &[&str] = &["node_modules", "site-packages"];
#[rustfmt::skip]
const INSTALLED: &[&str] = &[
    "dist-packages", "__pypackages__", "bower_components", ".pnpm-store", "vendor", "deps", "_deps",
    "Pods", ".dart_tool", "elm-stuff",
];
const CARGO_PROFILES: &[&str] = &["debug", "release", "doc"];
#[rustfmt::skip]
const COMPILED_EXTENSIONS: &[&str] = &[
    "a", "beam", "class", "d", "dll", "dylib", "gcda", "gcno", "lo", "map", "o", "obj", "pyc",
    "rlib", "rmeta", "so",
];
/// How many packages, and how many levels of each, are looked at for a hard link.
const SAMPLED_PACKAGES: usize = 8;
const SAMPLED_LEVELS: usize = 4;

pub fn is_always_installed(name: &str) -> bool {
    ALWAYS_INSTALLED.contains(&name)
}

/// Whether a folder holds packages, given that git ignores it.
pub fn is_installed(folder: &AbsolutePath) -> bool {
    let name = folder.name();
    let is_in_target = || folder.names().rev().skip(1).take(2).any(|above| above == "target");
    is_always_installed(name)
        || INSTALLED.contains(&name)
        || CARGO_PROFILES.contains(&name) && is_in_target()
}

/// `secrets.c` is no secret file, so neither is the `secrets.o` that the next build needs.
pub fn is_compiled_from_source(rule: &Rule, name: &str) -> bool {
    rule.tier == Tier::Secret
        && rule.pattern.contains("secret")
        && COMPILED_EXTENSIONS.contains(&kind::extension(name).as_str())
}

/// The part of a folder of packages whose files are hard links into the user's own cache, as pnpm
/// and uv make them. A write to one would change it for every project.
pub fn shared_with_cache(host: &dyn Host, folder: &str) -> Option<String> {
    let store = match folder.rsplit('/').next()? {
        "node_modules" => joined(folder, ".pnpm"),
        "site-packages" => folder.to_owned(),
        _ => return None,
    };
    host.stat(&store).ok()?.filter(|stat| stat.kind == Kind::Folder)?;
    let entries = host.list(&store).ok()?;
    let packages = entries.iter().filter(|(_, kind)| *kind == Kind::Folder);
    let mut samples = packages
        .take(SAMPLED_PACKAGES)
        .filter_map(|(name, _)| a_file_in(host, &joined(&store, name), SAMPLED_LEVELS));
    let is_linked =
        |file: String| matches!(host.stat(&file), Ok(Some(stat)) if stat.hard_links > 1);
    samples.any(is_linked).then_some(store)
}

fn a_file_in(host: &dyn Host, folder: &str, levels: usize) -> Option<String> {
    let entries = host.list(folder).ok()?;
    let first = |wanted: Kind| {
        let (name, _) =
            entries.iter().find(|(name, kind)| *kind == wanted && name != "INSTALLER")?;
        Some(joined(folder, name))
    };
    first(Kind::File).or_else(|| a_file_in(host, &first(Kind::Folder)?, levels.checked_sub(1)?))
}
