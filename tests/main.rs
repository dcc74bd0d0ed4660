//! Every test that goes through the public API or the binary. They are one program, since each
//! further one would take as long to link.

mod answers;
mod api;
mod authoring;
mod bodies;
mod breaking;
mod command_line;
mod determinism;
mod editor;
mod figures;
mod files;
mod findings;
mod fuzzed;
mod games;
mod gothic;
mod limits;
mod manual;
mod mazes;
mod mechanisms;
mod motion;
mod oracle;
mod properties;
mod questions;
mod riding;
mod rubble;
mod scenarios;
mod snapshots;
mod spellings;
mod stories;
mod studies;
mod support;
mod workbench;
