//! Numbers as people read them.

use brisance::study::interval::Estimate;

use crate::output::trimmed;

/// A chance as a percentage, or any other figure with four digits that count. What is rare never reads as 0.
pub fn figure(value: f64, is_chance: bool) -> String {
    if is_chance {
        let percent = 100.0 * value;
        let decimals = decimals_to_show(percent.abs().min(100.0 - percent.abs()), 1).max(1);
        return format!("{percent:.decimals$}%");
    }
    trimmed(value, decimals_to_show(value.abs().max(0.1), 4).max(decimals_to_show(value.abs(), 3)))
}

/// How many decimals it takes to show so many digits of `size`.
fn decimals_to_show(size: f64, digits: i32) -> usize {
    if size < 1e-9 { 0 } else { (digits - 1 - size.log10().floor() as i32).max(0) as usize }
}

fn interval(estimate: Estimate, is_chance: bool) -> String {
    format!("{} to {}", figure(estimate.low, is_chance), figure(estimate.high, is_chance))
}

/// A figure and its interval, as two cells.
pub fn two_cells(estimate: Option<Estimate>, is_chance: bool) -> String {
    let cells =
        |estimate: Estimate| format!("{}\t{}", figure(estimate.value, is_chance), interval(estimate, is_chance));
    estimate.map_or("never\t".to_owned(), cells)
}

/// A figure with its interval, and with the share of the trials that had no value.
pub fn one_cell(estimate: Option<Estimate>, never: f64, is_chance: bool) -> String {
    let Some(estimate) = estimate else { return "never".to_owned() };
    let never = if never > 0.0 { format!(", never in {}", figure(never, true)) } else { String::new() };
    format!("{} ({}){never}", figure(estimate.value, is_chance), interval(estimate, is_chance))
}
