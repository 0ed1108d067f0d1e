//! A pattern for text, from the caller's words to a compiled search.

use regex_automata::meta::Regex;
use regex_syntax::hir::{
    Capture, Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind,
    Look, Repetition,
};
use serde::{Deserialize, Serialize};

use super::literals::Literals;
use crate::error::{Code, Error, Result, quoted};

/// How deeply groups may nest, since a pattern is walked by recursion.
const MOST_DEPTH: u32 = 100;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub text: String,
    pub is_literal: bool,
    pub is_case_sensitive: bool,
    pub is_whole_word: bool,
    pub is_multiline: bool,
}

pub struct Compiled {
    pub regex: Regex,
    pub is_multiline: bool,
    /// Absent if the pattern has none that every match must hold.
    pub literals: Option<Literals>,
}

impl Pattern {
    pub fn parse(&self) -> Result<Hir> {
        let text = crate::text::with_plain_endings(&self.text);
        let text = if self.is_literal { regex_syntax::escape(&text).into() } else { text };
        let mut parser = regex_syntax::ParserBuilder::new()
            .case_insensitive(!self.is_case_sensitive)
            .multi_line(true)
            .nest_limit(MOST_DEPTH)
            .build();
        let hir = parser.parse(&text).map_err(|error| self.malformed(&error))?;
        let hir = if self.is_multiline { Some(hir) } else { within_a_line(hir) };
        let hir = hir.ok_or_else(|| {
            self.invalid("it holds a newline. Set multiline to match across lines")
        })?;
        if !self.is_whole_word {
            return Ok(hir);
        }
        // Neither end of a match may be in the middle of a word, as in `edit`.
        let edge = || {
            Hir::alternation(vec![
                Hir::look(Look::WordStartHalfUnicode),
                Hir::look(Look::WordEndHalfUnicode),
            ])
        };
        Ok(Hir::concat(vec![edge(), hir, edge()]))
    }

    pub fn compile(&self) -> Result<Compiled> {
        let hir = self.parse()?;
        let regex = Regex::builder()
            .build_from_hir(&hir)
            .map_err(|_| self.invalid("it is too big once compiled. Repeat less"))?;
        Ok(Compiled { regex, is_multiline: self.is_multiline, literals: Literals::of(&hir) })
    }

    fn malformed(&self, error: &regex_syntax::Error) -> Error {
        use regex_syntax::Error::{Parse, Translate};
        let (problem, column) = match error {
            Parse(error) => (error.kind().to_string(), error.span().start.column),
            Translate(error) => (error.kind().to_string(), error.span().start.column),
            _ => (error.to_string(), 1),
        };
        self.invalid(&format!(
            "{problem}, at character {column}. Escape special characters with \\, or set literal"
        ))
    }

    fn invalid(&self, problem: &str) -> Error {
        Code::InvalidPattern
            .because(format!("{} is not a usable pattern: {problem}.", quoted(&self.text)))
    }
}

/// The same pattern, but unable to match a newline, so that a whole file can be searched in one go.
/// `None` if it cannot do without one.
fn within_a_line(hir: Hir) -> Option<Hir> {
    Some(match hir.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) if literal.0.contains(&b'\n') => return None,
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.difference(&ClassUnicode::new([ClassUnicodeRange::new('\n', '\n')]));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&ClassBytes::new([ClassBytesRange::new(b'\n', b'\n')]));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
        HirKind::Look(Look::End) => Hir::look(Look::EndLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repeated) => match within_a_line(*repeated.sub) {
            Some(sub) => Hir::repetition(Repetition { sub: sub.into(), ..repeated }),
            None if repeated.min == 0 => Hir::empty(),
            None => return None,
        },
        HirKind::Capture(capture) => {
            Hir::capture(Capture { sub: within_a_line(*capture.sub)?.into(), ..capture })
        }
        HirKind::Concat(parts) => {
            Hir::concat(parts.into_iter().map(within_a_line).collect::<Option<_>>()?)
        }
        HirKind::Alternation(branches) => {
            let possible: Vec<Hir> = branches.into_iter().filter_map(within_a_line).collect();
            if possible.is_empty() {
                return None;
            }
            Hir::alternation(possible)
        }
    })
}
