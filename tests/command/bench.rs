use serde_json::json;

use crate::folder::Folder;

const BENCH: &str = "bench wall.gltf --size 48x32 --frames 8 --raster hardware";

#[test]
fn a_result_is_complete_and_can_be_saved_and_compared() {
    let folder = Folder::new();
    let still = folder.run_json(&format!("{BENCH} --json --save still.json"));
    assert_eq!(folder.json_lines("still.json"), std::slice::from_ref(&still));
    assert_eq!(
        [&still["size"], &still["frames"], &still["raster_used"]],
        [&json!([48, 32]), &json!(8), &json!("hardware")]
    );
    assert_eq!([&still["instances"], &still["drawn"], &still["overflowed"]], [3, 1, 0]);
    assert!(still["adapter"].is_string() && still["passes_ms"].is_object());
    for time in ["frame_ms", "gpu_ms", "sync_ms", "render_cpu_ms"] {
        let [mean, p50, p99, max] =
            ["mean", "p50", "p99", "max"].map(|name| still[time][name].as_f64().unwrap());
        assert!(mean <= max && p50 <= p99 && p99 <= max, "{time}: {}", still[time]);
    }
    for figure in ["allocations_per_frame", "gpu_memory_bytes", "first_frame_s"] {
        assert!(still[figure].as_f64().unwrap() > 0.0, "{figure}");
    }
    assert_eq!(still["peak_rss_bytes"].is_u64(), cfg!(target_os = "linux"));

    let table = folder.run(&format!("{BENCH} --moving 1 --compare still.json --save moving.json"));
    let moving = &folder.json_lines("moving.json")[0];
    assert!(moving["uploaded_bytes"].as_u64() > still["uploaded_bytes"].as_u64());
    let row = |label: &str| {
        table.lines().find(|line| line.starts_with(label)).unwrap().split_whitespace().collect::<Vec<_>>()
    };
    assert_eq!(row("moving"), ["moving", "1.000", "(saved:", "0.000)"]);
    assert_eq!(row("instances"), ["instances", "3", "3", "+0.0%"]);
    assert_eq!(row("uploaded_bytes")[1..3], [moving, &still].map(|run| run["uploaded_bytes"].to_string()));
}
