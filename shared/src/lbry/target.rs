use std::{fmt, str::FromStr};

use super::Hash256;

const SIGN: u32 = 0x0080_0000;

/// The largest proof-of-work hash that counts, as a little-endian 256-bit number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(pub Hash256);

impl Target {
    /// Decodes a header's compact `bits`. `None` if they are negative, zero or over 256 bits.
    #[inline]
    pub fn from_bits(bits: u32) -> Option<Self> {
        let (mantissa, bytes) = unpack(bits);
        let (mantissa, shift) = (u128::from(mantissa), 8 * bytes);
        if bits & SIGN != 0 || mantissa == 0 || mantissa.ilog2() + shift >= 256 {
            return None;
        }
        let halves = match shift.checked_sub(128) {
            Some(rest) => [0, mantissa << rest],
            None => [mantissa << shift, mantissa.unbounded_shr(128 - shift)],
        };
        Some(Self(Hash256(bytemuck::cast(halves))))
    }

    #[inline]
    pub fn is_met_by(&self, pow_hash: &Hash256) -> bool {
        let high_then_low = |hash: &Hash256| {
            let [low, high]: [u128; 2] = bytemuck::cast(hash.0);
            (high, low)
        };
        high_then_low(pow_hash) <= high_then_low(&self.0)
    }
}

/// Compact `bits` as a mantissa and the number of zero bytes below it.
fn unpack(bits: u32) -> (u32, u32) {
    let (size, mantissa) = (bits >> 24, bits & (SIGN - 1));
    (mantissa >> (8 * 3u32.saturating_sub(size)), size.saturating_sub(3))
}

/// The compact form of `target(bits) * numerator / denominator`, for a numerator below 512.
/// Larger targets give larger numbers, so results compare as integers.
#[inline]
pub(super) fn scale_bits(bits: u32, numerator: u32, denominator: u32) -> u32 {
    let (mantissa, zero_bytes) = unpack(bits);
    // The compact form keeps three bytes, so four below the mantissa make the division exact enough.
    let kept = zero_bytes.min(4);
    let scaled = (u64::from(mantissa) << (8 * kept)) * u64::from(numerator) / u64::from(denominator);
    if scaled == 0 {
        return 0;
    }
    // One more bit than the number has, which leaves the sign clear.
    let size = (scaled.ilog2() + 2).div_ceil(8);
    let top = if size <= 3 { scaled << (8 * (3 - size)) } else { scaled >> (8 * (size - 3)) };
    (size + zero_bytes - kept) << 24 | top as u32
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseTargetError {
    #[error("a target is a number of up to 64 hex digits")]
    NotHex,
    #[error("this looks like compact bits; the target that they stand for is {0}")]
    Compact(Target),
}

/// A number in hex, most significant digit first.
impl FromStr for Target {
    type Err = ParseTargetError;

    fn from_str(text: &str) -> Result<Self, ParseTargetError> {
        let digits = super::files::strip_0x(text.trim());
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(ParseTargetError::NotHex);
        }
        // No hash will ever meet a target of 8 digits, so a search for one would only waste time.
        let bits = u32::from_str_radix(digits, 16).ok().filter(|bits| digits.len() == 8 && bits >> 24 > 3);
        match bits.and_then(Self::from_bits) {
            Some(meant) => Err(ParseTargetError::Compact(meant)),
            None => format!("{digits:0>64}").parse().map(Self).map_err(|_| ParseTargetError::NotHex),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(digits: &str) -> Target {
        Target(format!("{digits:0>64}").parse().unwrap())
    }

    #[test]
    fn compact_bits_decode_at_every_size() {
        for size in 3..=32 {
            let expected = target(&format!("123456{}", "00".repeat(size - 3)));
            assert_eq!(Target::from_bits((size as u32) << 24 | 0x12_3456), Some(expected));
        }
        assert_eq!(Target::from_bits(0x0112_3456), Some(target("12")));
        assert_eq!(Target::from_bits(0x2200_00ff), Some(target(&format!("{:0<64}", "ff"))));
    }

    #[test]
    fn negative_zero_and_oversized_bits_have_no_target() {
        for bits in [0, 0x1d00_0000, 0x0100_3456, 0x1d80_0001, 0x2101_0000, 0x2300_0001, 0xff7f_ffff] {
            assert_eq!(Target::from_bits(bits), None, "{bits:08x}");
        }
    }

    #[test]
    fn a_target_is_met_up_to_its_last_bit() {
        let limit = target(&format!("{:0<59}5", "ffff"));
        assert!(limit.is_met_by(&limit.0));
        assert!(!limit.is_met_by(&target(&format!("{:0<59}6", "ffff")).0));
        assert!(limit.is_met_by(&target(&format!("{:f<60}", "fffe")).0));
    }

    #[test]
    fn a_target_is_read_as_a_number() {
        assert_eq!("0XFFff".parse(), Ok(target("ffff")));
        for bad in ["", "0x", "+1", "0x0x1", "xyz", &"1".repeat(65)] {
            assert_eq!(bad.parse::<Target>(), Err(ParseTargetError::NotHex), "{bad}");
        }
        let meant = Target::from_bits(0x1f00_ffff).unwrap();
        assert_eq!("1f00ffff".parse::<Target>(), Err(ParseTargetError::Compact(meant)));
    }
}
