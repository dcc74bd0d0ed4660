//! `brisance explain`.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;

use brisance::study::check::{paths_or_project, sources};
use brisance::study::explain::{self, Figures, KindFacts, RoundFacts};
use brisance::{Content, ContentBuilder, Diagnostic, Dialect};
use brisance_rules::compile::{Chain, Handler, Linkage, Parameter, Pattern, Rules};
use brisance_rules::source::{File, Origin, did_you_mean};
use brisance_rules::vm::Op;
use brisance_rules::vocabulary::RoundName;
use brisance_rules::{Symbol, Tags};
use serde::Serialize;
use serde_json::json;

use crate::options::Common;
use crate::output::{self, Failure, Object, Status};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("subject").required(true)))]
pub struct Args {
    /// Resource folders, .pak files and files of rules, later ones laid over earlier; or a scenario [default: those of brisance.toml, or else the library]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Explain an entity with these props
    #[arg(long, group = "subject", value_name = "WORDS")]
    props: Option<String>,
    /// Explain that kind of entity
    #[arg(long, group = "subject", value_name = "KIND")]
    entity: Option<String>,
    /// Give the figures of that weapon's rounds, or of that round
    #[arg(long, group = "subject", value_name = "W")]
    weapon: Option<String>,
    /// Say where that file of the resources comes from, and what it hides. A path that ends in a slash is a folder
    #[arg(long, group = "subject", value_name = "PATH")]
    file: Option<String>,
    /// List the kinds and the weapons
    #[arg(long, group = "subject")]
    list: bool,
    /// Only for the ammunition with these tags
    #[arg(long, requires = "weapon", value_name = "A")]
    ammo: Option<String>,
    /// Only the handlers of that event, such as `pierce` or `explosion`
    #[arg(long, value_name = "E", conflicts_with_all = ["weapon", "list", "file"])]
    event: Option<String>,
    /// Show instructions instead of SDL
    #[arg(long, conflicts_with_all = ["weapon", "list", "file"])]
    bytecode: bool,
    /// classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
}

#[derive(Serialize)]
struct HandlerJson<'a> {
    pattern: &'a str,
    file: &'a str,
    line: usize,
    overload: bool,
    text: String,
    /// What its `inherited` runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inherited: Vec<HandlerJson<'a>>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: &'a str,
    from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deleted_by: Option<String>,
    hides: Vec<String>,
}

/// What rules are explained for.
#[derive(Default)]
struct Subject {
    props: Tags,
    figures: Figures,
    files: Vec<File>,
    doubts: Vec<Diagnostic>,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let content = load(args, common)?;
    output::show(content.warnings());
    match (&args.weapon, &args.entity, &args.file) {
        _ if args.list => list(&content, common.json),
        (Some(weapon), ..) => show_weapon(&content, weapon, args.ammo.as_deref(), common.json),
        (_, _, Some(path)) => show_file(&content, path, common.json),
        (_, Some(name), _) => {
            let KindFacts { props, figures, recipe, .. } = explain::kind(&content, name)?;
            let doubts = explain::doubts_of_kind(&content, name);
            show_rules(&content, Subject { props, figures, files: recipe.files.clone(), doubts }, args, common.json)
        }
        _ => {
            let props = Tags::parse(args.props.as_deref().unwrap_or_default());
            explain::require_rules(&content, &props)?;
            show_rules(&content, Subject { props, ..Subject::default() }, args, common.json)
        }
    }?;
    Ok(Status::Fine)
}

