//! Credentials that a command, a statement, a call or a header takes under no name of a
//! credential.

use memchr::{memchr, memmem};

use super::super::{Secret, line_before};
use super::cursor::Cursor;
use super::name::Class;
use super::syntax::second_string;
use super::{Form, Literal};

/// How far before a flag its program's name is looked for.
const MOST_COMMAND_BYTES: usize = 200;

pub fn credential(text: &[u8], cue: usize) -> Option<Secret> {
    let (literal, class) = literal(Cursor { text, at: cue })?;
    super::credential(text, literal, class)
}

fn literal(mut cursor: Cursor) -> Option<(Literal, Class)> {
    let before = line_before(cursor.text, cursor.at, MOST_COMMAND_BYTES);
    let follows = |word: &str| {
        before[before.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes())
    };
    let runs = |programs: &[&str]| {
        programs.iter().any(|name| memmem::find(before, name.as_bytes()).is_some())
    };

    // The cursor is at a cue, which may be the middle of a word: the `rer ` of `Bearer `.
    if follows("bea") && cursor.take("rer ") || before.ends_with(b"Ba") && cursor.take("sic ") {
        return Some((cursor.word(Form::Amid)?, Class::Token));
    }
    if follows("log") && cursor.take("in(") {
        return Some((second_string(cursor)?, Class::Secret));
    }
    let password = if cursor.take_any(&[" -u ", "-user "]) && runs(&["curl"]) {
        after_user(cursor)
    } else if cursor.take(" -p ") {
        let takes_password =
            follows("sshpass") || runs(&[" login", "mongo", "sqlcmd", "mosquitto_"]);
        if takes_password { cursor.argument(Form::Alone) } else { None }
    } else if cursor.take(" -p") && runs(&["mysql", "mariadb"])
        || cursor.take(" -a ") && runs(&["redis-cli"])
    {
        cursor.argument(Form::Alone)
    } else if follows("convertt") && cursor.take("o-SecureString ") {
        cursor.take("-String ");
        cursor.quoted()
    } else if cursor.take(" by ") && is_about_account(before) {
        cursor.quoted()
    } else {
        None
    };
    Some((password?, Class::Password))
}

/// Whether SQL's `BY` follows, and not that of a sentence.
fn is_about_account(before: &[u8]) -> bool {
    let lower = before.to_ascii_lowercase();
    let has = |words: &str| memmem::find(&lower, words.as_bytes()).is_some();
    has(" identified") && (has("create user") || has("alter user") || has("grant "))
        || before.ends_with(b"IDENTIFIED")
}

/// The second half of `USER:PASSWORD`.
fn after_user(cursor: Cursor) -> Option<Literal> {
    let Literal { range, form } = cursor.argument(Form::Setting)?;
    let colon = range.start + memchr(b':', &cursor.text[range.clone()])?;
    Some(Literal { range: colon + 1..range.end, form })
}
