use crate::backend::{BuildOption, Flags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Every round is a loop trip. It is slow, but small enough for any shader compiler.
    Compact,
    /// Loops of 16 rounds, and one RIPEMD-160 run twice: two thirds of the code, for small instruction caches.
    Looped,
    Unrolled,
}

/// The choices that give the same hash at different speeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub shape: Shape,
    /// SHA-256's Σ ends in a rotate, which joins the addition after it.
    pub fuse: bool,
    /// The widest words whose additions go to the multiplier; 0 for none.
    pub multiply_bits: u32,
}

impl Style {
    pub const COMPACT: Self = Self { shape: Shape::Compact, fuse: false, multiply_bits: 0 };

    pub const SHAPES: [&str; 3] = ["unrolled", "looped", "compact"];

    /// The flags that [`Self::from_flags`] reads. The first of the shapes, and `mad`, are the defaults.
    pub fn options(shapes: &[&'static str], mad: &'static str) -> Vec<BuildOption> {
        vec![
            BuildOption::new("shape", shapes[0], shapes, "how much of the hash stays in loops"),
            BuildOption::new("fuse", "on", &["on", "off"], "join a rotate and the addition after it"),
            BuildOption::new(
                "mad",
                mad,
                &["0", "32", "64"],
                "the widest words that are added by multiply-add",
            ),
        ]
    }

    pub fn from_flags(flags: &Flags) -> Self {
        let shape = match flags.get("shape") {
            "compact" => Shape::Compact,
            "looped" => Shape::Looped,
            _ => Shape::Unrolled,
        };
        Self { shape, fuse: flags.get("fuse") == "on", multiply_bits: flags.number("mad") }
    }
}
