//! A message is written once, for a model, which has to go to the user for some things. These turns
//! of phrase make it one for that user.

/// Each phrase with its replacement. They are applied in this order.
#[rustfmt::skip]
const PHRASES: &[(&str, &str)] = &[
    (", and tell the user if it keeps failing", ""),
    (" Ask them before you try again.", ""),
    (" Ask what they want instead.", ""),
    (" They say: ", " You said: "),
    (", or ask the user.", "."),
    (", or leave it to the user.", "."),
    (" Tell the user.", ""),
    ("Stop, and ask them to ", "You can "),
    ("Ask the user to ", "You can "),
    ("ask the user to ", ""),
    ("Only the user can", "You can"),
    ("The user has ", "You have "),
    ("The user's ", "Your "),
    ("the user's ", "your "),
    ("the user was ", "you were "),
    ("The user ", "You "),
    ("the user can", "you can"),
];

/// Whatever stands in quotes is a path or the caller's own text, and stays.
pub fn reworded(message: &str) -> String {
    let mut parts: Vec<String> = message.split('"').map(str::to_owned).collect();
    for unquoted in parts.iter_mut().step_by(2) {
        for (old, new) in PHRASES {
            *unquoted = unquoted.replace(old, new);
        }
    }
    parts.join("\"")
}
