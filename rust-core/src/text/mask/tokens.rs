//! Providers' tokens, known by their prefix, and JWTs.

use std::sync::LazyLock;

use super::{Secret, is_example, run};
use Alphabet::{Alphanumeric, Base64, Capitals, Dotted, Hex, Path, UrlSafe};

pub const JWT: &str = "jwt";
pub const OWN_TOKEN_PREFIX: &str = "cordon_pat_";

/// Prefixes, what follows them, and how much of that at least.
type Format = (&'static [&'static str], Alphabet, usize);

/// Lengths are minimums, since providers lengthen their tokens without notice.
#[rustfmt::skip]
pub const TOKENS: &[(&str, &[Format])] = &[
    ("age", &[(&["AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1"], Capitals, 50)]),
    ("anthropic", &[(&["sk-ant-"], UrlSafe, 30)]),
    ("atlassian", &[(&["ATATT3", "ATCTT3"], Base64, 60)]),
    ("aws", &[(&["AKIA", "ASIA", "ABIA", "ACCA"], Capitals, 16), (&["ABSKQmVkcm9j", "bedrock-api-key-"], Base64, 60)]),
    ("cordon", &[(&[OWN_TOKEN_PREFIX], Hex, 64)]),
    ("crates-io", &[(&["cio_tp_"], Alphanumeric, 32)]),
    ("databricks", &[(&["dapi"], Hex, 32)]),
    ("digitalocean", &[(&["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 64)]),
    ("docker", &[(&["dckr_pat_", "dckr_oat_"], UrlSafe, 24)]),
    ("github", &[(&["ghp_", "gho_", "ghu_", "ghr_"], Alphanumeric, 30), (&["ghs_"], Dotted, 30), (&["github_pat_"], UrlSafe, 40)]),
    ("gitlab", &[(&[
        "glpat-", "gloas-", "gldt-", "glrt-", "glrtr-", "glcbt-", "glptt-", "glft-", "glimt-", "glagent-", "glsoat-",
        "glffct-", "glwt-",
    ], Dotted, 20)]),
    ("google", &[(&["AIza"], UrlSafe, 35), (&["GOCSPX-"], UrlSafe, 24), (&["ya29.", "AQ.Ab"], Dotted, 30)]),
    ("grafana", &[(&["glsa_"], UrlSafe, 32), (&["glc_eyJ"], Base64, 30)]),
    ("groq", &[(&["gsk_"], Alphanumeric, 40)]),
    ("huggingface", &[(&["hf_", "api_org_"], Alphanumeric, 30)]),
    ("linear", &[(&["lin_api_", "lin_oauth_"], Alphanumeric, 32)]),
    ("notion", &[(&["ntn_"], Alphanumeric, 40)]),
    ("npm", &[(&["npm_"], Alphanumeric, 30)]),
    ("openrouter", &[(&["sk-or-"], UrlSafe, 40)]),
    ("openai", &[(&["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"], UrlSafe, 30), (&["sk-"], Alphanumeric, 32)]),
    ("perplexity", &[(&["pplx-"], Alphanumeric, 40)]),
    ("pypi", &[(&["pypi-"], UrlSafe, 50)]),
    ("replicate", &[(&["r8_"], Alphanumeric, 35)]),
    ("rubygems", &[(&["rubygems_"], Hex, 48)]),
    ("sendgrid", &[(&["SG."], Dotted, 60)]),
    ("sentry", &[(&["sntrys_", "sntryu_"], Base64, 50)]),
    ("shopify", &[(&["shpat_", "shpca_", "shppa_", "shpss_"], Hex, 32)]),
    ("slack", &[
        (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxo-", "xoxe-", "xoxe.xoxb-", "xoxe.xoxp-", "xapp-", "xwfp-"], UrlSafe, 20),
        (&["hooks.slack.com/services/", "hooks.slack.com/triggers/", "hooks.slack.com/workflows/"], Path, 36),
    ]),
    ("stripe", &[(&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "sk_org_"], Alphanumeric, 20), (&["whsec_"], Base64, 24)]),
    ("supabase", &[(&["sbp_"], Hex, 40), (&["sb_secret_"], UrlSafe, 22)]),
    ("vault", &[(&["hvs.", "hvb.", "hvr."], UrlSafe, 24)]),
    ("xai", &[(&["xai-"], Alphanumeric, 60)]),
];

/// No token is shorter, which lets the search leap over ordinary text.
const SHORTEST: usize = 20;
/// `{"`, `{ ` and `{` with a newline, and `-----BEGIN`, in base64.
const JWT_STARTS: [&str; 3] = ["eyJ", "eyA", "ewo"];
const ENCODED_PEM: &str = "LS0tLS1CRUdJTi";
const AWS_SECRET_LENGTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Alphanumeric,
    Base64,
    Capitals,
    Dotted,
    Hex,
    Path,
    UrlSafe,
}

impl Alphabet {
    fn holds(self, byte: u8) -> bool {
        let marks: &[u8] = match self {
            Capitals => return byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Hex => return byte.is_ascii_hexdigit(),
            Alphanumeric => b"",
            Base64 => b"+/=_-",
            Dotted => b"._-",
            Path => b"/",
            UrlSafe => b"_-",
        };
        byte.is_ascii_alphanumeric() || marks.contains(&byte)
    }
}

/// Whether a byte can be in some token.
static IN_TOKEN: LazyLock<[bool; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Base64.holds(byte as u8) || Dotted.holds(byte as u8)));

/// Whether a prefix may start with three bytes, by their `slot`.
static STARTS: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let mut starts = vec![false; 1 << 15];
    let prefixes = TOKENS.iter().flat_map(|(_, formats)| *formats).flat_map(|(prefixes, ..)| *prefixes);
    prefixes.chain(&JWT_STARTS).chain(&[ENCODED_PEM]).for_each(|prefix| starts[slot(prefix.as_bytes())] = true);
    starts
});

