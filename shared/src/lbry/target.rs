use super::Hash256;

/// The largest proof-of-work hash that counts, as a little-endian 256-bit number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(pub Hash256);

impl Target {
    /// Decodes a header's compact `bits`. `None` if they are negative, zero or over 256 bits.
    pub fn from_bits(bits: u32) -> Option<Self> {
        let size = (bits >> 24) as usize;
        let mut bytes = [0; 32];
        for (place, &byte) in (bits & 0x007f_ffff).to_le_bytes()[..3].iter().enumerate() {
            if let (Some(index), 1..) = ((size + place).checked_sub(3), byte) {
                *bytes.get_mut(index)? = byte;
            }
        }
        (bits & 0x0080_0000 == 0 && bytes != [0; 32]).then_some(Self(Hash256(bytes)))
    }

    pub fn is_met_by(&self, pow_hash: &Hash256) -> bool {
        pow_hash.display_order() <= self.0.display_order()
    }
}
