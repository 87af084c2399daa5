//! `info` and `export`.

use std::fs;

use serde_json::json;

use crate::folder::Folder;

#[test]
fn info_describes_a_file_as_it_states_itself() {
    let folder = Folder::new();
    let info = folder.run_json("info wall.gltf --json");
    assert_eq!(
        ["instances", "triangles", "meshes", "materials", "lights"].map(|name| &info[name]),
        [3, 6, 1, 2, 0]
    );
    assert_eq!(info["bounds"], json!({ "min": [-20.0, -20.0, -10.0], "max": [20.0, 20.0, 10.0] }));
    assert_eq!(info["duration_s"], 4.0);
    assert!(folder.run("info wall.gltf").starts_with("instances  3\ntriangles  6\n"));
}

#[test]
fn an_exported_scene_holds_the_same_work() {
    let folder = Folder::new();
    let town = "town --scale 0.01 --seed 7 --origin -5000,0,0";
    folder.run(&format!("export {town} -o town.glb"));
    let [built, exported] = [town, "town.glb"].map(|scene| folder.run_json(&format!("info {scene} --json")));
    for name in ["instances", "triangles", "lights", "bounds", "duration_s"] {
        assert_eq!(built[name], exported[name], "{name}");
    }
    let [west, east] = ["min", "max"].map(|corner| exported["bounds"][corner][0].as_f64().unwrap());
    assert_eq!(west.midpoint(east), -5000.0, "the origin has moved it");
    assert_ne!(
        built["triangles"],
        folder.run_json("info town --scale 0.01 --json")["triangles"],
        "the seed varies it"
    );
}

#[test]
#[cfg(unix)]
fn a_file_name_stays_text_in_json() {
    let (folder, name) = (Folder::new(), "\"\\\n♥");
    fs::copy(folder.path("wall.gltf"), folder.path(name)).unwrap();
    assert_eq!(folder.run_json(&format!("info {name} --json"))["scene"], name);
}
