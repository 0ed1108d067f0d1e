//! What the core asks of a door to run a program. A call has one program at a time, and the door ends
//! it when the call ends.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::machine::Describe;
use crate::question::{Ask, Question};
use crate::web::client::Route;

pub trait Processes: Ask<Describe> + Ask<Listen> + Ask<Launch> + Ask<Follow> {}

impl<T: Ask<Describe> + Ask<Listen> + Ask<Launch> + Ask<Follow>> Processes for T {}

/// Listen on a free port of the machine's own loopback, until the next program has ended.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Listen {
    /// Only count who comes.
    Decoy,
    Proxy,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Listening {
    pub port: u16,
}

/// Start this, with an empty standard input. Its descriptor 3 takes a line that lets the command
/// begin, and then gives one. Over 4 it may hand back listening sockets, and on 5 it may name in JSON
/// the `child-pid` whose death ends all of its processes.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Launch {
    pub program: String,
    pub args: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub cwd: String,
    /// Where the connections to a handed-back socket are meant to go, by its port. Any other socket
    /// is the proxy's.
    pub forwards: Vec<Forward>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Forward {
    pub port: u16,
    pub url: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Launched {}

/// Answer once the program has ended, wants to connect or has written much, or else after
/// `patience_ms`. The first of these lets the command begin.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Follow {
    /// Kill all of its processes first.
    pub stop: bool,
    /// Masked output, for whoever watches the call.
    pub shown: String,
    pub clearances: Vec<Clearance>,
    pub patience_ms: u32,
}

/// Holds for all of the program's connections to one place.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Clearance {
    pub url: String,
    /// Absent if they are refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Followed {
    #[serde(with = "serde_bytes")]
    #[schemars(with = "serde_json::Value", extend("tsType" = "Uint8Array"))]
    pub bytes: Vec<u8>,
    /// The places that it newly wants to connect to, each as a URL without a path.
    pub wanted: Vec<String>,
    /// Given with the last bytes, once no process of it is left.
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct Ending {
    /// For a death by a signal, 128 more than its number.
    pub exit_code: i32,
    /// Whether the sandbox stood, and the command began.
    pub has_begun: bool,
    pub decoy_visits: u32,
}

impl Question for Listen {
    type Answer = Listening;
}

impl Question for Launch {
    type Answer = Launched;
}

impl Question for Follow {
    type Answer = Followed;
}
