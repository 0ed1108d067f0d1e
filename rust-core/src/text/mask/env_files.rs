//! What env files make known.

use std::rc::Rc;

use super::known::{Known, Values};
use super::named::is_named_credential;
use crate::text::dotenv;

/// A larger file is taken for something else.
pub const MOST_ENV_FILE_BYTES: usize = 1 << 20;

/// The credentials in the bytes of these env files, if any is too random to guess.
pub fn values_in_env_files(files: &[Vec<u8>]) -> Option<Rc<Values>> {
    let credentials: Vec<String> =
        files.iter().flat_map(|bytes| credentials_in_env_file(bytes)).collect();
    Values::among(credentials.iter().map(String::as_bytes)).map(Rc::new)
}

/// What would be masked in the file, in comments too, and the values that take several lines.
pub fn credentials_in_env_file(bytes: &[u8]) -> Vec<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let masked = super::find(text.as_bytes(), &Known::default());
    let mut credentials: Vec<String> =
        masked.into_iter().map(|secret| text[secret.range].to_owned()).collect();
    for variable in dotenv::parse(&text) {
        let name = text[variable.name].to_ascii_uppercase();
        let words = text[variable.value].split_whitespace();
        credentials
            .extend(words.filter(|word| is_named_credential(&name, word)).map(str::to_owned));
    }
    credentials
}