/// An error in the rules stops only a question that it can bear on.
fn load(args: &Args, common: &Common) -> Result<Content, Failure> {
    let extras = args.dialect.into_iter().fold(common.extras().annotated().on_demand(), ContentBuilder::dialect);
    let paths = paths_or_project(&args.paths, &extras)?;
    if paths.is_empty()
        || paths.iter().any(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scn")))
    {
        return common.content(&paths, args.dialect, &[]);
    }
    Ok(sources(&paths, &extras).load()?)
}

/// Shows those of `doubts` that loading hasn't, and returns what both have left out.
fn show_doubts<'a>(content: &'a Content, doubts: &'a [Diagnostic]) -> Vec<output::DiagnosticJson<'a>> {
    let mut seen: HashSet<_> = content.warnings().iter().map(|known| (known.message(), known.location())).collect();
    let new: Vec<_> = doubts.iter().filter(|doubt| seen.insert((doubt.message(), doubt.location()))).collect();
    new.iter().for_each(|&doubt| output::show(std::slice::from_ref(doubt)));
    output::diagnostics_json(content.left_out().chain(new.into_iter().filter(|doubt| doubt.is_left_out())))
}

fn files<'a>(content: &Content, files: impl IntoIterator<Item = &'a File>) -> Vec<FileJson<'a>> {
    let json = |(path, Origin { source, deleted_by, hides })| FileJson { path, from: source, deleted_by, hides };
    explain::origins(content, files).into_iter().map(json).collect()
}

fn file_table(files: &[FileJson]) -> String {
    let row = |FileJson { path, from, deleted_by, hides }: &FileJson| {
        let from = from.as_ref().map_or_else(
            || format!("deleted by {}", deleted_by.as_deref().unwrap_or_default()),
            |from| format!("from {from}"),
        );
        let hides = if hides.is_empty() { String::new() } else { format!(", hides {}", hides.join(", ")) };
        format!("  {path}\t{from}{hides}\n")
    };
    if files.is_empty() { String::new() } else { format!("\nfiles\n{}", files.iter().map(row).collect::<String>()) }
}

fn show_file(content: &Content, path: &str, as_json: bool) -> Result<(), Failure> {
    let resources = explain::resources(content);
    let path = path.to_lowercase().replace('\\', "/");
    let path = path.trim_start_matches('/').trim_start_matches("resource/");
    let named: Vec<_> = if path.is_empty() || path.ends_with('/') { resources.under(path) } else { vec![path] };
    let named: Vec<_> = named.into_iter().map(File::resource).collect();
    let files = files(content, &named);
    if files.is_empty() {
        let name = path.rsplit('/').next().unwrap_or(path);
        let namesake = resources.under("").into_iter().find(|other| other.rsplit('/').next() == Some(name));
        let help = namesake.map(|other| format!(": did you mean `{other}`?")).unwrap_or_default();
        return Err(Failure::call(format!("the resources have no \"{path}\"{help}")));
    }
    if as_json { output::print_json(json!({"files": files})) } else { output::print(file_table(&files).trim_start()) }
}

fn table(figures: &Figures) -> String {
    figures.iter().map(|(name, text)| format!("  {name}\t{text}\n")).collect()
}

fn list(content: &Content, as_json: bool) -> Result<(), Failure> {
    let arsenal = explain::arsenal(content, None);
    let weapons = arsenal.chunk_by(|a, b| a.name.name == b.name.name).map(|rounds| {
        let ammo = rounds.iter().filter_map(|round| round.name.ammo.as_ref().map(Tags::to_string));
        (rounds[0].name.name.as_str(), ammo.collect::<Vec<_>>())
    });
    if as_json {
        return output::print_json(json!({"entities": content.kinds(), "weapons": weapons.collect::<Object<_, _>>()}));
    }
    let kinds: String = content.kinds().iter().map(|kind| format!("  {kind}\n")).collect();
    let weapons: String = weapons.map(|(name, ammo)| format!("  {name}\t{}\n", ammo.join(", "))).collect();
    output::print(&format!("entities\n{kinds}\nweapons and rounds\tammunition\n{weapons}"))
}

