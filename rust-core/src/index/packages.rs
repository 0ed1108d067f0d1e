//! Tells a build's output and other people's code from a package of the project's own source that
//! has the same name, as `com.acme.dist` does.

use crate::text::kind;
use crate::workspace::listing::Listing;

const DOUBTFUL: &[&str] = &["vendor", "build", "dist", "target"];
/// Builds and package managers put their folders beside one of these.
#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "package.json", "Cargo.toml", "go.mod", "pyproject.toml", "setup.py", "pom.xml", "build.gradle",
    "build.gradle.kts", "build.sbt", "composer.json", "Gemfile", "CMakeLists.txt", "meson.build",
];
const SOURCE_FOLDERS: &[&str] =
    &["src", "source", "lib", "app", "pkg", "internal", "cmd", "include"];
/// The languages that no build puts straight into its output.
const WRITTEN_BY_HAND: &[&str] = &["java", "cs", "go", "rs", "ts", "tsx"];

pub fn is_doubtful(name: &str) -> bool {
    DOUBTFUL.contains(&name)
}

pub fn has_manifest(folder: &Listing) -> bool {
    folder.files().any(|name| MANIFESTS.contains(&name))
}

/// `above` is the way to the folder from the nearest one that has a manifest or is a root.
pub fn is_own_package(folder: &Listing, name: &str, above: &[&str]) -> bool {
    let holds = |extensions: &[&str]| {
        let is_source = |file: &str| extensions.contains(&kind::extension(file).as_str());
        folder.files().any(|file| is_source(file) && !file.ends_with(".d.ts"))
    };
    let is_python_package = folder.files().any(|file| file == "__init__.py");
    if above.is_empty() {
        return is_python_package || name != "vendor" && holds(&["go"]);
    }
    is_python_package || holds(WRITTEN_BY_HAND) || SOURCE_FOLDERS.contains(&above[0])
}
