//! Actions and conditions to instructions.

use std::sync::LazyLock;

use super::compiler::{Compiler, HostWord, Scope};
use crate::sdl::{Node, Nodes};
use crate::source::{Diagnostic, did_you_mean};
use crate::vm::{Branch, Op, Rung};
use crate::vocabulary::{
    ACTIONS, Action, Args, CONDITIONS, Condition, Dialects, Event, Fields, Grammar, Raise, Role, Vocabulary, Word,
};

impl Compiler<'_> {
    pub(super) fn statements<'t>(&mut self, blocks: impl Iterator<Item = Node<'t>>, scope: Scope) {
        for block in blocks {
            self.statement(block, scope);
        }
    }

    fn statement(&mut self, block: Node, scope: Scope) -> Option<()> {
        if !block.is_block() {
            let fault = block.error("bad-action", format!("expected an action in braces, found {}", block.describe()));
            return self.refuse(
                fault.help((block.is("else")).then(|| "`else` goes inside the braces of its `if`".to_owned())),
            );
        }
        let head = block.head()?;
        if head.is_block() {
            self.statements(block.children(), scope);
            return Some(());
        }
        let Some((word, grammar)) = head.word().and_then(|name| ACTIONS.find(name)) else {
            let name = self.host_word(head, block.rest(), &self.host_words.actions, &ACTIONS, "action")?;
            return self.perform(
                Action::Host { name, args: Args::of(block).as_written() },
                block,
                Fields::empty(),
                None,
            );
        };
        self.check_scope(block, word, scope)?;
        let action = match word.name {
            "if" => return self.branches(block, scope),
            "call" | "call_synced" => {
                let Some(event) = self.event(block, block.rest(), scope) else {
                    return self.perform(Action::Nothing, block, Fields::empty(), None);
                };
                let raise = self.program.raise(event);
                self.emit(raise, block);
                self.annotate(word.needs, || block.children().to_string());
                return Some(());
            }
            "expect" => Action::Expect(Box::new(self.query(block, block.rest())?)),
            "raise" => self.raise(block)?,
            _ => {
                let arguments = self.without_slips(word, block);
                self.build(word, grammar, block, arguments, scope).unwrap_or(Action::Nothing)
            }
        };
        let own_opcode = match action {
            Action::Inherited => Some(Op::Inherited),
            Action::Set(name, on) => Some(Op::Set { flag: self.program.flags.add(name), on }),
            _ => None,
        };
        if let Some(op) = own_opcode {
            self.emit(op, block);
            self.annotate(word.needs, || block.children().to_string());
            return Some(());
        }
        let inner_scope = if word.name == "with" { Scope::Command } else { scope };
        self.perform(action, block, word.needs, word.grammar.contains("{..}").then_some(inner_scope))
    }

    /// The arguments of an action, with a warning for those slips of published mods that the games accept.
    fn without_slips<'t>(&mut self, word: &Word<Action>, block: Node<'t>) -> Nodes<'t> {
        let mut arguments = block.rest();
        let is_placeholder = |node: Node| node.word().is_some_and(|text| text.starts_with('%'));
        match word.name {
            "delay" | "delay_ex" if let Some(time) = arguments.next_if(is_placeholder) => {
                self.diagnostics
                    .push(time.warning("slip", format!("no argument fills `{time}`, so it counts as no time")));
            }
            "play_sound" if let Some(spare) = block.rest().find(|node| node.is("loop")) => {
                self.diagnostics
                    .push(spare.warning("slip", "`loop` is ignored: it is the number that makes a sound loop"));
            }
            _ => {}
        }
        arguments
    }

    fn check_scope(&mut self, block: Node, word: &Word<Action>, scope: Scope) -> Option<()> {
        self.note_use(block, word.dialects, if word.dialects == Dialects::TIMELINE { Scope::Command } else { scope });
        let name = word.name;
        match scope {
            Scope::Rule if word.dialects == Dialects::TIMELINE => {
                let help = (name == "blast").then(|| "a rule sets off a charge with `blastwave`".to_owned());
                self.refuse(
                    block
                        .error("bad-action", format!("`{name}` belongs in a scenario's timeline, not in a rule"))
                        .help(help),
                )
            }
            Scope::Step if !matches!(word.role, Role::Scene | Role::Cue) => {
                let help = format!("put it inside `{{with \"name\" {{{name} ...}}}}`");
                self.refuse(block.error("bad-action", format!("`{name}` needs an entity to act on")).help(help))
            }
            _ => Some(()),
        }
    }

    /// Emits an action, and after it the nested ones if it has a scope for them.
    fn perform(&mut self, action: Action, block: Node, needs: Fields, body_scope: Option<Scope>) -> Option<()> {
        let address = self.emit(Op::Perform { action: self.program.actions.len() as u32, next: 0 }, block);
        if matches!(action, Action::Delay { .. } | Action::ForEachVolume { .. } | Action::Tear(_)) {
            self.program.quotes.push((address, block.to_string().into()));
        }
        self.program.actions.push(action);
        self.annotate(needs, || {
            block.children().take_until(|node| body_scope.is_some() && node.is_block()).to_string()
        });
        if let Some(scope) = body_scope.filter(|_| block.rest().any(Node::is_block)) {
            self.routine(block, block.rest().blocks(), scope);
        }
        self.land(address);
        Some(())
    }

    fn branches(&mut self, block: Node, scope: Scope) -> Option<()> {
        let (mut rest, mut exits, mut rungs, mut opener) = (block.rest(), Vec::new(), Vec::new(), block);
        loop {
            let mut branch = rest.take_until(|node| node.is("else"));
            let words = branch.take_until(Node::is_block);
            let compiled = if words.is_empty() { None } else { self.condition(block, words.clone(), scope) };
            let test = compiled.map(|(condition, wanted, word)| {
                let op = self.program.test(condition, Branch { wanted, otherwise: 0 });
                let needs = self.host_words.annotates.then(|| CONDITIONS.find(word.word()?)).flatten();
                let address = self.emit(op, word);
                self.annotate(needs.map_or(Fields::empty(), |(word, _)| word.needs), || words.to_string());
                address
            });
            // A branch whose condition is faulty, or was to come from an unknown macro, is never taken.
            let has_lost_condition = words.is_empty() && exits.is_empty() && block.gaps().next().is_some();
            let skip =
                (test.is_none() && !words.is_empty() || has_lost_condition).then(|| self.emit(Op::Jump(0), block));
            let is_rung = self.host_words.annotates && (test.is_some() || words.is_empty());
            rungs.extend(is_rung.then(|| Rung { test, place: words.peek().unwrap_or(opener).place() }));
            self.statements(branch, scope);
            let next_else = rest.next();
            exits.extend(next_else.map(|word| self.emit(Op::Jump(0), word)));
            test.or(skip).into_iter().for_each(|test| self.land(test));
            let Some(next_else) = next_else else { break };
            opener = next_else;
        }
        exits.into_iter().for_each(|exit| self.land(exit));
        for test in rungs.iter().filter_map(|rung| rung.test) {
            self.program.notes[test as usize].end = self.here();
        }
        self.program.ladders.extend((rungs.len() > 1).then_some(rungs));
        Some(())
    }

    /// Compiles `[not] CONDITION` into the condition, the answer wanted of it, and its word.
    pub(super) fn condition<'t>(
        &mut self,
        owner: Node,
        mut nodes: Nodes<'t>,
        scope: Scope,
    ) -> Option<(Condition, bool, Node<'t>)> {
        static NOTHING: LazyLock<Grammar> = LazyLock::new(|| Grammar::of(""));

        let wanted = nodes.next_if(|node| node.is("not")).is_none();
        let Some(head) = nodes.next() else {
            return self.refuse(owner.error("bad-argument", "a condition is missing here"));
        };
        let condition = if head.string().is_some() {
            self.diagnostics.accept(NOTHING.check(head, nodes))?;
            Condition::Flag(head.symbol())
        } else if let Some((word, grammar)) = CONDITIONS.find(head.text()) {
            self.note_use(head, word.dialects, scope);
            self.build(word, grammar, head, nodes, scope)?
        } else {
            let name = self.host_word(head, nodes.clone(), &self.host_words.conditions, &CONDITIONS, "condition")?;
            Condition::Host { name, args: Args::new("", head, nodes).as_written() }
        };
        Some((condition, wanted, head))
    }

    pub(super) fn event(&mut self, owner: Node, words: Nodes, scope: Scope) -> Option<Event> {
        let (event, home) = self.diagnostics.accept(Event::read(owner, words.clone()))?;
        self.note_use(words.peek()?, home, scope);
        Some(event)
    }

    fn raise(&mut self, block: Node) -> Option<Action> {
        const OPTIONS: [&str; 5] = ["name", "value", "bone", "volume", "effector"];

        let mut options = block.rest();
        let words = options.take_until(|node| OPTIONS.iter().any(|option| node.is(option)));
        let event = self.event(block, words, Scope::Command)?;
        self.diagnostics
            .accept(Grammar::of("(name S, value N, bone S, volume S, effector S)*").check(block, options))?;
        let args = Args::of(block);
        let [name, _, bone, volume, effector] = OPTIONS.map(|option| args.string_after(option));
        Some(Action::Raise(Box::new(Raise { event, name, value: args.number_after("value"), bone, volume, effector })))
    }

    fn build<'t, T>(
        &mut self,
        word: &Word<T>,
        grammar: &Grammar,
        owner: Node<'t>,
        nodes: Nodes<'t>,
        scope: Scope,
    ) -> Option<T> {
        let mut restricted = Vec::new();
        self.diagnostics.accept(grammar.check_noting(owner, nodes.clone(), &mut restricted))?;
        restricted.into_iter().for_each(|(argument, home)| self.note_use(argument, home, scope));
        let mut args = Args::new(word.name, owner, nodes);
        let built = (word.build)(&mut args);
        self.diagnostics.extend(args.faults);
        Some(built)
    }

    /// The host's word for one that isn't in the table, with its arguments checked.
    fn host_word<T>(
        &mut self,
        head: Node,
        nodes: Nodes,
        words: &[HostWord],
        table: &Vocabulary<T>,
        what: &str,
    ) -> Option<crate::Symbol> {
        match words.iter().find(|word| head.is(word.name.as_str())) {
            Some(word) => self.diagnostics.accept(word.grammar.check(head, nodes)).map(|()| word.name),
            None => {
                let known = table.words.iter().map(|word| word.name).chain(words.iter().map(|word| word.name.as_str()));
                self.refuse(unknown_word(head, what, known))
            }
        }
    }
}

fn unknown_word<'a>(head: Node, what: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let (code, help) = match (what, head.text().to_ascii_lowercase().as_str()) {
        ("action", "on") => {
            ("unknown-action", Some("a handler can't stand in another: is a `}` missing before it?".to_owned()))
        }
        ("action", "else") => ("unknown-action", Some("`else` stands bare, inside the braces of its `if`".to_owned())),
        ("action", _) => ("unknown-action", did_you_mean(head.text(), known)),
        (_, "if") => ("unknown-condition", Some("write the condition straight after `else`".to_owned())),
        _ => ("unknown-condition", did_you_mean(head.text(), known)),
    };
    head.error(code, format!("{} is no {what}", head.describe())).help(help)
}
