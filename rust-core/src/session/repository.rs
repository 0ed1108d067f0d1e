//! A call that names a downloaded repository is answered from that, in place of the workspace.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Map, Value, json};

use super::pipeline::{Call, Success};
use super::setup::Setup;
use crate::error::{Code, Result};
use crate::field::Role;
use crate::guard::fence::Fence;
use crate::guard::grants::Grant;
use crate::guard::permission::Permission;
use crate::index::repository::Repository;
use crate::toolkit::capability::Supplies;
use crate::toolkit::{Action, Plan, Registered};
use crate::workspace::Workspace;

pub struct OpenRepository {
    /// As a taint names it.
    source: String,
    workspace: Rc<Workspace>,
}

impl Call {
    /// It may have been downloaded for another project, so each project needs its grant once.
    pub async fn open_repository(
        &self,
        setup: &Setup,
        tool: &Registered,
        args: &Map<String, Value>,
    ) -> Result<Option<OpenRepository>> {
        if self.is_user() {
            return Ok(None);
        }
        let Some(sent) = tool.argument_roles().texts(args, Role::RepoName).pop() else {
            return Ok(None);
        };
        let (stored, workspace) =
            Repository::open(self.store.index_folder(), &setup.workspace, sent)?;
        if !self.store.may_read_repository(&setup.workspace.projects(), &stored.repo)? {
            self.authorise(Permission::ReadRepository(&stored.repo), || ()).await?;
            self.keep_repository_grant(&stored.repo).await?;
        }
        // Even the names in a repository are untrusted, and an error can show one.
        let source = format!("the repository {}", stored.repo);
        self.taint(&source).await?;
        self.trace.borrow_mut().is_in_repository = true;
        Ok(Some(OpenRepository { source, workspace: Rc::new(workspace) }))
    }

    pub async fn answer_from(
        &self,
        setup: &Setup,
        OpenRepository { source, workspace }: OpenRepository,
        tool: &Registered,
        args: &Map<String, Value>,
    ) -> Result<Success> {
        let success = self.answer_in(setup, &workspace, tool, args).await?;
        let text = success.output.text(&Fence { host: None });
        self.session.taint.borrow_mut().note_text(&source, &text);
        Ok(success)
    }

    /// Serves a call in a workspace that is not the user's.
    pub async fn answer_in(
        &self,
        setup: &Setup,
        workspace: &Rc<Workspace>,
        tool: &Registered,
        args: &Map<String, Value>,
    ) -> Result<Success> {
        let sketches = RefCell::default();
        let supplies = Supplies { workspace, sketches: &sketches, ..self.supplies(setup) };
        let Plan { action: Action::Answer(output), warnings } =
            (tool.plan)(&supplies, args).await?
        else {
            return Err(Code::ReadOnly.because("A downloaded repository can only be read."));
        };
        Ok(Success { output, warnings, changed: None })
    }

    pub async fn keep_repository_grant(&self, repo: &str) -> Result<()> {
        let projects = self.setup()?.workspace.projects();
        if self.store.may_read_repository(&projects, repo)? {
            return Ok(());
        }
        let grant = Grant::Github(repo.to_owned()).to_string();
        self.log_in(&projects, json!({ "event": "grant", "grants": [grant] })).await?;
        self.store.lock_records(&projects, &*self.mailbox).await?.grant_repository(repo)
    }
}
