//! Messages: `receiver.command arguments`, and `receiver.property = value`.

use std::fmt;

use crate::Symbol;
use crate::sdl::parse_number;
use crate::source::decimal_comma;

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Names, in which `*` is a wildcard. Empty for the sender itself.
    pub receiver: Box<str>,
    pub command: Symbol,
    pub is_assignment: bool,
    pub args: Vec<Box<str>>,
    /// The arguments that are written `key = value`.
    pub options: Vec<(Box<str>, Box<str>)>,
    /// All after the command, as it was written.
    pub rest: Box<str>,
}

impl Message {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        // A name may hold dots and spaces, so the command is the first word after a dot that nothing is joined to.
        let command_after = |(dot, _): (usize, _)| {
            let tail = &text[dot + 1..];
            let (command, rest) =
                tail.split_at(tail.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(tail.len()));
            let is_whole = rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace() || c == '=');
            (is_whole && command.starts_with(char::is_alphabetic)).then_some((&text[..dot], command, rest.trim_start()))
        };
        let first_word = text.split(char::is_whitespace).next().unwrap_or_default();
        let for_root = ["newstate", "initstate"].iter().any(|command| first_word.eq_ignore_ascii_case(command));
        let parts = for_root.then(|| ("root", first_word, text[first_word.len()..].trim_start()));
        let (receiver, command, rest) =
            parts.or_else(|| text.match_indices('.').find_map(command_after)).ok_or_else(|| {
                format!(
                    "\"{text}\" is no message: one reads `receiver.command arguments` or `receiver.property = value`"
                )
            })?;
        let mut message =
            Self { is_assignment: rest.starts_with('='), rest: rest.into(), ..Self::new(receiver.trim(), command) };
        let rest = rest.strip_prefix('=').unwrap_or(rest);
        if message.is_assignment && rest.trim().is_empty() {
            return Err(format!("`{command}` lacks a value after its `=`"));
        }
        let mut words = split(rest)?.into_iter().peekable();
        while let Some(word) = words.next() {
            match (word, words.next_if_eq(&None).map(|_| words.next().flatten())) {
                (Some(word), None) => message.args.push(word.into()),
                (Some(key), Some(Some(value))) => message.options.push((key.into(), value.into())),
                _ => return Err(format!("an `=` in \"{text}\" lacks its key or its value")),
            }
        }
        Ok(message)
    }

    /// With no arguments.
    pub fn new(receiver: &str, command: &str) -> Self {
        let (args, options, rest) = Default::default();
        Self { receiver: receiver.into(), command: command.into(), is_assignment: false, args, options, rest }
    }

    pub fn with(mut self, argument: impl ToString) -> Self {
        let argument = argument.to_string();
        let quote = if argument.contains('\'') { '"' } else { '\'' };
        self.rest = format!("{} {quote}{argument}{quote}", self.rest).trim_start().into();
        self.args.push(argument.into());
        self
    }

    pub fn arg(&self, index: usize) -> Option<&str> {
        self.args.get(index).map(|argument| &**argument)
    }

    pub fn option(&self, key: &str) -> Option<&str> {
        self.options.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(key)).map(|(_, value)| &**value)
    }

    /// The argument at `index`, which is `what`.
    pub fn text(&self, index: usize, what: &str) -> Result<&str, String> {
        self.arg(index).ok_or_else(|| format!("`{}` lacks {what}", self.command))
    }

    pub fn number(&self, index: usize) -> Result<f32, String> {
        number(self.text(index, "a number")?)
    }

    /// On, if there is no argument.
    pub fn switch(&self) -> Result<bool, String> {
        self.arg(0).map_or(Ok(true), switch)
    }

    /// The message that follows the first argument.
    pub fn enclosed(&self) -> Result<Self, String> {
        Self::parse(self.rest.split_once(char::is_whitespace).map_or("", |(_, enclosed)| enclosed))
    }
}

pub fn number(text: &str) -> Result<f32, String> {
    let refusal = || decimal_comma(text).unwrap_or_else(|| format!("`{text}` is no number"));
    parse_number(text).map(|number| number as f32).ok_or_else(refusal)
}

pub fn switch(text: &str) -> Result<bool, String> {
    match &*text.to_lowercase() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err(format!("`{text}` is neither `true` nor `false`")),
    }
}

/// Reads `X:Y` or `X:Y:Z`. A missing Z is 0.
pub fn vector(text: &str) -> Result<[f32; 3], String> {
    match *text.split(':').map(number).collect::<Result<Vec<_>, _>>()? {
        [x, y] => Ok([x, y, 0.0]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err(format!("`{text}` isn't of the form X:Y or X:Y:Z")),
    }
}

/// The words of `text`, with `None` for each `=`. Quotes of either kind keep a word together.
fn split(mut text: &str) -> Result<Vec<Option<&str>>, String> {
    let mut words = Vec::new();
    loop {
        text = text.trim_start();
        let (word, rest) = match text.chars().next() {
            None => return Ok(words),
            Some('=') => (None, &text[1..]),
            Some(quote @ ('\'' | '"')) => {
                let (word, rest) =
                    text[1..].split_once(quote).ok_or_else(|| format!("the quote in {text} isn't closed"))?;
                (Some(word), rest)
            }
            Some(_) => {
                let (word, rest) =
                    text.split_at(text.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(text.len()));
                (Some(word), rest)
            }
        };
        words.push(word);
        text = rest;
    }
}

/// As it reads back.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}{}{}", self.receiver, self.command, if self.rest.is_empty() { "" } else { " " }, self.rest)
    }
}
