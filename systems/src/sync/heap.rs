//! Hands out blocks of the extras heap, one to a slot.

use offset_allocator::{Allocation, Allocator};

/// An allocator cannot grow, so the heap is a row of pages of at least this many units.
const PAGE_UNITS: u32 = 1 << 16;

#[derive(Default)]
pub(super) struct Heap {
    pages: Vec<Page>,
    /// By slot, as far as any has had one: the page and the block.
    blocks: Vec<Option<(u32, Allocation)>>,
    /// Every unit ever handed out is below this.
    pub end: u32,
}

struct Page {
    start: u32,
    units: u32,
    allocator: Allocator,
}

impl Heap {
    /// Frees a slot's block, if it has one.
    #[inline]
    pub fn free(&mut self, slot: u32) {
        if let Some((page, block)) = self.blocks.get_mut(slot as usize).and_then(Option::take) {
            self.pages[page as usize].allocator.free(block);
        }
    }

    /// Frees a slot's block and returns the start of a new one, or 0 if `units` is 0.
    pub fn resize(&mut self, slot: u32, units: u32) -> u32 {
        self.free(slot);
        if units == 0 {
            return 0;
        }
        let (page, block) = loop {
            // The last page is the likeliest to have room.
            let mut pages = self.pages.iter_mut().enumerate().rev();
            match pages.find_map(|(index, page)| Some((index, page.allocator.allocate(units)?))) {
                Some(found) => break found,
                None => self.add_page(units.next_power_of_two().max(PAGE_UNITS)),
            }
        };
        self.blocks.resize(self.blocks.len().max(slot as usize + 1), None);
        self.blocks[slot as usize] = Some((page as u32, block));
        let start = self.pages[page].start + block.offset;
        self.end = self.end.max(start + units);
        start
    }

    fn add_page(&mut self, units: u32) {
        // Unit 0 means that an instance has no extras.
        let start = self.pages.last().map_or(1, |last| last.start + last.units);
        self.pages.push(Page { start, units, allocator: Allocator::with_max_allocs(units, PAGE_UNITS / 2) });
    }
}
