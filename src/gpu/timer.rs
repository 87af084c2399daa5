//! GPU time for each pass, from timestamps at its ends.

use std::time::Duration;

use mastaba_systems::FrameStats;

use super::{Buffer, Gpu, Memory};

/// Passes after this many go untimed.
const MAX_PASSES: u32 = 256;

pub(crate) struct Timer {
    queries: Option<(wgpu::QuerySet, Buffer)>,
    nanoseconds_per_tick: f64,
    /// Whether a timed stretch has to be a whole pass of wgpu's, as on Metal.
    pub(super) needs_own_pass: bool,
}

impl Timer {
    /// What one frame's timestamps take in a readback.
    pub const BYTES: u64 = 2 * MAX_PASSES as u64 * wgpu::QUERY_SIZE as u64;

    pub fn new(gpu: &Gpu, memory: &Memory) -> Self {
        let queries = gpu.has(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * MAX_PASSES,
            };
            let resolved = memory.buffer("timestamps", Self::BYTES, wgpu::BufferUsages::QUERY_RESOLVE);
            (gpu.device().create_query_set(&descriptor), resolved)
        });
        let needs_own_pass = queries.is_some() && !gpu.has(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);
        Self { queries, needs_own_pass, nanoseconds_per_tick: gpu.queue().get_timestamp_period().into() }
    }

    /// Adds a pass to `timed`, and returns the queries for its start and end.
    pub(super) fn time(
        &self,
        timed: &mut Vec<&'static str>,
        name: &'static str,
    ) -> Option<(&wgpu::QuerySet, u32, u32)> {
        let (queries, _) = self.queries.as_ref().filter(|_| timed.len() < MAX_PASSES as usize)?;
        let start = 2 * timed.len() as u32;
        timed.push(name);
        Some((queries, start, start + 1))
    }

    /// Copies the timestamps of `passes` passes to the start of `readback`.
    pub(super) fn resolve(&self, encoder: &mut wgpu::CommandEncoder, passes: usize, readback: &wgpu::Buffer) {
        if let Some((queries, resolved)) = self.queries.as_ref().filter(|_| passes > 0) {
            encoder.resolve_query_set(queries, 0..2 * passes as u32, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, readback, 0, 16 * passes as u64);
        }
    }

    /// Fills in the times. Passes with one name are summed.
    pub fn read(&self, timed: &[&'static str], readback: &[u8], stats: &mut FrameStats) {
        let ticks: &[[u64; 2]] = bytemuck::cast_slice(&readback[..16 * timed.len()]);
        let between = |start: u64, end: u64| {
            Duration::from_nanos((end.saturating_sub(start) as f64 * self.nanoseconds_per_tick) as u64)
        };
        stats.passes.clear();
        for (&name, &[start, end]) in timed.iter().zip(ticks) {
            match stats.passes.iter_mut().find(|(known, _)| *known == name) {
                Some((_, time)) => *time += between(start, end),
                None => stats.passes.push((name, between(start, end))),
            }
        }
        stats.gpu_time = ticks
            .first()
            .zip(ticks.last())
            .map_or(Duration::ZERO, |(first, last)| between(first[0], last[1]));
    }
}
