//! Sizes, alignments and the placing of members, as both ABIs and gcc have them.

use super::{BitField, Field, FloatKind, Length, RecordId, RecordKind, Type, TypeKind, Types};

/// A member that has no offset yet.
pub struct FieldRequest {
    pub field: Field,
    /// Set for a bit-field.
    pub width: Option<u8>,
    /// Demanded by `_Alignas` or `aligned`.
    pub alignment: Option<u32>,
    pub packed: bool,
}

/// What the definition of a record asks of its layout.
#[derive(Clone, Copy, Default)]
pub struct Packing {
    /// The `packed` attribute.
    pub packed: bool,
    /// The `aligned` attribute.
    pub alignment: Option<u32>,
    /// The cap on members' alignment from `#pragma pack`.
    pub cap: Option<u32>,
}

impl Packing {
    fn capped(self, alignment: u32) -> u32 {
        self.cap.map_or(alignment, |cap| alignment.min(cap))
    }
}

/// Where a member goes, in bits, and what it demands of the record's alignment, in bytes.
struct Placement {
    start: u128,
    length: u128,
    alignment: u32,
}

impl Types {
    /// Whether objects of `ty` have a size, even if only at run time.
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Array(_, Length::Unknown) => false,
            TypeKind::Record(id) => self[id].complete,
            TypeKind::Enum(id) => self[id].complete,
            _ => true,
        }
    }

    /// The size in bytes, unless `ty` is incomplete or its size is known only at run time.
    /// `void` and functions measure one byte, as GNU C's pointer arithmetic has it.
    pub fn size(&self, ty: Type) -> Option<u64> {
        Some(match self.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) => 1,
            TypeKind::NullPointer | TypeKind::Pointer(_) => 8,
            TypeKind::Int(kind) => kind.size().into(),
            TypeKind::Float(kind) => kind.size().into(),
            TypeKind::Complex(kind) => (2 * kind.size()).into(),
            TypeKind::Vector(_, size) => size.into(),
            TypeKind::Array(element, Length::Fixed(length)) => {
                self.size(element)?.saturating_mul(length)
            }
            TypeKind::Array(..) => return None,
            TypeKind::Record(id) => self[id].complete.then_some(self[id].size)?,
            TypeKind::Enum(id) => self[id].representation.size().into(),
        })
    }

    /// The alignment in bytes.
    pub fn alignment(&self, ty: Type) -> u32 {
        if let Some(alignment) = self.entries[ty.index()].alignment {
            return alignment;
        }
        let natural = match self.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) => 1,
            TypeKind::NullPointer | TypeKind::Pointer(_) => 8,
            TypeKind::Int(kind) => kind.size(),
            TypeKind::Float(kind) | TypeKind::Complex(kind) => kind.size(),
            TypeKind::Vector(_, size) if self.target.is_aarch64() => size.min(16),
            TypeKind::Vector(_, size) => size,
            TypeKind::Array(element, _) => return self.alignment(element),
            TypeKind::Record(id) => self[id].alignment,
            TypeKind::Enum(id) => self[id].representation.size(),
        };
        match self.size(ty) {
            Some(size @ (2 | 4 | 8 | 16)) if ty.is_atomic() => natural.max(size as u32),
            _ => natural,
        }
    }

    /// What to call `ty`, if it is one of the types that may be declared but not computed with.
    pub fn opaque_name(&self, ty: Type) -> Option<&'static str> {
        match self.kind(ty) {
            TypeKind::Float(FloatKind::LongDouble) => Some("'long double'"),
            TypeKind::Complex(_) => Some("'_Complex'"),
            TypeKind::Vector(..) => Some("vector"),
            _ => None,
        }
    }

    /// Gives the members of `id` their offsets and completes it. A size that does not fit in
    /// 64 bits saturates, for the caller to refuse.
    pub fn lay_out(&mut self, id: RecordId, requests: &[FieldRequest], packing: Packing) {
        let is_union = self[id].kind == RecordKind::Union;
        let (mut end, mut natural_alignment) = (0, 1);
        let mut placements = Vec::with_capacity(requests.len());
        for request in requests {
            let next = if is_union { 0 } else { end };
            let placement = match request.width {
                Some(width) => self.place_bit_field(request, width, next, packing),
                None => self.place_member(request, next, packing),
            };
            end = end.max(placement.start + placement.length);
            natural_alignment = natural_alignment.max(placement.alignment);
            placements.push(placement);
        }
        let alignment = natural_alignment.max(packing.alignment.unwrap_or(1));
        let size = to_bytes(end.next_multiple_of(u128::from(alignment) * 8));

        let mut fields: Vec<Field> = requests.iter().map(|request| request.field).collect();
        for (field, placement) in fields.iter_mut().zip(&placements) {
            field.offset = to_bytes(placement.start);
            field.alignment = placement.alignment;
        }
        choose_access_units(&mut fields, requests, &placements, size, is_union);

        let elements = || fields.iter().map(|field| self.innermost_element(field.ty));
        let has_const_member = elements()
            .any(|ty| ty.is_const() || self.record(ty).is_some_and(|inner| inner.has_const_member));
        let has_volatile_member = elements().any(|ty| {
            ty.is_volatile() || self.record(ty).is_some_and(|inner| inner.has_volatile_member)
        });
        let has_opaque_member = elements().any(|ty| {
            self.opaque_name(ty).is_some()
                || self.record(ty).is_some_and(|inner| inner.has_opaque_member)
        });
        let record = &mut self[id];
        record.complete = true;
        record.fields = fields;
        record.size = size;
        record.alignment = alignment;
        record.natural_alignment = natural_alignment;
        record.has_const_member = has_const_member;
        record.has_volatile_member = has_volatile_member;
        record.has_opaque_member = has_opaque_member;
    }

    fn member_alignment(&self, request: &FieldRequest, packing: Packing) -> u32 {
        let packed = request.packed || packing.packed;
        let natural = if packed { 1 } else { self.alignment(request.field.ty) };
        packing.capped(natural.max(request.alignment.unwrap_or(1)))
    }

    fn place_member(&self, request: &FieldRequest, next: u128, packing: Packing) -> Placement {
        let alignment = self.member_alignment(request, packing);
        Placement {
            start: next.next_multiple_of(u128::from(alignment) * 8),
            length: u128::from(self.size(request.field.ty).unwrap_or(0)) * 8,
            alignment,
        }
    }

    /// A bit-field starts at the next free bit, unless it would then straddle a boundary of its
    /// declared type and the record is not packed.
    fn place_bit_field(
        &self,
        request: &FieldRequest,
        width: u8,
        next: u128,
        packing: Packing,
    ) -> Placement {
        let natural = self.alignment(request.field.ty);
        let boundary = u128::from(natural) * 8;
        // Only AAPCS64 lets an unnamed bit-field align the record.
        let aligns_record = request.field.name.is_some() || self.target.is_aarch64();
        if width == 0 {
            let alignment = if aligns_record { natural } else { 1 };
            return Placement { start: next.next_multiple_of(boundary), length: 0, alignment };
        }
        let mut start = next;
        if let Some(alignment) = request.alignment {
            start = start.next_multiple_of(u128::from(packing.capped(alignment)) * 8);
        }
        let length = u128::from(width);
        let container = u128::from(self.size(request.field.ty).unwrap_or(0)) * 8;
        let may_straddle = request.packed || packing.packed || packing.cap.is_some();
        if !may_straddle && start % boundary + length > container {
            start = start.next_multiple_of(boundary);
        }
        let alignment = match packing.cap {
            _ if !aligns_record => 1,
            // For bit-fields gcc lets the pragma override the `packed` attribute.
            Some(cap) => natural.max(request.alignment.unwrap_or(1)).min(cap),
            None => self.member_alignment(request, packing),
        };
        Placement { start, length, alignment }
    }
}

