use crate::backend::{BuildOption, Flags};

/// The choices that give the same hash at different speeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// Every round is a loop trip. It is slow, but small enough for any shader compiler.
    pub compact: bool,
    /// These keep a loop in an otherwise unrolled kernel, so that it fits the instruction cache.
    pub loop_sha256: bool,
    pub loop_sha512: bool,
    pub loop_ripemd: bool,
    /// The widest words whose Σ ends in a rotate that can join the addition after it; 0 for none.
    pub fuse_bits: u32,
    /// How many of every 8 additions go to the multiplier, for 32-bit and for 64-bit words.
    pub multiply_eighths: [u32; 2],
}

const EIGHTHS: [&str; 9] = ["0", "1", "2", "3", "4", "5", "6", "7", "8"];

impl Style {
    pub const COMPACT: Self = Self {
        compact: true,
        loop_sha256: true,
        loop_sha512: true,
        loop_ripemd: true,
        fuse_bits: 0,
        multiply_eighths: [0; 2],
    };

    /// The flags that [`Self::from_flags`] reads, given the defaults for `shape`, `fuse`, `mad32` and `mad64`.
    pub fn options([shape, fuse, mad32, mad64]: [&'static str; 4]) -> Vec<BuildOption> {
        let shapes = ["compact", "looped", "sha512", "ripemd", "both", "unrolled"];
        vec![
            BuildOption::new("shape", shape, &shapes, "which rounds of the hash stay loops"),
            BuildOption::new(
                "fuse",
                fuse,
                &["0", "32", "64"],
                "the widest words whose rotate joins an addition",
            ),
            BuildOption::new(
                "mad32",
                mad32,
                &EIGHTHS,
                "eighths of the 32-bit additions done as multiply-adds",
            ),
            BuildOption::new("mad64", mad64, &EIGHTHS, "the same for 64-bit additions"),
        ]
    }

    pub fn from_flags(flags: &Flags) -> Self {
        let shape = flags.get("shape");
        if shape == "compact" {
            return Self::COMPACT;
        }
        Self {
            compact: false,
            loop_sha256: shape == "looped",
            loop_sha512: matches!(shape, "looped" | "both" | "sha512"),
            loop_ripemd: matches!(shape, "looped" | "both" | "ripemd"),
            fuse_bits: flags.number("fuse"),
            multiply_eighths: [flags.number("mad32"), flags.number("mad64")],
        }
    }
}
