//! A hook's command line, for each shell that an agent gives it to.

/// Hosts let a call through if a hook ends with any status but 2, as it does when its program has
/// gone missing.
pub fn for_posix(words: &[String], home: Option<&str>) -> String {
    let escaped = |word: &str| word.replace('\'', r"'\''");
    let home = home.map_or(String::new(), |home| format!("CORDON_HOME='{}' ", escaped(home)));
    format!("{home}{} || exit 2", command_line(words, escaped))
}

pub fn for_powershell(words: &[String], home: Option<&str>) -> String {
    let home = home.map_or(String::new(), |home| {
        format!("$env:CORDON_HOME = '{}'; ", with_doubled_quotes(home))
    });
    let command = command_line(words, with_doubled_quotes);
    format!("{home}$LASTEXITCODE = 2; & {command}; if ($LASTEXITCODE) {{ exit 2 }}")
}

/// The words of a line that [`for_posix`] made, without its variable.
pub fn words_of_posix(line: &str) -> Option<Vec<String>> {
    let mut words = shlex::split(line.strip_suffix(" || exit 2")?)?;
    words.retain(|word| !word.starts_with("CORDON_HOME="));
    Some(words)
}

/// PowerShell ends a string at a typographic quote too.
fn with_doubled_quotes(word: &str) -> String {
    let mut doubled = String::new();
    for character in word.chars() {
        doubled.push(character);
        if "'‘’‚‛".contains(character) {
            doubled.push(character);
        }
    }
    doubled
}

/// Joins the words, with single quotes around those that need them.
fn command_line(words: &[String], escaped: impl Fn(&str) -> String) -> String {
    let is_plain = |word: &str| {
        !word.is_empty()
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_/.".contains(&byte))
    };
    words
        .iter()
        .map(|word| if is_plain(word) { word.clone() } else { format!("'{}'", escaped(word)) })
        .collect::<Vec<_>>()
        .join(" ")
}
