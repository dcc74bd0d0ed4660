//! Cutting a kind's volumes into blocks, as its `{fracture}` asks.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, Diagnostics};

use crate::dice::Dice;
use crate::geometry::{Convex, Form, Vector};
use crate::model::{Fracture, Isometry, Kind, MAX_BLOCKS, Shape, Vec3, Volume};
use crate::physics::mass;
use crate::structure::{convex_cells, mesh_of_piece, shards};

/// Cutting up a concave mesh takes the square of its size at worst.
const MAX_CONCAVE_TRIANGLES: usize = 10_000;

/// A volume with its convex cells, or why it has none.
type Prepared = (Volume, Result<Vec<Convex>, String>);

/// The kind's own count is shared out by size among the volumes that have none of their own.
pub fn fracture(kind: &mut Kind, faults: &mut Diagnostics) {
    if kind.fracture.is_none() && kind.volumes.iter().all(|volume| volume.traits.fracture.is_none()) {
        return;
    }
    let plan_of =
        |volume: &Volume| volume.traits.fracture.or(kind.fracture.filter(|_| !volume.traits.flags.is_empty()));
    let prepare = |volume: Volume| {
        let cells = if plan_of(&volume).is_some() { cells_of(&volume) } else { Ok(Vec::new()) };
        (volume, cells)
    };
    let prepared: Vec<Prepared> = std::mem::take(&mut kind.volumes).into_iter().map(prepare).collect();
    let bulk = |(_, cells): &Prepared| cells.iter().flatten().map(|cell| cell.bulk().0).sum::<f32>();
    let shared_bulk: f32 = prepared.iter().filter(|(volume, _)| volume.traits.fracture.is_none()).map(bulk).sum();
    let mut volumes = Vec::new();
    for one in prepared {
        let share = if one.0.traits.fracture.is_some() { 1.0 } else { bulk(&one) / shared_bulk };
        let (volume, cells) = one;
        let refuse =
            |why| Diagnostic::error("bad-volume", format!("the volume \"{}\" can't be fractured: {why}", volume.name));
        let cells = faults.accept(cells.map_err(|why| refuse(why).at(kind.place.clone()))).unwrap_or_default();
        let Fracture { count, seed } = plan_of(&volume).unwrap_or_default();
        let count = (count as f32 * share).round() as usize;
        if count.max(cells.len()) <= 1 || cells.is_empty() {
            volumes.push(volume);
        } else if volumes.len() + count.max(cells.len()) > MAX_BLOCKS {
            faults.push(refuse(format!("a kind can have {MAX_BLOCKS} blocks at most")).at(kind.place.clone()));
            break;
        } else {
            let mut dice = Dice::new(seed, volume.name.folded());
            volumes.extend(blocks(&volume, shards(cells, count, None, &mut dice)));
        }
    }
    kind.volumes = volumes;
}

fn cells_of(volume: &Volume) -> Result<Vec<Convex>, String> {
    let form = Form::new(&volume.shape);
    match &volume.shape {
        Shape::Mesh(mesh) if !form.is_convex() => {
            if let Some(flaw) = mesh.flaw() {
                return Err(flaw);
            }
            if mesh.triangles().len() > MAX_CONCAVE_TRIANGLES {
                return Err(format!("it has more than {MAX_CONCAVE_TRIANGLES} triangles"));
            }
            convex_cells(mesh, MAX_BLOCKS).ok_or_else(|| format!("it would take more than {MAX_BLOCKS} blocks"))
        }
        _ => {
            let bulk = mass::bulk(&form, &Isometry::identity(), 1.0).mass();
            Ok(vec![Convex::of(&form).ok_or("it is flat")?.with_bulk(bulk)])
        }
    }
}

fn blocks(whole: &Volume, cells: Vec<Convex>) -> impl Iterator<Item = Volume> {
    let form = Form::new(&whole.shape);
    let meshes = cells.into_iter().filter_map(move |cell| mesh_of_piece(cell, &whole.shape, &form));
    meshes.zip(1..).map(|((mesh, centre), number): ((_, Vector), u32)| {
        let name = Symbol::new(&format!("{}_{number}", whole.name));
        let pose = whole.pose * Isometry::from(Vec3::from(centre));
        let mut block = Volume { name, shape: Shape::Mesh(Arc::new(mesh)), pose, ..whole.clone() };
        block.traits.tags.insert(name);
        block
    })
}