fn slot(bytes: &[u8]) -> usize {
    usize::from(bytes[0] & 31) << 10 | usize::from(bytes[1] & 31) << 5 | usize::from(bytes[2] & 31)
}

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let (in_token, starts, mut start) = (&*IN_TOKEN, &*STARTS, 0);
    while let Some(window) = text.get(start..start + SHORTEST) {
        if let Some(last) = window.iter().rposition(|&byte| !in_token[usize::from(byte)]) {
            start += last + 1;
            continue;
        }
        let (end, mut at) = (start + run(&text[start..], |byte| in_token[usize::from(byte)]), start);
        find_aws_secret(text, start, end, found);
        while at + SHORTEST <= end {
            at += if starts[slot(&text[at..])] && starts_word(&text[..at]) { take(&text[..end], at, found) } else { 1 };
        }
        start = end;
    }
}

/// An escape such as `\n` or `%3D` ends a word too.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// Notes the token at `at`, if there is one, and says how many bytes need no second look.
fn take(text: &[u8], at: usize, found: &mut Vec<Secret>) -> usize {
    let rest = &text[at..];
    if let Some(rest) = rest.strip_prefix(ENCODED_PEM.as_bytes()) {
        let length = ENCODED_PEM.len() + run(rest, super::is_base64);
        // "PRIVATE" at each of the three places that it can have in base64.
        let is_private = ["UFJJVkFUR", "BSSVZBVE", "QUklWQVRF"]
            .iter()
            .any(|word| memchr::memmem::find(&rest[..rest.len().min(40)], word.as_bytes()).is_some());
        found
            .extend((is_private && length > 100).then_some(Secret { range: at..at + length, kind: super::keys::KIND }));
        return length;
    }
    if JWT_STARTS.iter().any(|start| rest.starts_with(start.as_bytes())) {
        return take_jwt(rest, at, found);
    }
    for &(kind, formats) in TOKENS {
        for &(prefixes, alphabet, least) in formats {
            let Some(prefix) = prefixes.iter().find(|prefix| rest.starts_with(prefix.as_bytes())) else { continue };
            let body = &rest[prefix.len()..];
            let body = without_full_stops(&body[..run(body, |byte| alphabet.holds(byte))]);
            // A key id has one length, and longer runs of capitals are mostly constants and encoded data.
            let is_part = least == 16 && body.get(least).or(rest.get(SHORTEST)).is_some_and(u8::is_ascii_alphanumeric);
            if body.len() >= least && !is_part {
                let length = prefix.len() + body.len();
                if !is_example(body) && !is_words(body, alphabet) {
                    found.push(Secret { range: at..at + length, kind });
                }
                return length;
            }
        }
    }
    1
}

