use super::{HEADER_WORDS, Logic};

/// The result of the node at this place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Constant(u64),
    /// A word of the header that a whole batch shares. Only the host sees it.
    HeaderWord(usize),
    /// A word of the parameter block that the host works out for each batch.
    Hoisted(usize),
    /// A word that differs from thread to thread.
    Input(usize),

    Add(Value, Value),
    /// An addition written `a * one + b`. NVIDIA GPUs run that on the multiplier, which the hash
    /// otherwise leaves idle, instead of the pipe that does all its logic and rotates.
    MultiplyAdd(Value, Value),
    /// A 32-bit value rotated right, plus the second: one instruction on NVIDIA GPUs.
    RotateAdd(Value, u32, Value),
    Logic(Logic, [Value; 3]),
    Rotate(Value, u32),
    /// A 32-bit rotation to the right by the second value, which is in 1..32.
    RotateBy(Value, Value),
    Shift(Value, u32),
    SwapBytes(Value),
    Join {
        high: Value,
        low: Value,
    },
    High(Value),
    Low(Value),

    /// Declares a variable that a loop carries, with its first value.
    Variable(Value),
    Read(Value),
    Write {
        variable: Value,
        value: Value,
    },
    /// Starts a loop of this many trips. Its value counts them from 0.
    Loop(usize),
    EndLoop(Value),
    /// The table's entry at `start` plus the loop's counter.
    Lookup {
        start: usize,
        counter: Value,
    },
}

impl Op {
    pub(super) fn map_operands(self, mut f: impl FnMut(Value) -> Value) -> Self {
        match self {
            Self::Constant(_) | Self::HeaderWord(_) | Self::Hoisted(_) | Self::Input(_) | Self::Loop(_) => {
                self
            }
            Self::Add(a, b) => Self::Add(f(a), f(b)),
            Self::MultiplyAdd(a, b) => Self::MultiplyAdd(f(a), f(b)),
            Self::RotateAdd(a, bits, b) => Self::RotateAdd(f(a), bits, f(b)),
            Self::Logic(function, operands) => Self::Logic(function, operands.map(f)),
            Self::Rotate(a, bits) => Self::Rotate(f(a), bits),
            Self::RotateBy(a, bits) => Self::RotateBy(f(a), f(bits)),
            Self::Shift(a, bits) => Self::Shift(f(a), bits),
            Self::SwapBytes(a) => Self::SwapBytes(f(a)),
            Self::Join { high, low } => Self::Join { high: f(high), low: f(low) },
            Self::High(a) => Self::High(f(a)),
            Self::Low(a) => Self::Low(f(a)),
            Self::Variable(first) => Self::Variable(f(first)),
            Self::Read(variable) => Self::Read(f(variable)),
            Self::Write { variable, value } => Self::Write { variable: f(variable), value: f(value) },
            Self::EndLoop(start) => Self::EndLoop(f(start)),
            Self::Lookup { start, counter } => Self::Lookup { start, counter: f(counter) },
        }
    }

    pub(super) fn operands(self) -> Vec<Value> {
        let mut operands = Vec::new();
        self.map_operands(|operand| {
            operands.push(operand);
            operand
        });
        operands
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    /// 64 bits instead of 32.
    pub wide: bool,
    /// The same for every thread of a batch.
    pub(super) uniform: bool,
}

impl Node {
    pub fn bits(self) -> u32 {
        if self.wide { 64 } else { 32 }
    }

    /// The result of an arithmetic node, given those of its operands.
    fn compute(self, operand: impl Fn(Value) -> Option<u64>) -> Option<u64> {
        let result = match self.op {
            Op::Constant(value) => value,
            Op::Add(a, b) => operand(a)?.wrapping_add(operand(b)?),
            Op::Logic(function, [a, b, c]) => function.apply(operand(a)?, operand(b)?, operand(c)?),
            Op::Rotate(a, bits) => operand(a)? >> bits | operand(a)? << (self.bits() - bits),
            Op::Shift(a, bits) => operand(a)? >> bits,
            Op::SwapBytes(a) => operand(a)?.swap_bytes() >> 32,
            _ => return None,
        };
        Some(result & u64::MAX >> (64 - self.bits()))
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub table: Vec<u64>,
}

impl Graph {
    /// Adds a node, or the constant that it comes to.
    pub fn push(&mut self, op: Op, wide: bool) -> Value {
        let mut node = Node { op, wide, uniform: false };
        if let Some(value) = node.compute(|operand| self.constant(operand)) {
            node.op = Op::Constant(value);
        }
        let arithmetic = node.compute(|operand| self.nodes[operand.0].uniform.then_some(0)).is_some();
        node.uniform = arithmetic || matches!(op, Op::HeaderWord(_));
        self.nodes.push(node);
        Value(self.nodes.len() - 1)
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.nodes[value.0].op {
            Op::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The results of all uniform nodes; the others get 0.
    pub fn evaluate(&self, header: &[u32; HEADER_WORDS]) -> Vec<u64> {
        let mut values = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(match node.op {
                Op::HeaderWord(word) => header[word].into(),
                _ if node.uniform => {
                    node.compute(|operand| Some(values[operand.0])).expect("it is arithmetic")
                }
                _ => 0,
            });
        }
        values
    }
}
