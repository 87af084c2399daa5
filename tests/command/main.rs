//! The `mastaba` command, run as its users run it.

mod bad_input;
mod bench;
mod describe;
mod environment;
mod folder;
mod render;
