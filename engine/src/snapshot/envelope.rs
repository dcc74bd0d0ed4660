//! A snapshot's file: a header, two compressed parts and a checksum.

use std::io::Read;

use flate2::bufread::DeflateDecoder;
use xxhash_rust::xxh3::xxh3_64;

use crate::Error;

const FORMAT: u32 = 2;
/// Of either part, unpacked.
const MAX_PART_SIZE: usize = 1 << 30;

/// The parts of a snapshot, unpacked.
pub struct Envelope {
    pub sim_version: u32,
    pub state: Vec<u8>,
    pub caches: Vec<u8>,
}

impl Envelope {
    /// A transfer as text would change the line ends in it, and so is noticed.
    pub const MAGIC: &[u8; 12] = b"\x89BRISANCE\r\n\0";

    pub fn seal(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = [&Self::MAGIC[..], &FORMAT.to_le_bytes(), &self.sim_version.to_le_bytes()].concat();
        for part in [&self.state, &self.caches] {
            bytes.extend((within_limit(part.len())? as u32).to_le_bytes());
            let block = lz4_flex::block::compress(part);
            bytes.extend((block.len() as u32).to_le_bytes());
            bytes.extend_from_slice(&block);
        }
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Ok(bytes)
    }

    pub fn open(bytes: &[u8]) -> Result<Self, Error> {
        if !bytes.starts_with(Self::MAGIC) {
            return Err(Error::of("bad-snapshot", "this is no snapshot of Brisance's"));
        }
        let sound = bytes.split_last_chunk().filter(|(body, sum)| xxh3_64(body) == u64::from_le_bytes(**sum));
        let mut rest =
            sound.and_then(|(body, _)| body.get(Self::MAGIC.len()..)).ok_or_else(|| damage("its checksum is wrong"))?;
        let unpack = match take_number(&mut rest)? {
            1 => inflate,
            FORMAT => take_block,
            later => return Err(refusal(format!("has format {later}, and this release reads up to {FORMAT}"))),
        };
        let sim_version = take_number(&mut rest)?;
        let mut take_part = || {
            let size = within_limit(take_number(&mut rest)? as usize)?;
            let part = unpack(&mut rest, size)?;
            (part.len() == size).then_some(part).ok_or_else(|| damage("a part has the wrong size"))
        };
        Ok(Self { sim_version, state: take_part()?, caches: take_part()? })
    }
}

pub fn refusal(why: impl std::fmt::Display) -> Error {
    Error::of("bad-snapshot", format!("the snapshot {why}"))
}

pub fn damage(what: impl std::fmt::Display) -> Error {
    refusal(format!("is damaged: {what}"))
}

fn within_limit(size: usize) -> Result<usize, Error> {
    (size <= MAX_PART_SIZE)
        .then_some(size)
        .ok_or_else(|| Error::of("limit", format!("a snapshot holds {} MB at most", MAX_PART_SIZE >> 20)))
}

fn take_number(rest: &mut &[u8]) -> Result<u32, Error> {
    let mut number = [0; 4];
    rest.read_exact(&mut number).map_err(damage).map(|()| u32::from_le_bytes(number))
}

fn take_block(rest: &mut &[u8], size: usize) -> Result<Vec<u8>, Error> {
    let length = take_number(rest)? as usize;
    let block = rest.split_off(..length).ok_or_else(|| damage("a part is cut short"))?;
    lz4_flex::block::decompress(block, size).map_err(damage)
}

/// The parts of format 1 are deflated.
fn inflate(rest: &mut &[u8], size: usize) -> Result<Vec<u8>, Error> {
    let mut part = Vec::new();
    DeflateDecoder::new(rest).take(size as u64 + 1).read_to_end(&mut part).map_err(damage)?;
    Ok(part)
}
