//! Joints between bodies, and the groups that say which bodies meet.

use super::{Action, Args};
use crate::Symbol;
use crate::sdl::Node;

/// The motion that a coupling leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CouplingSort {
    /// Turning about its axis.
    Hinge,
    /// Turning in any way about its point.
    Ball,
    /// Sliding along its axis.
    Slider,
    /// None.
    Weld,
}

/// A joint between two bodies, or between a body and the world. Start from [`CouplingDef::new`], and set what differs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CouplingDef {
    /// The motion that it leaves free.
    pub sort: CouplingSort,
    /// Its point, in the frame of the entity that has it.
    pub position: [f32; 3],
    /// The axis of a hinge or a slider, in that frame. By default it points up.
    pub axis: [f32; 3],
    /// How far that entity can get from where it is now: degrees about a hinge's axis, or metres along a slider's.
    pub limits: Option<[f32; 2]>,
    /// The force at which it snaps, in newtons. With none it never does.
    pub strength: Option<f32>,
}

/// What the action `couple` ties an entity to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partner {
    World,
    Effector,
    Named(Symbol),
}

/// Two entities collide only if each meets a group that the other is in. Bit 0 is group 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionGroups {
    /// The groups that it is in. By default that is group 1.
    pub memberships: u32,
    /// The groups that it meets. By default that is all.
    pub meets: u32,
}

impl CouplingDef {
    /// One of that sort at that point, which has no limits and never snaps.
    pub fn new(sort: CouplingSort, position: [f32; 3]) -> Self {
        Self { sort, position, axis: [0.0, 0.0, 1.0], limits: None, strength: None }
    }

    /// Why it can't be made, if it can't.
    pub fn flaw(&self) -> Option<&'static str> {
        let most = if self.sort == CouplingSort::Hinge { 180.0 } else { 1e5 };
        let is_within = |figures: &[f32], most: f32| figures.iter().all(|figure| figure.abs() <= most);
        if !is_within(&self.position, 1e5) {
            Some("needs a position within 100,000")
        } else if !is_within(&self.axis, 1e5) || is_within(&self.axis, 1e-6) {
            Some("needs an axis that has a direction")
        } else if self.limits.is_some() && matches!(self.sort, CouplingSort::Ball | CouplingSort::Weld) {
            Some("takes limits only on a hinge or a slider")
        } else if self.limits.is_some_and(|[low, high]| !(low <= 0.0 && high >= 0.0 && is_within(&[low, high], most))) {
            Some("needs limits that have 0 between them, and on a hinge stay within 180°")
        } else if self.strength.is_some_and(|strength| strength.is_nan() || strength <= 0.0) {
            Some("needs a strength above 0")
        } else {
            None
        }
    }
}

impl Default for CollisionGroups {
    fn default() -> Self {
        Self { memberships: 1, meets: u32::MAX }
    }
}

impl CollisionGroups {
    /// Whether entities with these groups and with `other` collide.
    pub fn collide_with(self, other: Self) -> bool {
        self.meets & other.memberships != 0 && other.meets & self.memberships != 0
    }
}

pub(super) fn couple(args: &mut Args) -> Action {
    use CouplingSort::{Ball, Hinge, Slider, Weld};
    let sort = args.choice(&[("hinge", Hinge), ("ball", Ball), ("slider", Slider), ("weld", Weld)]).unwrap_or(Weld);
    let mut definition = CouplingDef::new(sort, args.vector_after("position").unwrap_or_default());
    definition.axis = args.vector_after("axis").unwrap_or(definition.axis);
    definition.limits = args.vector_after("limits");
    definition.strength = args.number_after("strength");
    definition.flaw().into_iter().for_each(|flaw| args.require(false, flaw));
    let partner = match args.string_after("to") {
        Some(name) => Partner::Named(name),
        None if args.has("to") => Partner::Effector,
        None => Partner::World,
    };
    Action::Couple { name: args.string(), partner, definition: Box::new(definition) }
}

pub(super) fn collision_groups(args: &mut Args) -> Action {
    let mut bits_after = |keyword| {
        let numbers: Vec<_> = args.after(keyword)?.nodes().map_while(Node::number).collect();
        let is_group = |number: &f32| (1.0..=32.0).contains(number) && number.fract() == 0.0;
        args.require(numbers.iter().all(is_group), "takes whole numbers from 1 to 32");
        Some(numbers.into_iter().filter(is_group).fold(0, |bits, number| bits | 1 << (number as u32 - 1)))
    };
    let memberships = bits_after("in").unwrap_or(CollisionGroups::default().memberships);
    Action::CollisionGroups(CollisionGroups { memberships, meets: !bits_after("ignore").unwrap_or(0) })
}
