//! Every test that goes through the public API or the binary. They are one program, since each
//! further one would take as long to link.

mod api;
mod authoring;
mod command_line;
mod editor;
mod games;
mod gothic;
mod mazes;
mod scenarios;
mod studies;
mod support;
