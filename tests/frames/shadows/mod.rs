//! Shadows of the sun and of lamps.

mod casters;
mod lamps;
mod sun;
mod yard;
