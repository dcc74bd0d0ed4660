//! The stress in each bond, by the method of sections.
//!
//! Blocks are ranked by the number of bonds between them and an anchor. Cut the structure between two
//! ranks, and what lies beyond falls into rigid parts. The bonds that hold one such part are its
//! *section*, and share its weight and its moment as a group of welds would. Joining the parts from
//! the outermost rank inward gives every section in one pass.

use std::ops::{AddAssign, SubAssign};

use nalgebra::{Matrix3, Vector3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::frame::{Block, Bond};
use super::support::{Ranks, Support};
use crate::geometry::Vector;

type Wide = Vector3<f64>;

/// A bond takes so many times its strength in compression.
pub(super) const CRUSHING_RATIO: f64 = 10.0;
/// A section that has less of its area left has to be worked out anew. One that sags has to sooner,
/// since the bound on the rise of its stress leaves the sag out.
const LEAST_AREAS: [f64; 2] = [0.5, 0.9];
const NO_SECTION: u32 = u32::MAX;

#[derive(Clone, Serialize, Deserialize)]
pub struct Loads {
    acceleration: Wide,
    sections: Vec<Section>,
    /// By block: the section through which it is held.
    section_of: Vec<u32>,
    ranks: Vec<u32>,
}

/// All that weighs on a structure, in its own frame.
pub struct Burden<'a> {
    pub acceleration: Vector,
    pub forces: &'a [Force],
    /// The face by which an anchor holds on to the ground, unless that can't fail.
    pub footing: &'a dyn Fn(u32) -> Option<Bond>,
}

/// So many newtons on a block, at that point.
#[derive(Clone, Copy)]
pub struct Force {
    pub block: u32,
    pub force: Vector,
    pub point: Vector,
}

impl Burden<'_> {
    /// Nothing but its own mass, on anchors that can't fail.
    pub fn of(acceleration: Vector) -> Self {
        Self { acceleration, forces: &[], footing: &|_| None }
    }
}

/// A bond under more stress than it can take.
#[derive(Clone, Copy)]
pub struct Overload {
    /// `None` is an anchor's footing.
    pub bond: Option<u32>,
    /// The block that holds, and the one that is held.
    pub ends: [u32; 2],
    pub area: f32,
    pub section: u32,
    /// In pascals.
    pub stress: f64,
    pub is_crushing: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Section {
    weight: Weight,
    joint: Joint,
    /// A block that it rests on, unless it rests on the ground.
    footing: Option<u32>,
    /// As it was worked out.
    solved: Traction,
    least_area: f64,
    radius: f64,
    stress: f64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Weight {
    mass: f64,
    moment: Wide,
    /// The outside forces on it, and their torque about the origin.
    force: Wide,
    torque: Wide,
}

/// The area of some bonds, with its first and second moments.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Joint {
    area: f64,
    first: Wide,
    second: Matrix3<f64>,
}

/// The force on each square metre of a joint.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Traction {
    centre: Wide,
    mean: Wide,
    twist: Wide,
}

