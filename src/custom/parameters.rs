//! Writes the WGSL that reads a shader's `Parameters` out of the heap, a word at a time.

use std::ops::RangeInclusive;

use naga::{ArraySize, Handle, Module, Scalar, Type, TypeInner, VectorSize};

use super::check::Mistake;

const MOST_BYTES: u32 = 1024;

pub(super) struct Parameters {
    /// An expression, in terms of `parameter_word` and the index `custom_material`.
    pub value: String,
    /// Without and with the padding at its end.
    pub bytes: RangeInclusive<usize>,
}

impl Parameters {
    pub fn of(module: &Module) -> Result<Option<Self>, Mistake> {
        let Some((handle, ty)) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Parameters"))
        else {
            return Ok(None);
        };
        let refusal = |why: &str| (module.types.get_span(handle), format!("`Parameters` {why}"));
        let size = ty.inner.size(module.to_ctx());
        if size > MOST_BYTES {
            return Err(refusal(&format!("takes {size} bytes, and may take at most {MOST_BYTES}")));
        }
        let mut reader = Reader { module, end: 0 };
        let value = reader.read(handle, 0).ok_or_else(|| refusal("can hold only f32, i32 and u32 values"))?;
        Ok(Some(Self { value, bytes: reader.end as usize..=size as usize }))
    }
}

struct Reader<'a> {
    module: &'a Module,
    /// Where the last word read ends.
    end: u32,
}

impl Reader<'_> {
    fn read(&mut self, ty: Handle<Type>, at: u32) -> Option<String> {
        let Type { name, inner } = &self.module.types[ty];
        match *inner {
            TypeInner::Scalar(scalar) => self.scalar(scalar, at),
            TypeInner::Vector { size, scalar } => self.vector(size, scalar, at),
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = 4 * (rows as u32).next_power_of_two();
                let parts = (0..columns as u32).map(|column| self.vector(rows, scalar, at + column * stride));
                call(&format!("mat{}x{}", columns as u32, rows as u32), parts)
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
                call("array", (0..count.get()).map(|index| self.read(base, at + index * stride)))
            }
            TypeInner::Struct { ref members, .. } => {
                call(name.as_ref()?, members.iter().map(|member| self.read(member.ty, at + member.offset)))
            }
            _ => None,
        }
    }

    fn vector(&mut self, size: VectorSize, scalar: Scalar, at: u32) -> Option<String> {
        call(&format!("vec{}", size as u32), (0..size as u32).map(|part| self.scalar(scalar, at + 4 * part)))
    }

    fn scalar(&mut self, scalar: Scalar, at: u32) -> Option<String> {
        let names = [(Scalar::F32, "f32"), (Scalar::I32, "i32"), (Scalar::U32, "u32")];
        let (_, name) = names.into_iter().find(|(known, _)| *known == scalar)?;
        self.end = at + 4;
        Some(format!("bitcast<{name}>(parameter_word(custom_material, {}u))", at / 4))
    }
}

fn call(constructor: &str, parts: impl Iterator<Item = Option<String>>) -> Option<String> {
    Some(format!("{constructor}({})", parts.collect::<Option<Vec<_>>>()?.join(", ")))
}
