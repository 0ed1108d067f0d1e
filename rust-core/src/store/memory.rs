//! A project's facts, and how they are ranked.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::state_file::StateFile;
use crate::field::Label;
use crate::text::clean::Clean;
use crate::text::fold;

const MOST_QUERY_WORDS: usize = 200;
const ENDINGS: [&str; 5] = ["ing", "ed", "es", "s", "e"];
const SHORTEST_STEM: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// The oldest first.
    pub facts: Vec<Fact>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    pub id: String,
    #[schemars(with = "Label")]
    pub subject: Clean,
    #[schemars(with = "Label")]
    pub relation: Clean,
    #[schemars(with = "Label")]
    pub object: Clean,
    pub status: FactStatus,
    pub source: FactSource,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FactStatus {
    Active,
    Quarantined,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct FactSource {
    pub session: String,
    pub time: String,
    /// Where the untrusted content came from that the session had taken in.
    #[schemars(with = "Vec<Label>")]
    pub tainted_by: Vec<String>,
}

impl StateFile for Memory {
    const NAME: &str = "memory.json";
}

impl Fact {
    pub fn sentence(&self) -> String {
        [&*self.subject, &self.relation, &self.object].join(" ").replace('\n', " ")
    }
}

impl Memory {
    /// A rare word counts for more than a common one, and a word of the subject double. The newer
    /// of two equals comes first, and an empty query matches all.
    pub fn ranked(&self, query: &str, with_quarantined: bool) -> Vec<&Fact> {
        let is_wanted = |fact: &&Fact| with_quarantined || fact.status == FactStatus::Active;
        let facts = self.facts.iter().rev().filter(is_wanted);
        let candidates: Vec<Candidate> = facts.map(Candidate::new).collect();
        let weigh = |word: String| {
            let count = candidates.iter().filter(|one| one.all_words.contains(&word)).count();
            let weight = (1.0 + candidates.len() as f64 / count.max(1) as f64).ln();
            QueryWord { word, weight }
        };
        let wanted: Vec<QueryWord> =
            words(query).into_iter().take(MOST_QUERY_WORDS).map(weigh).collect();
        let mut scored = vec![];
        for candidate in &candidates {
            let score: f64 = wanted.iter().map(|word| candidate.score(word)).sum();
            if score > 0.0 || wanted.is_empty() {
                scored.push((score, candidate.fact));
            }
        }
        scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        scored.into_iter().map(|(_, fact)| fact).collect()
    }
}

/// A fact that is being ranked, with its words.
struct Candidate<'a> {
    fact: &'a Fact,
    subject_words: HashSet<String>,
    all_words: HashSet<String>,
}

struct QueryWord {
    word: String,
    weight: f64,
}

impl<'a> Candidate<'a> {
    fn new(fact: &'a Fact) -> Self {
        Self { fact, subject_words: words(&fact.subject), all_words: words(&fact.sentence()) }
    }

    fn score(&self, QueryWord { word, weight }: &QueryWord) -> f64 {
        let in_sentence = u8::from(self.all_words.contains(word));
        let in_subject = u8::from(self.subject_words.contains(word));
        weight * f64::from(in_sentence + in_subject)
    }
}

/// A text's words without the commonest English endings, so that "tests" finds "testing".
fn words(text: &str) -> HashSet<String> {
    let stem = |word: &str| {
        let mut stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
        stems.find(|stem| stem.len() >= SHORTEST_STEM).unwrap_or(word).to_owned()
    };
    fold::case(text)
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(stem)
        .collect()
}
