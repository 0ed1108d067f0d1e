//! What tools and commands are made of: the trait, the plan that they return, and the capabilities
//! that they can be handed.

mod arguments;
pub mod capability;
mod plan;
mod registry;
pub mod session;
mod source;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::guard::fence::Fence;
use crate::media::image::Picture;
pub use crate::store::tokens::TokenScope;
pub use arguments::Sender;
use capability::Capability;
pub use plan::{Action, Cleared, Effect, Outcome, Plan};
pub(crate) use registry::registry;
pub use registry::{Admitted, AnyOutput, Registered, Registry, drop_role, simplify};
pub use source::Source;

pub trait Tool: 'static {
    const NAME: &str;
    /// The name that people are shown.
    const TITLE: &str;
    /// For models: what it does, and how to get a call right the first time.
    const DESCRIPTION: &str = "";
    /// A token without one of these is not offered the tool. A command with any is logged.
    const NEEDS: &[TokenScope];
    /// Whether it is only offered in VS Code.
    const NEEDS_EDITOR: bool = false;

    /// All that the tool can reach: one capability, or a tuple of them.
    type Uses<'a>: Capability<'a>;
    type Args: DeserializeOwned + JsonSchema;
    type Output: Output + Serialize + JsonSchema;

    /// It may run several times for one call, so it changes nothing itself.
    async fn plan(uses: Self::Uses<'_>, args: Self::Args) -> Result<Plan<'_, Self::Output>>;

    /// Adds what every failure of this tool carries, wherever in the pipeline it arose.
    fn complete(error: Error) -> Error {
        error
    }
}

/// A tool's own result fields.
pub trait Output {
    /// The result as a model is shown it, with all from files, the web or memory inside the fence.
    fn text(&self, _fence: &Fence) -> String {
        String::new()
    }

    /// What a model is shown after the text.
    fn images(&self) -> Vec<Picture> {
        vec![]
    }

    /// Whether the diff of its change would tell a model anything new.
    fn needs_diff(&self) -> bool {
        true
    }
}
