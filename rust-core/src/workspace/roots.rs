//! The folders that make up the workspace, and the names by which paths in them are shown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AbsolutePath;
use super::project::{self, Project};
use crate::error::{Code, Error, Result, quoted};
use crate::host::{Host, HostError, Kind, Platform};

/// A workspace folder, as a door gives it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RootConfig {
    pub path: String,
    /// The editor's `files.encoding` for this folder.
    pub encoding: Option<String>,
    /// Whether the path is only somewhere in the project, whose top has to be found.
    #[serde(default)]
    pub is_inside: bool,
    /// A folder that an agent works in. If it lies in another checkout of this root's repository, the
    /// same folder of that checkout is the root.
    pub follows: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Root {
    /// What its paths start with in results: empty for the only root, else its folder's name, made
    /// unique.
    pub label: String,
    pub given: AbsolutePath,
    pub real: AbsolutePath,
    pub project: Project,
    pub encoding: Option<String>,
    /// Whether it is outside the workspace, and open for reading by `read:DIR`. Its label is its
    /// absolute path.
    pub is_granted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Roots {
    /// The granted ones come last.
    pub all: Vec<Root>,
    pub platform: Platform,
}

impl Roots {
    /// Leaves out a folder that cannot be opened, as an editor does, and gives the reason beside
    /// the rest.
    pub fn open(host: &dyn Host, platform: Platform, configs: &[RootConfig]) -> (Self, Vec<Error>) {
        let mut all = Vec::<Root>::new();
        let mut problems = vec![];
        for config in configs {
            match Root::open(host, platform, config) {
                Ok(root) if all.iter().any(|other| other.real == root.real) => {}
                Ok(mut root) => {
                    let name =
                        if root.given.name().is_empty() { "root" } else { root.given.name() };
                    let labels = std::iter::once(name.to_owned())
                        .chain((2..).map(|n| format!("{name}-{n}")));
                    let mut unused =
                        labels.filter(|label| all.iter().all(|other| other.label != *label));
                    root.label = unused.next().unwrap_or_default();
                    all.push(root);
                }
                Err(error) => {
                    problems.push(Error::from_host(
                        error,
                        &format!("open the folder {}", quoted(&config.path)),
                    ));
                }
            }
        }
        if let [only] = all.as_mut_slice() {
            only.label.clear();
        }
        (Self { all, platform }, problems)
    }

    /// One folder that belongs to no project, whatever lies above it.
    pub(super) fn detached(
        host: &dyn Host,
        platform: Platform,
        folder: &AbsolutePath,
    ) -> Result<Self> {
        let config = RootConfig { path: folder.as_str().to_owned(), ..RootConfig::default() };
        let mut root = Root::open(host, platform, &config)
            .map_err(|error| Error::from_host(error, "open the repository's folder"))?;
        root.project = Project::alone(root.real.clone());
        Ok(Self { all: vec![root], platform })
    }

    /// Opens a folder for reading, under its given and its resolved spelling.
    pub fn grant(
        &mut self,
        host: &dyn Host,
        path: &str,
        current_folder: Option<&str>,
    ) -> Result<()> {
        let is_relative = AbsolutePath::parse(path, self.platform).is_none();
        let absolute = match current_folder {
            Some(folder) if is_relative => format!("{folder}/{path}"),
            _ => path.to_owned(),
        };
        let config = RootConfig { path: absolute, ..RootConfig::default() };
        let opened = Root::open(host, self.platform, &config)
            .map_err(|error| Error::from_host(error, &format!("grant read:{}", quoted(path))))?;
        for given in [opened.given.clone(), opened.real.clone()] {
            if self.all.iter().all(|root| root.given != given) {
                let label = given.as_str().to_owned();
                self.all.push(Root { label, given, is_granted: true, ..opened.clone() });
            }
        }
        Ok(())
    }

    /// The projects of the workspace's own folders, in the order of their paths.
    pub fn projects(&self) -> Vec<String> {
        let mut tops: Vec<String> = self.own().iter().map(Root::project_name).collect();
        tops.sort();
        tops.dedup();
        tops
    }

    /// As [`Self::projects`], for state that has to go somewhere. Without a folder it goes under
    /// the empty name.
    pub fn projects_or_none(&self) -> Vec<String> {
        if self.own().is_empty() { vec![String::new()] } else { self.projects() }
    }

    /// The root under which a workspace keeps what it has only one of, or the empty name.
    pub fn first_path(&self) -> &str {
        self.own().first().map_or("", |root| root.real.as_str())
    }

    /// The resolved paths of the workspace's own folders.
    pub fn real_paths(&self) -> Vec<&str> {
        self.own().iter().map(|root| root.real.as_str()).collect()
    }

    /// The workspace's own folders.
    pub fn own(&self) -> &[Root] {
        &self.all[..self.all.partition_point(|root| !root.is_granted)]
    }

    /// Every root that holds a resolved path, with the path's names under it. Roots can be nested.
    /// A granted folder has no say over the workspace's own files.
    pub fn holding<'a>(&self, real: &'a AbsolutePath) -> Vec<(usize, &'a str)> {
        let holds =
            |(index, root): (usize, &Root)| Some((index, real.under(&root.real, self.platform)?));
        let own: Vec<_> = self.own().iter().enumerate().filter_map(holds).collect();
        if own.is_empty() { self.all.iter().enumerate().filter_map(holds).collect() } else { own }
    }

    pub fn innermost<'a>(&self, real: &'a AbsolutePath) -> Option<(usize, &'a str)> {
        self.holding(real).into_iter().min_by_key(|(_, rest)| rest.len())
    }

    /// The root of an absolute path that is spelled from a root's given or resolved path.
    pub fn spelled_from<'a>(&self, path: &'a AbsolutePath) -> Option<(usize, &'a str)> {
        let under = |root: &Root| {
            let under_given = path.under(&root.given, self.platform);
            if root.is_granted {
                return under_given;
            }
            under_given.or(path.under(&root.real, self.platform))
        };
        let found =
            self.all.iter().enumerate().filter_map(|(index, root)| Some((index, under(root)?)));
        found.min_by_key(|&(index, rest)| (self.all[index].is_granted, rest.len()))
    }

    pub fn labels(&self) -> String {
        self.own().iter().map(|root| quoted(&root.label)).collect::<Vec<_>>().join(", ")
    }
}

