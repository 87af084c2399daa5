//! Textures, cut-outs, glass, strokes and poses.
