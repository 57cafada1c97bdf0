//! Fields beside a game's numbers. They are ignored, unless they would change the answer.

use anyhow::{Result, bail};

use super::reading::quote;

/// Fails for a field of the API's requests that is not at its default. `value` may be in quotes.
pub(super) fn check_ignored(name: &str, value: &str) -> Result<()> {
    let (defaults, advice): (&[&str], _) = match &*name.replace('_', "").to_lowercase() {
        "shape" => (&["SHAPE_ROW", "row", "1"], "give --circle"),
        "playerone" | "playertwo" => (&["STRATEGY_BEST", "best", "1"], "give --greedy"),
        "played" => (&[], "give --played"),
        "games" | "decimalnums" | "rawnums" => (&[], "put the numbers in nums"),
        "resumeafterply" | "skiprows" => (&[], "skip those lines of the output"),
        _ => return Ok(()),
    };
    let value = value.trim_matches(|c: char| c.is_whitespace() || "\"'[]".contains(c));
    let is_unset = ["", "0", "null", "None"].contains(&value) || value.ends_with("_UNSPECIFIED");
    if !is_unset && !defaults.iter().any(|it| it.eq_ignore_ascii_case(value)) {
        let name = quote(name);
        bail!("the field {name} would change the answer, but is not read; remove it, and {advice}");
    }
    Ok(())
}
