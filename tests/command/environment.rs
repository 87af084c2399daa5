use crate::folder::Folder;

#[test]
fn a_panorama_shows_behind_the_scene_and_a_file_that_is_none_is_named() {
    let folder = Folder::new();
    folder.write("empty.gltf", br#"{ "asset": { "version": "2.0" } }"#);
    // One pixel of pure blue, as a mantissa of 128 and an exponent of 1.
    folder.write("blue.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x00\x00\x80\x81");
    folder
        .run("render empty.gltf -o out.png --size 48x32 --tonemap none --shadows off --environment blue.hdr");
    assert!(folder.picture("out.png").pixels.iter().all(|&pixel| pixel == [0, 0, 255, 255]));

    for (file, cause) in [("wall.bin", "wall.bin: the environment is not"), ("no.hdr", "cannot read no.hdr")]
    {
        let output =
            folder.command(&format!("render wall.gltf -o a.png --environment {file}")).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && error.contains(cause), "{error}");
    }
}
