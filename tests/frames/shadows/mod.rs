//! Shadows of the sun and of lamps.

mod casters;
mod kept;
mod lamps;
mod sun;
mod yard;
