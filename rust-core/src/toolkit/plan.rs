//! What a tool returns: an answer, a change to files, a command, or an effect on anything else.

use serde_json::Value;

use super::capability::Pipeline;
use crate::change::ChangeSet;
use crate::error::Result;
use crate::guard::Gatekeeper;
use crate::guard::permission::Permission;
use crate::question::Pending;
use crate::sandbox::{Command, Ran};

pub struct Plan<'a, O> {
    pub action: Action<'a, O>,
    pub warnings: Vec<String>,
}

pub enum Action<'a, O> {
    Answer(O),
    /// What the tool would answer, and what has to change on disk for that to be true.
    Change(O, ChangeSet),
    Effect(Effect<'a, O>),
    /// A command, and what the tool answers with what came of it.
    Run(Command, Box<dyn FnOnce(Ran) -> O + 'a>),
}

/// Runs once, after its approval and after its audit record.
pub struct Effect<'a, O> {
    need: Need,
    run: Box<dyn FnOnce(Cleared<'a>) -> Pending<'a, Result<Outcome<O>>> + 'a>,
}

pub struct Outcome<O> {
    pub output: O,
    pub warnings: Vec<String>,
}

/// Proof that an effect has been approved and logged. A tool that is still planning has none.
/// Whatever changes Cordon's state asks for it, apart from indexes, logged refusals and new taint.
pub struct Cleared<'a> {
    pipeline: &'a dyn Pipeline,
}

/// The permission that an effect needs.
enum Need {
    Nothing,
    Download(String),
    Remember(String),
}

impl<'a, O> Plan<'a, O> {
    pub fn answer(output: O) -> Self {
        Self { action: Action::Answer(output), warnings: vec![] }
    }

    pub fn change(output: O, changes: impl Into<ChangeSet>) -> Self {
        Self { action: Action::Change(output, changes.into()), warnings: vec![] }
    }

    pub fn effect(effect: Effect<'a, O>) -> Self {
        Self { action: Action::Effect(effect), warnings: vec![] }
    }

    pub fn run(command: Command, answer: impl FnOnce(Ran) -> O + 'a) -> Self {
        Self { action: Action::Run(command, Box::new(answer)), warnings: vec![] }
    }

    pub fn warn(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    pub(super) fn map<P>(self, convert: fn(O) -> P) -> Plan<'a, P>
    where
        O: 'a,
        P: 'a,
    {
        let action = match self.action {
            Action::Answer(output) => Action::Answer(convert(output)),
            Action::Change(output, changes) => Action::Change(convert(output), changes),
            Action::Run(command, answer) => {
                Action::Run(command, Box::new(move |ran| convert(answer(ran))))
            }
            Action::Effect(Effect { need, run }) => {
                let converted = Effect::new(async move |cleared| {
                    let Outcome { output, warnings } = run(cleared).await?;
                    Ok(Outcome { output: convert(output), warnings })
                });
                Action::Effect(Effect { need, ..converted })
            }
        };
        Plan { action, warnings: self.warnings }
    }
}

impl<'a, O> Effect<'a, O> {
    pub fn new(run: impl AsyncFnOnce(Cleared<'a>) -> Result<Outcome<O>> + 'a) -> Self {
        let run = move |cleared| Box::pin(async move { run(cleared).await }) as Pending<'a, _>;
        Self { need: Need::Nothing, run: Box::new(run) }
    }

    pub fn downloading(self, repo: &str) -> Self {
        Self { need: Need::Download(repo.to_owned()), ..self }
    }

    pub fn remembering(self, sentence: &str) -> Self {
        Self { need: Need::Remember(sentence.to_owned()), ..self }
    }

    /// The only way to run it: authorise, record, act.
    pub async fn carry_out(self, pipeline: &'a dyn Pipeline) -> Result<Outcome<O>> {
        let gatekeeper: &dyn Gatekeeper = pipeline;
        match &self.need {
            Need::Nothing => {}
            Need::Download(repo) => gatekeeper.authorise(Permission::Download(repo)).await?,
            Need::Remember(fact) => gatekeeper.authorise(Permission::Remember(fact)).await?,
        }
        pipeline.announce().await?;
        (self.run)(Cleared { pipeline }).await
    }
}

impl<O> From<O> for Outcome<O> {
    fn from(output: O) -> Self {
        Self { output, warnings: vec![] }
    }
}

impl Cleared<'_> {
    /// Adds a record of the effect's own to the audit log.
    pub async fn log(&self, event: Value) -> Result<()> {
        self.pipeline.log(event).await
    }
}