fn to_bytes(bits: u128) -> u64 {
    u64::try_from(bits / 8).unwrap_or(u64::MAX)
}

/// Gives each bit-field an access unit that stays within its run of adjacent bit-fields and the
/// padding after it, since another thread may be writing to the members on either side.
fn choose_access_units(
    fields: &mut [Field],
    requests: &[FieldRequest],
    placements: &[Placement],
    size: u64,
    is_union: bool,
) {
    let in_run = |index: usize| requests.get(index).and_then(|r| r.width).is_some_and(|w| w > 0);
    let mut room = 0..size;
    for (index, field) in fields.iter_mut().enumerate() {
        let Some(width) = requests[index].width else { continue };
        if !is_union && width > 0 && (index == 0 || !in_run(index - 1)) {
            let after = (index..).find(|&later| !in_run(later)).and_then(|i| placements.get(i));
            room = field.offset..after.map_or(size, |placement| to_bytes(placement.start));
        }
        let first = field.offset;
        let low_bits = (placements[index].start % 8) as u64;
        let needed = (low_bits + u64::from(width)).div_ceil(8);
        let fits = |&(offset, bytes): &(u64, u64)| {
            let end = offset.saturating_add(bytes);
            room.start <= offset && first.saturating_add(needed) <= end && end <= room.end
        };
        let candidates = [1, 2, 4, 8, 16].into_iter().flat_map(|bytes| {
            let latest = first.min(room.end.saturating_sub(bytes));
            [(first - first % bytes, bytes), (latest, bytes)]
        });
        let (offset, bytes) = { candidates }.find(fits).unwrap_or((first, needed));
        field.offset = offset;
        let shift = ((first - offset) * 8 + low_bits) as u8;
        field.bits = Some(BitField { unit_bytes: bytes as u8, shift, width });
    }
}
