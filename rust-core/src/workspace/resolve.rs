//! Turns a caller's path into a [`CheckedPath`]. Nothing else can make one.

use super::links::{Lost, Trail};
use super::roots::outside;
use super::rules::Access;
use super::{AbsolutePath, Place, Root, Workspace, spelling};
use crate::error::{Code, Error, Result, Rule, quoted};
use crate::host::{HostError, Kind, Stat};
use crate::text::fold;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
    /// The user's own act, which no rule binds.
    User,
}

/// A path that lies inside a root after all links, and that the rules allow for the intent it was
/// resolved with.
#[derive(Clone, Debug)]
pub struct CheckedPath {
    shown: String,
    requested: Place,
    resolved: Place,
    real: AbsolutePath,
    stat: Option<Stat>,
    missing: usize,
    protection: Option<Rule>,
    /// Whether it was resolved for the user's own act.
    is_users: bool,
    options: ResolveOptions,
}

/// Where a path is resolved otherwise than for reading or writing a file.
#[derive(Clone, Debug, Default)]
pub struct ResolveOptions {
    /// A link at its end is the thing meant, and is not followed.
    pub keeps_link: bool,
    /// A last name that only exists in another letter case is a new one.
    pub respells: bool,
    /// Files that will have been removed.
    pub gone: Vec<AbsolutePath>,
    /// An env file is not refused for being secret. The caller shows nothing of its text.
    pub opens_env_file: bool,
}

impl CheckedPath {
    /// How results spell it.
    pub fn shown(&self) -> &str {
        &self.shown
    }

    /// Where the caller said it is.
    pub fn requested(&self) -> &Place {
        &self.requested
    }

    pub fn is_folder(&self) -> bool {
        self.stat.is_some_and(|stat| stat.kind == Kind::Folder)
    }

    /// Where it is after all links.
    pub fn place(&self) -> &Place {
        &self.resolved
    }

    /// Where it is under its own name, and as a link's target.
    pub(super) fn places(&self) -> Vec<&Place> {
        let mut places = vec![&self.requested, &self.resolved];
        places.dedup();
        places
    }

    pub fn real(&self) -> &AbsolutePath {
        &self.real
    }

    /// What was there when it was resolved.
    pub fn stat(&self) -> Option<&Stat> {
        self.stat.as_ref()
    }

    /// How many of the folders above it do not exist.
    pub fn missing_folders(&self) -> usize {
        self.missing.saturating_sub(1)
    }

    /// The rule by which each write to it asks.
    pub fn protection(&self) -> Option<&Rule> {
        self.protection.as_ref()
    }

    pub fn opens_env_file(&self) -> bool {
        self.options.opens_env_file
    }

    pub(super) fn is_users(&self) -> bool {
        self.is_users
    }

    /// An entry of this folder, which the rules have allowed.
    pub(super) fn inside(&self, name: &str, protection: Option<Rule>) -> Self {
        let requested = self.requested.join(name);
        let resolved = self.resolved.join(name);
        let real = self.real.join(name);
        Self {
            shown: super::joined(&self.shown, name),
            requested,
            resolved,
            real,
            stat: None,
            protection,
            ..self.clone()
        }
    }
}

impl Workspace {
    pub fn resolve(&self, sent: &str, intent: Intent) -> Result<CheckedPath> {
        self.resolve_as(sent, intent, ResolveOptions::default())
    }

    pub fn resolve_as(
        &self,
        sent: &str,
        intent: Intent,
        options: ResolveOptions,
    ) -> Result<CheckedPath> {
        let path = self.check_as(&self.locate(sent, intent)?, intent, options)?;
        if sent.ends_with('/') && path.stat.is_none_or(|stat| stat.kind != Kind::Folder) {
            if path.stat.is_some() {
                return Err(Error::from_host(
                    HostError::NotAFolder,
                    &format!("use {}", quoted(sent)),
                ));
            }
            if intent == Intent::Write {
                let message = format!(
                    "{} ends in a slash, so it names a folder. Send a file's path.",
                    quoted(sent)
                );
                return Err(Code::IsDirectory.because(message));
            }
        }
        Ok(path)
    }

    /// An existing file that may be secret, and is not denied.
    pub fn resolve_secret(&self, sent: &str) -> Result<CheckedPath> {
        let path = match self.resolve(sent, Intent::Read) {
            Err(error) if error.code() == Code::SecretFile => self.resolve(sent, Intent::User)?,
            resolved => resolved?,
        };
        let denial = Some(self.access(&path.real, false)).filter(Access::is_denied);
        denial.unwrap_or_default().permit(Intent::Read, &path.shown)?;
        super::load::require_file(&path, path.stat().ok_or_else(|| self.not_found(&path))?)?;
        Ok(path)
    }

    /// Resolves a path afresh, because links and rules may have changed since.
    pub fn resolve_again(&self, path: &CheckedPath, intent: Intent) -> Result<CheckedPath> {
        let intent = if path.is_users { Intent::User } else { intent };
        self.check_as(&path.requested, intent, path.options.clone())
    }

    /// The same path as a new name for the file that has it in another letter case.
    pub fn respelled(&self, path: &CheckedPath, intent: Intent) -> Result<CheckedPath> {
        let options = ResolveOptions { respells: true, ..path.options.clone() };
        self.check_as(&path.requested, intent, options)
    }

    /// The workspace's own folder that a caller's path starts from.
    pub(super) fn root_named(&self, sent: &str) -> Option<&Root> {
        let place = self.locate(sent, Intent::Write).ok()?;
        self.roots.own().get(place.root)
    }

