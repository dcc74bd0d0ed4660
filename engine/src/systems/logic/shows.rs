//! Sounds, lights and the like. The host shows them, and the world says when.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Spread;

use crate::model::Show;

/// What follows when a show has been switched.
#[derive(Clone, Copy)]
pub enum ShowSequel {
    /// The show's entity is deleted.
    Delete,
    /// The show starts again after so many seconds.
    Replay(Spread),
    /// The show goes off after so many seconds.
    Finish(f32),
}

/// What follows when a show has been switched on, or off.
pub fn sequel_of(show: &Show, is_on: bool) -> Option<ShowSequel> {
    if is_on {
        show.pause.map(ShowSequel::Replay).or(show.length.map(ShowSequel::Finish))
    } else {
        show.ends_its_entity.then_some(ShowSequel::Delete)
    }
}

/// The name of what a show plays at that hour of the day. It may be empty.
pub fn name_at_hour(show: &Show, hour: f32) -> Symbol {
    let Some(([from, to], other_name)) = show.hours else { return show.name };
    let hour = hour.rem_euclid(24.0);
    let is_within = if from <= to { (from..to).contains(&hour) } else { !(to..from).contains(&hour) };
    if is_within { show.name } else { other_name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hours_of_a_show_may_span_midnight() {
        let [owl, lark] = ["owl", "lark"].map(Symbol::new);
        let show = Show { name: owl, hours: Some(([22.0, 5.0], lark)), ..Show::default() };
        let names = [21.9, 22.0, 4.9, 5.0, 47.0].map(|hour| name_at_hour(&show, hour));
        assert_eq!(names, [lark, owl, owl, lark, owl]);
    }
}