fn show_weapon(content: &Content, weapon: &str, ammo: Option<&str>, as_json: bool) -> Result<(), Failure> {
    let wanted = RoundName { name: weapon.into(), ammo: ammo.map(Tags::parse) };
    let all = if ammo.is_none() { explain::arsenal(content, Some(wanted.name)) } else { Vec::new() };
    let names: Vec<_> = if all.is_empty() { vec![wanted] } else { all.into_iter().map(|round| round.name).collect() };
    let rounds = names.iter().map(|name| explain::round(content, name)).collect::<Result<Vec<_>, _>>()?;
    let doubts: Vec<_> = rounds.iter().flat_map(|round| explain::doubts_of_round(content, &round.name)).collect();
    let left_out = show_doubts(content, &doubts);
    let files = files(content, rounds.iter().flat_map(|round| &round.recipe.files));
    if as_json {
        let round = |round: &RoundFacts| json!({"ammo": round.name.ammo.as_ref().map(Tags::to_string), "figures": Object(round.figures.clone())});
        let rounds: Vec<_> = rounds.iter().map(round).collect();
        return output::print_json(json!({"weapon": weapon, "rounds": rounds, "files": files, "left_out": left_out}));
    }
    let tables: Vec<_> = rounds.iter().map(|round| format!("{}\n{}", round.name, table(&round.figures))).collect();
    output::print(&(tables.join("\n") + &file_table(&files)))
}

fn show_rules(content: &Content, subject: Subject, args: &Args, as_json: bool) -> Result<(), Failure> {
    let Subject { ref props, figures, files: own_files, doubts } = subject;
    let left_out = show_doubts(content, &doubts);
    let rules = content.rules();
    let (patterns, linkage): (Vec<_>, _) = (rules.matching(props).collect(), rules.link(props));
    for prop in props
        .iter()
        .filter(|&prop| args.entity.is_none() && rules.patterns.iter().all(|pattern| !pattern.props.contains(prop)))
    {
        let help = did_you_mean(
            prop.as_str(),
            rules.patterns.iter().flat_map(|pattern| pattern.props.iter()).map(Symbol::as_str),
        );
        output::note(&format!(
            "warning: no pattern has the prop \"{prop}\"{}",
            help.map(|help| format!(": {help}")).unwrap_or_default()
        ));
    }
    let winner = |parameter: Parameter| {
        let mut written = patterns.iter().flat_map(|pattern| pattern.parameters.iter().map(move |set| (pattern, set)));
        written
            .rfind(|(_, (known, ..))| *known == parameter)
            .map(|(pattern, (_, value, place))| (parameter.name(), *value, pattern.name, place))
    };
    let parameters: Vec<_> = Parameter::ALL.into_iter().filter_map(winner).collect();
    let files = files(content, own_files.iter().chain(patterns.iter().map(|pattern| pattern.place.address())));
    let explainer = Explainer { rules, patterns: &patterns, linkage: &linkage, shows_bytecode: args.bytecode };
    let events = explainer.events(args.event.as_deref())?;
    if as_json {
        let patterns = patterns.iter().map(|pattern| json!({"name": pattern.name.as_str(), "file": pattern.place.file(), "line": pattern.place.line()}));
        let parameters = parameters.iter().map(|(name, value, pattern, place)| {
            (*name, json!({"value": value.to_string().parse::<f64>().ok(), "pattern": pattern.as_str(), "file": place.file(), "line": place.line()}))
        });
        return output::print_json(json!({
            "dialect": rules.dialect.name(),
            "props": props.iter().map(Symbol::as_str).collect::<Vec<_>>(),
            "figures": Object(figures),
            "patterns": patterns.collect::<Vec<_>>(),
            "parameters": parameters.collect::<Object<_, _>>(),
            "events": Object(events),
            "files": files,
            "left_out": left_out,
        }));
    }
    let mut text = String::new();
    if args.event.is_none() {
        text += &if figures.is_empty() { String::new() } else { format!("figures\n{}\n", table(&figures)) };
        text += if patterns.is_empty() { "no pattern applies\n" } else { "patterns that apply\n" };
        text.extend(patterns.iter().map(|pattern| format!("  \"{}\"\t{}\n", pattern.name, pattern.place)));
        text += if parameters.is_empty() { "" } else { "\nparameters\n" };
        text.extend(
            parameters
                .iter()
                .map(|(name, value, pattern, place)| format!("  {name}\t{value}\t\"{pattern}\"\t{place}\n")),
        );
        text += &file_table(&files);
    }
    for (event, handlers) in &events {
        writeln!(text, "\non {event}").ok();
        write_handlers(handlers, 2, &mut text);
    }
    output::print(text.trim_start())
}

