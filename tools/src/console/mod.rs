//! `brisance console`: a prompt on a live world.

mod prompt;

use std::path::PathBuf;

use brisance::{DebugViews, EntityRef, Pose, Run, Scenario, SpawnDef};
use brisance_rules::source::did_you_mean;
use brisance_rules::vocabulary::{ACTIONS, Role};

use self::prompt::{Prompt, Words};
use crate::options::{self, Common};
use crate::output::{self, Failure, Status, trimmed};
use crate::run::summary;

const HELP: &str = "\
step [TICKS]\tAdvances one tick, or so many. The scenario's timeline goes on too
run [SECONDS]\tAdvances by that time, or to the scenario's end
list [NAMES]\tHow the entities fare
select [NAMES]\tWhom the commands below are about. `*` is a wildcard, and nothing means all
inspect [NAMES]\tTheir whole state, with animations and sounds
debug show animation|sound\tOnly those
debugevent 1|0\tShows each event that they get
debugpierce 1|0\tShows each plate of theirs that a round meets
debugblast 1|0\tShows each line of a blast to them
ireload\tReads the rules again. A broken edit keeps the old ones
spawn KIND [X Y Z]\tAdds an entity
send MESSAGE\tDelivers a message at once: send gate.trigger
shoot \"ROUND\" from X Y Z to X Y Z\tAny action of a timeline: also blast, detonate, with, expect, fact
{ACTIONS}\tRuns them on the selected entities: {call \"explosion\"}
help\tThis list
quit\tEnds, as Ctrl-D does
";

#[derive(clap::Args)]
pub struct Args {
    /// A scenario, a maze or a world [default: an empty field, with the library]
    file: Option<PathBuf>,
}

struct Console<'a> {
    args: &'a Args,
    common: &'a Common,
    run: Run,
    views: DebugViews,
    /// The worst that a line has come to.
    status: Status,
}

/// From a pipe, the exit status is that of the worst line.
pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let (scenario, mut prompt) = (load(args, common)?, Prompt::new());
    let run = scenario.start(common.seed.unwrap_or(scenario.seed()));
    let mut console = Console { args, common, run, views: DebugViews::default(), status: Status::Fine };
    output::show_debug_views(std::io::stdout);
    if prompt.is_interactive() {
        output::print("`help` lists the commands, and Tab completes them.\n")?;
    }
    while let Some(line) = prompt.read(&format!("{:.3} s> ", console.run.world().time()), || console.words()) {
        if matches!(line.trim(), "quit" | "exit") || output::is_reader_gone() {
            break;
        }
        if let Err(failure) = console.obey(line.trim()) {
            console.status = failure.report(false);
        }
        output::show(&console.run.world_mut().take_warnings());
    }
    Ok(if prompt.is_interactive() { Status::Fine } else { console.status })
}

fn load(args: &Args, common: &Common) -> Result<Scenario, Failure> {
    match &args.file {
        Some(file) => common.load(file),
        None => Ok(Scenario::parse("console.scn", "{scenario}", &common.extras())?),
    }
}

fn scene_words() -> impl Iterator<Item = &'static str> {
    ACTIONS.words.iter().filter(|word| word.role == Role::Scene).map(|word| word.name)
}

fn commands() -> impl Iterator<Item = &'static str> {
    HELP.lines()
        .filter_map(|line| line.split([' ', '\t']).next())
        .filter(|word| !word.starts_with('{'))
        .chain(scene_words())
}

