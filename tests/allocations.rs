//! A steady frame allocates nothing of the renderer's own. wgpu does allocate, so each allocation is
//! traced to whoever asked for it.

use std::{fs, hint::black_box};

use mastaba::{Assets, Gpu, Renderer, Settings};
use mastaba_scenes::reference::{self, Options};
use serde_json::Value;

#[global_allocator]
static ALLOCATOR: dhat::Alloc = dhat::Alloc;

const LAP: u32 = 8;

/// The call stack of each allocation that any thread makes during `work`, innermost call first.
fn trace(work: impl FnOnce()) -> Vec<Vec<String>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let profiler = dhat::Profiler::builder().file_name(file.path()).trim_backtraces(None).build();
    work();
    drop(profiler);

    let profile: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    let name = |call: &Value| profile["ftbl"][call.as_u64().unwrap() as usize].as_str().unwrap().to_owned();
    let stack = |site: &Value| site["fs"].as_array().unwrap().iter().map(name).collect();
    profile["pps"].as_array().unwrap().iter().map(stack).collect()
}

/// Whether the innermost call that is in either project is ours. What hecs, rayon or a channel allocates
/// on our behalf therefore counts.
fn is_ours(stack: &[String]) -> bool {
    // A call reads "address: function (file)".
    let mut functions =
        stack.iter().filter_map(|call| call.split_once(": ")?.1.rsplit_once(" (")).map(|call| call.0);
    let is_in = |function: &str, project| function.trim_start_matches(['<', '&']).starts_with(project);
    functions.find(|f| is_in(f, "mastaba") || is_in(f, "wgpu")).is_some_and(|f| is_in(f, "mastaba"))
}

/// The profiler is global, so this is the file's only test.
#[test]
fn steady_frames_of_a_moving_town_allocate_only_inside_wgpu() {
    let assets = Assets::new();
    let mut town = reference::build("town", &assets, Options { size: 0.01, ..Options::default() }).unwrap();
    let mut renderer = Renderer::new(&Gpu::new().unwrap(), &assets, Settings::sized(64, 36)).unwrap();
    renderer.wait_for_assets();
    let mut lap = |renderer: &mut Renderer| {
        for frame in 0..LAP {
            town.seek(town.duration * frame as f32 / LAP as f32);
            renderer.submit(&mut town.world).unwrap();
            while renderer.next_report().is_some() {}
        }
        renderer.finish().unwrap();
        assert!(renderer.latest_report().unwrap().stats.drawn() > 0);
    };

    // Recycled buffers take turns, and each must have grown to the busiest frame.
    for _ in 0..3 {
        lap(&mut renderer);
    }
    let steady = trace(|| lap(&mut renderer));

    // The tracing can see the render thread: a captured picture is allocated there.
    let capture = trace(|| drop(black_box(renderer.capture(&mut town.world).unwrap())));
    assert!(
        capture.iter().any(|stack| is_ours(stack) && stack.iter().any(|call| call.contains("RenderThread")))
    );

    let ours: Vec<_> = steady.iter().filter(|stack| is_ours(stack)).map(|stack| stack.join("\n")).collect();
    assert!(ours.is_empty(), "steady frames allocate in {} places:\n\n{}", ours.len(), ours.join("\n\n"));
}
