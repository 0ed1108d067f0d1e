//! Fits a result to the program that shows it to a model. What that program cuts, nobody is told of.

use super::pipeline::Call;
use super::{Format, Results};
use crate::hosts::AgentHost;
use crate::settings::Settings;
use crate::text::window::{Room, TextCap};
use crate::toolkit::capability::Audience;
use crate::toolkit::{Registered, TokenScope};

impl Call {
    fn agent(&self) -> Option<AgentHost> {
        AgentHost::of_client(self.caller.program.as_deref()?)
    }

    /// Given both forms, an agent shows its model the JSON alone, or all twice.
    pub fn gets_text_alone(&self) -> bool {
        match self.caller.results {
            Some(results) => results == Results::Text,
            None => self.agent().is_some(),
        }
    }

    pub fn audience(&self) -> Audience {
        match self.caller.format {
            Format::Json => Audience::Program,
            Format::Text if self.caller.takes_fields && !self.gets_text_alone() => Audience::Both,
            Format::Text => Audience::Model,
        }
    }

    pub fn has_model(&self) -> bool {
        self.config.has_editor || self.caller.has_model
    }

    /// An agent pays for each tool in every request, so it is not offered one that cannot work.
    pub async fn offered_tools(&self) -> Vec<&Registered> {
        let Some(setup) = self.last_setup() else { return vec![] };
        let mut tools: Vec<&Registered> = self.shared.tools.0.iter().collect();
        tools.retain(|tool| self.check_allowed(&setup, tool).is_ok());
        tools.retain(|tool| self.config.has_editor || !tool.needs_editor);
        if self.gets_text_alone() {
            let wants_sandbox = tools.iter().any(|tool| tool.needs.contains(&TokenScope::Run));
            let has_sandbox = wants_sandbox && self.proved_sandbox().await.is_ok();
            tools.retain(|tool| has_sandbox || !tool.needs.contains(&TokenScope::Run));
            tools.retain(|tool| self.has_model() || !tool.needs.contains(&TokenScope::Model));
        }
        tools
    }

    pub fn text_cap(&self, settings: &Settings) -> Option<TextCap> {
        if self.caller.format != Format::Text || self.is_user() {
            return None;
        }
        let of_agent = self.agent().map(AgentHost::text_cap);
        if settings.max_text_chars == 0 {
            return of_agent;
        }
        let lines = of_agent.map_or(usize::MAX, |cap| cap.lines);
        Some(TextCap { bytes: settings.max_text_chars, lines })
    }

    pub fn room(&self, settings: &Settings) -> Room {
        Room::new(settings, self.text_cap(settings))
    }
}
