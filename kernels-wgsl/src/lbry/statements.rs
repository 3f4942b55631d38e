//! Prints a program's operations as WGSL. Value `n` is named `l<n>`, and its high half `h<n>`.

use warpmark_shared::{
    backend::Flags,
    lbry::program::{Logic, Node, Op, Program, Value},
};

#[derive(Default)]
pub struct Tuning {
    wide: String,
    sync_every: usize,
    madlow: bool,
    no_madconst: bool,
    funnel: String,
}

impl Tuning {
    pub fn from_flags(flags: &Flags) -> Self {
        Self {
            wide: flags.get("wide").into(),
            sync_every: flags.number("sync") as usize,
            madlow: flags.get("madlow") == "1",
            no_madconst: flags.get("madconst") == "0",
            funnel: flags.get("funnel").into(),
        }
    }
}

pub fn parameter_word(word: usize) -> String {
    format!("parameters[{}].{}", word / 4, ["x", "y", "z", "w"][word % 4])
}

pub struct Printer<'a> {
    program: &'a Program,
    tuning: Tuning,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, tuning: Tuning) -> Self {
        Self { program, tuning }
    }

    pub fn body(&self) -> String {
        let mut text = String::new();
        for (place, &node) in self.program.nodes.iter().enumerate() {
            text += &self.statement(Value(place), node);
            if place > 0 && place.is_multiple_of(self.tuning.sync_every) {
                text += "workgroupBarrier();\n";
            }
        }
        text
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
        let is_const = |v: Value| {
            matches!(self.program.nodes[v.0].op, Op::Constant(_) | Op::Hoisted(_) | Op::Lookup { .. })
        };
        let expressions = match node.op {
            Op::Constant(_) | Op::Input(_) | Op::Hoisted(_) => return String::new(),
            Op::HeaderWord(_) => unreachable!("header words are hoisted"),
            Op::Add(a, b) => return self.add(result, self.halves(a), self.halves(b), ""),
            Op::MultiplyAdd(a, b) if self.tuning.no_madconst && (is_const(a) || is_const(b)) => {
                return self.add(result, self.halves(a), self.halves(b), "");
            }
            Op::MultiplyAdd(a, b) => return self.add(result, self.halves(a), self.halves(b), " * one"),
            Op::RotateAdd(a, bits, b) => {
                return self.add(result, self.rotate(a, bits, node.wide), self.halves(b), "");
            }
            Op::Logic(function, operands) => [0, 1].map(|half| {
                let [a, b, c] = operands.map(|operand| self.halves(operand)[half].clone());
                match function {
                    Logic::Parity => format!("{a} ^ {b} ^ {c}"),
                    Logic::Choose => format!("{c} ^ ({a} & ({b} ^ {c}))"),
                    Logic::Majority => format!("({a} & {b}) | ({c} & ({a} | {b}))"),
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
                    [self.funnel(&low, &high, bits), format!("{high} >> {bits}u")]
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
            Op::Loop(trips) => {
                return format!(
                    "for (var {0} = 0u; {0} < {trips}u * {1}; {0}++) {{\n",
                    to[0],
                    if self.tuning.wide.is_empty() { "1u" } else { "one" }
                );
            }
            Op::EndLoop(_) => return "}\n".into(),
            Op::Lookup { start, counter } => {
                ["x", "y"].map(|half| format!("table[{start}u + {}].{half}", self.low(counter)))
            }
        };
        assign("let ", &to, expressions)
    }

    /// `times` follows each half of `a` that is to go through the multiplier.
    fn add(
        &self,
        result: Value,
        [a_low, a_high]: [String; 2],
        [b_low, b_high]: [String; 2],
        times: &str,
    ) -> String {
        let [low, high] = self.halves(result);
        if !self.program.nodes[result.0].wide {
            return format!("let {low} = {a_low}{times} + {b_low};\n");
        }
        if self.tuning.wide == "u64" {
            let n = result.0;
            if times.is_empty() {
                return format!(
                    "let w{n} = ((u64({a_high}) << 32u) | u64({a_low})) + ((u64({b_high}) << 32u) | u64({b_low}));\nlet {low} = u32(w{n});\nlet {high} = u32(w{n} >> 32u);\n"
                );
            }
            if self.tuning.madlow {
                return format!(
                    "let w{n} = u64({a_low}) * u64(one) + ((u64({b_high}) << 32u) | u64({b_low}));\nlet {low} = u32(w{n});\nlet {high} = {a_high} * one + u32(w{n} >> 32u);\n"
                );
            }
            return format!(
                "let w{n} = ((u64({a_high} * one + {b_high}) << 32u) | u64({a_low})) + u64({b_low});\nlet {low} = u32(w{n});\nlet {high} = u32(w{n} >> 32u);\n"
            );
        }
        let low_times = if self.tuning.madlow { times } else { "" };
        let sum = format!("{a_high}{times} + {b_high}");
        let carry = format!("{low} < {a_low}");
        let with_carry = if self.tuning.wide == "select" {
            if times.is_empty() {
                format!("select({sum}, {sum} + 1u, {carry})")
            } else {
                format!("select({sum}, ({sum}) * one + 1u, {carry})")
            }
        } else {
            format!("{sum} + u32({carry})")
        };
        format!("let {low} = {a_low}{low_times} + {b_low};\nlet {high} = {with_carry};\n")
    }

    fn rotate(&self, value: Value, bits: u32, wide: bool) -> [String; 2] {
        let [low, high] = self.halves(value);
        match (wide, bits) {
            (false, _) => [self.funnel(&low, &low, bits), String::new()],
            (true, ..32) => [self.funnel(&low, &high, bits), self.funnel(&high, &low, bits)],
            (true, 32..) => [self.funnel(&high, &low, bits - 32), self.funnel(&low, &high, bits - 32)],
        }
    }

    /// WGSL has no rotate, but compilers know this form.
    fn funnel(&self, lower: &str, upper: &str, bits: u32) -> String {
        let join = match &*self.tuning.funnel {
            "add" => "+",
            "xor" => "^",
            _ => "|",
        };
        format!("(({lower} >> {bits}u) {join} ({upper} << {}u))", 32 - bits)
    }
}
