//! A call that names one of its session's logs is answered from that, in place of the workspace.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::pipeline::Call;
use super::setup::Setup;
use crate::error::{Code, Result, quoted};
use crate::field::Role;
use crate::toolkit::Registered;
use crate::workspace::Workspace;

const READERS: &[&str] = &["read", "grep"];

impl Call {
    pub fn open_log(
        &self,
        setup: &Setup,
        tool: &Registered,
        args: &Map<String, Value>,
    ) -> Result<Option<Rc<Workspace>>> {
        let logs = self.session.logs.borrow();
        if logs.is_empty() || !READERS.contains(&tool.name) {
            return Ok(None);
        }
        let paths = tool.argument_roles().texts(args, Role::FilePath);
        let Some((name, folder)) = paths.iter().find_map(|path| logs.get_key_value(*path)) else {
            return Ok(None);
        };
        if paths.iter().any(|path| path != name) {
            let message =
                format!("The log {} is read alone. Send it in a call of its own.", quoted(name));
            return Err(Code::InvalidArguments.because(message));
        }
        let gone = |_| {
            let message = format!(
                "The log {} has made room for newer ones. Run its command again.",
                quoted(name)
            );
            Code::NotFound.because(message)
        };
        Ok(Some(Rc::new(setup.workspace.for_log(folder).map_err(gone)?)))
    }
}
