//! The `mastaba` command.
fn main() {}
