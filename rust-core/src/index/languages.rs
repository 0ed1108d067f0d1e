//! The languages that are indexed. A new one is a line here, its query file, and its grammar's
//! package.

use std::borrow::Cow;

use crate::text::kind;
use crate::text::notebook::script::Script;
use crate::text::notebook::{self, Notebook};

pub struct Language {
    pub name: &'static str,
    /// The grammar's file in `dist/grammars`, without `.wasm`.
    pub grammar: &'static str,
    pub extensions: &'static [&'static str],
    /// Captures a definition under its kind, with `@name`, and where they apply `@body` and
    /// `@owner`. `@scope` is something that names what is in it and is no symbol itself.
    pub query: &'static str,
    /// The kinds of node that are a name, with spaces between them.
    pub identifiers: &'static str,
}

macro_rules! language {
    ($name:literal, $grammar:literal, $extensions:expr, $identifiers:expr, $($query:literal),+) => {
        Language {
            name: $name,
            grammar: $grammar,
            extensions: &$extensions,
            identifiers: $identifiers,
            query: concat!($(include_str!(concat!("queries/", $query, ".scm"))),+),
        }
    };
}

const JAVASCRIPT_NAMES: &str = "identifier property_identifier private_property_identifier \
    shorthand_property_identifier shorthand_property_identifier_pattern";
const TYPESCRIPT_NAMES: &str = "identifier property_identifier private_property_identifier \
    shorthand_property_identifier shorthand_property_identifier_pattern type_identifier";
const C_NAMES: &str = "identifier field_identifier type_identifier";
const CPP_NAMES: &str = "identifier field_identifier type_identifier namespace_identifier";
const GO_NAMES: &str = "identifier field_identifier type_identifier package_identifier";
const RUST_NAMES: &str = "identifier field_identifier type_identifier shorthand_field_identifier";

#[rustfmt::skip]
pub const LANGUAGES: &[Language] = &[
    language!("python", "python", ["py", "pyi", "ipynb"], "identifier", "python"),
    language!("javascript", "javascript", ["js", "jsx", "mjs", "cjs"], JAVASCRIPT_NAMES, "script", "javascript"),
    language!("typescript", "typescript", ["ts", "mts", "cts"], TYPESCRIPT_NAMES, "script", "typescript"),
    language!("typescript", "tsx", ["tsx"], TYPESCRIPT_NAMES, "script", "typescript"),
    language!("go", "go", ["go"], GO_NAMES, "go"),
    language!("rust", "rust", ["rs"], RUST_NAMES, "rust"),
    language!("java", "java", ["java"], "identifier type_identifier", "java"),
    language!("c", "c", ["c"], C_NAMES, "c"),
    language!("cpp", "cpp", ["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"], CPP_NAMES, "c", "cpp"),
    language!("csharp", "c_sharp", ["cs"], "identifier", "csharp"),
    language!("php", "php", ["php"], "name", "php"),
    language!("ruby", "ruby", ["rb", "rake"], "identifier constant instance_variable", "ruby"),
];

pub fn of(path: &str) -> Option<&'static Language> {
    let extension = kind::extension(path);
    LANGUAGES.iter().find(|language| language.extensions.contains(&extension.as_str()))
}

/// What is parsed of a file, and in which language. Its lines are the file's.
pub fn code_in<'a>(path: &str, text: &'a str) -> Option<(&'static Language, Cow<'a, str>)> {
    let by_extension = of(path)?;
    if !notebook::has_extension(path) {
        return Some((by_extension, text.into()));
    }
    let in_cells = Notebook::parse(text).and_then(|notebook| {
        let name = notebook.language.as_deref().unwrap_or(by_extension.name);
        let language = LANGUAGES.iter().find(|language| language.is_named(name))?;
        Some((language, Script::code(&notebook).into()))
    });
    in_cells.or(Some((by_extension, "".into())))
}

impl Language {
    pub fn is_named(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase().replace("++", "pp").replace('#', "sharp");
        self.name == name || self.extensions.contains(&name.as_str())
    }
}
