//! Gothic's archives. The ASCII and the BIN_SAFE form hold the same tree of objects.

use std::fmt;

use brisance_rules::source::{decimal_comma, decode_western};

const MAX_NESTING: usize = 64;
const KEY_TAG: u8 = 0x12;

#[derive(Default)]
pub struct Object {
    pub name: String,
    /// The most derived first, with colons between them.
    pub class: String,
    pub index: u32,
    pub fields: Vec<(String, Value)>,
    pub children: Vec<Object>,
    pub offset: usize,
}

#[derive(Clone)]
pub enum Value {
    Text(String),
    Whole(i64),
    Switch(bool),
    Floats(Vec<f32>),
    Raw(Vec<u8>),
}

pub struct Archive {
    /// It stands for the file, and holds the outermost objects.
    pub root: Object,
    pub is_text: bool,
}

/// What is wrong, at which byte.
pub struct Flaw(pub usize, pub String);

enum Entry {
    /// `[name class version index]`, or `[]`.
    Bracket(String),
    Field(String, Value),
}

struct Cursor<'b> {
    bytes: &'b [u8],
    at: usize,
}

pub fn read(bytes: &[u8]) -> Result<Archive, Flaw> {
    let mut cursor = Cursor { bytes, at: if bytes.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 } };
    let is_text = cursor.header()?;
    let keys = if is_text { Vec::new() } else { cursor.keys()? };
    let mut open = vec![Object::default()];
    while let Some(offset) = cursor.next_entry(is_text) {
        let is_outermost = open.len() == 1;
        match if is_text { cursor.text_entry(is_outermost)? } else { Some(cursor.binary_entry(&keys)?) } {
            None => {}
            Some(Entry::Field(key, value)) => open.last_mut().expect("the root stays").fields.push((key, value)),
            Some(Entry::Bracket(text)) if text == "[]" => {
                let closed =
                    open.pop_if(|_| !is_outermost).ok_or_else(|| Flaw(offset, "this `[]` closes nothing".into()))?;
                open.last_mut().expect("the root stays").children.push(closed);
            }
            Some(Entry::Bracket(_)) if open.len() > MAX_NESTING => {
                return Err(Flaw(offset, format!("objects nest more than {MAX_NESTING} deep")));
            }
            Some(Entry::Bracket(text)) => {
                let object = Object::opened(&text, offset)?;
                // The level's own mesh, which is binary in either form.
                if object.name.eq_ignore_ascii_case("MeshAndBsp") {
                    let size = cursor.take(4).and_then(|_| cursor.u32())?;
                    cursor.take(size as usize)?;
                }
                open.push(object);
            }
        }
    }
    match open.pop().filter(|root| open.is_empty() && !root.children.is_empty()) {
        Some(root) => Ok(Archive { root, is_text }),
        None => Err(cursor.cut_off()),
    }
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits)).collect()
}

impl<'b> Cursor<'b> {
    fn cut_off(&self) -> Flaw {
        Flaw(self.bytes.len(), "it is cut off".into())
    }

    fn take(&mut self, count: usize) -> Result<&'b [u8], Flaw> {
        let taken = self.bytes.get(self.at..).and_then(|rest| rest.get(..count)).ok_or_else(|| self.cut_off())?;
        self.at += count;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Flaw> {
        self.take(N).map(|bytes| bytes.try_into().expect("so many were taken"))
    }

    fn u16(&mut self) -> Result<usize, Flaw> {
        self.array().map(|bytes| u16::from_le_bytes(bytes).into())
    }

    fn u32(&mut self) -> Result<u32, Flaw> {
        self.array().map(u32::from_le_bytes)
    }

    fn line(&mut self) -> String {
        let line = self.bytes[self.at..].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        self.at += line.len();
        decode_western(line).trim().to_owned()
    }

    /// Returns whether the archive is text.
    fn header(&mut self) -> Result<bool, Flaw> {
        if !self.line().eq_ignore_ascii_case("ZenGin Archive") {
            return Err(Flaw(0, "it is no Gothic archive, which starts with `ZenGin Archive`".into()));
        }
        let mut is_text = None;
        loop {
            let offset = self.at;
            match &*self.line().to_uppercase() {
                "END" => return is_text.ok_or_else(|| Flaw(offset, "its header names no known format".into())),
                _ if self.at == self.bytes.len() => return Err(self.cut_off()),
                "ASCII" => is_text = Some(true),
                "BIN_SAFE" => is_text = Some(false),
                "BINARY" => return Err(Flaw(offset, "it is a BINARY archive: save it as ASCII or BIN_SAFE".into())),
                "SAVEGAME 1" => return Err(Flaw(offset, "it is a saved game, not a world".into())),
                _ => {}
            }
        }
    }

    /// Reads the table of keys, and ends the entries where that starts.
    fn keys(&mut self) -> Result<Vec<String>, Flaw> {
        let end = self.take(8).and_then(|_| self.u32())? as usize;
        let (mut table, mut keys) = (Cursor { bytes: self.bytes, at: end }, Vec::new());
        for _ in 0..table.u32()? {
            let (length, index, _hash) = (table.u16()?, table.u16()?, table.u32()?);
            keys.resize(keys.len().max(index + 1), String::new());
            keys[index] = decode_western(table.take(length)?);
        }
        self.bytes = &self.bytes[..end];
        Ok(keys)
    }

