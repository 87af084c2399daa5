// A list of counts that `scan.wgsl` turns into running sums. Places handed out this way are the same on
// every run, as places won in a race are not, so depth ties always fall the same way.

struct Prefix {
    count: u32,
    total: u32,
    // The sum of all blocks before each block.
    blocks: array<u32, PREFIX_BLOCKS>,
    // Counts going in. Coming out, the sum of the earlier counts of the same block.
    values: array<u32>,
}

@group(0) @binding(12) var<storage, read_write> prefix: Prefix;

// The sum of the counts before `index`, which may be `prefix.count`.
fn sum_before(index: u32) -> u32 {
    if index >= prefix.count {
        return prefix.total;
    }
    return prefix.blocks[index / PREFIX_BLOCK] + prefix.values[index];
}

// The last index from `first` to `end` with no more than `sum` before it, or else `first`.
fn last_within(first: u32, end: u32, sum: u32) -> u32 {
    var low = first;
    var high = end + 1u;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if sum_before(middle) <= sum {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}
