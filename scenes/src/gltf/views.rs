//! Buffers, and the views into them, decompressed where meshopt packed them.

use std::borrow::Cow;

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;

use super::{
    error::{Result, ensure, invalid},
    schema::{Buffer, BufferView, Document, Int, MeshoptView},
    source::Source,
};

pub type Bytes<'a> = Cow<'a, [u8]>;

/// Every buffer's bytes. `binary` is a GLB's own chunk.
pub fn buffers<'a>(document: &Document, binary: Option<&'a [u8]>, source: &Source) -> Result<Vec<Bytes<'a>>> {
    let load = |(index, buffer): (usize, &Buffer)| {
        let bytes = match (&buffer.uri, binary) {
            // It only repeats what the compressed views hold, and may not exist.
            _ if buffer.extensions.meshopt.fallback => return Ok(Bytes::default()),
            (Some(uri), _) => source.fetch(uri)?.into(),
            (None, Some(binary)) if index == 0 => Bytes::from(binary),
            (None, _) => return Ok(Bytes::default()),
        };
        let (size, stated) = (bytes.len(), buffer.byte_length.0);
        ensure!(size >= stated, "buffer {index} is truncated: it has {size} of its {stated} bytes");
        Ok(bytes)
    };
    document.buffers.par_iter().enumerate().map(load).collect()
}

/// Every buffer view's bytes.
pub fn views<'a>(document: &Document, buffers: &'a [Bytes], source: &Source) -> Result<Vec<Bytes<'a>>> {
    let slice = |buffer: Int, Int(start): Int, Int(length): Int| {
        let bytes = buffer.pick(buffers, "buffer")?;
        ensure!(!bytes.is_empty(), "buffer {} is missing: it has no URI and no binary chunk", buffer.0);
        let exceeds = || invalid!("it exceeds the {} bytes of buffer {}", bytes.len(), buffer.0);
        bytes.get(start..start + length).ok_or_else(exceeds)
    };
    let load = |view: &BufferView| match &view.extensions.meshopt {
        None => slice(view.buffer, view.byte_offset, view.byte_length).map(Bytes::from),
        Some(packed) => {
            source.reserve(packed.count.0, packed.byte_stride.0)?;
            let bytes = slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
            decompress(packed, bytes).map(Bytes::from)
        }
    };
    let views = document.buffer_views.par_iter().enumerate();
    views.map(|(index, view)| load(view).map_err(|e| e.within(format_args!("buffer view {index}")))).collect()
}

fn decompress(view: &MeshoptView, bytes: &[u8]) -> Result<Vec<u8>> {
    fn to_bytes<T: bytemuck::Pod>(values: Vec<T>) -> Vec<u8> {
        cast_slice(&values).to_vec()
    }
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let decoded = match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2) if count % 3 == 0 => meshopt::decode_index_buffer::<u16>(bytes, count).map(to_bytes),
        ("TRIANGLES", 4) if count % 3 == 0 => meshopt::decode_index_buffer::<u32>(bytes, count).map(to_bytes),
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(bytes, count).map(to_bytes),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(bytes, count).map(to_bytes),
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => match VERTEX_DECODERS[stride / 4 - 1](bytes, count) {
            Ok(words) => Ok(to_bytes(unfilter(view, words)?)),
            Err(error) => Err(error),
        },
        (mode, _) => {
            return Err(invalid!("meshopt mode {mode:?} cannot hold {count} elements of {stride} bytes"));
        }
    };
    decoded.map_err(|_| invalid!("its meshopt data is damaged"))
}

fn unfilter(view: &MeshoptView, mut words: Vec<u32>) -> Result<Vec<u32>> {
    match (view.filter.as_deref().unwrap_or("NONE"), view.byte_stride.0) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        (filter, stride) => {
            return Err(invalid!("meshopt filter {filter:?} does not fit a stride of {stride}"));
        }
    }
    Ok(words)
}

type VertexDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

/// meshopt's safe decoder takes the stride from a type, so there is one for each stride that glTF allows.
const VERTEX_DECODERS: [VertexDecoder; 64] = {
    macro_rules! table {
        ($($words:literal)*) => { [$(decode_vertices::<$words>),*] };
    }
    table!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
};

fn decode_vertices<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    /// Arrays longer than 32 have no `Default` of their own.
    #[derive(Clone)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);
    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }
    let mut words = Vec::new();
    for vertex in &meshopt::decode_vertex_buffer::<Vertex<WORDS>>(bytes, count)? {
        words.extend_from_slice(&vertex.0);
    }
    Ok(words)
}
