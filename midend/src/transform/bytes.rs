//! Values as the bytes that they have in memory, little-endian.

use jib_ir::{BinOp, Builder, CastOp, Flags, Int, Type, Value};

/// The integer type that fills the same bytes as a scalar or a vector, if there is one.
fn covering_int(ty: Type) -> Option<Type> {
    Type::int(8 * ty.bytes() as u32).filter(|_| !ty.is_vector() || ty.bits() >= 8)
}

/// Whether [`extract_bytes`] can read a `part` from within a `whole`.
pub fn can_extract(whole: Type, part: Type) -> bool {
    let is_plain = |ty: Type| ty != Type::I1 && !ty.is_vector();
    whole == part || is_plain(whole) && is_plain(part)
}

/// What a load of type `ty` gives where a scalar of the same size was stored.
pub fn reinterpret(builder: &mut Builder, value: Value, ty: Type) -> Value {
    let from = builder.func.ty(value);
    if from == ty {
        return value;
    }
    let int = covering_int(ty).expect("the type is a scalar");
    let bits = match from {
        Type::PTR => builder.cast(CastOp::PtrToInt, value, int),
        _ if from.is_int() => builder.resize(value, int, false),
        _ => builder.cast(CastOp::Bitcast, value, int),
    };
    match ty {
        Type::PTR => builder.cast(CastOp::IntToPtr, bits, ty),
        _ if ty.is_int() => builder.resize(bits, ty, false),
        _ => builder.cast(CastOp::Bitcast, bits, ty),
    }
}

/// What a load of type `ty` gives `offset` bytes into a stored value.
pub fn extract_bytes(builder: &mut Builder, whole: Value, offset: u64, ty: Type) -> Value {
    let whole_ty = builder.func.ty(whole);
    let mut part = whole;
    if whole_ty.bytes() != ty.bytes() {
        let ints = covering_int(whole_ty).zip(covering_int(ty));
        let (wide, narrow) = ints.expect("the types are scalars");
        part = reinterpret(builder, whole, wide);
        if offset > 0 {
            part = builder.binary_imm(BinOp::LShr, part, (8 * offset).into());
        }
        part = builder.resize(part, narrow, false);
    }
    reinterpret(builder, part, ty)
}

/// What a load of type `ty` gives where these scalars were stored one after another.
pub fn join_bytes(builder: &mut Builder, parts: &[Value], ty: Type) -> Value {
    if let [only] = *parts {
        return reinterpret(builder, only, ty);
    }
    let wide = covering_int(ty).expect("the type is a scalar");
    let (mut whole, mut shift) = (builder.int(wide, 0), 0);
    for &part in parts {
        let narrow = covering_int(builder.func.ty(part)).expect("the part is a scalar");
        let bits = reinterpret(builder, part, narrow);
        let bits = builder.resize(bits, wide, false);
        let bits = builder.binary_imm(BinOp::Shl, bits, shift);
        whole = builder.binary_with(BinOp::Or, Flags::DISJOINT, whole, bits);
        shift += i128::from(narrow.bits());
    }
    reinterpret(builder, whole, ty)
}

/// What a load of the scalar type `ty` gives where `memset` wrote a byte.
pub fn repeat_byte(builder: &mut Builder, byte: Value, ty: Type) -> Value {
    let int = covering_int(ty).expect("the type is a scalar");
    let ones = Int::all_ones(int.bits()).unsigned() / 0xff;
    let wide = builder.resize(byte, int, false);
    let repeated = builder.binary_imm(BinOp::Mul, wide, ones as i128);
    reinterpret(builder, repeated, ty)
}