fn write_handlers(handlers: &[HandlerJson], indent: usize, text: &mut String) {
    for (handler, turn) in handlers.iter().zip(1..) {
        writeln!(text, "{:indent$}{turn}. \"{}\"  {}:{}", "", handler.pattern, handler.file, handler.line).ok();
        text.extend(handler.text.lines().map(|line| format!("{:indent$}   {line}\n", "")));
        if !handler.inherited.is_empty() {
            writeln!(text, "{:indent$}   where `inherited` runs:", "").ok();
            write_handlers(&handler.inherited, indent + 5, text);
        }
    }
}

struct Explainer<'a> {
    rules: &'a Rules,
    patterns: &'a [&'a Pattern],
    linkage: &'a Linkage,
    shows_bytecode: bool,
}

impl<'a> Explainer<'a> {
    fn handlers(&self) -> impl Iterator<Item = (&'a Pattern, &'a Handler)> + use<'a> {
        self.patterns.iter().flat_map(|&pattern| pattern.handlers.iter().map(move |handler| (pattern, handler)))
    }

    /// The game's own first, and each sort by the alphabet.
    fn events(&self, wanted: Option<&str>) -> Result<Vec<(String, Vec<HandlerJson<'a>>)>, Failure> {
        let mut events: Vec<_> = self.handlers().map(|(_, handler)| handler.event).collect();
        events.sort_by_key(|event| (event.spelling().1, event.spelling().0));
        events.dedup();
        if let Some(wanted) = wanted.map(str::to_lowercase) {
            let help = did_you_mean(&wanted, events.iter().map(|event| event.spelling().0));
            let is_within = |name: &str| {
                name.strip_prefix(&wanted.replace('"', "")).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            };
            events.retain(|event| is_within(event.spelling().0) && (event.spelling().1 || !wanted.starts_with('"')));
            if events.is_empty() {
                return Err(Failure::call(format!(
                    "no pattern that applies handles `{wanted}`{}",
                    help.map(|help| format!(": {help}")).unwrap_or_default()
                )));
            }
        }
        Ok(events
            .into_iter()
            .map(|event| (event.to_string(), self.chain(self.linkage.chain(event).unwrap_or_default(), 0)))
            .collect())
    }

    fn chain(&self, chain: Chain, depth: usize) -> Vec<HandlerJson<'a>> {
        const MAX_DEPTH: usize = 32;

        let program = &self.rules.program;
        let described = self.linkage.handlers(chain).iter().filter_map(|linked| {
            let (pattern, handler) = self.handlers().find(|(_, handler)| handler.code.start == linked.entry)?;
            let inherits = depth < MAX_DEPTH
                && handler.code.clone().any(|address| matches!(program.code()[address as usize], Op::Inherited));
            let line = |address| format!("{address}\t{}\t{}\n", program.disassemble(address), program.place(address));
            Some(HandlerJson {
                pattern: pattern.name.as_str(),
                file: handler.place.file(),
                line: handler.place.line(),
                overload: handler.overloads,
                text: if self.shows_bytecode { handler.code.clone().map(line).collect() } else { handler.text.clone() },
                inherited: if inherits { self.chain(linked.hidden, depth + 1) } else { Vec::new() },
            })
        });
        described.collect()
    }
}
