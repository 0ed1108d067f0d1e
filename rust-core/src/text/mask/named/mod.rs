//! Credentials that have no format, and are known by the name that they stand under.
//!
//! The file's name plays no part, or a move would uncover them. A value is only ever judged by
//! itself: comparing it with text around it, which an agent can write, would test guesses.

mod commands;
mod cues;
mod cursor;
mod name;
mod syntax;
mod value;

use std::ops::Range;

use super::{CREDENTIAL, PASSWORD, Secret};
use cues::Cue;
use name::{Class, Name};

/// The place of a value, and how it is written.
struct Literal {
    range: Range<usize>,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// In quotes or between tags, so it is certainly no code.
    Quoted,
    /// Without quotes, after a name that no program would give a variable there.
    Setting,
    /// Without quotes and alone on its line, as a setting is, and as much code is too.
    Alone,
    /// Without quotes, among other things.
    Amid,
}

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let mut passed = 0;
    cues::find(text, |cue, at| {
        if at < passed {
            return;
        }
        let secret = match cue {
            Cue::Name => {
                let name = Name::around(text, at);
                passed = name.range.end;
                under_name(text, &name)
            }
            Cue::Command => commands::credential(text, at),
        };
        if let Some(secret) = secret {
            passed = secret.range.end;
            found.push(secret);
        }
    });
}

/// Judges as [`find`] does a name and a value that a parser has taken apart.
pub fn is_named_credential(name: &str, value: &str) -> bool {
    name::class_of(name)
        .is_some_and(|class| value::is_credential(value.as_bytes(), Form::Quoted, class))
}

fn under_name(text: &[u8], name: &Name) -> Option<Secret> {
    // Most names are followed by no literal at all, which is quicker to see than what they mean.
    let (literal, doubt) = syntax::literal_after(text, name)?;
    let class = name.class_in(text)?;
    credential(text, literal, class.max(doubt))
}

fn credential(text: &[u8], literal: Literal, class: Class) -> Option<Secret> {
    let range = value::without_scheme(text, literal.range);
    let kind = if class == Class::Password { PASSWORD } else { CREDENTIAL };
    value::is_credential(&text[range.clone()], literal.form, class)
        .then_some(Secret { range, kind })
}
