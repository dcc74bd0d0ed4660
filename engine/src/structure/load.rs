//! The stress in each bond, by the method of sections.
//!
//! Blocks are ranked by the number of bonds between them and an anchor. Cut the structure between two
//! ranks, and what lies beyond falls into rigid parts. The bonds that hold one such part are its
//! *section*, and share its weight and its moment as a group of welds would. Joining the parts from
//! the outermost rank inward gives every section in one pass.

use std::collections::BTreeMap;
use std::ops::{AddAssign, SubAssign};

use nalgebra::{Matrix3, Vector3};
use serde::{Deserialize, Serialize};

use super::frame::{Block, Bond};
use super::support::{Ranks, Support};
use crate::geometry::Vector;

type Wide = Vector3<f64>;

/// A bond takes so many times its strength in compression.
pub(super) const CRUSHING_RATIO: f64 = 10.0;
/// A section that has less of its area left has to be worked out anew. One that sags has to sooner,
/// since its depth and its span may have changed.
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
    /// The stress that sagging adds, for each pascal of the mean traction.
    sag: f64,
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

/// A bond that holds a block of some part, or with `None` that block's footing.
struct Hold {
    part: u32,
    block: u32,
    bond: Option<u32>,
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
        burden.forces.iter().for_each(|force| parts.weights[force.block as usize] += Weight::of_force(force));
        let layers: Vec<_> = order.chunk_by(|&a, &b| loads.ranks[a as usize] == loads.ranks[b as usize]).collect();
        let (mut holding, mut faces) = (Vec::new(), Vec::new());
        for (rank, layer) in layers.into_iter().enumerate().rev() {
            holding.clear();
            for &block in layer {
                for link in support.links(block) {
                    if loads.ranks[link.other as usize] < rank as u32 {
                        holding.push(Hold { part: block, block, bond: Some(link.bond) });
                    } else {
                        parts.join(block, link.other);
                    }
                }
                holding.extend((rank == 0).then_some(Hold { part: block, block, bond: None }));
            }
            holding.iter_mut().for_each(|hold| hold.part = parts.root(hold.block));
            holding.sort_by_key(|hold| hold.part);
            for own in holding.chunk_by(|a, b| a.part == b.part) {
                let face = |&Hold { block, bond, .. }: &Hold| match bond {
                    Some(index) => Some((bond, support.frame.bonds[index as usize].toward(block))),
                    None => Some((None, (burden.footing)(block)?)),
                };
                faces.clear();
                faces.extend(own.iter().map_while(face));
                if faces.len() == own.len() {
                    own.iter().for_each(|hold| loads.section_of[hold.block as usize] = loads.sections.len() as u32);
                    loads.add_section(parts.weights[own[0].part as usize], &faces, strength, &mut overloads);
                }
            }
        }
        (loads, overloads)
    }

    /// Each of `bonds` points toward the part that it holds.
    fn add_section(
        &mut self,
        weight: Weight,
        bonds: &[(Option<u32>, Bond)],
        strength: f64,
        overloads: &mut Vec<Overload>,
    ) {
        let footing = bonds.last().and_then(|(index, bond)| index.map(|_| bond.ends[0]));
        let mut section = Section { weight, footing, ..Section::default() };
        bonds.iter().for_each(|(_, bond)| section.joint += Joint::of(bond));
        let depth = self.hung_depth(bonds.iter().map(|(_, bond)| bond));
        let (traction, mut squared_radius) = (section.traction(&self.acceleration), 0.0_f64);
        let mean = traction.mean.norm();
        for &(index, ref bond) in bonds {
            let (arm, [u, v]) = (wide(bond.centre) - traction.centre, bond.spans.map(wide));
            // A rigid part wouldn't sag between its supports. A beam that is built in at both ends does, by so much.
            let sag = depth.map_or(0.0, |depth| 2.0 * arm.dot(&wide(bond.normal)).abs() / depth);
            let [parting, crushing] = traction.stresses(bond, sag * mean);
            let stress = parting.max(crushing);
            (section.stress, section.sag) = (section.stress.max(stress), section.sag.max(sag));
            let outward = u * arm.dot(&u).signum() + v * arm.dot(&v).signum();
            squared_radius = squared_radius.max((arm + outward).norm_squared());
            if stress > strength {
                let (section, is_crushing) = (self.sections.len() as u32, crushing > parting);
                overloads.push(Overload {
                    bond: index,
                    ends: bond.ends,
                    area: bond.area,
                    section,
                    stress,
                    is_crushing,
                });
            }
        }
        let least_area = LEAST_AREAS[usize::from(depth.is_some())] * section.joint.area;
        self.sections.push(Section { solved: traction, least_area, radius: squared_radius.sqrt(), ..section });
    }

    /// How deep some bonds are from top to bottom, if a part hangs between them and stands on none.
    fn hung_depth<'b>(&self, bonds: impl Iterator<Item = &'b Bond>) -> Option<f64> {
        let (down, [mut low, mut high]) = (self.acceleration.try_normalize(0.0)?, [f64::MAX, f64::MIN]);
        for bond in bonds {
            let [slope, middle, u, v] =
                [bond.normal, bond.centre, bond.spans[0], bond.spans[1]].map(|own| wide(own).dot(&down));
            if slope.abs() >= 0.5 {
                return None;
            }
            [low, high] = [low.min(middle - u.abs() - v.abs()), high.max(middle + u.abs() + v.abs())];
        }
        Some(high - low)
    }

    /// Whether all is sure to hold with that burden's forces too. That takes only the sections under them.
    pub fn surely_bear(&self, burden: &Burden, strength: f64) -> bool {
        if self.acceleration != wide(burden.acceleration) {
            return false;
        }
        let held = |force: &Force| (self.section_of[force.block as usize], Weight::of_force(force));
        let mut added = BTreeMap::<u32, Weight>::new();
        burden.forces.iter().map(held).for_each(|(section, weight)| *added.entry(section).or_default() += weight);
        // A section comes before the one that it rests on.
        while let Some((index, weight)) = added.pop_first()
            && let Some(mut section) = self.sections.get(index as usize).cloned()
        {
            section.weight += weight;
            if !section.surely_holds(&self.acceleration, strength) {
                return false;
            }
            *added.entry(self.section_under(&section)).or_default() += weight;
        }
        true
    }

    fn section_under(&self, section: &Section) -> u32 {
        section.footing.map_or(NO_SECTION, |footing| self.section_of[footing as usize])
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
            next = self.section_under(&self.sections[next as usize]);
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
        let rise = (now.at(was.centre) - was.mean).norm()
            + (now.twist - was.twist).norm() * self.radius
            + (now.mean.norm() - was.mean.norm()).max(0.0) * self.sag;
        self.joint.area >= self.least_area && self.stress + rise <= strength
    }
}

impl Traction {
    fn at(&self, point: Wide) -> Wide {
        self.mean + self.twist.cross(&(point - self.centre))
    }

    /// The worst that pulls or shears a bond apart, and the worst that crushes it, both to be set against its strength.
    fn stresses(&self, bond: &Bond, sag: f64) -> [f64; 2] {
        let ([u, v], normal) = (bond.spans.map(|span| self.twist.cross(&wide(span))), wide(bond.normal));
        let forces = [self.at(wide(bond.centre)), u, v];
        let [pull, u_pull, v_pull] = forces.map(|force| force.dot(&normal));
        let [shear, u, v] = forces.map(|force| force - normal * force.dot(&normal));
        let shears = [u + v, u - v].map(|way| (shear + way * shear.dot(&way).signum()).norm_squared());
        let bending = u_pull.abs() + v_pull.abs();
        [(pull + bending + sag).max(shears[0].max(shears[1]).sqrt()), (bending - pull).max(0.0) / CRUSHING_RATIO]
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

    fn of_force(&Force { force, point, .. }: &Force) -> Self {
        Self { force: wide(force), torque: wide(point).cross(&wide(force)), ..Self::default() }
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
