//! The types of values. Memory has no types: it is addressed in bytes.

/// A type that fits in one register, or two for `I128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names are LLVM's")]
pub enum Scalar {
    I1,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Ptr,
}

impl Scalar {
    /// The integer type of this width, if there is one.
    pub fn int(bits: u32) -> Option<Self> {
        [Self::I1, Self::I8, Self::I16, Self::I32, Self::I64, Self::I128]
            .into_iter()
            .find(|scalar| scalar.bits() == bits)
    }

    /// The width.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::I1 => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Ptr => 64,
            Self::I128 => 128,
        }
    }

    /// The size in memory.
    #[inline]
    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8).into()
    }

    /// Whether this is `F32` or `F64`.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is an integer; a pointer is not one.
    #[inline]
    pub fn is_int(self) -> bool {
        !self.is_float() && self != Self::Ptr
    }
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// The type of an instruction that has no result.
    Void,
    /// An integer, a float or a pointer.
    Scalar(Scalar),
    /// `<n x T>`; arithmetic works on each lane.
    Vector(Scalar, u8),
    /// `{A, B}`: a result in two registers, or a result with its overflow flag. Never in memory.
    Pair(Scalar, Scalar),
    /// `[n x T]`: a result in up to four registers of one kind. Never in memory.
    Array(Scalar, u8),
}

#[allow(missing_docs, reason = "shorthands for the scalar types")]
impl Type {
    pub const I1: Self = Self::Scalar(Scalar::I1);
    pub const I8: Self = Self::Scalar(Scalar::I8);
    pub const I16: Self = Self::Scalar(Scalar::I16);
    pub const I32: Self = Self::Scalar(Scalar::I32);
    pub const I64: Self = Self::Scalar(Scalar::I64);
    pub const I128: Self = Self::Scalar(Scalar::I128);
    pub const F32: Self = Self::Scalar(Scalar::F32);
    pub const F64: Self = Self::Scalar(Scalar::F64);
    pub const PTR: Self = Self::Scalar(Scalar::Ptr);
}

impl Type {
    /// The integer type of this width, if there is one.
    pub fn int(bits: u32) -> Option<Self> {
        Scalar::int(bits).map(Self::Scalar)
    }

    /// The scalar itself, or a vector's lane.
    ///
    /// # Panics
    /// On any other type.
    #[inline]
    pub fn lane(self) -> Scalar {
        match self {
            Self::Scalar(lane) | Self::Vector(lane, _) => lane,
            Self::Void | Self::Pair(..) | Self::Array(..) => panic!("{self:?} has no lane type"),
        }
    }

    /// A type of the same shape, scalar or vector, with another lane.
    #[inline]
    pub fn with_lane(self, lane: Scalar) -> Self {
        match self {
            Self::Vector(_, count) => Self::Vector(lane, count),
            _ => Self::Scalar(lane),
        }
    }

    /// The width of the [lane](Self::lane).
    #[inline]
    pub fn bits(self) -> u32 {
        self.lane().bits()
    }

    /// The size in memory of a scalar or a vector.
    #[inline]
    pub fn bytes(self) -> u64 {
        self.lane().bytes() * self.member_count() as u64
    }

    /// How many scalars a value holds.
    #[inline]
    pub fn member_count(self) -> usize {
        match self {
            Self::Void => 0,
            Self::Scalar(_) => 1,
            Self::Pair(..) => 2,
            Self::Vector(_, count) | Self::Array(_, count) => count.into(),
        }
    }

    /// The type of one of the scalars that a value holds.
    pub fn member(self, index: usize) -> Option<Scalar> {
        match self {
            _ if index >= self.member_count() => None,
            Self::Void => None,
            Self::Pair(first, second) => Some([first, second][index]),
            Self::Scalar(lane) | Self::Vector(lane, _) | Self::Array(lane, _) => Some(lane),
        }
    }

    /// The types of all the scalars that a value holds.
    pub fn members(self) -> impl Iterator<Item = Scalar> {
        (0..).map_while(move |index| self.member(index))
    }

    /// Whether this is a scalar integer.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self, Self::Scalar(scalar) if scalar.is_int())
    }

    /// Whether this is a scalar float.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is a vector.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self, Self::Vector(..))
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}
