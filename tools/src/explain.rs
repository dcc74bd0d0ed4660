//! `brisance explain`.

use std::fmt::Write;
use std::path::PathBuf;

use brisance::internal::explain::{self, Figures};
use brisance::internal::rules::compile::{Chain, Handler, Linkage, Parameter, Pattern, Rules};
use brisance::internal::rules::source::did_you_mean;
use brisance::internal::rules::vm::Op;
use brisance::internal::rules::vocabulary::RoundName;
use brisance::internal::rules::{Symbol, Tags};
use brisance::internal::rules_of;
use brisance::{Content, Dialect};
use serde::Serialize;
use serde_json::json;

use crate::options::Common;
use crate::output::{self, Failure, Object, Status};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("subject").required(true)))]
pub struct Args {
    /// Resource folders, .pak files and files of rules, later ones laid over earlier; or a scenario [default: the library]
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
    /// List the kinds and the weapons
    #[arg(long, group = "subject")]
    list: bool,
    /// Only for the ammunition with these tags
    #[arg(long, requires = "weapon", value_name = "A")]
    ammo: Option<String>,
    /// Only the handlers of that event, such as `pierce` or `explosion`
    #[arg(long, value_name = "E", conflicts_with_all = ["weapon", "list"])]
    event: Option<String>,
    /// Show instructions instead of SDL
    #[arg(long, conflicts_with_all = ["weapon", "list"])]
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

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let content = common.content(&args.paths, args.dialect, &[])?;
    match (&args.weapon, &args.entity) {
        _ if args.list => list(&content, common.json),
        (Some(weapon), _) => show_weapon(&content, weapon, args.ammo.as_deref(), common.json),
        (_, Some(kind)) => {
            let kind = explain::kind(&content, kind)?;
            show_rules(&content, &kind.props, kind.figures, args, common.json)
        }
        _ => show_rules(
            &content,
            &Tags::parse(args.props.as_deref().unwrap_or_default()),
            Figures::new(),
            args,
            common.json,
        ),
    }?;
    Ok(Status::Fine)
}

fn table(figures: &Figures) -> String {
    figures.iter().map(|(name, text)| format!("  {name}\t{text}\n")).collect()
}

fn list(content: &Content, as_json: bool) -> Result<(), Failure> {
    let arsenal = explain::arsenal(content);
    let weapons = arsenal.chunk_by(|a, b| a.0.name == b.0.name).map(|rounds| {
        (
            rounds[0].0.name.as_str(),
            rounds.iter().filter_map(|(name, _)| name.ammo.as_ref().map(Tags::to_string)).collect::<Vec<_>>(),
        )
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
    let mut rounds = if ammo.is_none() { explain::arsenal(content) } else { Vec::new() };
    rounds.retain(|(name, _)| name.name == wanted.name);
    if rounds.is_empty() {
        rounds.push((wanted.clone(), explain::round(content, &wanted)?));
    }
    if as_json {
        let round = |(name, figures): (RoundName, _)| json!({"ammo": name.ammo.map(|ammo| ammo.to_string()), "figures": Object(figures)});
        return output::print_json(
            json!({"weapon": weapon, "rounds": rounds.into_iter().map(round).collect::<Vec<_>>()}),
        );
    }
    output::print(
        &rounds.iter().map(|(name, figures)| format!("{name}\n{}", table(figures))).collect::<Vec<_>>().join("\n"),
    )
}

fn show_rules(content: &Content, props: &Tags, figures: Figures, args: &Args, as_json: bool) -> Result<(), Failure> {
    let [rules, _] = rules_of(content);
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