impl Console<'_> {
    fn words(&self) -> Words {
        let (world, mut commands) = (self.run.world(), commands().collect::<Vec<_>>());
        let own = world.entities().map(|entity| entity.name().to_owned());
        let mut names: Vec<_> = own
            .chain(world.content().kinds().into_iter().chain(["show", "animation", "sound"]).map(str::to_owned))
            .collect();
        names.sort_unstable();
        names.dedup();
        commands.sort_unstable();
        commands.dedup();
        Words { commands, names }
    }

    fn obey(&mut self, line: &str) -> Result<(), Failure> {
        let (command, rest) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(command, rest)| (command, rest.trim()));
        let name = rest.trim_matches(['"', '“', '”']);
        let amount =
            || Some(rest).filter(|rest| !rest.is_empty()).map(options::number).transpose().map_err(Failure::call);
        match &*command.to_lowercase() {
            _ if line.is_empty() || line.starts_with([';', '#']) => Ok(()),
            "help" | "?" => output::print(HELP),
            "step" => {
                let last = self.run.world().tick().saturating_add(amount()?.map_or(1, |ticks| ticks as u64));
                self.advance(|run| run.world().tick() >= last)
            }
            "run" => {
                let end = amount()?.map(|seconds| self.run.world().time() + seconds - 1e-9);
                self.advance(|run| end.map_or(run.is_over(), |end| run.world().time() >= end))
            }
            "list" => output::print(&summary::table(
                &self.entities(if name.is_empty() { "*" } else { name })?,
                !name.is_empty(),
            )),
            "select" => {
                self.views.entities =
                    if name.is_empty() { Vec::new() } else { self.entities(name).map(|_| vec![name.to_owned()])? };
                self.run.world_mut().set_debug(self.views.clone());
                Ok(())
            }
            "inspect" => output::print(&self.entities(name)?.into_iter().map(describe).collect::<String>()),
            "debug" => self.show_states(rest),
            view @ ("debugevent" | "debugpierce" | "debugblast") => {
                let is_on = amount()?.is_none_or(|number| number != 0.0);
                let DebugViews { events, pierces, blasts, .. } = &mut self.views;
                *[events, pierces, blasts][["debugevent", "debugpierce", "debugblast"]
                    .iter()
                    .position(|&known| known == view)
                    .unwrap_or(0)] = is_on;
                self.run.world_mut().set_debug(self.views.clone());
                Ok(())
            }
            "ireload" => {
                let scenario = load(self.args, self.common).inspect_err(|_| output::note("the old rules stay:"))?;
                self.run.world_mut().reload(scenario.content());
                output::print("the rules are reloaded\n")
            }
            "spawn" => self.spawn(rest),
            "send" => self.direct(&format!("{{send \"{}\" now}}", name.replace('"', "'"))),
            _ if line.starts_with('{') => match self.views.entities.first() {
                Some(names) => self.direct(&format!("{{with \"{names}\" {line}\n}}")),
                None => self.direct(line),
            },
            word if scene_words().any(|known| known == word) => self.direct(&format!("{{{line}\n}}")),
            word => Err(Failure::call(format!(
                "`{word}` is no command: {}",
                did_you_mean(word, commands()).unwrap_or("try `help`".into())
            ))),
        }
    }

    fn advance(&mut self, is_done: impl Fn(&Run) -> bool) -> Result<(), Failure> {
        while !is_done(&self.run) {
            self.run.step()?;
        }
        output::print(&format!("{} s, tick {}\n", trimmed(self.run.world().time(), 3), self.run.world().tick()))
    }

    fn direct(&mut self, actions: &str) -> Result<(), Failure> {
        let failures = self.run.direct(actions)?;
        output::show(&failures);
        self.status = self.status.max(Status::fine_if(failures.is_empty()));
        Ok(())
    }

    fn spawn(&mut self, rest: &str) -> Result<(), Failure> {
        let mut words = rest.split_whitespace();
        let kind = words.next().ok_or_else(|| Failure::call("`spawn` lacks a kind"))?.trim_matches('"');
        let numbers = words.map(options::number).collect::<Result<Vec<_>, _>>().map_err(Failure::call)?;
        let position = [0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or_default() as f32);
        let id = self.run.world_mut().spawn_with(&SpawnDef::new(kind, Pose::at(position)))?;
        output::print(&format!("{}\n", self.run.world().entity(id).map_or("", |entity| entity.name())))
    }

    /// With no names, the selected ones.
    fn entities(&self, names: &str) -> Result<Vec<EntityRef<'_>>, Failure> {
        let names = Some(names).filter(|names| !names.is_empty()).or(self.views.entities.first().map(String::as_str));
        let (names, world) =
            (names.ok_or_else(|| Failure::call("name an entity, or `select` one first"))?, self.run.world());
        let found: Vec<_> = if names == "*" { world.entities().collect() } else { world.find(names).collect() };
        if found.is_empty() && names != "*" {
            let help = did_you_mean(names, world.entities().map(|entity| entity.name()));
            return Err(Failure::call(format!(
                "no entity is named \"{names}\": {}",
                help.unwrap_or("try `list`".into())
            )));
        }
        Ok(found)
    }

    fn show_states(&self, rest: &str) -> Result<(), Failure> {
        let sort = ["animation", "sound"].into_iter().find(|sort| rest.starts_with("show") && rest.contains(sort));
        let sort = sort.ok_or_else(|| Failure::call("it is `debug show animation` or `debug show sound`"))?;
        let lines = self.entities("")?.into_iter().flat_map(|entity| {
            entity.states().filter_map(move |(key, state)| {
                Some(format!("{}\t{}\t{state}\n", entity.name(), key.strip_prefix(sort)?.trim()))
            })
        });
        output::print(&lines.reduce(|all, line| all + &line).unwrap_or_else(|| format!("there is no {sort}\n")))
    }
}

fn describe(entity: EntityRef) -> String {
    let vector = |numbers: [f32; 3]| numbers.map(|number| trimmed(number, 3)).join(" ");
    let join = |words: &mut dyn Iterator<Item = &str>| words.collect::<Vec<_>>().join(" ");
    let own = [
        ("kind", entity.kind().to_owned()),
        ("state", summary::state(entity).to_owned()),
        ("props", join(&mut entity.props())),
        ("position", vector(entity.pose().position)),
        ("velocity", vector(entity.velocity())),
        ("health", entity.health().map(|health| trimmed(health, 1)).unwrap_or_default()),
        ("flags", join(&mut entity.flags())),
        ("tags", join(&mut entity.tags())),
        ("layer", entity.layer().unwrap_or_default().to_owned()),
    ];
    let own = own.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| format!("  {key}\t{text}\n"));
    let components = entity.components().map(|(name, state)| {
        let left = entity.hit_points().find(|&(counted, _)| counted == name);
        let left = left.map(|(_, left)| format!(", {} hit points", trimmed(left, 1))).unwrap_or_default();
        format!("  component {name}\t{}{left}\n", state.as_str())
    });
    let states = entity.states().map(|(key, state)| format!("  {key}\t{state}\n"));
    let items = entity.items().map(|(item, count)| format!("  item {item}\t{count}\n"));
    [format!("{}\n", entity.name())].into_iter().chain(own).chain(components).chain(states).chain(items).collect()
}
