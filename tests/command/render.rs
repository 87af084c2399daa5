use serde_json::Value;

use crate::folder::{Folder, GREEN, RED};

const RENDER: &str = "render wall.gltf --size 48x32 --tonemap none --stats stats.jsonl";

fn counts(line: &Value) -> [u64; 6] {
    ["instances", "in_frustum", "occluded", "drawn_early", "drawn_late", "triangles"]
        .map(|name| line[name].as_u64().unwrap())
}

#[test]
fn a_single_frame_has_steady_stats_and_a_summary() {
    let folder = Folder::new();
    let summary = folder.run(&format!("{RENDER} -o out.png --time 1"));
    assert!(summary.contains("3: 2 in view, 1 of them hidden, 1 drawn"), "{summary}");

    let picture = folder.picture("out.png");
    assert_eq!((picture.width, picture.height), (48, 32));
    assert!(picture.pixels.iter().all(|&pixel| pixel == RED));
    let [line] = &folder.json_lines("stats.jsonl")[..] else { panic!("one frame has one line") };
    assert_eq!(counts(line), [3, 2, 1, 1, 0, 2]);
    assert!(
        line["passes_ms"].is_object()
            && line["triangles_compute"].is_u64()
            && line["uploaded_bytes"].is_u64()
    );
    assert!(line["gpu_memory_bytes"].as_u64().unwrap() > 48 * 32 * 4);
}

#[test]
fn braces_keep_every_frame_of_the_path() {
    let folder = Folder::new();
    folder.run(&format!("{RENDER} -o frame{{}}.png --frames 4"));
    let middles = [0, 1, 2, 3].map(|k| folder.picture(&format!("frame{k}.png")).pixel(24, 16));
    assert_eq!(middles, [RED, RED, RED, GREEN]);
    assert!(!folder.path("frame4.png").exists());

    let lines = folder.json_lines("stats.jsonl");
    let steps: Vec<_> =
        lines.iter().map(|line| (line["frame"].as_u64().unwrap(), line["time"].as_f64().unwrap())).collect();
    assert_eq!(steps, [(0, 0.0), (1, 1.0), (2, 2.0), (3, 3.0)]);
    assert_eq!(counts(&lines[3]), [3, 1, 0, 0, 1, 2], "the square comes into sight");
}

#[test]
fn without_braces_the_last_frame_is_kept() {
    let folder = Folder::new();
    folder.run(&format!("{RENDER} -o out.png --frames 4 --culling off"));
    assert_eq!(folder.picture("out.png").pixel(24, 16), GREEN);
    let drawn: Vec<_> =
        folder.json_lines("stats.jsonl").iter().map(|line| line["drawn"].as_u64().unwrap()).collect();
    assert_eq!(drawn, [3; 4]);
}