impl Loads {
    /// With the bonds whose stress is above `strength`, in pascals.
    pub(super) fn solve(support: &Support, ranks: Ranks, burden: &Burden, strength: f64) -> (Self, Vec<Overload>) {
        let (blocks, Ranks { of: rank, order }) = (&support.frame.blocks, ranks);
        let section_of = vec![NO_SECTION; blocks.len()];
        let mut loads = Self { acceleration: wide(burden.acceleration), sections: Vec::new(), section_of, ranks: rank };
        let (mut parts, mut overloads) = (Parts::new(blocks), Vec::new());
        for force in burden.forces {
            let weight = &mut parts.weights[force.block as usize];
            weight.force += wide(force.force);
            weight.torque += wide(force.point).cross(&wide(force.force));
        }
        let layers: Vec<_> = order.chunk_by(|&a, &b| loads.ranks[a as usize] == loads.ranks[b as usize]).collect();
        for (rank, layer) in layers.into_iter().enumerate().rev() {
            let mut holding = Vec::new();
            for &block in layer {
                for link in support.links(block) {
                    if loads.ranks[link.other as usize] < rank as u32 {
                        holding.push((block, Some(link.bond)));
                    } else {
                        parts.join(block, link.other);
                    }
                }
                holding.extend((rank == 0).then_some((block, None)));
            }
            let mut holding: Vec<_> =
                holding.into_iter().map(|(block, bond)| (parts.root(block), block, bond)).collect();
            holding.sort_unstable();
            for own in holding.chunk_by(|a, b| a.0 == b.0) {
                let face = |&(_, block, bond): &(u32, u32, Option<u32>)| match bond {
                    Some(index) => Some((bond, support.frame.bonds[index as usize].toward(block))),
                    None => Some((None, (burden.footing)(block)?)),
                };
                let Some(bonds) = own.iter().map(face).collect::<Option<SmallVec<[_; 16]>>>() else { continue };
                own.iter().for_each(|&(_, block, _)| loads.section_of[block as usize] = loads.sections.len() as u32);
                loads.add_section(parts.weights[own[0].0 as usize], bonds.iter().copied(), strength, &mut overloads);
            }
        }
        (loads, overloads)
    }

    /// Each of `bonds` points toward the part that it holds.
    fn add_section(
        &mut self,
        weight: Weight,
        bonds: impl Iterator<Item = (Option<u32>, Bond)> + Clone,
        strength: f64,
        overloads: &mut Vec<Overload>,
    ) {
        let (mut section, down) = (Section { weight, ..Section::default() }, self.acceleration.normalize());
        let (mut heights, mut is_hung) = ([f64::MAX, f64::MIN], true);
        for (index, bond) in bonds.clone() {
            section.joint += Joint::of(&bond);
            section.footing = index.map(|_| bond.ends[0]);
            is_hung &= wide(bond.normal).dot(&down).abs() < 0.5;
            heights = bond
                .corners()
                .map(|corner| wide(corner).dot(&down))
                .iter()
                .fold(heights, |[low, high], &at| [low.min(at), high.max(at)]);
        }
        let traction = section.traction(&self.acceleration);
        for (index, bond) in bonds {
            // A rigid part wouldn't sag between its supports. A beam that is built in at both ends does, by so much.
            let half_span = (wide(bond.centre) - traction.centre).dot(&wide(bond.normal)).abs();
            let sag = if is_hung { 2.0 * traction.mean.norm() * half_span / (heights[1] - heights[0]) } else { 0.0 };
            let [parting, crushing] = traction.stresses(&bond, sag);
            let stress = parting.max(crushing);
            section.stress = section.stress.max(stress);
            section.radius = bond
                .corners()
                .map(|corner| (wide(corner) - traction.centre).norm())
                .into_iter()
                .fold(section.radius, f64::max);
            let overload = Overload {
                bond: index,
                ends: bond.ends,
                area: bond.area,
                section: self.sections.len() as u32,
                stress,
                is_crushing: crushing > parting,
            };
            overloads.extend((stress > strength).then_some(overload));
        }
        let least_area = LEAST_AREAS[usize::from(is_hung)] * section.joint.area;
        self.sections.push(Section { solved: traction, least_area, ..section });
    }

    /// Takes out a block that nothing else depended on. Returns whether all is sure to hold still.
    pub fn bear_loss(&mut self, support: &Support, block: u32, strength: f64) -> bool {
        let (own, weight) = (self.section_of[block as usize], Weight::of(&support.frame.blocks[block as usize]));
        // A lost anchor takes its footing with it.
        let mut holds = own == NO_SECTION || self.ranks[block as usize] > 0;
        for link in support.links(block) {
            let section = match self.ranks[link.other as usize].cmp(&self.ranks[block as usize]) {
                std::cmp::Ordering::Less => own,
                std::cmp::Ordering::Equal => continue,
                std::cmp::Ordering::Greater => self.section_of[link.other as usize],
            };
            let section = &mut self.sections[section as usize];
            section.joint -= Joint::of(&support.frame.bonds[link.bond as usize]);
            holds &= section.surely_holds(&self.acceleration, strength);
        }
        let mut next = own;
        while let Some(section) = self.sections.get_mut(next as usize).filter(|_| holds) {
            section.weight -= weight;
            holds = section.surely_holds(&self.acceleration, strength);
            next = section.footing.map_or(NO_SECTION, |footing| self.section_of[footing as usize]);
        }
        holds
    }
}

