//! A temporary folder to run the command in, with a small scene in it.

use std::{fs, io::Cursor, path::PathBuf, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];

pub struct Folder(TempDir);

impl Folder {
    /// Holds `wall.gltf`: a red wall that hides a green square, and another square behind the camera.
    /// The camera flies through the wall, which it passes 2.5 s into its 4 s.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        let corners = [[-1f32, -1., 0.], [1., -1., 0.], [-1., 1., 0.], [1., 1., 0.]];
        let (times, places) = ([0f32, 4.], [0f32, 0., 0., 0., 0., -8.]);
        let floats = [corners.as_flattened(), &times, &places].concat();
        folder.write("wall.bin", bytemuck::cast_slice(&floats));

        let accessor = |first: u32, count: u32, kind: &str| json!({ "bufferView": 0, "byteOffset": 4 * first, "componentType": 5126, "count": count, "type": kind });
        let square = |material: u32| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5, "material": material }] });
        let unlit = |colour: [u8; 4]| {
            let factor = colour.map(|channel| channel / 255);
            json!({ "pbrMetallicRoughness": { "baseColorFactor": factor }, "extensions": { "KHR_materials_unlit": {} } })
        };
        let document = json!({
            "asset": { "version": "2.0" },
            "extensionsUsed": ["KHR_materials_unlit"],
            "buffers": [{ "uri": "wall.bin", "byteLength": 80 }],
            "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
            "accessors": [accessor(0, 4, "VEC3"), accessor(12, 2, "SCALAR"), accessor(14, 2, "VEC3")],
            "materials": [unlit(RED), unlit(GREEN)],
            "meshes": [square(0), square(1)],
            "cameras": [{ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } }],
            "nodes": [
                { "camera": 0 },
                { "mesh": 0, "translation": [0, 0, -5], "scale": [20, 20, 1] },
                { "mesh": 1, "translation": [0, 0, -10] },
                { "mesh": 1, "translation": [0, 0, 10] },
            ],
            "scenes": [{ "nodes": [0, 1, 2, 3] }],
            "animations": [{
                "samplers": [{ "input": 1, "output": 2 }],
                "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
            }],
        });
        folder.write("wall.gltf", document.to_string().as_bytes());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mastaba"));
        // Without this variable, as in a container, Mesa adds its own complaints to standard error.
        command.args(arguments.split(' ')).current_dir(&self.0).env("XDG_RUNTIME_DIR", self.0.path());
        command
    }

    /// Runs a call that must succeed, and returns what it printed.
    pub fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn run_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments)).unwrap()
    }

    pub fn json_lines(&self, name: &str) -> Vec<Value> {
        fs::read_to_string(self.path(name))
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn picture(&self, name: &str) -> mastaba::Image {
        let mut reader =
            png::Decoder::new(Cursor::new(fs::read(self.path(name)).unwrap())).read_info().unwrap();
        let (width, height) = reader.info().size();
        let mut pixels = vec![[0; 4]; (width * height) as usize];
        reader.next_frame(pixels.as_flattened_mut()).unwrap();
        mastaba::Image { width, height, pixels }
    }
}
