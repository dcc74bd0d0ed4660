//! Archives: zips, as the games read them. Opening one reads its directory and nothing else.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder};

use super::file::{read_limited, too_large};

const MAX_ENTRIES: usize = 1_000_000;
/// An archive unpacks to so many times its size at most, beyond the first [`SMALL_ARCHIVE`] bytes.
const MAX_SWELLING: u64 = 100;
const SMALL_ARCHIVE: u64 = 256 << 20;
/// Pictures and sounds are never unpacked, so they may be of any size.
const MEDIA: [&str; 9] = [".dds", ".tga", ".png", ".ebm", ".wav", ".ogg", ".bank", ".bik", ".webm"];

pub(super) struct Pak {
    pub path: PathBuf,
    archive: ZipArchive<FileReader>,
}

/// Where a file lies in its archive, and how it is packed.
#[derive(Clone, Copy)]
pub(super) struct PakEntry {
    wayfinder: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    checksum: u32,
}

impl Pak {
    /// Also returns its files with their names, in the archive's order.
    pub fn open(path: &Path) -> io::Result<(Self, Vec<(String, PakEntry)>)> {
        let file = std::fs::File::open(path)?;
        let mut room = file.metadata()?.len().saturating_mul(MAX_SWELLING).saturating_add(SMALL_ARCHIVE);
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let archive = ZipArchive::from_file(file, &mut buffer).map_err(unsound)?;
        let mut records = archive.entries(&mut buffer);
        let mut entries = Vec::new();
        while let Some(record) = records.next_entry().map_err(unsound)? {
            let name = decode_name(record.file_path().as_ref(), record.flags().is_utf8()).to_lowercase();
            let size =
                if MEDIA.iter().any(|ending| name.ends_with(ending)) { 0 } else { record.uncompressed_size_hint() };
            if entries.len() == MAX_ENTRIES || size > room {
                return Err(too_large(format!(
                    "it has more than {MAX_ENTRIES} entries, or unpacks to more than {MAX_SWELLING} times its size"
                )));
            }
            room -= size;
            if !name.ends_with(['/', '\\']) {
                let entry = PakEntry {
                    wayfinder: record.wayfinder(),
                    method: record.compression_method(),
                    checksum: record.crc32(),
                };
                entries.push((name, entry));
            }
        }
        Ok((Self { path: path.to_owned(), archive }, entries))
    }

    pub fn read(&self, entry: PakEntry) -> io::Result<Vec<u8>> {
        let size = entry.wayfinder.uncompressed_size_hint();
        let located = self.archive.get_entry(entry.wayfinder).map_err(unsound)?;
        // One byte more shows an entry that lies about its size.
        let limit = size.saturating_add(1);
        let bytes = match entry.method {
            CompressionMethod::STORE => read_limited(located.reader().take(limit))?,
            CompressionMethod::DEFLATE => read_limited(DeflateDecoder::new(located.reader()).take(limit))?,
            other => return Err(io::Error::other(format!("it is packed with {other}, and not stored or deflated"))),
        };
        if bytes.len() as u64 != size {
            return Err(io::Error::other("its size isn't what the archive says"));
        }
        // Some packers write no checksum, and the games don't mind.
        if entry.checksum != 0 && entry.checksum != rawzip::crc32(&bytes) {
            return Err(io::Error::other("its checksum isn't what the archive says"));
        }
        Ok(bytes)
    }
}

fn unsound(cause: rawzip::Error) -> io::Error {
    io::Error::other(format!("it isn't a sound zip archive ({cause})"))
}

/// Russian Windows writes cp866, and Info-ZIP writes UTF-8 without saying so. A few Russian words in cp866 are
/// valid UTF-8 by chance, but Cyrillic in UTF-8 always has bytes that are no letters in cp866.
fn decode_name(bytes: &[u8], is_marked_utf8: bool) -> Cow<'_, str> {
    let is_cp866_text = bytes.iter().all(|byte| matches!(byte, 0..=0xaf | 0xe0..=0xf1));
    if is_marked_utf8 || !is_cp866_text && std::str::from_utf8(bytes).is_ok() {
        String::from_utf8_lossy(bytes)
    } else {
        encoding_rs::IBM866.decode_without_bom_handling(bytes).0
    }
}
