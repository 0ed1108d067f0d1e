//! As much of CSS as it takes to tell that an element is hidden.

use scraper::selector::{Parser, Simple};
use selectors::parser::{ParseRelative, SelectorList};

pub type Selector = selectors::parser::Selector<Simple>;

/// A rule under more at-rules than this is passed over.
const MOST_NESTING: usize = 3;
const PIXELS_PER_EM: f64 = 16.0;
/// At these values and below them, text cannot be seen. The sizes are in pixels.
const FAINT_OPACITY: f64 = 0.05;
const TINY_FONT: f64 = 2.0;
const TINY_BOX: f64 = 1.0;
const OFF_SCREEN: f64 = -999.0;

/// The selectors of a style sheet's rules that hide what they match. A rule under a condition, such
/// as a narrow window or print, hides nothing.
pub fn hiding_selectors(sheet: &str) -> Vec<Selector> {
    let sheet = without_comments(sheet);
    let mut selectors = vec![];
    // What stands before the `{` of each block that is open.
    let mut preludes: Vec<&str> = vec![];
    let mut start = 0;
    for (at, brace) in sheet.match_indices(['{', '}']) {
        let text = &sheet[start..at];
        start = at + 1;
        if brace == "{" {
            preludes.push(text.rsplit(';').next().unwrap_or_default().trim());
            continue;
        }
        let Some(list) = preludes.pop() else { continue };
        let applies =
            preludes.len() <= MOST_NESTING && preludes.iter().all(|outer| always_applies(outer));
        if !applies || !hides(text) {
            continue;
        }
        match parsed(list) {
            Some(all) => selectors.extend(all),
            // A browser may know a selector that this parser does not.
            None => selectors.extend(list.split(',').filter_map(parsed).flatten()),
        }
    }
    selectors
}

fn parsed(list: &str) -> Option<Vec<Selector>> {
    let mut text = cssparser::Parser::new(list);
    let list = SelectorList::parse(&Parser, &mut text, ParseRelative::No).ok()?;
    Some(list.slice().to_vec())
}

/// Whether a list of declarations keeps text from being seen.
pub fn hides(declarations: &str) -> bool {
    let text = without_comments(declarations)
        .to_ascii_lowercase()
        .replace("!important", "")
        .replace(char::is_whitespace, "");
    let pairs = text.split(';').filter_map(|pair| pair.split_once(':')).collect();
    let style = Style { text: &text, pairs };
    style.is_not_drawn()
        || style.is_tiny()
        || style.is_off_screen()
        || style.is_clipped_away()
        || style.is_transparent()
        || style.matches_background()
}

/// A list of declarations, in lower case and without spaces.
struct Style<'a> {
    text: &'a str,
    /// Each property with its value.
    pairs: Vec<(&'a str, &'a str)>,
}

impl Style<'_> {
    fn is_not_drawn(&self) -> bool {
        self.value("display") == "none"
            || matches!(self.value("visibility"), "hidden" | "collapse")
            || self.value("content-visibility") == "hidden"
    }

    fn is_tiny(&self) -> bool {
        self.size("font-size") <= TINY_FONT
            || self.size("font") == 0.0
            || self.value("transform").contains("scale(0)")
    }

    fn is_off_screen(&self) -> bool {
        let offsets = ["left", "top", "right", "text-indent", "margin-left", "margin-top"];
        offsets.iter().any(|name| self.size(name) <= OFF_SCREEN)
    }

    fn is_clipped_away(&self) -> bool {
        let overflows = ["overflow", "overflow-y", "overflow-x"];
        let sides = ["width", "height", "max-width", "max-height"];
        let clips = overflows.iter().any(|name| matches!(self.value(name), "hidden" | "clip"));
        let clip = self.value("clip").replace("0px", "0");
        clips && sides.iter().any(|name| self.size(name) <= TINY_BOX)
            || matches!(clip.as_str(), "rect(0,0,0,0)" | "rect(0000)" | "rect(1px,1px,1px,1px)")
            || matches!(self.value("clip-path"), "inset(50%)" | "inset(100%)" | "circle(0)")
    }

    fn is_transparent(&self) -> bool {
        let color = self.value("color");
        let is_clear = color == "transparent" || share(alpha_of(color)) <= FAINT_OPACITY;
        // Clear letters can be filled with their background.
        share(self.value("opacity")) <= FAINT_OPACITY
            || is_clear && !self.text.contains("background-clip:text")
    }

    fn matches_background(&self) -> bool {
        let color = self.value("color");
        let backgrounds = ["background", "background-color"];
        !matches!(color, "" | "inherit")
            && backgrounds.iter().any(|name| same_color(self.value(name), color))
    }

    /// The last value that the property is given, which is empty if there is none.
    fn value(&self, name: &str) -> &str {
        self.pairs.iter().rfind(|(known, _)| *known == name).map_or("", |(_, value)| *value)
    }

    /// In pixels, roughly. What is not a number is NaN, for which no comparison holds.
    fn size(&self, name: &str) -> f64 {
        let value = self.value(name);
        let unit_start = value.find(|c: char| c.is_ascii_alphabetic() || c == '%' || c == '/');
        let (number, unit) = value.split_at(unit_start.unwrap_or(value.len()));
        let scale = match unit {
            "em" | "rem" | "vw" | "vh" => PIXELS_PER_EM,
            "%" => PIXELS_PER_EM / 100.0,
            _ => 1.0,
        };
        number.parse::<f64>().map_or(f64::NAN, |number| number * scale)
    }
}

/// The opacity in a colour such as `rgba(0,0,0,.5)` or `hsl(0 0% 0%/50%)`. Empty if it has none.
fn alpha_of(color: &str) -> &str {
    let arguments = color.trim_end_matches(')');
    let after_slash = arguments.split_once('/').map(|(_, alpha)| alpha);
    after_slash.or(arguments.split(',').nth(3)).unwrap_or_default()
}

/// A number, or a percentage as a part of 1. Anything else is NaN, for which no comparison holds.
fn share(value: &str) -> f64 {
    let whole = if value.ends_with('%') { 100.0 } else { 1.0 };
    value.trim_end_matches('%').parse().map_or(f64::NAN, |number: f64| number / whole)
}

fn always_applies(prelude: &str) -> bool {
    let prelude = prelude.to_ascii_lowercase();
    matches!(
        prelude.split_whitespace().collect::<Vec<_>>()[..],
        ["@media", "screen" | "all"] | ["@media", "only", "screen"] | ["@layer" | "@supports", ..]
    )
}

fn same_color(a: &str, b: &str) -> bool {
    let plain = |color| match color {
        "white" | "#ffffff" | "rgb(255,255,255)" => "#fff",
        "black" | "#000000" | "rgb(0,0,0)" => "#000",
        other => other,
    };
    plain(a) == plain(b)
}

fn without_comments(css: &str) -> String {
    let mut parts = css.split("/*");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        if let Some((_comment, after)) = part.split_once("*/") {
            kept.push_str(after);
        }
    }
    kept
}
