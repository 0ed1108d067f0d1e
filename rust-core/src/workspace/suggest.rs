//! Near names for a path that does not exist. Each suggestion has passed the resolver, so none names what a rule hides.

use super::{CheckedPath, Intent, Place, Workspace};
use crate::error::{Code, Error, quoted};
use crate::text::fold;

const MOST: usize = 3;

impl Workspace {
    pub fn not_found(&self, path: &CheckedPath) -> Error {
        missing(path.shown(), self.near(path.place()))
    }

    pub(super) fn not_found_in_any_root(&self, relative: &str) -> Error {
        let places = (0..self.roots.own().len()).map(|root| Place { root, relative: relative.to_owned() });
        missing(relative, places.flat_map(|place| self.near(&place)).take(MOST).collect())
    }

    /// Mends the path name by name, and also tries it without its first folder, which is often the root's own name.
    fn near(&self, place: &Place) -> Vec<String> {
        let names = place.relative.split(['/', '\\']).filter(|name| !matches!(*name, "" | "."));
        let wanted = names.collect::<Vec<_>>().join("/");
        let existing = |relative: &str| {
            let path = self.check(&Place { root: place.root, relative: relative.to_owned() }, Intent::Read).ok()?;
            path.stat().is_some().then_some(path)
        };
        let mut reached: Vec<CheckedPath> = existing("").into_iter().collect();
        for name in wanted.split('/') {
            let within = |folder: &CheckedPath| {
                let names = self.host.list(folder.real().as_str()).unwrap_or_default();
                let folder = folder.place().relative.clone();
                let join = move |name: String| super::joined(&folder, &name);
                ranked(name, names.into_iter().map(|(name, _)| name)).map(join)
            };
            reached = reached.iter().flat_map(within).filter_map(|path| existing(&path)).take(MOST).collect();
        }
        let shortened = wanted.split_once('/').and_then(|(_, rest)| existing(rest));
        let mut shown: Vec<String> = reached.iter().chain(&shortened).map(|path| path.shown().to_owned()).collect();
        shown.dedup();
        shown.truncate(MOST);
        shown
    }
}

/// The names that are a slip away from `wanted`, or differ only in case or extension, the nearest first.
fn ranked<N: Iterator<Item = String>>(wanted: &str, names: N) -> impl Iterator<Item = String> + use<N> {
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let wanted = fold::case(wanted);
    let allowed = (wanted.chars().count() / 4).clamp(1, 3);
    let mut near: Vec<(usize, String)> = names
        .filter_map(|name| {
            let folded = fold::case(&name);
            let slips = (folded.len().abs_diff(wanted.len()) <= 8).then(|| strsim::osa_distance(&folded, &wanted));
            let same_stem = !stem(&wanted).is_empty() && stem(&folded) == stem(&wanted);
            Some((slips.filter(|&slips| slips <= allowed).or(same_stem.then_some(allowed))?, name))
        })
        .collect();
    near.sort();
    near.into_iter().map(|(_, name)| name)
}

fn missing(shown: &str, suggestions: Vec<String>) -> Error {
    let next = match suggestions.iter().map(|path| quoted(path)).collect::<Vec<_>>().join(" or ") {
        none if none.is_empty() => "Check the path, which is relative to the workspace.".to_owned(),
        some => format!("Did you mean {some}?"),
    };
    Code::NotFound
        .because(format!("{} does not exist. {next}", quoted(shown)))
        .with(|d| d.suggestions = Some(suggestions))
}
