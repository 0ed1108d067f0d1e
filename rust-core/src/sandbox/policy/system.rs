//! The system's part of a policy: its programs and libraries, without what is private among them.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Builder, Policy, Shows};
use crate::host::{Host, Kind, Platform, read_unchecked};
use crate::store::anchor::Disk;
use crate::workspace::{joined, real_path};

#[rustfmt::skip]
const LINUX: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/nix/store",
    "/gnu/store", "/snap", "/run/current-system", "/var/lib/ca-certificates",
    "/sys/devices/system/cpu", "/sys/fs/cgroup",
];
#[rustfmt::skip]
const MACOS: &[&str] = &[
    "/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot",
    "/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Apple",
    "/Applications/Xcode.app", "/private/etc", "/private/var/select", "/private/var/db/timezone",
    "/private/var/db/dyld", "/private/var/db/xcode_select_link", "/opt/homebrew", "/opt/local",
    "/nix/store",
];
/// Where projects are kept among the system's files.
const SOURCES: &[&str] = &["/usr/src", "/usr/local/src"];
const SETTINGS: &str = "/etc";
const DEEPEST_SETTINGS: usize = 4;
const SETTINGS_LAST_MS: u64 = 60_000;
const OTHERS_READ: u32 = 0o004;
const MOST_SOCKET_LIST_BYTES: usize = 16 << 20;
/// The columns of `/proc/net/unix` before the path.
const SOCKET_COLUMNS: usize = 7;

/// What in the system's settings is not for everyone to read, and when that was found.
#[derive(Default)]
pub struct PrivateSettings(RefCell<Option<(u64, Vec<String>)>>);

impl PrivateSettings {
    fn paths(&self, host: &dyn Host) -> Vec<String> {
        let recent =
            self.0.take().filter(|(time, _)| host.now().abs_diff(*time) < SETTINGS_LAST_MS);
        let (time, paths) = recent.unwrap_or_else(|| {
            let mut paths = vec![];
            unreadable_to_others(host, SETTINGS, DEEPEST_SETTINGS, &mut paths);
            (host.now(), paths)
        });
        self.0.replace(Some((time, paths.clone())));
        paths
    }
}

pub fn show_programs(Disk { host, platform }: Disk, policy: &mut Policy) {
    for path in if platform == Platform::Linux { LINUX } else { MACOS } {
        match host.read_link(path) {
            Ok(target) => policy.mount(path, Shows::Link(target)),
            Err(_) if host.exists(path) => policy.show(path),
            Err(_) => {}
        }
    }
}

impl Builder<'_> {
    /// Comes last, when all that could show such a thing has been mounted.
    pub(super) fn hide_what_is_private(&mut self) {
        let host = self.disk.host;
        let state = self.inputs.store.own_folders();
        let mut private: Vec<String> = state.iter().map(|path| path.as_str().to_owned()).collect();
        private.extend(SOURCES.iter().map(|path| (*path).to_owned()));
        private.push(self.home.real.clone());
        if self.can_mount() {
            private.extend(self.inputs.private_settings.paths(host));
            private.extend(sockets(host));
        }
        for path in private {
            self.hide(&path);
        }
    }

    /// Hides a file or folder, if the command would find it. What is mounted inside it stays.
    pub(super) fn hide(&mut self, path: &str) {
        let host = self.disk.host;
        let Ok(real) = real_path(host, path) else { return };
        let Ok(Some(stat)) = host.stat(&real) else { return };
        let is_folder = stat.kind == Kind::Folder;
        let is_opened = self.is_in_workspace(&real);
        if self.policy.shows(&real) && !(is_folder && is_opened) {
            self.policy.mount(&real, if is_folder { Shows::EmptyFolder } else { Shows::EmptyFile });
            self.pin(real.rsplit_once('/').map_or("", |(folder, _)| folder));
        }
    }
}

/// Root could read these, such as the password hashes and the host's keys.
fn unreadable_to_others(host: &dyn Host, folder: &str, levels: usize, found: &mut Vec<String>) {
    let entries = host.list(folder).unwrap_or_default().into_iter();
    let paths: String = entries
        .filter(|(_, kind)| *kind != Kind::Link)
        .map(|(name, _)| joined(folder, &name) + "\0")
        .collect();
    for (path, stat) in paths.split_terminator('\0').zip(host.stat_all(&paths)) {
        match stat {
            Some(stat) if stat.mode & OTHERS_READ == 0 => found.push(path.to_owned()),
            Some(stat) if stat.kind == Kind::Folder && levels > 1 => {
                unreadable_to_others(host, path, levels - 1, found);
            }
            _ => {}
        }
    }
}

/// A read-only mount does not keep a program from connecting to a socket in it.
fn sockets(host: &dyn Host) -> Vec<String> {
    let table = read_unchecked(host, "/proc/net/unix", MOST_SOCKET_LIST_BYTES).unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let path_in = |line: &str| {
        let mut path = line;
        for _ in 0..SOCKET_COLUMNS {
            (_, path) = path.trim_start().split_once(' ')?;
        }
        path.starts_with('/').then(|| path.to_owned())
    };
    let paths: BTreeSet<String> = table.lines().filter_map(path_in).collect();
    paths.into_iter().collect()
}