impl Root {
    fn open(host: &dyn Host, platform: Platform, config: &RootConfig) -> Result<Self, HostError> {
        let given = AbsolutePath::parse(&config.path, platform).ok_or(HostError::BadName)?;
        let given = if config.is_inside { project::root_around(host, &given) } else { given };
        let follows =
            config.follows.as_ref().and_then(|folder| AbsolutePath::parse(folder, platform));
        let followed =
            follows.and_then(|folder| project::in_checkout_of(host, platform, &given, &folder));
        let given = followed.unwrap_or(given);
        let real = AbsolutePath::parse(&host.real_path(given.as_str())?, platform)
            .ok_or(HostError::BadName)?;
        if host.stat(real.as_str())?.is_none_or(|stat| stat.kind != Kind::Folder) {
            return Err(HostError::NotAFolder);
        }
        Ok(Self {
            label: String::new(),
            given,
            project: Project::holding(host, platform, &real),
            real,
            encoding: config.encoding.clone(),
            is_granted: false,
        })
    }

    pub fn project_name(&self) -> String {
        self.project.top.as_str().to_owned()
    }

    /// How results spell the path that is `relative` to this root.
    pub fn show(&self, relative: &str) -> String {
        match (self.label.as_str(), relative) {
            ("", "") => ".".to_owned(),
            ("", path) | (path, "") => path.to_owned(),
            (label, path) => [label.trim_end_matches('/'), "/", path].concat(),
        }
    }
}

pub fn outside(sent: &str) -> Error {
    let message = format!(
        "{} is outside the workspace. Send a path relative to the workspace.",
        quoted(sent)
    );
    Code::OutsideWorkspace.because(message)
}
