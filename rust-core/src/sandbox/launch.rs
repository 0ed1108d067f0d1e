//! Turns a policy and a command into the program that a door starts.

use std::collections::BTreeMap;

use super::machine::Programs;
use super::policy::Policy;
use super::process::Launch;
use super::{bubblewrap, seatbelt, shell_word};
use crate::error::{Code, Result};
use crate::host::Platform;
use crate::store::runs::RunFolder;

/// Bubblewrap takes 9,000 arguments, and its time grows with the square of its mounts.
const MOST_ARGUMENTS: usize = 8_500;

/// Runs outside. A door's pipes are sockets, which `/dev/stderr` cannot open, so the output goes
/// through a FIFO. Its reader outlives a crash of Cordon, and notes when the command was gone.
const RELAY: &str = r#"fifo=$1 alive=$2; shift 2
mkfifo "$fifo" || exit
{ cat "$fifo"; [ ! -e "$alive" ] || echo > "$alive"; } 3>&- 4>&- 5>&- &
exec "$@" > "$fifo" 2>&1"#;
/// The command only begins when Cordon says so, and so never after Cordon's death.
const GATE: &str = "read -r go <&3 || exit\necho >&3";
/// Seatbelt has nothing that ends with Cordon, so the end of the pipe does it.
const LIFELINE: &str = "{ read -r never <&3; kill -9 0; } > /dev/null 2>&1 &";
const COMMAND: &str = "exec 3>&- 4>&- 5>&-\n\"$1\" -c \"$2\"\nexit $?";

pub fn launch(
    platform: Platform,
    programs: &Programs,
    policy: &Policy,
    folder: &RunFolder,
    line: &str,
) -> Result<Launch> {
    let (confinement, lifeline) = match platform {
        Platform::Linux => (bubblewrap::arguments(policy, &folder.put("blank", b"")?), None),
        _ => (seatbelt::arguments(policy), Some(LIFELINE)),
    };
    if confinement.len() > MOST_ARGUMENTS {
        return Err(Code::TooLarge.because(
            "The workspace has more hidden or protected files than a sandbox can cover one by one. \
             Ask the user to deny their folders whole, in `.cordonignore`.",
        ));
    }
    let quietly = |words: &Vec<String>| {
        let words: Vec<String> = words.iter().map(|word| shell_word(word)).collect();
        format!("{} > /dev/null 2>&1", words.join(" "))
    };
    let preparations: Vec<String> = policy.preparations.iter().map(quietly).collect();
    let steps = preparations.iter().map(String::as_str).chain([GATE]).chain(lifeline);
    let script = steps.chain([COMMAND]).collect::<Vec<_>>().join("\n");

    let fifo = folder.path.join("output");
    let alive = folder.sign_of_life();
    let outside = ["-c", RELAY, "sh", fifo.as_str(), alive.as_str(), &programs.sandbox];
    let inside = ["/bin/sh", "-c", &script, "sh", &programs.shell, line];
    let args =
        outside.map(String::from).into_iter().chain(confinement).chain(inside.map(String::from));
    Ok(Launch {
        program: "/bin/sh".to_owned(),
        args: args.collect(),
        environment: BTreeMap::from([("PATH".to_owned(), programs.path.clone())]),
        cwd: policy.cwd.clone(),
        forwards: policy.forwards.clone(),
    })
}
