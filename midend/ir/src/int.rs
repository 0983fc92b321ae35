//! Bit patterns of a given width.

use std::fmt;

/// Between 1 and 128 bits, which have a signed and an unsigned reading.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(Rust, packed(8))] // Keeps every instruction from inheriting the alignment of `u128`.
pub struct Int {
    bits: u128,
    width: u32,
}

impl Int {
    /// The low `width` bits of `value`.
    #[inline]
    pub fn new(width: u32, value: i128) -> Self {
        Self::from_bits(width, value as u128)
    }

    /// The low `width` bits of `bits`.
    #[inline]
    pub fn from_bits(width: u32, bits: u128) -> Self {
        Self { bits: bits & (u128::MAX >> (128 - width)), width }
    }

    /// A one-bit value.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::from_bits(1, value.into())
    }

    /// The most negative signed value.
    #[inline]
    pub fn signed_min(width: u32) -> Self {
        Self::from_bits(width, 1 << (width - 1))
    }

    /// The largest signed value.
    #[inline]
    pub fn signed_max(width: u32) -> Self {
        Self::from_bits(width, (1 << (width - 1)) - 1)
    }

    /// The largest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::new(width, -1)
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The unsigned reading.
    #[inline]
    pub fn unsigned(self) -> u128 {
        self.bits
    }

    /// The two's complement reading.
    #[inline]
    pub fn signed(self) -> i128 {
        let spare = 128 - self.width;
        (self.bits << spare) as i128 >> spare
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.unsigned() == 0
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(self) -> bool {
        self.signed() == -1
    }

    /// The exponent, if the unsigned reading is a power of two.
    #[inline]
    pub fn exact_log2(self) -> Option<u32> {
        let bits = self.unsigned();
        bits.is_power_of_two().then(|| bits.trailing_zeros())
    }

    /// The bits of a float of this width; a 32-bit one is rounded.
    pub fn from_float(width: u32, value: f64) -> Self {
        let bits = if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() };
        Self::from_bits(width, bits.into())
    }

    /// The reading as a 32-bit or 64-bit float.
    pub fn float(self) -> f64 {
        let bits = self.unsigned() as u64;
        if self.width() == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {}", self.width(), self.signed())
    }
}
