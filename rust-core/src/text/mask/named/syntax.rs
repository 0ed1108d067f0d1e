//! The ways in which formats and languages put a value after a name.

use super::super::line_before;
use super::cursor::Cursor;
use super::name::{Class, Name};
use super::{Form, Literal};

/// The longer of two that start alike comes first.
const ASSIGNMENTS: [&str; 8] = [":=", "=>", "?=", "||=", "??=", "<-", "=", ":"];
/// After these only a string counts.
const OPERATORS: [&str; 7] = ["===", "!==", "==", "!=", "||", "??", "or "];
/// What makes a string of a literal.
const WRAPPERS: [&str; 4] = ["[]byte(", "String::from(", "Some(", "SecretStr("];
/// What may stand before a name that is the first of its line.
const LINE_OPENERS: [&str; 8] = ["", "-", "#", "export", "set", "env", "arg", "$"];
/// How YAML says that a text follows on the next line.
const BLOCK_SIGNS: [&str; 4] = ["|-", ">-", "|", ">"];
/// What a Terraform variable may have before its `default`.
const VARIABLE_FIELDS: [&str; 4] = ["type ", "description ", "sensitive ", "nullable "];
const MOST_FIELD_BYTES: usize = 300;
const MOST_ANCHOR_BYTES: usize = 64;
const MOST_OPENER_BYTES: usize = 80;
const MOST_TYPE_BYTES: usize = 24;

/// The literal that the name is given, and the least that this way of writing asks of it.
pub fn literal_after(text: &[u8], name: &Name) -> Option<(Literal, Class)> {
    let mut cursor = Cursor { text, at: name.range.end };
    let before = line_before(text, name.range.start, MOST_OPENER_BYTES);
    let may_be_quoted = matches!(before, [.., b'"' | b'\'' | b'`' | b':' | b';' | b'/']);
    let is_quoted = may_be_quoted && cursor.take_quote();
    if is_part_of_something_else(before, cursor, is_quoted) {
        return None;
    }
    if let Some(literal) = in_value_field(cursor).or_else(|| in_element(cursor, before, is_quoted))
    {
        return Some(certain(literal));
    }
    cursor.take_any(if is_quoted { &["]", ")"] } else { &["**"] });
    let is_spaced = cursor.take_blanks();
    if cursor.take_any(&OPERATORS) || is_quoted && cursor.take("{ ") {
        string(cursor).map(doubtful)
    } else if !is_spaced && cursor.rest().starts_with(b"(") {
        in_parentheses(cursor).map(doubtful)
    } else if is_quoted && cursor.take(",") {
        next_argument(cursor, name, before)
    } else if before.ends_with(b"${") {
        shell_default(cursor).map(certain)
    } else if let Some(literal) = after_type(cursor) {
        Some(certain(literal))
    } else if let Some(found) = below_yaml_key(cursor, before) {
        Some(found)
    } else if cursor.take_any(&ASSIGNMENTS) {
        assigned(cursor, name, before, is_spaced).map(certain)
    } else if is_spaced && !is_quoted {
        next_word(cursor, name, before)
    } else {
        None
    }
}

/// A type, as in `"Store::Secret"`, a part of an address, as in `arn:secret:NAME`, or a placeholder.
fn is_part_of_something_else(before: &[u8], mut cursor: Cursor, is_quoted: bool) -> bool {
    match before {
        [.., b':', b':'] if is_quoted => true,
        [.., b':'] if !is_quoted => cursor.take(":") && !cursor.take_blanks(),
        _ => before.ends_with("⟦".as_bytes()),
    }
}

/// For a place where a value is what its name says, so that even a word counts.
fn certain(literal: Literal) -> (Literal, Class) {
    (literal, Class::Password)
}

/// For a place where names and labels stand as often as credentials do.
fn doubtful(literal: Literal) -> (Literal, Class) {
    (literal, Class::Secret)
}

/// The value in `"USER", "VALUE"`.
pub fn second_string(mut cursor: Cursor) -> Option<Literal> {
    cursor.at = string(cursor)?.range.end;
    if cursor.take_quote() && cursor.take(",") { string(cursor) } else { None }
}

/// The value in `${NAME:-VALUE}`.
fn shell_default(mut cursor: Cursor) -> Option<Literal> {
    if cursor.take_any(&[":-", ":=", ":"]) { cursor.word(Form::Setting) } else { None }
}

/// A word that stands alone on the line below `NAME:` or `NAME: |`.
fn below_yaml_key(mut cursor: Cursor, before: &[u8]) -> Option<(Literal, Class)> {
    if !cursor.take(":") || opener(before).is_none() {
        return None;
    }
    cursor.take_blanks();
    let is_block = cursor.take_any(&BLOCK_SIGNS);
    let is_indented = cursor.take_line_end() && cursor.take_blanks();
    if !is_indented {
        return None;
    }
    let literal = cursor.last_word(Form::Alone)?;
    let is_key = cursor.text[literal.range.end - 1] == b':';
    if is_key {
        return None;
    }
    Some(if is_block { certain(literal) } else { doubtful(literal) })
}

/// Steps over YAML's `&name `.
fn past_anchor(cursor: Cursor) -> Cursor {
    let mut past = cursor;
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let is_anchor =
        past.take("&") && past.take_while(MOST_ANCHOR_BYTES, is_in_name) && past.take_blanks();
    if is_anchor && !past.is_at_line_end() { past } else { cursor }
}