    /// Finds the root that a path starts from.
    fn locate(&self, sent: &str, intent: Intent) -> Result<Place> {
        let (anchor, names) = spelling::parse(sent, self.roots.platform)?;
        let relative = names.join("/");
        if self.roots.own().is_empty() {
            return Err(Code::Unavailable
                .because("No folder is open. Ask the user to open the project's folder."));
        }
        if let Some(anchor) = anchor {
            let path = anchor.join(&relative);
            let (root, relative) = self.roots.spelled_from(&path).ok_or_else(|| outside(sent))?;
            return Ok(Place { root, relative: relative.to_owned() });
        }
        let exists =
            |root: usize, path: &str| self.exists(&Place { root, relative: path.to_owned() });
        let all = 0..self.roots.own().len();
        // A shell would mean the home folder, so a folder of that name is never created.
        if sent.starts_with("~/") && !all.clone().any(|root| exists(root, "~")) {
            return Err(outside(sent));
        }
        if all.len() == 1 {
            return Ok(Place { root: 0, relative });
        }
        if let Some(root) =
            self.roots.own().iter().position(|root| names.first() == Some(&root.label))
        {
            return Ok(Place { root, relative: names[1..].join("/") });
        }
        match all.filter(|&root| exists(root, &relative)).collect::<Vec<_>>().as_slice() {
            &[root] => Ok(Place { root, relative }),
            [] if intent != Intent::Write => Err(self.not_found_in_any_root(&relative)),
            _ => Err(Code::AmbiguousPath.because(format!(
                "{} does not name one file in a workspace of several folders. Start the path with \
                 one of: {}.",
                quoted(sent),
                self.roots.labels()
            ))),
        }
    }

    /// Whether there is something at a place that an agent may know of.
    fn exists(&self, place: &Place) -> bool {
        match self.follow(place, &ResolveOptions::default()) {
            Ok((trail, _)) => trail.stat.is_some() && !self.is_unlisted(place, &trail),
            Err(lost) => matches!(lost, Lost::Escaped | Lost::Loop),
        }
    }

    fn is_unlisted(&self, place: &Place, trail: &Trail) -> bool {
        let is_folder = trail.stat.is_some_and(|stat| stat.kind == Kind::Folder);
        self.access(&self.spell(place), is_folder).is_denied()
    }

    pub(super) fn follow<'a>(
        &'a self,
        place: &Place,
        options: &'a ResolveOptions,
    ) -> Result<(Trail<'a>, Place), Lost> {
        let mut trail = Trail::starting_at(
            &*self.host,
            &self.roots,
            self.roots.all[place.root].real.clone(),
            &options.gone,
        );
        let names = place.relative.split_terminator('/');
        let depth = place.depth();
        let names: Result<Vec<_>, _> = (1..)
            .zip(names)
            .map(|(count, name)| trail.step(name, count < depth || !options.keeps_link))
            .collect();
        let relative = names?.join("/");
        trail.finish()?;
        let name = relative.rsplit('/').next().unwrap_or_default();
        if options.respells
            && name != trail.real.name()
            && fold::case(name) == fold::case(trail.real.name())
        {
            trail.real = trail.real.parent().join(name);
            trail.stat = None;
            trail.missing = 1;
        }
        Ok((trail, Place { root: place.root, relative }))
    }

    pub fn check(&self, place: &Place, intent: Intent) -> Result<CheckedPath> {
        self.check_as(place, intent, ResolveOptions::default())
    }

    fn check_as(
        &self,
        place: &Place,
        intent: Intent,
        options: ResolveOptions,
    ) -> Result<CheckedPath> {
        let show = |place: &Place| self.show(place);
        let (trail, requested) = match self.follow(place, &options) {
            Ok(followed) => followed,
            Err(lost) => {
                // A rule comes first, so that no other error tells what a hidden folder holds.
                self.access(&self.spell(place), false).permit(Intent::Read, &show(place))?;
                return Err(explain(lost, &show(place)));
            }
        };
        let shown = show(&requested);
        let mut access = self.access_to(&requested, &trail.real, trail.stat.as_ref());
        if options.opens_env_file {
            access = self.opened(access, &requested, &trail.real, trail.stat.as_ref());
        }
        let protection = access.permit(intent, &shown)?;
        let (root, relative) = self.roots.innermost(&trail.real).ok_or_else(|| outside(&shown))?;
        let resolved = Place { root, relative: relative.to_owned() };
        let Trail { real, stat, missing, .. } = trail;
        Ok(CheckedPath {
            shown,
            requested,
            resolved,
            real,
            stat,
            missing,
            protection,
            is_users: intent == Intent::User,
            options,
        })
    }

    /// Rules bind both the name that was asked for and the file that it leads to.
    pub(super) fn access_to(
        &self,
        requested: &Place,
        real: &AbsolutePath,
        stat: Option<&Stat>,
    ) -> Access {
        let spelled = self.spell(requested);
        let is_folder = stat.is_some_and(|stat| stat.kind == Kind::Folder);
        let mut access = self.access(&spelled, is_folder);
        if *real != spelled {
            access = access.and(self.access(real, is_folder));
        }
        if !is_folder && stat.is_some_and(|stat| stat.hard_links > 1) {
            access = access.and(Access::hard_linked());
        }
        access
    }
}

fn explain(lost: Lost, shown: &str) -> Error {
    let path = quoted(shown);
    match lost {
        Lost::Escaped => Code::SymlinkEscape.because(format!(
            "{path} goes through a link that leads outside the workspace. Use a file inside it."
        )),
        Lost::Loop => Code::Io
            .because(format!("{path} goes through a loop of links. Use the real file's path.")),
        Lost::Host(error) => Error::from_host(error, &format!("use {path}")),
    }
}
