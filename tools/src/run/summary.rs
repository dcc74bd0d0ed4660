//! What happened to whom, as a table.

use std::path::Path;

use brisance::{ComponentState, EntityRef, Report};

use crate::basis::Basis;
use crate::output::{counted, trimmed};

/// With more entities than this, copies that fared alike share a row.
const FEW: usize = 30;
const MAX_ROWS: usize = 80;
const MAX_MARKS: usize = 4;

/// Entities of one kind that fared alike.
pub struct Row<'a> {
    stem: String,
    entities: Vec<EntityRef<'a>>,
    state: &'static str,
    damage: String,
}

pub fn summary(report: &Report, file: &Path, basis: &Basis, lists_all: bool) -> String {
    let (world, entities) = (report.world(), report.entities());
    let mut text = format!(
        "{}: {} s, seed {}, dialect {}{}\n",
        file.display(),
        trimmed(world.time(), 3),
        world.seed(),
        world.content().dialect(),
        basis.caption()
    );
    if !entities.is_empty() {
        text += &format!("\n{}", table(&entities, lists_all));
    }
    text.extend(world.state().map(|state| format!("\nstate at the end: {state}\n")));
    let deleted: Vec<_> = report.deleted().iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    if !deleted.is_empty() {
        text += &format!("\npieces that came and went: {}\n", deleted.join(", "));
    }
    let outcomes =
        report.outcomes().map(|(label, holds)| format!("outcome\t{label}\t{}\n", if holds { "yes" } else { "no" }));
    let measures = report.measures().map(|(label, value)| {
        format!("measure\t{label}\t{}\n", value.map_or("never".to_owned(), |value| trimmed(value, 3)))
    });
    let answers: String = outcomes.chain(measures).collect();
    if !answers.is_empty() {
        text += &format!("\n{answers}");
    }
    match (report.passed(), report.failures().len()) {
        (0, 0) => text,
        (passed, failed) => format!("{text}\nexpectations: {passed} passed, {failed} failed\n"),
    }
}

pub fn table(entities: &[EntityRef], lists_all: bool) -> String {
    let mut text = String::new();
    let rows = rows(entities, lists_all);
    let shown = if lists_all { rows.len() } else { MAX_ROWS };
    if !rows.is_empty() {
        text += "entity\tkind\tstate\thealth\tblast kg\thits\tdamage and marks\n";
        text.extend(rows.iter().take(shown).map(|row| row.cells().join("\t") + "\n"));
    }
    if rows.len() > shown {
        let left_out = rows[shown..].iter().map(|row| row.entities.len()).sum();
        text += &format!("and {} more: --all lists them\n", counted(left_out, "entity"));
    }
    let idle = entities.len() - rows.iter().map(|row| row.entities.len()).sum::<usize>();
    if idle > 0 {
        text += &format!("and {} to which nothing happened: --all lists them\n", counted(idle, "object"));
    }
    text
}

pub fn rows<'a>(entities: &[EntityRef<'a>], lists_all: bool) -> Vec<Row<'a>> {
    let merges = !lists_all && entities.len() > FEW;
    let entities = entities.iter().filter(|&&entity| !merges || !is_idle_scenery(entity));
    let (mut rows, mut index) = (Vec::<Row>::new(), std::collections::HashMap::new());
    for &entity in entities {
        let row =
            Row { stem: stem(entity.name()), entities: vec![entity], state: state(entity), damage: damage(entity) };
        let known = merges.then(|| {
            *index.entry((row.stem.clone(), entity.kind(), row.state, row.damage.clone())).or_insert(rows.len())
        });
        match known.and_then(|known| rows.get_mut(known)) {
            Some(known) => known.entities.push(entity),
            None => rows.push(row),
        }
    }
    rows
}

/// A level has thousands of objects to which nothing happens.
fn is_idle_scenery(entity: EntityRef) -> bool {
    let is_marked = entity.flags().chain(entity.tags()).next().is_some();
    let was_dropped = !entity.exists() && entity.strongest_blast() == 0.0;
    entity.has_worked() == Some(false) && (state(entity) == "whole" || was_dropped) && !is_marked && entity.hits() == 0
}

/// `cart_12/wheel_1` gives `cart_*/wheel_*`. A piece of a piece counts as one of the first.
fn stem(name: &str) -> String {
    let star = |part: &str| match part.rsplit_once('_') {
        Some((stem, number)) if number.parse::<u64>().is_ok() => format!("{stem}_*"),
        _ => part.to_owned(),
    };
    match (name.split_once('/'), name.rsplit_once('/')) {
        (Some((first, _)), Some((_, last))) => format!("{}/{}", star(first), star(last)),
        _ => star(name),
    }
}

