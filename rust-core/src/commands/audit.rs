//! `audit_list`, `audit_verify` and `note_lost`: the user's side of the audit log.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::audit_words::InWords;
use super::{Done, NoArgs};
use crate::error::{Code, Result, counted};
use crate::field::Label;
use crate::guard::fence::Fence;
use crate::guard::redact;
use crate::toolkit::capability::{Logs, RefusalLog};
use crate::toolkit::{Output, Plan, TokenScope, Tool};

type Record = Map<String, Value>;

pub struct AuditList;
pub struct AuditVerify;
pub struct NoteLost;

#[derive(Deserialize, JsonSchema)]
pub struct Args {
    most: Option<usize>,
    /// Only the records of this tool.
    tool: Option<Label>,
    /// Only those that were refused, or only the others.
    refused: Option<bool>,
    /// Only those whose words hold this, in any letter case.
    text: Option<Label>,
}

#[derive(Deserialize, JsonSchema)]
pub struct LostArgs {
    tool: Label,
    /// What the call was about.
    subject: Label,
}

#[derive(Serialize, JsonSchema)]
pub struct AuditResult {
    /// The oldest first.
    records: Vec<Record>,
    /// One for each record.
    in_words: Vec<InWords>,
}

impl Tool for AuditList {
    const NAME: &str = "audit_list";
    const TITLE: &str = "List the audit log";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = Logs<'a>;
    type Args = Args;
    type Output = AuditResult;

    async fn plan(logs: Self::Uses<'_>, args: Args) -> Result<Plan<'_, AuditResult>> {
        let most = args.most.unwrap_or(usize::MAX);
        let text = args.text.as_deref().map(str::to_lowercase);
        let is_wanted = |record: &Record| {
            let is_by = |tool: &str| record.get("tool").is_some_and(|own| own == tool);
            let mentions = |text: &str| InWords::of(record).text.to_lowercase().contains(text);
            args.tool.as_deref().is_none_or(is_by)
                && args.refused.is_none_or(|refused| InWords::is_refusal(record) == refused)
                && text.as_deref().is_none_or(mentions)
        };
        let mut records = merged(logs.each(|log| log.records(most, &is_wanted)).await?);
        let records = records.split_off(records.len().saturating_sub(most));
        Ok(Plan::answer(AuditResult {
            in_words: records.iter().map(InWords::of).collect(),
            records,
        }))
    }
}

impl Tool for NoteLost {
    const NAME: &str = "note_lost";
    const TITLE: &str = "Record a request that was still waiting when its window closed";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = RefusalLog<'a>;
    type Args = LostArgs;
    type Output = Done;

    async fn plan(
        log: Self::Uses<'_>,
        LostArgs { tool, subject }: LostArgs,
    ) -> Result<Plan<'_, Done>> {
        let record = json!({
            "event": "lost",
            "tool": redact::text(&tool),
            "outcome": "cancelled",
            "args": { "subject": redact::text(&subject) },
        });
        log.add(record, None).await;
        Ok(Plan::answer(Done::saying("The request is recorded as lost.")))
    }
}

impl Tool for AuditVerify {
    const NAME: &str = "audit_verify";
    const TITLE: &str = "Check the audit log";
    const NEEDS: &[TokenScope] = &[];

    type Uses<'a> = Logs<'a>;
    type Args = NoArgs;
    type Output = Done;

    async fn plan(logs: Self::Uses<'_>, _: NoArgs) -> Result<Plan<'_, Done>> {
        let counts = logs.each(|log| log.verify()).await?;
        let count = counts.into_iter().sum::<Result<u64, String>>().map_err(|problem| {
            Code::Io.because(format!("The audit log is not intact: {problem}."))
        })?;
        let records = counted(count as usize, "record");
        Ok(Plan::answer(Done::saying(format!("The audit log is intact, with {records}."))))
    }
}

/// Several logs as one, by time. What was written to the logs of several projects shows once.
fn merged(mut logs: Vec<Vec<Record>>) -> Vec<Record> {
    logs.retain(|log| !log.is_empty());
    if logs.len() < 2 {
        return logs.pop().unwrap_or_default();
    }
    let mut all = vec![];
    let mut first_log_of = HashMap::new();
    for (index, log) in logs.into_iter().enumerate() {
        for record in log {
            if *first_log_of.entry(without_chain(&record)).or_insert(index) == index {
                all.push(record);
            }
        }
    }
    all.sort_by_cached_key(|record| record.get("time").map(Value::to_string));
    all
}

fn without_chain(record: &Record) -> String {
    let mut own = record.clone();
    own.retain(|name, _| !["seq", "prev", "mac"].contains(&name.as_str()));
    Value::from(own).to_string()
}

impl Output for AuditResult {
    fn text(&self, _: &Fence) -> String {
        self.records
            .iter()
            .map(|record| serde_json::to_string(record).unwrap_or_default() + "\n")
            .collect()
    }
}
