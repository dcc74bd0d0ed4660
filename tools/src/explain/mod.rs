//! `brisance explain`.

mod handlers;

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;

use brisance::study::check::{paths_or_project, sources};
use brisance::study::explain::{self, Figures, KindFacts, RoundFacts};
use brisance::{Content, ContentBuilder, Diagnostic, Dialect};
use brisance_rules::source::{File, Origin, did_you_mean};
use brisance_rules::vocabulary::RoundName;
use brisance_rules::{Symbol, Tags};
use serde::Serialize;
use serde_json::json;

use self::handlers::{Explainer, write_handlers};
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

/// As `explain --entity --json` has it, but for the files.
pub fn of_kind(content: &Content, name: &str) -> Result<serde_json::Value, Failure> {
    let KindFacts { props, figures, .. } = explain::kind(content, name)?;
    let explainer = Explainer::new(content.rules(), &props, false);
    Ok(explainer.json(&props, figures, explainer.events(None)?))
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
    let explainer = Explainer::new(rules, props, args.bytecode);
    let (patterns, parameters) = (&explainer.patterns, explainer.parameters());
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
    let files = files(content, own_files.iter().chain(patterns.iter().map(|pattern| pattern.place.address())));
    let events = explainer.events(args.event.as_deref())?;
    if as_json {
        let mut json = explainer.json(props, figures, events);
        (json["files"], json["left_out"]) = (json!(files), json!(left_out));
        return output::print_json(json);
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
