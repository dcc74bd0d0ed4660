//! `{model}`, whose nodes are bones and whose meshes are volumes; and `{fracture}`.

use brisance_rules::Symbol;
use brisance_rules::sdl::Node;
use rustc_hash::FxHashSet;

use super::KindReader;
use super::geometry::{Affine, RawShape};
use crate::formats::models::{self, ModelNode};
use crate::model::{Bone, Fracture, Mesh, Vec3};

const MAX_FRAGMENTS: u64 = 10_000;

impl KindReader<'_> {
    pub(super) fn model(&mut self, block: Node) -> Option<()> {
        let path = self.fields.name(block)?;
        let file = self.catalog.locate(block, path.as_str());
        let bytes = self.catalog.mesh(&file).map_err(|fault| block.error("missing-file", fault.to_string()));
        let beside = |path: &str| self.catalog.mesh(&file.sibling(path)).map_err(|fault| fault.to_string());
        let unusable = |why| block.error("bad-mesh", format!("\"{path}\" can't be used: {why}"));
        let nodes = bytes.and_then(|bytes| models::read(path.folded(), &bytes, &beside).map_err(unusable));
        let nodes = self.fields.diagnostics.accept(nodes)?;
        self.recipe.add_file(&file);
        let first = self.kind.bones.len();
        let mut taken: FxHashSet<_> = self.kind.bones.iter().map(|bone| bone.name).collect();
        for ModelNode { name, parent, axes, origin, mesh } in nodes {
            let name = Some(Symbol::new(&name))
                .filter(|&name| taken.insert(name))
                .unwrap_or_else(|| Symbol::new(&format!("{name}.{}", self.kind.bones.len())));
            let (parent, local) = (parent.map(|parent| first + parent), Affine::new(axes, origin));
            let frame = parent.map_or(local, |parent| self.frames[parent].then(&local));
            self.fields.within_reach(block, frame.extent())?;
            self.frames.push(frame);
            self.kind.bones.push(Bone { name, parent, pose: frame.rigid(), axis: Vec3::z(), joint: None });
            let Some(mesh) = mesh else { continue };
            if let Some(flaw) = Mesh::new(mesh.vertices.clone(), &mesh.triangles).ok().and_then(|mesh| mesh.flaw()) {
                let warning =
                    block.warning("open-mesh", format!("the node \"{name}\" of \"{path}\" has no inside: {flaw}"));
                self.fields
                    .diagnostics
                    .push(warning.help("it acts as a thin sheet, and as its hull if it moves".to_owned()));
            }
            self.give_shape(name, RawShape::Mesh(mesh), block);
        }
        Some(())
    }

    /// Reads `{fracture N [seed S]}`.
    pub(super) fn fracture(&mut self, block: Node) -> Option<Fracture> {
        let mut numbers = self.fields.args(block, "N [seed N]")?.nodes().filter(|node| node.number().is_some());
        let count = self.fields.count(numbers.next()?)?;
        self.fields.require(
            (1..=MAX_FRAGMENTS).contains(&count),
            block,
            &format!("takes from 1 to {MAX_FRAGMENTS} blocks"),
        )?;
        let seed = numbers.next().map_or(Some(0), |seed| self.fields.count(seed))?;
        Some(Fracture { count: count as usize, seed })
    }
}
