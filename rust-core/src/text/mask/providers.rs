//! The formats of providers' tokens.

use Alphabet::{
    Alphanumeric, Base64, Capitals, Digits, Dotted, Grouped, Hex, Path, Unreserved, UrlSafe,
};

pub const OWN_TOKEN_PREFIX: &str = "cordon_pat_";
/// The kind of AWS's key ids, and of its secrets, which have no prefix.
pub const AWS: &str = "aws";
/// What stands in an Azure client secret after its first four characters.
pub const AZURE_MARK: &str = "Q~";

pub struct Provider {
    /// Its name in a placeholder.
    pub kind: &'static str,
    pub formats: &'static [Format],
}

pub struct Format {
    pub prefixes: &'static [&'static str],
    /// What the body, which follows the prefix, is made of.
    pub alphabet: Alphabet,
    /// Unless the shape fixes it, it is a minimum, since providers lengthen their tokens without
    /// notice.
    pub body_length: usize,
    pub shape: Shape,
}

/// What else tells a token, where its prefix also starts ordinary words or data.
#[derive(Clone, Copy)]
pub enum Shape {
    Open,
    /// The body has just its length.
    Fixed,
    /// The body has just its length, looks random, and is no part of a longer stretch of base64.
    Alone,
    /// An id of so many letters and digits, and then `joint`, stand between the prefix and the body.
    WithId {
        length: usize,
        joint: u8,
    },
    /// The token starts before its prefix, with so many characters and then `joint`.
    Led {
        alphabet: Alphabet,
        least: usize,
        most: usize,
        joint: &'static str,
    },
}

