//! The systems that turn a world into packets, and raw reports into reports by entity.
