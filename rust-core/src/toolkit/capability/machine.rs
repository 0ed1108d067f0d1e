//! The user's account and programs. Only the user's own commands are handed this.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Capability, Pipeline, Supplies};
use crate::error::Result;
use crate::host::Host;
use crate::question::{Ask, Question};
use crate::sandbox::machine::{Account, Describe};
use crate::sandbox::proof::no_process;

const PATIENCE_MS: u32 = 30_000;

pub trait Programs: Ask<Describe> + Ask<Execute> {}

impl<T: Ask<Describe> + Ask<Execute>> Programs for T {}

/// Run this outside any sandbox, with these variables on top of the user's, and give it `input`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Execute {
    pub words: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub cwd: String,
    pub input: String,
    pub patience_ms: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Executed {
    Output(String),
    /// What it said on failing, or why it could not be started.
    Complaint(String),
}

impl Question for Execute {
    type Answer = Executed;
}

pub struct Machine<'a> {
    pub host: &'a dyn Host,
    door: &'a dyn Programs,
    pipeline: &'a dyn Pipeline,
}

impl<'a> Capability<'a> for Machine<'a> {
    fn supply(supplies: &Supplies<'a>) -> Self {
        Self { host: supplies.host, door: supplies.programs, pipeline: supplies.pipeline }
    }
}

impl Machine<'_> {
    pub async fn account(&self) -> Result<Account> {
        self.door.ask(Describe {}).await.map_err(|_| no_process())
    }

    pub async fn prove_sandbox(&self) -> Result<()> {
        self.pipeline.prove_sandbox().await
    }

    /// Gives the program's output, or its complaint. `home` is the state folder that it is to use.
    pub async fn execute(
        &self,
        words: &[String],
        home: Option<String>,
        cwd: &str,
        input: String,
    ) -> Result<String, String> {
        let variables = home.map(|home| ("CORDON_HOME".to_owned(), home)).into_iter().collect();
        let question = Execute {
            words: words.to_vec(),
            variables,
            cwd: cwd.to_owned(),
            input,
            patience_ms: PATIENCE_MS,
        };
        match self.door.ask(question).await {
            Ok(Executed::Output(output)) => Ok(output),
            Ok(Executed::Complaint(complaint)) => Err(complaint),
            Err(_) => Err("no answer".to_owned()),
        }
    }
}
