//! What the core gives back to a door: a finished call, or a question to answer. Each kind of
//! question is paired here with the one kind of answer that it takes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::authorise::Approve;
use super::editor::{Diagnose, TypeInto};
use super::mailbox::Mailbox;
use crate::index::github::SignIn;
use crate::meaning::server::Lookup;
use crate::media::image::Picture;
use crate::media::pdf::ReadPdf;
use crate::question::{Ask, Pending, Question, Unanswered};
use crate::sandbox::machine::Describe;
use crate::sandbox::process::{Follow, Launch, Listen};
use crate::store::lock::Wait;
use crate::text::clean::Clean;
use crate::toolkit::capability::{Compose, Execute};
use crate::web::http::{HttpRequest, Resolve};
use crate::work::Work;

macro_rules! steps {
    ($($name:ident($question:ty),)+) => {
        /// A call goes on when `Core::resume` is given a question's ticket, which works once.
        #[derive(Debug, Serialize, JsonSchema)]
        #[serde(tag = "step", rename_all = "snake_case")]
        pub enum Step {
            Done(Reply),
            $($name { ticket: String, question: Box<$question> },)+
        }

        /// An answer goes by the name of its step. One to another step counts as `failed`.
        #[derive(Debug, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Answer {
            $($name(<$question as Question>::Answer),)+
            Late,
            Cancelled,
            Failed,
        }

        $(impl Ask<$question> for Mailbox {
            fn ask(
                &self,
                question: $question,
            ) -> Pending<'_, Result<<$question as Question>::Answer, Unanswered>> {
                Box::pin(async move {
                    let step = |ticket| Step::$name { ticket, question: Box::new(question) };
                    match self.exchange(step).await {
                        Answer::$name(answer) => Ok(answer),
                        Answer::Late => Err(Unanswered::Late),
                        Answer::Cancelled => Err(Unanswered::Cancelled),
                        _ => Err(Unanswered::Failed),
                    }
                })
            }
        })+
    };
}

steps! {
    Approve(Approve),
    Type(TypeInto),
    Diagnose(Diagnose),
    SignIn(SignIn),
    Model(Compose),
    Resolve(Resolve),
    Http(HttpRequest),
    Work(Work),
    Wait(Wait),
    Describe(Describe),
    Listen(Listen),
    Launch(Launch),
    Follow(Follow),
    Execute(Execute),
    Pdf(ReadPdf),
    Lookup(Lookup),
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reply {
    /// The tool that was called, if the request named one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<&'static str>,
    /// The agent's own words on why it made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Clean>,
    #[schemars(extend("tsType" = "ToolResult"))]
    pub result: Map<String, Value>,
    /// What a model is shown, if the door asked for it, in parts that a chat passes on whole.
    pub text: Vec<String>,
    /// In the editor, a failure's message as the user is to read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_for_user: Option<String>,
    /// What a model is shown after that text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Picture>,
    /// Whether the caller is to get that text without the result's fields.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_text_alone: bool,
}
