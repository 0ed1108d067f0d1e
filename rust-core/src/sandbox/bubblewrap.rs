//! A policy as bubblewrap's arguments.

use super::policy::{Mount, Policy, Shows};
use crate::workspace::is_within;

/// - Root keeps its powers unless they are dropped.
/// - In a user namespace of its own a command could leave the pins behind.
/// - As the first process, the shell takes all others with it.
const ISOLATION: &str = "--unshare-all --unshare-user --disable-userns --cap-drop ALL \
    --as-pid-1 --die-with-parent --new-session --clearenv --info-fd 5 --dev /dev --proc /proc";
/// Root may write the kernel's settings without any capability, and one of them names a program
/// that the kernel runs outside.
const KERNEL_SETTINGS: &[&str] = &["/proc/sys", "/proc/mtrr"];

/// `blank` is an empty file.
pub fn arguments(policy: &Policy, blank: &str) -> Vec<String> {
    let mut args: Vec<&str> = ISOLATION.split_whitespace().collect();
    for path in KERNEL_SETTINGS {
        args.extend(["--ro-bind-try", path, path]);
    }
    let mounts = policy.in_order();
    for Mount { at, shows } in &mounts {
        match shows {
            Shows::Readable(source) => args.extend(["--ro-bind", source, at]),
            Shows::Writable(source) => {
                pin_inside(policy, at, source, &mut args);
                args.extend(["--bind", source, at]);
            }
            Shows::EmptyFile => args.extend(["--ro-bind", blank, at]),
            Shows::EmptyFolder | Shows::Scratch => args.extend(["--tmpfs", at]),
            Shows::Link(target) => args.extend(["--symlink", target, at]),
        }
    }
    for Mount { at, .. } in mounts.iter().filter(|mount| mount.shows == Shows::EmptyFolder) {
        args.extend(["--remount-ro", at]);
    }
    args.extend(["--remount-ro", "/", "--chdir", &policy.cwd]);
    for (name, value) in &policy.environment {
        args.extend(["--setenv", name, value]);
    }
    args.push("--");
    args.into_iter().map(str::to_owned).collect()
}

/// A folder with anything mounted on it cannot be renamed, even if another mount covers that. So the
/// pins go on a first mount, which the second hides, and a file can still be renamed past them.
fn pin_inside<'a>(policy: &'a Policy, at: &'a str, source: &'a str, args: &mut Vec<&'a str>) {
    let pins: Vec<&String> = policy.pinned.iter().rev().filter(|pin| is_within(pin, at)).collect();
    if source != at || pins.is_empty() {
        return;
    }
    args.extend(["--bind", source, at]);
    for pin in pins {
        args.extend(["--tmpfs", pin]);
    }
}