pub fn state(entity: EntityRef) -> &'static str {
    let is_damaged = share_left(entity).is_some()
        || entity.components().any(|(_, state)| state != ComponentState::Work)
        || worn_components(entity).next().is_some();
    match () {
        () if !entity.exists() => "gone",
        () if entity.is_dead() => "dead",
        () if entity.is_knocked_out() => "knocked out",
        () if share_left(entity) == Some(0.0) => "razed",
        () if is_damaged => "damaged",
        () if entity.health() < entity.max_health() => "hurt",
        () => "whole",
    }
}

/// Of something fixed that has lost volumes. A vehicle's components say more.
fn share_left(entity: EntityRef) -> Option<f32> {
    Some(entity.intact()).filter(|&share| share < 1.0 && entity.exists() && entity.mass().is_none())
}

/// The components that still work but have lost hit points, each as `body 40 of 100 hp`.
fn worn_components(entity: EntityRef) -> impl Iterator<Item = String> {
    entity.hit_points().filter_map(move |(name, left)| {
        let most = entity.max_hit_points(name)?;
        let works = entity.components().any(|component| component == (name, ComponentState::Work));
        (works && left < most).then(|| format!("{name} {} of {} hp", trimmed(left, 1), trimmed(most, 1)))
    })
}

fn damage(entity: EntityRef) -> String {
    let in_state = |wanted: ComponentState| {
        let names: Vec<_> = entity.components().filter(|(_, state)| *state == wanted).map(|(name, _)| name).collect();
        match names.len() {
            0 => None,
            count if count > 2 && count == entity.components().count() => Some(format!("all {}", wanted.as_str())),
            _ => Some(format!("{} {}", names.join(", "), wanted.as_str())),
        }
    };
    let mut marks: Vec<_> =
        entity.flags().map(|flag| format!("\"{flag}\"")).chain(entity.tags().map(|tag| format!("#{tag}"))).collect();
    if marks.len() > MAX_MARKS + 1 {
        marks.splice(MAX_MARKS.., [format!("and {} more", marks.len() - MAX_MARKS)]);
    }
    let burning = entity.state("burn").filter(|_| entity.exists()).map(|_| "burning".to_owned());
    let lost = share_left(entity).filter(|&share| share > 0.0).map(|share| format!("{:.0}% left", 100.0 * share));
    let logic = entity.states().filter_map(|state| match state {
        ("mover", "stopped") => Some(format!("at key {}", entity.state("key")?)),
        ("mover", state) => Some(state.to_owned()),
        ("state", state) => Some(format!("in state {state}")),
        ("active", "1") => Some("on".to_owned()),
        ("enabled", "0") => Some("disabled".to_owned()),
        ("locked", "1") => Some("locked".to_owned()),
        _ => None,
    });
    let items =
        entity.items().map(|(item, count)| if count == 1 { item.to_owned() } else { format!("{count} {item}") });
    let parts = [
        logic.reduce(|all, next| format!("{all}, {next}")).filter(|_| entity.exists()),
        items.reduce(|all, next| format!("{all}, {next}")).map(|all| format!("has {all}")),
        lost,
        in_state(ComponentState::Destroyed),
        in_state(ComponentState::Broken),
        worn_components(entity).reduce(|all, next| format!("{all}, {next}")),
        burning,
        (!marks.is_empty()).then(|| marks.join(" ")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

impl Row<'_> {
    pub fn names(&self) -> Vec<&str> {
        self.entities.iter().map(EntityRef::name).collect()
    }

    pub fn cells(&self) -> [String; 7] {
        let (first, count) = (self.entities[0], self.entities.len());
        let name = if count == 1 { first.name().to_owned() } else { format!("{} ({count})", self.stem) };
        let health = self.range(|entity| entity.health(), 0);
        let blast = self.range(|entity| Some(entity.strongest_blast()).filter(|&energy| energy > 0.0), 2);
        let hits = self.range(|entity| Some(entity.hits() as f32).filter(|&hits| hits > 0.0), 0);
        [name, first.kind().to_owned(), self.state.to_owned(), health, blast, hits, self.damage.clone()]
    }

    fn range(&self, figure: impl Fn(&EntityRef) -> Option<f32>, decimals: usize) -> String {
        let bounds =
            self.entities.iter().filter_map(figure).map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        match bounds.map(|(least, most)| (trimmed(least, decimals), trimmed(most, decimals))) {
            None => "-".to_owned(),
            Some((least, most)) if least == most => least,
            Some((least, most)) => format!("{least} to {most}"),
        }
    }
}
