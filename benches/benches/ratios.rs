//! Prints `name value` for each race, and the times behind it on standard error.
//!
//!     cargo bench -p brisance-benches --bench ratios [-- NAME...]

use std::time::Duration;

const BUDGET: Duration = Duration::from_millis(1200);

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted.starts_with(name));
    for (group, races) in brisance_benches::GROUPS.into_iter().filter(|(group, _)| is_wanted(group)) {
        let mut figures = Vec::<(&str, f64)>::new();
        for mut race in
            races().into_iter().filter(|race| wanted.iter().any(|wanted| wanted == group) || is_wanted(race.name))
        {
            let (ratio, [first, second]) = race.measure(BUDGET);
            let [(a, _), (b, _)] = &race.sides;
            eprintln!(
                "  {} on {}: {ratio:.2} ({a} {:.3} ms, {b} {:.3} ms)",
                race.name,
                race.scene,
                first * 1e3,
                second * 1e3
            );
            match figures.iter_mut().find(|(name, _)| *name == race.name) {
                Some((_, worst)) if *a == "brisance" => *worst = worst.max(ratio),
                Some((_, worst)) => *worst = worst.min(ratio),
                None => figures.push((race.name, ratio)),
            }
        }
        figures.iter().for_each(|(name, ratio)| println!("{name} {ratio:.2}"));
    }
}
