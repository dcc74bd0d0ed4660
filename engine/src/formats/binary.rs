//! Reading GEM's binary files: little-endian, in chunks that start with a tag of four letters.

use std::fmt;

use crate::model::MAX_LENGTH;

/// What is wrong with a file, and at which byte.
#[derive(Debug)]
pub struct Damage {
    offset: usize,
    why: String,
}

/// It never hands out more than the file holds, so no count in the file can make a reader allocate more.
pub struct Cursor<'b> {
    bytes: &'b [u8],
    offset: usize,
    /// Where the last thing that was read began.
    last: usize,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at byte {}, {}", self.offset, self.why)
    }
}

impl<'b> Cursor<'b> {
    pub fn new(bytes: &'b [u8]) -> Self {
        Self { bytes, offset: 0, last: 0 }
    }

    pub fn is_at_end(&self) -> bool {
        self.offset == self.bytes.len()
    }

    /// Blames the last thing that was read, unless `holds`.
    pub fn require(&self, holds: bool, why: impl FnOnce() -> String) -> Result<(), Damage> {
        if holds { Ok(()) } else { Err(Damage { offset: self.last, why: why() }) }
    }

    pub fn take(&mut self, length: usize) -> Result<&'b [u8], Damage> {
        let rest = &self.bytes[self.offset..];
        self.last = self.offset;
        self.require(length <= rest.len(), || format!("{length} bytes are due, and {} are left", rest.len()))?;
        self.offset += length;
        Ok(&rest[..length])
    }

    /// Takes `tag` if it comes next.
    pub fn eat(&mut self, tag: &str) -> bool {
        self.bytes[self.offset..].starts_with(tag.as_bytes()) && self.take(tag.len()).is_ok()
    }

    pub fn expect(&mut self, tag: &str) -> Result<(), Damage> {
        self.last = self.offset;
        let is_there = self.eat(tag);
        self.require(is_there, || format!("`{tag}` is due"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        Ok(self.take(N)?.try_into().expect("it has that length"))
    }

    pub fn u8(&mut self) -> Result<usize, Damage> {
        self.array().map(|[byte]| byte.into())
    }

    pub fn u16(&mut self) -> Result<usize, Damage> {
        self.array().map(|bytes| u16::from_le_bytes(bytes).into())
    }

    pub fn u32(&mut self) -> Result<usize, Damage> {
        self.array().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    /// Numbers that are neither NaN nor absurdly large.
    pub fn floats<const N: usize>(&mut self) -> Result<[f32; N], Damage> {
        let words = self.take(4 * N)?.as_chunks().0;
        let floats: [f32; N] = std::array::from_fn(|index| f32::from_le_bytes(words[index]));
        self.require(floats.iter().all(|x| x.abs() <= MAX_LENGTH), || {
            format!("the numbers {floats:?} are impossible")
        })?;
        Ok(floats)
    }

    /// Takes a count in 32 bits, and that many items of `size` bytes.
    pub fn counted(&mut self, size: usize) -> Result<&'b [u8], Damage> {
        let count = self.u32()?;
        self.take(count.saturating_mul(size))
    }
}
