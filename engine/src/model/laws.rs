//! What the dialects do differently, as data.

use brisance_rules::Table;
use brisance_rules::vocabulary::Dialect;

#[derive(Clone, Debug)]
pub struct Laws {
    /// In m/s.
    pub front_speed: f32,
    pub blasts_components: bool,
    pub armor: ArmorLaw,
    /// A blast's energy times this is set against millimetres of armour.
    pub blast_to_armor: f32,
    /// The loss of health by a blast's energy; without a table, 200 for each kilogram.
    pub blast_harm: Option<Table>,
    /// The same, for a soldier under a player's control.
    pub blast_harm_to_players: Table,
    pub blasts_tear_the_living: bool,
    /// Crouching, lying and cover make a blast count as further off.
    pub posture_shelters: bool,
    /// Brinell hardness by thickness. With it, flawed plates count for less, and a round's further
    /// overmatch tables apply.
    pub hardness: Option<Table>,
    pub destruction: Destruction,
    pub repairs_destroyed: bool,
    /// `bullet_hit` has the side's number as its value.
    pub numbers_sides: bool,
    /// `bone` asks about the event's bone rather than the skeleton.
    pub asks_event_bone: bool,
    pub gravity_is_a_multiple: bool,
    /// `"pierce_effect"` and its like come with their events.
    pub raises_effect_events: bool,
    /// `"move_on"` and its like come with `move on`.
    pub raises_quoted_moves: bool,
    pub heat_fades: bool,
    /// A round has its weapon's tags beside its own. If not, only its blast has them.
    pub joins_weapon_tags: bool,
    /// A round skips a face of the component whose face it met last.
    pub meets_component_once: bool,
    pub has_falloff: bool,
}

/// What armour does to a blast, and attacks to armour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmorLaw {
    /// Each volume takes its `blast_absorption`, and nothing wears.
    Absorbs,
    /// A volume stops a blast unless it breaks. Rounds and blasts wear it until it does.
    Wears,
    /// A volume takes up to its threshold, and rules count hit points.
    Yields,
}

/// What a component raises on being destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destruction {
    /// `break`, only if it worked until now.
    Silent,
    BreaksAgain,
    Destroys,
}

impl Laws {
    /// Whether rules take hit points from components, where armour would otherwise wear.
    pub fn has_hit_points(&self) -> bool {
        self.armor == ArmorLaw::Yields
    }

    pub fn of(dialect: Dialect) -> Self {
        let table = |points: &[[f32; 2]]| Table::new(points.iter().copied()).expect("it has points");
        let shares = [
            [0.0, 0.0],
            [0.2, 0.08],
            [0.5, 0.15],
            [1.0, 0.2],
            [2.0, 0.25],
            [3.0, 0.3],
            [10.0, 0.5],
            [100.0, 0.7],
            [1e4, 0.9],
        ];
        let blast_harm = Self::blast_harm(&table(&shares));
        let classic = Self {
            front_speed: 340.0,
            blasts_components: false,
            armor: ArmorLaw::Absorbs,
            blast_to_armor: 5.0,
            blast_harm: None,
            blast_harm_to_players: blast_harm.clone(),
            blasts_tear_the_living: true,
            posture_shelters: false,
            hardness: None,
            destruction: Destruction::Silent,
            repairs_destroyed: false,
            numbers_sides: false,
            asks_event_bone: true,
            gravity_is_a_multiple: false,
            raises_effect_events: false,
            raises_quoted_moves: true,
            heat_fades: false,
            joins_weapon_tags: true,
            meets_component_once: false,
            has_falloff: false,
        };
        let as2 = Self {
            front_speed: 15.0,
            blasts_components: true,
            armor: ArmorLaw::Wears,
            posture_shelters: true,
            destruction: Destruction::BreaksAgain,
            repairs_destroyed: true,
            numbers_sides: true,
            asks_event_bone: false,
            raises_quoted_moves: false,
            joins_weapon_tags: false,
            ..classic.clone()
        };
        match dialect {
            Dialect::As2 => as2,
            Dialect::Goh => Self {
                armor: ArmorLaw::Yields,
                blast_harm: Some(blast_harm),
                blasts_tear_the_living: false,
                hardness: Some(table(&[
                    [40.0, 450.0],
                    [40.01, 360.0],
                    [60.0, 360.0],
                    [60.01, 340.0],
                    [80.0, 340.0],
                    [80.01, 300.0],
                ])),
                destruction: Destruction::Destroys,
                numbers_sides: false,
                gravity_is_a_multiple: true,
                raises_effect_events: true,
                heat_fades: true,
                meets_component_once: true,
                has_falloff: true,
                ..as2
            },
            _ => classic,
        }
    }

    /// From a game's `blast_to_health_scale`: 125 times the share, times the stock difficulty's 5.
    pub fn blast_harm(shares: &Table) -> Table {
        shares.scaled(1.0, 625.0)
    }
}
