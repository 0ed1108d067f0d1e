//! Ranks symbols: the exact name first, then the parts of a name, then signature and docs.

use heck::ToSnakeCase;
use memchr::memmem::Finder;

use super::Indexed;
use super::extract::{Kind, Symbol};

pub struct Query {
    text: String,
    lower: String,
    words: Vec<String>,
}

/// The best so far, and at least one more if there have been more.
struct Best<'a> {
    scored: Vec<(usize, &'a String, Symbol)>,
    most: usize,
}

impl<'a> Best<'a> {
    fn add(&mut self, more: impl Iterator<Item = (usize, &'a String, Symbol)>) {
        self.scored.extend(more);
        if self.scored.len() > 2 * self.most + 1000 {
            self.trim();
        }
    }

    fn trim(&mut self) {
        let is_test = |path: &str| path.contains("test") || path.contains("spec");
        self.scored.sort_by_cached_key(|(score, path, symbol)| {
            (std::cmp::Reverse(*score), is_test(path), symbol.kind == Kind::Constant, symbol.qualified.len())
        });
        self.scored.truncate(self.most + 1);
    }
}

impl Query {
    pub fn new(text: &str) -> Self {
        let text = text.trim().trim_end_matches("()").replace("::", ".");
        Self { words: parts(&text), lower: text.to_lowercase(), text }
    }

    /// The best `most`, and whether there were more.
    pub fn best<'a>(
        &self,
        files: &[(&'a String, &'a Indexed)],
        kind: Option<Kind>,
        most: usize,
    ) -> (Vec<(&'a String, Symbol)>, bool) {
        let mut finders: Vec<_> = self.words.iter().map(Finder::new).collect();
        finders.extend(finders.is_empty().then(|| Finder::new(&self.lower)));
        finders.sort_by_key(|finder| std::cmp::Reverse(finder.needle().len()));
        let is_wanted = |symbol: &Symbol| kind.is_none_or(|kind| symbol.kind == kind);
        let holds_all = |names: &str| finders.iter().all(|finder| finder.find(names.as_bytes()).is_some());
        let mut best = Best { scored: vec![], most };
        for (path, Indexed { symbols, .. }) in files {
            let mut named = lines_with(&finders[0], &symbols.names).filter(|(_, names)| holds_all(names)).peekable();
            let all = if named.peek().is_some() { symbols.symbols() } else { vec![] };
            let named = named.filter_map(|(number, _)| all.get(number).filter(|symbol| is_wanted(symbol)));
            best.add(named.map(|symbol| (self.by_name(symbol), *path, symbol.clone())));
        }
        // Whoever gives a symbol's very name is not looking for what mentions it.
        if best.scored.len() <= most && best.scored.iter().all(|(score, ..)| *score < 800) {
            for (path, Indexed { symbols, .. }) in files {
                let mut text = symbols.bytes();
                text.make_ascii_lowercase();
                let is_in =
                    |finder: &&Finder| [&text, symbols.names.as_bytes()].iter().any(|text| finder.find(text).is_some());
                let all = if 2 * finders.iter().filter(is_in).count() > self.words.len() {
                    symbols.symbols()
                } else {
                    vec![]
                };
                let others = all
                    .into_iter()
                    .zip(symbols.names.split('\n'))
                    .filter(|(symbol, names)| is_wanted(symbol) && !holds_all(names));
                best.add(others.filter_map(|(symbol, names)| Some((self.by_words(&symbol, names)?, *path, symbol))));
            }
        }
        best.trim();
        let has_more = best.scored.len() > most;
        (best.scored.into_iter().take(most).map(|(_, path, symbol)| (path, symbol)).collect(), has_more)
    }

    /// Every word is somewhere in the qualified name.
    fn by_name(&self, symbol: &Symbol) -> usize {
        let (name, own) = (symbol.name(), parts(symbol.name()));
        let is_whole = |query: &str, qualified: &str| {
            qualified.strip_suffix(query).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        let count = |fits: fn(&str, &str) -> bool| {
            self.words.iter().filter(|word| own.iter().any(|part| fits(part, word))).count()
        };
        let extra = own.len().saturating_sub(self.words.len()).min(50);
        match () {
            () if is_whole(&self.text, &symbol.qualified) => 1000,
            () if is_whole(&self.lower, &symbol.qualified.to_lowercase()) => 900,
            () if own == self.words => 800,
            () if count(|part, word| part == word) == self.words.len() => 700 - extra,
            () if count(|part, word| part.starts_with(word)) == self.words.len() => 600 - extra,
            () if self.words.iter().any(|word| name.to_lowercase().contains(word)) => 500 - extra,
            () => 300,
        }
    }

    /// More than half of the words have to be there.
    fn by_words(&self, symbol: &Symbol, names: &str) -> Option<usize> {
        let holds = |text: &str, word: &str| {
            text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
        };
        let weight = |word: &String| {
            if names.contains(word) {
                3
            } else if holds(&symbol.signature, word) || holds(&symbol.summary, word) {
                2
            } else {
                0
            }
        };
        let (found, total) = self
            .words
            .iter()
            .map(weight)
            .fold((0, 0), |(found, total), weight| (found + usize::from(weight > 0), total + weight));
        (found > 0 && 2 * found > self.words.len()).then(|| 90 * total / self.words.len())
    }
}

/// Each with its number from 0. It goes from hit to hit, and not from line to line.
fn lines_with<'a>(finder: &'a Finder, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let (mut rest, mut passed) = (text, 0);
    std::iter::from_fn(move || {
        let start = memchr::memrchr(b'\n', &rest.as_bytes()[..finder.find(rest.as_bytes())?]).map_or(0, |at| at + 1);
        let number = passed + memchr::memchr_iter(b'\n', &rest.as_bytes()[..start]).count();
        let (line, after) = rest[start..].split_once('\n')?;
        (rest, passed) = (after, number + 1);
        Some((number, line))
    })
}

fn parts(name: &str) -> Vec<String> {
    name.to_snake_case().split('_').filter(|part| !part.is_empty()).take(16).map(str::to_owned).collect()
}
