// The prefix sum, in two steps: within each block, then across the blocks.

const SCAN_LANES = 256u;
const PER_LANE = PREFIX_BLOCK / SCAN_LANES;
const ROW = 16u;
// Sums stop here instead of wrapping round. No list is this long, so it reads as an overflow.
const SATURATED = 0x40000000u;

var<workgroup> lane_sums: array<u32, SCAN_LANES>;
var<workgroup> row_sums: array<u32, ROW>;

fn add(a: u32, b: u32) -> u32 {
    return min(a + b, SATURATED);
}

// The sum of `own` over the lanes before this one. The lanes are a square: whole rows, then the rest.
fn sum_of_earlier_lanes(lane: u32, own: u32) -> u32 {
    lane_sums[lane] = own;
    workgroupBarrier();
    var sum = 0u;
    for (var other = lane - lane % ROW; other < lane; other++) {
        sum = add(sum, lane_sums[other]);
    }
    if lane % ROW == ROW - 1u {
        row_sums[lane / ROW] = add(sum, own);
    }
    workgroupBarrier();
    for (var row = 0u; row < lane / ROW; row++) {
        sum = add(sum, row_sums[row]);
    }
    return sum;
}

@compute @workgroup_size(SCAN_LANES)
fn scan_values(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let block = workgroup_number(id);
    let first = block * PREFIX_BLOCK + lane * PER_LANE;
    let end = min(first + PER_LANE, prefix.count);
    var own = 0u;
    for (var i = first; i < end; i++) {
        own = add(own, prefix.values[i]);
    }
    var sum = sum_of_earlier_lanes(lane, own);
    for (var i = first; i < end; i++) {
        let value = prefix.values[i];
        prefix.values[i] = sum;
        sum = add(sum, value);
    }
    if lane == SCAN_LANES - 1u {
        prefix.blocks[block] = sum;
    }
}

// Returns true in the lane that writes the total.
fn sum_blocks(lane: u32) -> bool {
    let blocks = (prefix.count + PREFIX_BLOCK - 1u) / PREFIX_BLOCK;
    let share = (blocks + SCAN_LANES - 1u) / SCAN_LANES;
    let end = min((lane + 1u) * share, blocks);
    var own = 0u;
    for (var i = lane * share; i < end; i++) {
        own = add(own, prefix.blocks[i]);
    }
    var sum = sum_of_earlier_lanes(lane, own);
    for (var i = lane * share; i < end; i++) {
        let value = prefix.blocks[i];
        prefix.blocks[i] = sum;
        sum = add(sum, value);
    }
    if lane == SCAN_LANES - 1u {
        prefix.total = sum;
    }
    return lane == SCAN_LANES - 1u;
}

@compute @workgroup_size(SCAN_LANES)
fn scan_blocks(@builtin(local_invocation_index) lane: u32) {
    _ = sum_blocks(lane);
}
