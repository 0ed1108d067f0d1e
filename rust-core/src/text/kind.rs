//! Tells text from images, PDFs and other binary files, by content first.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use schemars::JsonSchema;
use serde::Serialize;

use super::encoding::is_utf16;

pub const SNIFF_BYTES: usize = 8192;
const PDF_SIGNATURE: &[u8] = b"%PDF-";
const UNKNOWN_BINARY: &str = "application/octet-stream";
/// Each binary extension fits in this with its dot, so that it can be read as a `u64`.
const EXTENSION_BYTES: usize = size_of::<u64>();

/// Only extensions that no common text format shares: `.ts`, `.obj` and `.dat` are decided by
/// content.
#[rustfmt::skip]
pub const BINARY_EXTENSIONS: &[&str] = &[
    "7z", "a", "apk", "avi", "avif", "bin", "bmp", "bz2", "class", "dll", "dmg", "docx", "dylib",
    "eot", "exe", "flac", "gif", "gz", "heic", "ico", "iso", "jar", "jpeg", "jpg", "mkv", "mov",
    "mp3", "mp4", "o", "odp", "ods", "odt", "ogg", "otf", "parquet", "pdf", "png", "ppt", "pptx",
    "psd", "pyc", "pyo", "rar", "rlib", "so", "sqlite", "tar", "tgz", "tif", "tiff", "ttf", "vsix",
    "war", "wasm", "wav", "webm", "webp", "whl", "woff", "woff2", "xls", "xlsx", "xz", "zip", "zst",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileType {
    Text,
    Image,
    Pdf,
    Binary,
}

/// The file's type and MIME type. `encoding` is the one it would be read in if it has no BOM.
pub fn of(path: &str, bytes: &[u8], encoding: &'static Encoding) -> (FileType, &'static str) {
    let head = &bytes[..bytes.len().min(SNIFF_BYTES)];
    let is_wide = is_utf16(Encoding::for_bom(head).map_or(encoding, |(marked, _)| marked));
    let has_nul = memchr::memchr(0, head).is_some();
    if is_git_object(path) {
        return (FileType::Binary, UNKNOWN_BINARY);
    }
    if head.starts_with(PDF_SIGNATURE) {
        return (FileType::Pdf, "application/pdf");
    }
    let is_binary = has_nul && !is_wide || has_binary_extension(path);
    // Some signatures are ordinary words, such as "BM" and "GIF", so a signature alone does not
    // make a file binary.
    let signature = if is_binary || has_nul { infer::get(head) } else { None };
    if let Some(found) = signature {
        let matcher = found.matcher_type();
        if matcher == infer::MatcherType::Image && (is_binary || has_size(bytes)) {
            return (FileType::Image, found.mime_type());
        }
        if is_binary && matcher != infer::MatcherType::Text {
            return (FileType::Binary, found.mime_type());
        }
    }
    if is_binary {
        (FileType::Binary, UNKNOWN_BINARY)
    } else {
        (FileType::Text, text_mime_type(&extension(path)))
    }
}

/// As [`of`] would say, but quickly for the usual file.
pub fn is_text(path: &str, bytes: &[u8], encoding: &'static Encoding) -> bool {
    let head = &bytes[..bytes.len().min(SNIFF_BYTES)];
    let is_usual = memchr::memchr(0, head).is_none()
        && !head.starts_with(PDF_SIGNATURE)
        && !has_binary_extension(path)
        && !is_git_object(path);
    is_usual || of(path, bytes, encoding).0 == FileType::Text
}

/// A walk asks this of every file, so extensions are compared as numbers.
pub fn has_binary_extension(path: &str) -> bool {
    const fn number(extension: &[u8]) -> u64 {
        let mut bytes = [0; EXTENSION_BYTES];
        let mut at = 0;
        while at < extension.len() {
            bytes[at] = extension[at].to_ascii_lowercase();
            at += 1;
        }
        u64::from_be_bytes(bytes)
    }
    static NUMBERS: LazyLock<Vec<u64>> =
        LazyLock::new(|| BINARY_EXTENSIONS.iter().map(|known| number(known.as_bytes())).collect());
    let end = &path.as_bytes()[path.len().saturating_sub(EXTENSION_BYTES)..];
    let Some(dot) = end.iter().rposition(|byte| *byte == b'.') else { return false };
    NUMBERS.binary_search(&number(&end[dot + 1..])).is_ok()
}

/// In lower case, without the dot.
pub fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

/// Whether the file is in git's store, which holds every version of every tracked file, hidden or
/// not. Under some `encoding` its compressed bytes would pass for text. It goes by the form
/// of the name, which is the same in a bare repository and in one that has been renamed.
fn is_git_object(path: &str) -> bool {
    let mut names = path.rsplit('/');
    let (Some(name), Some(folder)) = (names.next(), names.next()) else { return false };
    let is_hexadecimal = |name: &str| name.bytes().all(|byte| byte.is_ascii_hexdigit());
    // A loose object is named by its SHA-1 or SHA-256, whose first two digits name its folder.
    let is_loose = folder.len() == 2 && matches!(name.len(), 38 | 62) && is_hexadecimal(name);
    let is_pack = name.starts_with("pack-") && name.ends_with(".pack");
    let is_large_file = name.len() == 64 && path.contains("/lfs/objects/");
    is_loose || is_pack || is_large_file
}

fn has_size(bytes: &[u8]) -> bool {
    imagesize::blob_size(bytes).is_ok()
}

fn text_mime_type(extension: &str) -> &'static str {
    match extension {
        "css" => "text/css",
        "csv" => "text/csv",
        "htm" | "html" => "text/html",
        "cjs" | "js" | "mjs" => "text/javascript",
        "ipynb" | "json" => "application/json",
        "markdown" | "md" => "text/markdown",
        "svg" => "image/svg+xml",
        "xml" => "application/xml",
        "yaml" | "yml" => "application/yaml",
        _ => "text/plain",
    }
}

#[cfg(test)]
mod tests {
    use super::{BINARY_EXTENSIONS, EXTENSION_BYTES};

    #[test]
    fn the_binary_extensions_are_sorted_and_short_for_their_search() {
        assert!(BINARY_EXTENSIONS.is_sorted());
        assert!(BINARY_EXTENSIONS.iter().all(|known| known.len() < EXTENSION_BYTES));
    }
}
