// Writes changed records to their places in a table, a word to a thread.

struct Changes {
    count: u32,
    record_words: u32,
    // `count` indices, then `count` records.
    words: array<u32>,
}

@group(0) @binding(30) var<storage> changes: Changes;
@group(0) @binding(31) var<storage, read_write> table: array<u32>;

@compute @workgroup_size(256)
fn scatter(@builtin(global_invocation_id) thread: vec3u) {
    let record = thread.x / changes.record_words;
    if record < changes.count {
        let word = thread.x - record * changes.record_words;
        table[changes.words[record] * changes.record_words + word] = changes.words[changes.count + thread.x];
    }
}
