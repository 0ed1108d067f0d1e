//! A policy as a Seatbelt profile. The last rule that matches decides. Seatbelt cannot put one thing in
//! another's place, so a hidden file is unreadable there and not empty.
//!
//! The nearest library brings its own policy and starts its own proxies, and only this text is needed.

use super::policy::{Mount, Policy, Shows};

/// What any program needs to start. No service that opens programs, or holds keys or the clipboard,
/// is among it. `trustd` checks certificates for Go's programs.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.trustd.agent"))
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
"#;
/// What git writes in its folder to stage, commit and switch.
const GIT_STATE: &str = "(objects/|refs/|logs(/|$)|reftable/|lfs/|\
    (index|packed-refs|shallow|[A-Z_]*HEAD|[A-Z]+_(EDIT)?MSG|MERGE_[A-Z]+|AUTO_MERGE|BISECT_[A-Z_]+)\
    (\\.lock|\\.new)?$)";

pub fn arguments(policy: &Policy) -> Vec<String> {
    let variables = policy.environment.iter().map(|(name, value)| format!("{name}={value}"));
    let start = ["-p".to_owned(), profile(policy), "/usr/bin/env".to_owned(), "-i".to_owned()];
    start.into_iter().chain(variables).collect()
}

fn profile(policy: &Policy) -> String {
    let mut rules: Vec<String> = policy.in_order().into_iter().map(rules_for).collect();
    for pin in &policy.pinned {
        rules.push(format!("(deny file-write-unlink (literal {}))\n", string(pin)));
    }
    for folder in &policy.open_git_folders {
        let state = string(&format!("^{}/{GIT_STATE}", regex::escape(folder)));
        rules.push(format!("(allow file-write* (regex {state}))\n"));
        let is_link = format!("(require-all (subpath {}) (vnode-type SYMLINK))", string(folder));
        rules.push(format!("(deny file-write-create {is_link})\n"));
    }
    for port in &policy.loopback_ports {
        rules.push(format!("(allow network-outbound (remote ip \"localhost:{port}\"))\n"));
    }
    BASE.to_owned() + &rules.concat()
}

fn rules_for(Mount { at, shows }: &Mount) -> String {
    let place = format!("(subpath {})", string(at));
    match shows {
        Shows::Readable(source) if source == at => {
            format!("(allow file-read* {place})\n(deny file-write* {place})\n")
        }
        Shows::Writable(source) if source == at => {
            format!("(allow file-read* file-write* {place})\n")
        }
        Shows::Link(_) => String::new(),
        _ => format!("(deny file-read-data file-read-xattr file-write* {place})\n"),
    }
}

fn string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project() -> Policy {
        let mut policy = Policy::default();
        policy.mount("/p/api/.env", Shows::EmptyFile);
        policy.mount("/p/.git", Shows::Readable("/p/.git".into()));
        policy.mount("/p", Shows::Writable("/p".into()));
        policy.pinned.insert("/p/api".into());
        policy
    }

    #[test]
    fn a_deeper_rule_comes_later_and_so_decides() {
        let expected = "(allow file-read* file-write* (subpath \"/p\"))\n\
            (allow file-read* (subpath \"/p/.git\"))\n\
            (deny file-write* (subpath \"/p/.git\"))\n\
            (deny file-read-data file-read-xattr file-write* (subpath \"/p/api/.env\"))\n\
            (deny file-write-unlink (literal \"/p/api\"))\n";
        assert_eq!(profile(&project()).strip_prefix(BASE), Some(expected));
        assert!(BASE.starts_with("(version 1)\n(deny default)\n"));
    }

    #[test]
    fn only_the_listed_ports_can_be_reached() {
        let mut policy = project();
        assert!(!profile(&policy).contains("network-outbound"));
        policy.loopback_ports.push(5432);
        assert!(
            profile(&policy).ends_with("(allow network-outbound (remote ip \"localhost:5432\"))\n")
        );
    }

    #[test]
    fn a_name_cannot_end_its_string() {
        let mut policy = Policy::default();
        policy.mount(r#"/p/a\")) (allow default) ;.pem"#, Shows::EmptyFile);
        assert!(profile(&policy).contains(r#"(subpath "/p/a\\\")) (allow default) ;.pem")"#));
    }

    #[test]
    fn git_may_write_its_state_and_nothing_that_runs() {
        let state = regex::Regex::new(&format!("^{GIT_STATE}")).unwrap();
        for path in ["index.lock", "HEAD", "COMMIT_EDITMSG", "refs/heads/a", "objects/ab/cd"] {
            assert!(state.is_match(path), "{path}");
        }
        let kept = "config config.worktree hooks/pre-commit commondir rebase-merge/git-rebase-todo \
            modules/a/config info/attributes CONFIG";
        for path in kept.split(' ') {
            assert!(!state.is_match(path), "{path}");
        }
    }
}