#[rustfmt::skip]
pub const PROVIDERS: &[Provider] = &[
    provider("age", &[format(&["AGE-SECRET-KEY-1", "AGE-SECRET-KEY-PQ-1"], Capitals, 50)]),
    provider("airtable", &[format(&["pat"], Hex, 64).shaped(Shape::WithId { length: 14, joint: b'.' })]),
    provider("alibaba", &[format(&["LTAI"], Alphanumeric, 20).shaped(Shape::Alone)]),
    provider("anthropic", &[format(&["sk-ant-"], UrlSafe, 30)]),
    provider("artifactory", &[
        format(&["AKCp"], Alphanumeric, 69).shaped(Shape::Alone),
        format(&["cmVmd"], Alphanumeric, 59).shaped(Shape::Alone),
    ]),
    provider("atlassian", &[format(&["ATATT3", "ATCTT3"], Base64, 60)]),
    provider(AWS, &[
        format(&["AKIA", "ASIA", "ABIA", "ACCA"], Capitals, 16).shaped(Shape::Fixed),
        format(&["ABSKQmVkcm9j", "bedrock-api-key-"], Base64, 60),
    ]),
    provider("azure", &[
        format(&[AZURE_MARK], Unreserved, 30)
            .shaped(Shape::Led { alphabet: Unreserved, least: 4, most: 4, joint: "" }),
    ]),
    provider("brevo", &[format(&["xkeysib-", "xsmtpsib-"], UrlSafe, 64)]),
    provider("cordon", &[format(&[OWN_TOKEN_PREFIX], Hex, 64)]),
    provider("crates-io", &[
        format(&["cio_tp_"], Alphanumeric, 32),
        format(&["cio"], Alphanumeric, 32).shaped(Shape::Alone),
    ]),
    provider("databricks", &[format(&["dapi"], Hex, 32)]),
    provider("digitalocean", &[format(&["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 64)]),
    provider("discord", &[
        format(&["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"], Base64, 70),
    ]),
    provider("docker", &[format(&["dckr_pat_", "dckr_oat_"], UrlSafe, 24)]),
    provider("doppler", &[
        format(&["dp.ct.", "dp.pt.", "dp.st.", "dp.sa.", "dp.said.", "dp.scim.", "dp.audit."], Dotted, 40),
    ]),
    provider("fly", &[
        format(&["fo1_"], UrlSafe, 43),
        format(&["fm1a_", "fm1r_", "fm2_"], Base64, 100),
    ]),
    provider("github", &[
        format(&["ghp_", "gho_", "ghu_", "ghr_"], Alphanumeric, 30),
        format(&["ghs_"], Dotted, 30),
        format(&["github_pat_"], UrlSafe, 40),
    ]),
    provider("gitlab", &[
        format(&[
            "glpat-", "gloas-", "gldt-", "glrt-", "glrtr-", "glcbt-", "glptt-", "glft-", "glimt-",
            "glagent-", "glsoat-", "glffct-", "glwt-",
        ], Dotted, 20),
    ]),
    provider("google", &[
        format(&["AIza"], UrlSafe, 35),
        format(&["GOCSPX-"], UrlSafe, 24),
        format(&["ya29.", "AQ.Ab"], Dotted, 30),
        format(&["1//0"], UrlSafe, 40),
    ]),
    provider("grafana", &[
        format(&["glsa_"], UrlSafe, 32),
        format(&["glc_eyJ"], Base64, 30),
    ]),
    provider("groq", &[format(&["gsk_"], Alphanumeric, 40)]),
    provider("heroku", &[format(&["HRKU-"], UrlSafe, 36)]),
    provider("huggingface", &[format(&["hf_", "api_org_"], Alphanumeric, 30)]),
    provider("linear", &[format(&["lin_api_", "lin_oauth_"], Alphanumeric, 32)]),
    provider("notion", &[format(&["ntn_"], Alphanumeric, 40)]),
    provider("npm", &[format(&["npm_"], Alphanumeric, 30)]),
    provider("onepassword", &[
        format(&["ops_eyJ"], Base64, 100),
        format(&["A3-"], Grouped, 29).shaped(Shape::WithId { length: 6, joint: b'-' }),
    ]),
    provider("openrouter", &[format(&["sk-or-"], UrlSafe, 40)]),
    provider("openai", &[
        format(&["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-None-"], UrlSafe, 30),
        format(&["sk-"], Alphanumeric, 32),
    ]),
    provider("perplexity", &[format(&["pplx-"], Alphanumeric, 40)]),
    provider("pinecone", &[format(&["pcsk_"], UrlSafe, 50)]),
    provider("planetscale", &[format(&["pscale_tkn_", "pscale_oauth_", "pscale_pw_"], Dotted, 32)]),
    provider("postman", &[format(&["PMAK-"], UrlSafe, 59)]),
    provider("pulumi", &[format(&["pul-"], Hex, 40)]),
    provider("pypi", &[format(&["pypi-"], UrlSafe, 50)]),
    provider("replicate", &[format(&["r8_"], Alphanumeric, 35)]),
    provider("rubygems", &[format(&["rubygems_"], Hex, 48)]),
    provider("sendgrid", &[format(&["SG."], Dotted, 60)]),
    provider("sentry", &[format(&["sntrys_", "sntryu_"], Base64, 50)]),
    provider("shopify", &[format(&["shpat_", "shpca_", "shppa_", "shpss_"], Hex, 32)]),
    provider("slack", &[
        format(&[
            "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxo-", "xoxe-", "xoxe.xoxb-",
            "xoxe.xoxp-", "xapp-", "xwfp-",
        ], UrlSafe, 20),
        format(&[
            "hooks.slack.com/services/", "hooks.slack.com/triggers/", "hooks.slack.com/workflows/",
        ], Path, 36),
    ]),
    provider("square", &[
        format(&["sq0atp-", "sq0csp-"], UrlSafe, 22),
        format(&["EAAA"], UrlSafe, 60).shaped(Shape::Alone),
    ]),
    provider("stripe", &[
        format(&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "sk_org_"], Alphanumeric, 20),
        format(&["whsec_"], Base64, 24),
    ]),
    provider("supabase", &[
        format(&["sbp_"], Hex, 40),
        format(&["sb_secret_"], UrlSafe, 22),
    ]),
    provider("telegram", &[
        format(&["AA"], UrlSafe, 32).shaped(Shape::Led { alphabet: Digits, least: 8, most: 12, joint: ":" }),
    ]),
    provider("terraform", &[
        format(&["atlasv1."], UrlSafe, 60)
            .shaped(Shape::Led { alphabet: Alphanumeric, least: 14, most: 14, joint: "." }),
    ]),
    provider("twilio", &[format(&["SK"], Hex, 32).shaped(Shape::Alone)]),
    provider("vault", &[format(&["hvs.", "hvb.", "hvr."], UrlSafe, 24)]),
    provider("vercel", &[format(&["vcp_", "vci_", "vca_", "vcr_", "vck_"], Alphanumeric, 40)]),
    provider("xai", &[format(&["xai-"], Alphanumeric, 60)]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Alphanumeric,
    Base64,
    Capitals,
    Digits,
    Dotted,
    /// Capitals and digits, in groups that dashes join.
    Grouped,
    Hex,
    Path,
    /// What a URL may hold without an escape.
    Unreserved,
    UrlSafe,
}

impl Alphabet {
    pub fn holds(self, byte: u8) -> bool {
        let marks: &[u8] = match self {
            Capitals => return byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Digits => return byte.is_ascii_digit(),
            Grouped => return Capitals.holds(byte) || byte == b'-',
            Hex => return byte.is_ascii_hexdigit(),
            Alphanumeric => b"",
            Base64 => b"+/=_-",
            Dotted => b"._-",
            Path => b"/",
            Unreserved => b"._~-",
            UrlSafe => b"_-",
        };
        byte.is_ascii_alphanumeric() || marks.contains(&byte)
    }
}

impl Format {
    const fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }
}

const fn provider(kind: &'static str, formats: &'static [Format]) -> Provider {
    Provider { kind, formats }
}

const fn format(
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    body_length: usize,
) -> Format {
    Format { prefixes, alphabet, body_length, shape: Shape::Open }
}