/// `define("NAME", "VALUE")` and `["--NAME", "VALUE"]`.
fn next_argument(cursor: Cursor, name: &Name, before: &[u8]) -> Option<(Literal, Class)> {
    let before_quote = before.split_last()?.1.trim_ascii_end();
    if !before_quote.ends_with(b"(") && !name.is_flag() {
        return None;
    }
    string(cursor).map(if name.is_setting() { certain } else { doubtful })
}

/// The value after `=` or `:`. `is_spaced` says whether a blank stands before that sign.
fn assigned(mut cursor: Cursor, name: &Name, before: &[u8], is_spaced: bool) -> Option<Literal> {
    let is_colon = cursor.text[cursor.at - 1] == b':';
    // Markdown has `**NAME:** VALUE`.
    let is_followed_by_blank = cursor.take("** ") | cursor.take_blanks();
    cursor = past_anchor(cursor);
    if let Some(literal) = string(cursor).or_else(|| in_parentheses(cursor)) {
        return Some(literal);
    }
    let is_setting = !is_spaced && is_colon == is_followed_by_blank && name.is_setting();
    if opener(before).is_some()
        && let Some(literal) =
            cursor.last_word(if is_setting { Form::Setting } else { Form::Alone })
    {
        return Some(literal);
    }
    // `docker run -e NAME=VALUE` and `--NAME=VALUE`.
    if is_setting && !is_colon && before.ends_with(b" ") {
        return cursor.argument(Form::Alone);
    }
    cursor.word(Form::Amid)
}

/// `("USER", "VALUE")` and `("VALUE")`, also where a formatter has wrapped them.
fn in_parentheses(mut cursor: Cursor) -> Option<Literal> {
    if !cursor.take("(") {
        return None;
    }
    second_string(cursor).or_else(|| string(cursor))
}

/// A value that only a blank parts from its name.
fn next_word(cursor: Cursor, name: &Name, before: &[u8]) -> Option<(Literal, Class)> {
    let opener = opener(before);
    if name.is_flag() || opener.is_some_and(|word| word.eq_ignore_ascii_case(b"env")) {
        return cursor.argument(Form::Alone).map(certain);
    }
    if name.spelling.eq_ignore_ascii_case("pass") {
        return None;
    }
    // `PASSWORD 'VALUE'` in SQL, and `requirepass VALUE`.
    let setting = cursor.quoted().or_else(|| opener.and(cursor.last_word(Form::Alone)));
    let in_sentence = || Some((cursor.word(Form::Amid)?, Class::Token));
    setting.map(doubtful).or_else(in_sentence)
}

/// The word before a name that is the first of its line, such as `export`.
fn opener(before: &[u8]) -> Option<&[u8]> {
    let word = before.trim_ascii();
    let word = word.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(word);
    let is_opener = LINE_OPENERS.iter().any(|opener| word.eq_ignore_ascii_case(opener.as_bytes()));
    (is_opener && before.len() < MOST_OPENER_BYTES).then_some(word)
}

fn string(mut cursor: Cursor) -> Option<Literal> {
    cursor.take_blanks();
    cursor.take_any(&WRAPPERS);
    // A formatter puts a long string on a line of its own.
    if cursor.take_line_end() {
        cursor.take_blanks();
        let literal = cursor.quoted()?;
        let is_key = cursor.text.get(literal.range.end + 1) == Some(&b':');
        return (!is_key).then_some(literal);
    }
    cursor.quoted()
}

/// `: &str = "VALUE"`, `string = "VALUE"` and `[] = "VALUE"`.
fn after_type(mut cursor: Cursor) -> Option<Literal> {
    cursor.take(":");
    cursor.take_blanks();
    if cursor.take_any(&["&'static str", "&str", "string", "str", "[]", "bytes", "Optional[str]"]) {
        cursor.take_while(MOST_TYPE_BYTES, |byte| byte == b' ' || byte == b'?');
    } else if cursor.take("{ get; set; }") {
        cursor.take_blanks();
    } else {
        return None;
    }
    if cursor.take("=") { string(cursor) } else { None }
}

/// `<NAME>VALUE</NAME>` and `<entry key="NAME">VALUE</entry>`.
fn in_element(mut cursor: Cursor, before: &[u8], is_quoted: bool) -> Option<Literal> {
    let is_tag = is_quoted || matches!(before, [.., b'<' | b':']);
    if is_tag && cursor.take(">") { cursor.element_text() } else { None }
}

/// A name and its value as two fields, on one line or on two: `key="NAME" value="VALUE"`, the same
/// in JSON, YAML or elements, and a Terraform variable's `default`.
fn in_value_field(mut cursor: Cursor) -> Option<Literal> {
    let is_block = cursor.take(" {");
    cursor.take_any(&["</key>", "</name>", ",", " serializeAs=\"String\">"]);
    cursor.take_space();
    if is_block {
        cursor = past_variable_fields(cursor);
    }
    if cursor.take_any(&["<value>", "<string>"]) {
        return cursor.element_text();
    }
    cursor.take_quote();
    if !cursor.take_any(&["value", "default"]) {
        return None;
    }
    cursor.take_quote();
    cursor.take_blanks();
    if !cursor.take_any(&["=", ":"]) {
        return None;
    }
    cursor.take_blanks();
    cursor.quoted().or_else(|| cursor.last_word(Form::Alone))
}

/// Steps over the fields before a Terraform variable's `default`. It has each once at most.
fn past_variable_fields(mut cursor: Cursor) -> Cursor {
    for _ in 0..VARIABLE_FIELDS.len() {
        if !cursor.take_any(&VARIABLE_FIELDS) {
            break;
        }
        cursor.take_while(MOST_FIELD_BYTES, |byte| byte != b'\n');
        cursor.take_space();
    }
    cursor
}
