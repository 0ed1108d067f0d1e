//! The guards as a lower module meets them, when it reaches out or takes content in.

use url::Url;

use super::permission::Permission;
use super::rates::Meter;
use crate::error::Result;
use crate::question::Pending;

/// The pipeline is the one gatekeeper.
pub trait Gatekeeper {
    /// Passes if a grant covers it or the user approves.
    fn authorise<'a>(&'a self, permission: Permission<'a>) -> Pending<'a, Result<()>>;
    /// Whether a grant names the URL's host. Nobody is asked.
    fn is_host_granted(&self, url: &Url) -> bool;
    /// Refuses text that would carry a credential or the workspace's text out.
    fn check_outbound(&self, text: &str, url: Option<&Url>) -> Result<()>;
    /// Makes that check on a URL that `asked` has led to.
    fn check_redirect(&self, asked: &Url, hop: &Url) -> Result<()>;
    fn meter(&self, meter: Meter) -> Result<()>;
    /// Is called before untrusted content is shown, and fails if the taint cannot be kept.
    fn taint<'a>(&'a self, source: &'a str) -> Pending<'a, Result<()>>;
}
