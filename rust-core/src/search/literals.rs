//! Text of which every match must hold a piece. Looking for it in a file's raw bytes spares decoding and masking the
//! files without it, and `memchr` has vector instructions on wasm32 where the regex engine has none.

use memchr::memmem::{self, Finder};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::grams::{self, Grams};
use crate::text::placeholder;

const MOST: usize = 16;
/// Small enough to stay in the processor's cache between lowering its case and searching it.
const CHUNK_BYTES: usize = 16 << 10;
/// The only characters past ASCII that fold to letters in it.
const FOLDING_TO_ASCII: [&str; 2] = ["\u{17F}", "\u{212A}"];

pub struct Literals {
    /// In lower case, if `ignores_case`.
    finders: Vec<Finder<'static>>,
    /// For each finder.
    hashes: Vec<Vec<u32>>,
    ignores_case: bool,
}

/// One of the pieces is in every match. They are ASCII, which reads the same in all encodings but UTF-16.
#[derive(Clone, Default)]
struct Choice {
    pieces: Vec<Vec<u8>>,
    ignores_case: bool,
}

impl Literals {
    pub fn of(hir: &Hir) -> Option<Self> {
        let Choice { mut pieces, ignores_case } = required(hir)?;
        if pieces.iter().any(|piece| placeholder::may_overlap(&piece.to_ascii_lowercase())) {
            return None;
        }
        pieces.iter_mut().filter(|_| ignores_case).for_each(|piece| piece.make_ascii_lowercase());
        Some(Self {
            finders: pieces.iter().map(|piece| Finder::new(piece).into_owned()).collect(),
            hashes: pieces.iter().map(|piece| grams::hashes(piece).collect()).collect(),
            ignores_case,
        })
    }

    pub fn has_grams(&self) -> bool {
        !self.hashes.iter().any(Vec::is_empty)
    }

    /// True wherever `may_be_in` is.
    pub fn may_be_among(&self, grams: &Grams, folds_to_ascii: bool) -> bool {
        self.ignores_case && folds_to_ascii || self.hashes.iter().any(|hashes| grams.may_hold(hashes))
    }

    pub fn may_be_in(&self, bytes: &[u8], scratch: &mut Vec<u8>) -> bool {
        let holds = |text: &[u8]| self.finders.iter().any(|finder| finder.find(text).is_some());
        if !self.ignores_case {
            return holds(bytes);
        }
        let overlap = self.finders.iter().map(|finder| finder.needle().len()).max().unwrap_or(0) + 2;
        (0..bytes.len()).step_by(CHUNK_BYTES).any(|start| {
            let chunk = &bytes[start..bytes.len().min(start + CHUNK_BYTES + overlap)];
            scratch.clear();
            scratch.extend(chunk.iter().map(u8::to_ascii_lowercase));
            holds(scratch) || folds_to_ascii(chunk)
        })
    }
}

pub fn folds_to_ascii(bytes: &[u8]) -> bool {
    let is_ascii = bytes.iter().fold(0, |all, byte| all | byte) < 0x80;
    !is_ascii && FOLDING_TO_ASCII.iter().any(|letter| memmem::find(bytes, letter.as_bytes()).is_some())
}

/// The most telling choice: the one whose shortest piece is longest.
fn required(hir: &Hir) -> Option<Choice> {
    let parts = match hir.kind() {
        HirKind::Capture(capture) => return required(&capture.sub),
        HirKind::Repetition(repeated) => return required(&repeated.sub).filter(|_| repeated.min > 0),
        HirKind::Alternation(branches) => {
            let choices = branches.iter().map(required).collect::<Option<Vec<_>>>()?;
            let ignores_case = choices.iter().any(|choice| choice.ignores_case);
            let pieces: Vec<_> = choices.into_iter().flat_map(|choice| choice.pieces).collect();
            return (pieces.len() <= MOST).then_some(Choice { pieces, ignores_case });
        }
        HirKind::Concat(parts) => parts.as_slice(),
        _ => std::slice::from_ref(hir),
    };
    let new_run = || Choice { pieces: vec![vec![]], ignores_case: false };
    let (mut choices, mut run) = (vec![], new_run());
    for part in parts {
        match (part.kind(), either_case(part)) {
            (_, Some(letter)) => {
                run.pieces[0].push(letter);
                run.ignores_case = true;
            }
            (HirKind::Literal(literal), _) => {
                for &byte in &literal.0 {
                    // A newline in a view may be CRLF in the file.
                    if byte.is_ascii() && byte != b'\n' {
                        run.pieces[0].push(byte)
                    } else {
                        choices.push(std::mem::replace(&mut run, new_run()))
                    }
                }
            }
            (HirKind::Look(_) | HirKind::Empty, _) => {}
            (kind, _) => {
                choices.push(std::mem::replace(&mut run, new_run()));
                choices.extend(if matches!(kind, HirKind::Class(_)) { None } else { required(part) });
            }
        }
    }
    let shortest = |choice: &Choice| choice.pieces.iter().map(Vec::len).min().unwrap_or(0);
    choices
        .into_iter()
        .chain([run])
        .filter(|choice| shortest(choice) > 0)
        .max_by_key(|choice| (shortest(choice), MOST - choice.pieces.len()))
}

/// The letter that a class matches in both cases, if it matches nothing else.
fn either_case(hir: &Hir) -> Option<u8> {
    let HirKind::Class(Class::Unicode(class)) = hir.kind() else { return None };
    let members: Vec<char> = class.iter().flat_map(|range| range.start()..=range.end()).take(4).collect();
    match members[..] {
        [upper, lower] | [upper, lower, '\u{17F}' | '\u{212A}']
            if upper.is_ascii_uppercase() && lower == upper.to_ascii_lowercase() =>
        {
            Some(lower as u8)
        }
        _ => None,
    }
}
