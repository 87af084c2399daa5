//! Bloom, ambient occlusion, reflections and the tone map.