fn without_full_stops(body: &[u8]) -> &[u8] {
    &body[..body.iter().rposition(|byte| *byte != b'.').map_or(0, |last| last + 1)]
}

/// A name such as `pypi-upload-on-release`, or a path.
fn is_words(body: &[u8], alphabet: Alphabet) -> bool {
    let is_word = |word: &[u8]| word.len() < 16 && word.iter().skip(1).all(u8::is_ascii_lowercase);
    alphabet != Capitals && body.split(|byte| !byte.is_ascii_alphanumeric()).all(is_word)
}

fn take_jwt(rest: &[u8], at: usize, found: &mut Vec<Secret>) -> usize {
    let token = without_full_stops(&rest[..run(rest, |byte| Dotted.holds(byte))]);
    let lengths: Vec<usize> = token.split(|byte| *byte == b'.').take(5).map(<[u8]>::len).collect();
    // Signed tokens have three parts, and encrypted ones five.
    let parts = match lengths[..] {
        [(12..), _, (12..), (2..), (16..)] => 5,
        [(12..), (3..), (10..), ..] => 3,
        _ => return token.len(),
    };
    let length = lengths[..parts].iter().sum::<usize>() + parts - 1;
    if !is_example(&token[length - lengths[parts - 1]..length]) {
        found.push(Secret { range: at..at + length, kind: JWT });
    }
    length
}

/// AWS's secret keys and session tokens have no prefix. They are known by their name, or by a key id just before.
fn find_aws_secret(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) {
    let whole = &text[start..end];
    let named = whole.iter().take(64).position(|byte| *byte == b'=').filter(|at| at + AWS_SECRET_LENGTH < whole.len());
    let start = start + named.map_or(0, |at| at + 1);
    let value = &text[start..start + run(&text[start..end], super::is_base64)];
    let is_mixed = || value.iter().any(u8::is_ascii_lowercase) && value.iter().any(u8::is_ascii_uppercase);
    if value.len() < AWS_SECRET_LENGTH || !is_mixed() {
        return;
    }
    let before = super::line_before(text, start, 64);
    let name: Vec<u8> = before.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect();
    let names = ["secretaccesskey", "awssecretkey", "awssecret", "sessiontoken", "securitytoken"];
    // Kubernetes puts the name on the line above `value:`.
    let above = super::line_before(text, (start - before.len()).saturating_sub(1), 64).to_ascii_uppercase();
    let is_named = names.iter().any(|end| name.ends_with(end.as_bytes()))
        || name == b"value" && memchr::memmem::find(&above, b"SECRET_ACCESS_KEY").is_some()
        || value.len() == AWS_SECRET_LENGTH && name.ends_with(b"secretkey");
    let follows_id = |id: &Secret| id.kind == "aws" && id.range.end + before.len() >= start;
    if (is_named || value.len() == AWS_SECRET_LENGTH && found.last().is_some_and(follows_id)) && !is_example(value) {
        found.push(Secret { range: start..start + value.len(), kind: "aws" });
    }
}
