//! Targets, hooks, several views and picking.