impl Section {
    fn traction(&self, acceleration: &Wide) -> Traction {
        let (Joint { area, first, second }, Weight { mass, moment, force, torque }) = (self.joint, self.weight);
        let centre = first / area;
        let spread = second - centre * first.transpose();
        let stiffness = Matrix3::identity() * spread.trace() - spread;
        let twist = stiffness.try_inverse().unwrap_or_default()
            * ((moment - centre * mass).cross(acceleration) + torque - centre.cross(&force));
        Traction { centre, mean: (acceleration * mass + force) / area, twist }
    }

    fn surely_holds(&self, acceleration: &Wide, strength: f64) -> bool {
        let (was, now) = (&self.solved, self.traction(acceleration));
        let rise = (now.at(was.centre) - was.mean).norm() + (now.twist - was.twist).norm() * self.radius;
        self.joint.area >= self.least_area && self.stress + rise <= strength
    }
}

impl Traction {
    fn at(&self, point: Wide) -> Wide {
        self.mean + self.twist.cross(&(point - self.centre))
    }

    /// The worst that pulls or shears a bond apart, and the worst that crushes it, both to be set against its strength.
    fn stresses(&self, bond: &Bond, sag: f64) -> [f64; 2] {
        bond.corners().into_iter().fold([0.0; 2], |[parting, crushing], corner| {
            let (force, normal) = (self.at(wide(corner)), wide(bond.normal));
            let pull = force.dot(&normal);
            [parting.max(pull + sag).max((force - normal * pull).norm()), crushing.max(-pull / CRUSHING_RATIO)]
        })
    }
}

impl Bond {
    pub(super) fn toward(self, block: u32) -> Self {
        if self.ends[1] == block { self } else { Self { ends: [self.ends[1], block], normal: -self.normal, ..self } }
    }
}

impl Weight {
    fn of(block: &Block) -> Self {
        Self { mass: block.mass.into(), moment: wide(block.centre) * f64::from(block.mass), ..Self::default() }
    }
}

impl Joint {
    fn of(bond: &Bond) -> Self {
        let (area, centre, [u, v]) = (f64::from(bond.area), wide(bond.centre), bond.spans.map(wide));
        let own = (u * u.transpose() + v * v.transpose()) / 3.0;
        Self { area, first: centre * area, second: (centre * centre.transpose() + own) * area }
    }
}

macro_rules! add_and_subtract {
    ($type:ty: $($field:ident)+) => {
        impl AddAssign for $type {
            fn add_assign(&mut self, other: Self) {
                $(self.$field += other.$field;)+
            }
        }

        impl SubAssign for $type {
            fn sub_assign(&mut self, other: Self) {
                $(self.$field -= other.$field;)+
            }
        }
    };
}

add_and_subtract!(Weight: mass moment force torque);
add_and_subtract!(Joint: area first second);

/// Blocks joined into parts, each with its weight at its root.
struct Parts {
    parents: Vec<u32>,
    weights: Vec<Weight>,
}

impl Parts {
    fn new(blocks: &[Block]) -> Self {
        Self { parents: (0..blocks.len() as u32).collect(), weights: blocks.iter().map(Weight::of).collect() }
    }

    fn root(&mut self, mut block: u32) -> u32 {
        while self.parents[block as usize] != block {
            let grandparent = self.parents[self.parents[block as usize] as usize];
            (self.parents[block as usize], block) = (grandparent, grandparent);
        }
        block
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.parents[a as usize] = b;
            let weight = self.weights[a as usize];
            self.weights[b as usize] += weight;
        }
    }
}

fn wide(vector: Vector) -> Wide {
    Wide::from(vector.to_array().map(f64::from))
}
