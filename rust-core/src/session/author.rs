//! Who the journal says has made a call's change.

use super::pipeline::Call;
use crate::guard::redact;
use crate::store::observed;
use crate::store::record::Author;
use crate::text::clean::Clean;
use crate::text::lines;

const MOST_NAME_CHARS: usize = 60;

impl Call {
    pub fn author(&self) -> Author {
        Author {
            name: Clean::new(&lines::excerpt(self.caller_name(), 0, MOST_NAME_CHARS)).to_string(),
            is_user: self.is_user(),
            explanation: self.trace.borrow().explanation.as_deref().map(redact::text),
            turn: self.caller.turn.clone(),
        }
    }

    /// Any call may come upon what a command left when its process died.
    pub fn author_of_command(&self) -> Author {
        let trace = self.trace.borrow();
        if trace.tool == Some(observed::COMMAND) && trace.is_announced {
            return self.author();
        }
        Author { name: "an interrupted command".to_owned(), ..Author::default() }
    }

    fn caller_name(&self) -> &str {
        match &self.caller.program {
            _ if self.is_user() => "you",
            Some(program) => program,
            None if self.caller.turn.is_some() => "@cordon",
            None if self.config.has_editor => "an agent in the editor",
            None => {
                let process = self.config.process.as_deref().unwrap_or("a program");
                process.split_once(" (").map_or(process, |(name, _details)| name)
            }
        }
    }
}
