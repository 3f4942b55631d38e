//! Prints a program's operations as WGSL. Value `n` is named `l<n>`, and its high half `h<n>`.

use warpmark_shared::lbry::program::{Logic, Node, Op, Program, Value};

pub fn parameter_word(word: usize) -> String {
    format!("parameters[{}].{}", word / 4, ["x", "y", "z", "w"][word % 4])
}

pub struct Printer<'a> {
    pub program: &'a Program,
}

impl Printer<'_> {
    pub fn body(&self) -> String {
        self.program
            .nodes
            .iter()
            .enumerate()
            .map(|(place, &node)| self.statement(Value(place), node))
            .collect()
    }

    pub fn low(&self, value: Value) -> String {
        self.halves(value)[0].clone()
    }

    /// The expressions for a value's low and high 32 bits.
    fn halves(&self, value: Value) -> [String; 2] {
        match self.program.nodes[value.0].op {
            Op::Constant(constant) => {
                [constant as u32, (constant >> 32) as u32].map(|half| format!("{half:#x}u"))
            }
            Op::Input(word) => [format!("input{word}"), String::new()],
            Op::Hoisted(word) => [parameter_word(word), String::new()],
            _ => [format!("l{}", value.0), format!("h{}", value.0)],
        }
    }

    fn statement(&self, result: Value, node: Node) -> String {
        let to = self.halves(result);
        let assign = |keyword: &str, to: &[String; 2], from: [String; 2]| {
            (0..=usize::from(node.wide))
                .map(|half| format!("{keyword}{} = {};\n", to[half], from[half]))
                .collect::<String>()
        };
        let narrow = |low: String| [low, String::new()];
        let expressions = match node.op {
            Op::Constant(_) | Op::Input(_) | Op::Hoisted(_) => return String::new(),
            Op::HeaderWord(_) => unreachable!("header words are hoisted"),
            Op::Add(a, b) => self.add(result, self.halves(a), self.halves(b), ""),
            Op::MultiplyAdd(a, b) => self.add(result, self.halves(a), self.halves(b), " * one"),
            Op::RotateAdd(a, bits, b) => {
                self.add(result, self.rotate(a, bits, node.wide), self.halves(b), "")
            }
            Op::Logic(function, operands) => [0, 1].map(|half| {
                let [a, b, c] = operands.map(|operand| self.halves(operand)[half].clone());
                match function {
                    Logic::Parity => format!("{a} ^ {b} ^ {c}"),
                    Logic::Choose => format!("{c} ^ ({a} & ({b} ^ {c}))"),
                    // Of the usual forms, NVIDIA's compiler runs the one with two ORs 5% slower.
                    Logic::Majority => format!("({a} & ({b} ^ {c})) ^ ({b} & {c})"),
                    Logic::OrNotXor => format!("({a} | ~{b}) ^ {c}"),
                }
            }),
            Op::Rotate(a, bits) => self.rotate(a, bits, node.wide),
            Op::RotateBy(a, bits) => {
                narrow(format!("({0} >> {1}) | ({0} << (32u - {1}))", self.low(a), self.low(bits)))
            }
            Op::Shift(a, bits) => {
                let [low, high] = self.halves(a);
                if node.wide {
                    [funnel(&low, &high, bits), format!("{high} >> {bits}u")]
                } else {
                    narrow(format!("{low} >> {bits}u"))
                }
            }
            Op::SwapBytes(a) => narrow(format!("swap_bytes({})", self.low(a))),
            Op::Join { high, low } => [self.low(low), self.low(high)],
            Op::High(a) => narrow(self.halves(a)[1].clone()),
            Op::Low(a) | Op::Read(a) => self.halves(a),
            Op::Variable(first) => return assign("var ", &to, self.halves(first)),
            Op::Write { variable, value } => return assign("", &self.halves(variable), self.halves(value)),
            Op::Loop(trips) => return format!("for (var {0} = 0u; {0} < {trips}u; {0}++) {{\n", to[0]),
            Op::EndLoop(_) => return "}\n".into(),
            Op::Lookup { start, counter } => {
                ["x", "y"].map(|half| format!("table[{start}u + {}].{half}", self.low(counter)))
            }
        };
        assign("let ", &to, expressions)
    }

    /// `times` follows one term of each half, to send the addition through the multiplier.
    fn add(
        &self,
        result: Value,
        [a_low, a_high]: [String; 2],
        [b_low, b_high]: [String; 2],
        times: &str,
    ) -> [String; 2] {
        let carry = format!("u32({} < {a_low})", self.low(result));
        [format!("{a_low}{times} + {b_low}"), format!("({b_high} + {carry}){times} + {a_high}")]
    }

    fn rotate(&self, value: Value, bits: u32, wide: bool) -> [String; 2] {
        let [low, high] = self.halves(value);
        match (wide, bits) {
            (false, _) => [funnel(&low, &low, bits), String::new()],
            (true, ..32) => [funnel(&low, &high, bits), funnel(&high, &low, bits)],
            (true, 32..) => [funnel(&high, &low, bits - 32), funnel(&low, &high, bits - 32)],
        }
    }
}

/// WGSL has no rotate, but compilers know this form.
fn funnel(lower: &str, upper: &str, bits: u32) -> String {
    format!("(({lower} >> {bits}u) | ({upper} << {}u))", 32 - bits)
}