    /// Where it starts, if there is one.
    fn next_entry(&mut self, is_text: bool) -> Option<usize> {
        while is_text && self.bytes.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        (self.at < self.bytes.len()).then_some(self.at)
    }

    fn text_entry(&mut self, is_outermost: bool) -> Result<Option<Entry>, Flaw> {
        let (offset, line) = (self.at, self.line());
        if line.starts_with('[') && line.ends_with(']') {
            return Ok(Some(Entry::Bracket(line)));
        }
        let field = line.split_once('=').and_then(|(key, rest)| Some((key, rest.split_once(':')?)));
        match field {
            _ if self.at == self.bytes.len() && !is_outermost => Err(self.cut_off()),
            Some((key, (sort, value))) => match Value::parse(&sort.trim().to_lowercase(), value) {
                Some(value) => Ok(Some(Entry::Field(key.trim().to_owned(), value))),
                None if let Some(hint) = value.split_whitespace().find_map(decimal_comma) => {
                    Err(Flaw(offset, format!("in `{key}`, {hint}")))
                }
                None => Err(Flaw(offset, format!("the value of `{key}` is no `{sort}`"))),
            },
            // The rest of the header.
            None if is_outermost => Ok(None),
            None => Err(Flaw(offset, "this line is neither `key=type:value` nor an object's bracket".into())),
        }
    }

    fn binary_entry(&mut self, keys: &[String]) -> Result<Entry, Flaw> {
        let offset = self.at;
        if self.bytes[offset] == KEY_TAG {
            let index = self.take(1).and_then(|_| self.u32())?;
            let key = keys.get(index as usize).ok_or_else(|| Flaw(offset, format!("there is no key {index}")))?;
            return Ok(Entry::Field(key.clone(), self.binary_value()?));
        }
        match self.binary_value()? {
            Value::Text(text) if text.starts_with('[') => Ok(Entry::Bracket(text)),
            value => Ok(Entry::Field(String::new(), value)),
        }
    }

    fn binary_value(&mut self) -> Result<Value, Flaw> {
        let (offset, [tag]) = (self.at, self.array()?);
        let sized = |cursor: &mut Self| cursor.u16().and_then(|length| cursor.take(length));
        Ok(match tag {
            1 => Value::Text(decode_western(sized(self)?).trim().to_owned()),
            2 | 0x11 => Value::Whole(i32::from_le_bytes(self.array()?).into()),
            3 => Value::Floats(floats(self.take(4)?)),
            4 => Value::Whole(self.take(1)?[0].into()),
            5 => Value::Whole(self.u16()? as i64),
            6 => Value::Switch(self.u32()? != 0),
            7 => Value::Floats(floats(self.take(12)?)),
            8 => Value::Floats(self.array().map(|[b, g, r, a]| [r, g, b, a].map(f32::from).into())?),
            9 => Value::Raw(sized(self)?.to_vec()),
            0x10 => Value::Floats(floats(sized(self)?)),
            _ => return Err(Flaw(offset, format!("{tag:#04x} is no type of value"))),
        })
    }
}

impl Value {
    fn parse(sort: &str, text: &str) -> Option<Self> {
        // Microsoft's C library prints what is no number as `1.#QNAN` and the like.
        let float = |word: &str| if word.contains('#') { Some(f32::NAN) } else { word.parse().ok() };
        let byte = |digits: &[u8]| u8::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok();
        Some(match sort {
            "int" | "byte" | "word" | "enum" => Self::Whole(text.trim().parse().ok()?),
            "bool" => Self::Switch(text.trim().parse::<i64>().ok()? != 0),
            "float" | "vec3" | "rawfloat" | "color" => {
                Self::Floats(text.split_whitespace().map(float).collect::<Option<_>>()?)
            }
            "raw" => Self::Raw(text.trim().as_bytes().chunks(2).map(byte).collect::<Option<_>>()?),
            _ => Self::Text(text.trim().to_owned()),
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Whole(number) => number.fmt(f),
            Self::Switch(is_on) => u8::from(*is_on).fmt(f),
            Self::Floats(numbers) => f.write_str(&numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" ")),
            Self::Raw(bytes) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
        }
    }
}

impl Object {
    fn opened(bracket: &str, offset: usize) -> Result<Self, Flaw> {
        match *bracket.trim_matches(['[', ']']).split_whitespace().collect::<Vec<_>>() {
            [name, class, _version, index] if let Ok(index) = index.parse() => {
                Ok(Self { name: name.to_owned(), class: class.to_owned(), index, offset, ..Self::default() })
            }
            _ => Err(Flaw(offset, "an object opens with `[name class version index]`".into())),
        }
    }

    /// It stands for the earlier object of its index. In cp1251 and cp1252 alike, that is a section sign.
    pub fn is_reference(&self) -> bool {
        matches!(&*self.class, "§" | "\u{fffd}")
    }

    pub fn is_null(&self) -> bool {
        self.class == "%"
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.class.split(':')
    }

    /// It and all within it, in the file's order.
    pub fn family(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(std::iter::once(self).chain(self.children.iter().flat_map(Self::family)))
    }
}
