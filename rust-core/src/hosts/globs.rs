//! What a glob of another agent's tool is after, as far as its text tells.

const MOST_CHOICES: usize = 64;

/// The names before the first one that has a wildcard.
pub fn literal_names(glob: &str) -> &str {
    let Some(wildcard) = glob.find(['*', '?']) else { return glob };
    &glob[..glob[..wildcard].rfind('/').unwrap_or(0)]
}

/// A glob's alternatives: in braces, between commas, and for Claude Code between spaces.
pub fn choices(glob: &str) -> Vec<String> {
    let mut open = vec![glob.to_owned()];
    let mut done = vec![];
    for _ in 0..MOST_CHOICES {
        let Some(glob) = open.pop() else { break };
        if let Some((start, after)) = glob.split_once('}')
            && let Some((before, inner)) = start.rsplit_once('{')
        {
            let choices = inner.split(',').take(MOST_CHOICES);
            open.extend(choices.map(|choice| [before, choice, after].concat()));
        } else {
            let listed = || glob.split([',', '|']).map(str::trim);
            let parts =
                listed().filter(|choice| choice.contains(' ')).flat_map(str::split_whitespace);
            done.extend(listed().chain(parts).map(str::to_owned));
        }
        open.truncate(MOST_CHOICES);
    }
    done
}
