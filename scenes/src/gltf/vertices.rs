//! A primitive's attributes and indices, from accessors or from a Draco stream.

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use mastaba_systems::limits::{MAX_MESH_TRIANGLES, MAX_MESH_VERTICES};

use super::{
    error::{Result, at_most, ensure, invalid},
    reader::{Floats, Reader, normalize, width},
    schema::{Attributes, Draco, Int},
};

/// The most that one Draco vertex is taken to need: every attribute, as floats.
const DRACO_VERTEX_BYTES: usize = 128;

pub struct Vertices<'a> {
    reader: &'a Reader<'a>,
    attributes: &'a Attributes,
    draco: Option<(&'a Draco, draco_core::Mesh)>,
    pub count: usize,
}

impl<'a> Vertices<'a> {
    /// `attributes` must have a position.
    pub fn new(reader: &'a Reader, attributes: &'a Attributes, draco: Option<&'a Draco>) -> Result<Self> {
        let stated = reader.accessor(attributes["POSITION"])?.count.0;
        at_most(stated as u64, MAX_MESH_VERTICES as u64, "vertices in one mesh")?;
        let Some(draco) = draco else { return Ok(Self { reader, attributes, draco: None, count: stated }) };

        // Encoders split vertices at seams and do not all update the count, so the stream may have some more.
        let most = 4 * stated + 1024;
        reader.source.reserve(stated, DRACO_VERTEX_BYTES)?;
        let limits = DecodeLimits::default()
            .with_max_points(most as u64)
            .with_max_faces(MAX_MESH_TRIANGLES.min(8 * most) as u64)
            .with_max_decoded_bytes((most * DRACO_VERTEX_BYTES) as u64);
        let mut stream = DecoderBuffer::new(reader.view(draco.buffer_view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut stream, &mut mesh)
            .map_err(|e| invalid!("its Draco data is damaged: {e}"))?;
        Ok(Self { reader, attributes, count: mesh.num_points(), draco: Some((draco, mesh)) })
    }

    /// The indices in the file's order, each checked to name a vertex.
    pub fn indices(&self, accessor: Option<Int>) -> Result<Vec<u32>> {
        let indices = match (&self.draco, accessor) {
            (Some((_, mesh)), _) => mesh.faces().iter().flatten().map(|point| point.0).collect(),
            (None, Some(accessor)) => self.reader.indices(accessor)?,
            (None, None) => {
                self.reader.source.reserve(self.count, size_of::<u32>())?;
                (0..self.count as u32).collect()
            }
        };
        match indices.iter().find(|&&index| index as usize >= self.count) {
            Some(index) => Err(invalid!("index {index} exceeds its {} vertices", self.count)),
            None => Ok(indices),
        }
    }

    /// Whether the stream holds a list of triangles, whatever the primitive's mode says.
    pub fn is_draco(&self) -> bool {
        self.draco.is_some()
    }

    /// One row for each vertex, or none if the primitive lacks the attribute.
    pub fn attribute(&self, name: &str) -> Result<Floats> {
        let Some((id, mesh)) =
            self.draco.as_ref().and_then(|(draco, mesh)| Some((draco.attributes.get(name)?, mesh)))
        else {
            return self.uncompressed(self.attributes, name);
        };
        let Some(&accessor) = self.attributes.get(name) else { return Ok(Floats::default()) };
        let accessor = self.reader.accessor(accessor)?;
        let attribute = u32::try_from(id.0).ok().and_then(|id| mesh.attribute_by_unique_id(id));
        let width = width(accessor)?;
        let mut values =
            attribute.ok_or_else(|| invalid!("its Draco data lacks {name}"))?.read_f32s(self.count, width);
        normalize(accessor, &mut values);
        Ok(Floats { values: values.into(), width })
    }

    /// The same for a set of accessors that Draco never holds, such as a morph target.
    pub fn uncompressed(&self, attributes: &Attributes, name: &str) -> Result<Floats> {
        let Some(&accessor) = attributes.get(name) else { return Ok(Floats::default()) };
        let count = self.reader.accessor(accessor)?.count.0;
        ensure!(count == self.count, "{name} has {count} elements for {} vertices", self.count);
        self.reader.floats(accessor)
    }
}
