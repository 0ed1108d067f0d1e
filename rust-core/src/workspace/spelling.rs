//! Reads the text of a path. Whatever can be refused without I/O is refused here.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::{AbsolutePath, windows};
use crate::error::{Code, Result, quoted};
use crate::host::Platform;

const MAX_PATH_BYTES: usize = 4096;

/// An anchor if the path is absolute, and the names after it.
pub type Parts = (Option<AbsolutePath>, Vec<String>);

/// Reads a caller's path: relative, absolute, or a `file:` URI.
pub fn parse(sent: &str, platform: Platform) -> Result<Parts> {
    refuse_traversal(sent)?;
    if sent.trim().is_empty() {
        return Err(Code::InvalidArguments
            .because("The path is empty. Send a path relative to the workspace."));
    }
    if sent.len() > MAX_PATH_BYTES {
        return Err(Code::InvalidArguments
            .because(format!("The path is over {MAX_PATH_BYTES} bytes long.")));
    }
    let text = from_uri(sent, platform)?;
    refuse_traversal(&text)?;
    if text.contains('\0') {
        return Err(
            Code::InvalidArguments.because("The path holds a NUL character. Send it without one.")
        );
    }
    let (anchor, names) = split(&text, platform)?;
    if platform == Platform::Windows {
        for name in &names {
            windows::check_name(name)?;
        }
    }
    Ok((anchor, names))
}

/// Splits any path of the platform, leaving out `.` and empty names.
pub fn split(text: &str, platform: Platform) -> Result<Parts> {
    let (anchor, rest) = match platform {
        Platform::Windows => windows::split_anchor(text)?,
        _ if text.starts_with('/') => (Some("/".to_owned()), text.to_owned()),
        _ => (None, text.to_owned()),
    };
    let names =
        rest.split('/').filter(|name| !matches!(*name, "" | ".")).map(str::to_owned).collect();
    Ok((anchor.map(AbsolutePath::at_anchor), names))
}

pub fn refuse_traversal(text: &str) -> Result<()> {
    if text.split(['/', '\\']).all(|name| name != "..") {
        return Ok(());
    }
    let message = r#"Path validation: Path cannot contain ".." for security reasons"#;
    Err(Code::PathTraversal.because(message).advising(way_without_dots(text)))
}

/// Goes by the words alone, and so tells nothing of the disk.
fn way_without_dots(text: &str) -> String {
    let mut names = vec![];
    let mut leaves_the_top = false;
    for name in text.split(['/', '\\']) {
        match name {
            "." => {}
            ".." => leaves_the_top |= names.pop_if(|last: &mut &str| !last.is_empty()).is_none(),
            _ => names.push(name),
        }
    }
    let path = quoted(&if names.is_empty() { ".".to_owned() } else { names.join("/") });
    if leaves_the_top {
        format!(
            "A path starts at the workspace's top, and stays inside. If you mean {path} there, send that."
        )
    } else {
        format!("Send {path} in its place.")
    }
}

/// The path that a `file:` URI names, or else the text as it is. A URL library would apply `..`
/// while parsing, where it has to be refused.
pub fn from_uri(sent: &str, platform: Platform) -> Result<Cow<'_, str>> {
    let start = sent.get(.."file:/".len());
    if !start.is_some_and(|start| start.eq_ignore_ascii_case("file:/")) {
        refuse_url(sent)?;
        return Ok(sent.into());
    }
    let decoded = percent_decode_str(&sent["file:".len()..]).decode_utf8().map_err(|_| {
        Code::InvalidArguments
            .because(format!("{} has escapes that are not UTF-8. Send a plain path.", quoted(sent)))
    })?;
    refuse_traversal(&decoded)?;
    let (machine, path) = match decoded.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", &*decoded),
    };
    let is_local = machine.is_empty() || machine.eq_ignore_ascii_case("localhost");
    match (platform, is_local) {
        // As in `/C:/folder`.
        (Platform::Windows, true) if path.as_bytes().get(2) == Some(&b':') => {
            Ok(path[1..].to_owned().into())
        }
        (_, true) => Ok(if path.is_empty() { "/" } else { path }.to_owned().into()),
        (Platform::Windows, false) => Ok(decoded),
        (_, false) => Err(super::roots::outside(sent)),
    }
}

fn refuse_url(sent: &str) -> Result<()> {
    let Some((scheme, _)) = sent.split_once("://") else { return Ok(()) };
    // A single letter is a drive.
    if scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-".contains(c)) {
        return Err(Code::InvalidArguments.because(format!(
            "{} is not a file path. Send a path relative to the workspace.",
            quoted(sent)
        )));
    }
    Ok(())
}
