//! The fuzzer's starting points, which have to be read, and its finds, which once panicked or hung.

#[path = "../fuzz/readers.rs"]
mod readers;

use crate::support::project;

#[test]
fn seeds_are_read_and_finds_stay_mended() {
    let list = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut seeds = 0;
    for folder in list(project("tests/fuzzed")) {
        let reader = readers::named(folder.file_name().unwrap().to_str().unwrap()).unwrap();
        for file in list(folder) {
            println!("{}", file.display());
            let result = reader(&std::fs::read(&file).unwrap());
            if file.file_stem().unwrap().to_str().unwrap().starts_with("seed") {
                result.unwrap();
                seeds += 1;
            }
        }
    }
    assert!(seeds >= 7);
}
