//! Finding a scenario's placements by the names of their copies, without going through them all.

use crate::model::{Placement, name_matches};

/// The placements in the order of their names, each with its place in the file.
pub(super) struct Directory<'a>(Vec<(&'static str, usize, &'a Placement)>);

impl<'a> Directory<'a> {
    pub fn new(placements: &'a [Placement]) -> Self {
        let entries = placements.iter().enumerate();
        let mut entries: Vec<_> =
            entries.map(|(index, placement)| (placement.name.folded(), index, placement)).collect();
        entries.sort_unstable_by_key(|&(name, index, _)| (name, index));
        Self(entries)
    }

    /// Those with a copy of that name. With `or_none`, also those that would have one but for `repeat 0`.
    pub fn find(&self, pattern: &str, or_none: bool) -> impl Iterator<Item = &'a Placement> + use<'a> {
        let stem = pattern.split('*').next().unwrap_or_default().to_lowercase();
        let starting = |start: &str| &self.0[self.0.partition_point(|&(name, ..)| name < start)..];
        let longer = starting(&stem)
            .iter()
            .take_while(|(name, ..)| if pattern.contains('*') { name.starts_with(&stem) } else { *name == stem });
        // A copy's name is that of its placement, and a number.
        let owner = stem.rsplit_once('_').map(|(owner, _)| owner);
        let shorter =
            owner.into_iter().flat_map(|owner| starting(owner).iter().take_while(move |(name, ..)| *name == owner));
        let is_wanted = |&&(name, _, placement): &&(&str, usize, &Placement)| match placement.count() {
            0 => or_none && (stem.starts_with(name) || name_matches(pattern, &format!("{name}_1"))),
            _ => has_copy(placement, pattern),
        };
        let mut found: Vec<_> = longer.chain(shorter).filter(is_wanted).collect();
        found.sort_unstable_by_key(|(_, index, _)| index);
        found.into_iter().map(|&(.., placement)| placement).collect::<Vec<_>>().into_iter()
    }
}

fn has_copy(placement: &Placement, pattern: &str) -> bool {
    if placement.repeats.is_empty() || pattern.contains('*') {
        return placement.copies().any(|(name, _)| name_matches(pattern, &name));
    }
    let number = pattern.rsplit_once('_').and_then(|(_, number)| number.parse().ok());
    number.is_some_and(|number| {
        (1..=placement.count()).contains(&number) && name_matches(pattern, &format!("{}_{number}", placement.name))
    })
}
