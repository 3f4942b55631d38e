//! Prints a program's operations as PTX. Value `n` lives in `%l<n>`, and its high half in `%h<n>`.

use std::collections::BTreeSet;

use warpmark_shared::lbry::program::{Node, Op, Program, Value};

/// A rotation by fewer bits has a product too long for a double.
const LEAST_DOUBLE_ROTATION: u32 = 11;

pub struct Printer<'a> {
    program: &'a Program,
    /// The words whose shifts and rotations go to the double-precision unit.
    as_doubles: BTreeSet<Value>,
}

impl<'a> Printer<'a> {
    /// A word must be widened before it can be a double. That pays for the words of SHA-2's
    /// message schedules, which are shifted and rotated six times; they are the ones with a shift.
    pub fn new(program: &'a Program, use_doubles: bool) -> Self {
        let scheduled = program.nodes.iter().filter_map(|node| match node.op {
            Op::Shift(word, _) if use_doubles => Some(word),
            _ => None,
        });
        Self { program, as_doubles: scheduled.collect() }
    }

    pub fn table(&self) -> String {
        let entries: Vec<_> = self.program.table.iter().map(|entry| format!("{entry:#x}")).collect();
        if entries.is_empty() {
            return String::new();
        }
        format!(".const .align 8 .u64 table[{}] = {{{}}};\n", entries.len(), entries.join(", "))
    }

    pub fn body(&self) -> String {
        let count = self.program.nodes.len();
        let registers =
            format!(".reg .b32 %l<{count}>, %h<{count}>, %x;\n.reg .b64 %a, %b;\n.reg .pred %again;\n");
        let nodes = self.program.nodes.iter().enumerate();
        registers + &nodes.map(|(place, &node)| self.operation(Value(place), node)).collect::<String>()
    }

    pub fn low(&self, value: Value) -> String {
        self.halves(value)[0].clone()
    }

    /// The operands for a value's low and high 32 bits.
    fn halves(&self, value: Value) -> [String; 2] {
        match self.program.nodes[value.0].op {
            Op::Constant(constant) => {
                [constant as u32, (constant >> 32) as u32].map(|half| format!("{half:#x}"))
            }
            Op::Input(word) => [format!("%input{word}"), String::new()],
            _ => [format!("%l{}", value.0), format!("%h{}", value.0)],
        }
    }

    fn operation(&self, result: Value, node: Node) -> String {
        let to = self.halves(result);
        let [low, high] = &to;
        let each_half =
            |line: &dyn Fn(usize) -> String| (0..=usize::from(node.wide)).map(line).collect::<String>();
        let copy = |to: &[String; 2], from: [String; 2]| {
            each_half(&|half| format!("mov.b32 {}, {};\n", to[half], from[half]))
        };
        let funnel = |to: &str, lower: &str, upper: &str, bits: u32| {
            format!("shf.r.wrap.b32 {to}, {lower}, {upper}, {bits};\n")
        };
        match node.op {
            Op::Constant(_) | Op::Input(_) => String::new(),
            Op::HeaderWord(_) => unreachable!("header words are hoisted"),
            Op::Hoisted(word) => format!("ld.param.u32 {low}, [parameters+{}];\n", 4 * word),
            // As one 64-bit addition, the assembler can merge it with the next into a three-input one.
            Op::Add(a, b) if node.wide => {
                let [a, b] = [a, b].map(|term| self.halves(term).join(", "));
                format!(
                    "mov.b64 %a, {{{a}}};\nmov.b64 %b, {{{b}}};\nadd.u64 %a, %a, %b;\nmov.b64 {{{low}, {high}}}, %a;\n"
                )
            }
            Op::Add(a, b) => format!("add.u32 {low}, {}, {};\n", self.low(a), self.low(b)),
            Op::MultiplyAdd(a, b) if node.wide => {
                let ([a_low, a_high], [b_low, b_high]) = (self.halves(a), self.halves(b));
                format!(
                    "add.cc.u32 {low}, {a_low}, {b_low};\nmadc.lo.u32 {high}, {a_high}, %one, {b_high};\n"
                )
            }
            Op::MultiplyAdd(a, b) => format!("mad.lo.u32 {low}, {}, %one, {};\n", self.low(a), self.low(b)),
            Op::RotateAdd(a, bits, b) => {
                funnel("%x", &self.low(a), &self.low(a), bits)
                    + &format!("add.u32 {low}, %x, {};\n", self.low(b))
            }
            Op::Logic(function, operands) => each_half(&|half| {
                let operands = operands.map(|operand| self.halves(operand)[half].clone()).join(", ");
                format!("lop3.b32 {}, {operands}, {:#x};\n", to[half], function.apply(0xf0_u8, 0xcc, 0xaa))
            }),
            Op::Rotate(a, bits) | Op::Shift(a, bits) if node.wide => {
                let ([a_low, a_high], rotates) = (self.halves(a), matches!(node.op, Op::Rotate(..)));
                // A rotation by over 32 bits is one by the rest, with the halves exchanged.
                let ((lower, upper), bits) = (if bits < 32 { (low, high) } else { (high, low) }, bits % 32);
                let upper = if !self.as_doubles.contains(&a) {
                    funnel(upper, &a_high, if rotates { &a_low } else { "0" }, bits)
                } else if rotates {
                    shift_as_double(upper, &a_high, bits)
                        + &format!(
                            "shl.b32 %x, %one, {};\nmad.lo.u32 {upper}, {a_low}, %x, {upper};\n",
                            32 - bits
                        )
                } else {
                    shift_as_double(upper, &a_high, bits)
                };
                funnel(lower, &a_low, &a_high, bits) + &upper
            }
            Op::Rotate(a, bits @ LEAST_DOUBLE_ROTATION..) if self.as_doubles.contains(&a) => {
                multiply_as_double(low, &self.low(a), (1.0 + 2_f64.powi(32)) / f64::from(1 << bits))
            }
            Op::Shift(a, bits) if self.as_doubles.contains(&a) => shift_as_double(low, &self.low(a), bits),
            Op::Rotate(a, bits) => funnel(low, &self.low(a), &self.low(a), bits),
            Op::Shift(a, bits) => funnel(low, &self.low(a), "0", bits),
            Op::RotateBy(a, bits) => {
                format!("shf.r.wrap.b32 {low}, {0}, {0}, {1};\n", self.low(a), self.low(bits))
            }
            Op::SwapBytes(a) => format!("prmt.b32 {low}, {}, 0, 0x0123;\n", self.low(a)),
            Op::Join { high, low } => copy(&to, [self.low(low), self.low(high)]),
            Op::High(a) => format!("mov.b32 {low}, {};\n", self.halves(a)[1]),
            Op::Low(a) | Op::Variable(a) | Op::Read(a) => copy(&to, self.halves(a)),
            Op::Write { variable, value } => copy(&self.halves(variable), self.halves(value)),
            Op::Loop(_) => format!("mov.u32 {low}, 0;\nloop{}:\n.pragma \"nounroll\";\n", result.0),
            Op::EndLoop(start) => {
                let (Op::Loop(trips), counter) = (self.program.nodes[start.0].op, self.low(start)) else {
                    unreachable!("a loop's end names its start")
                };
                let label = start.0;
                format!(
                    "add.u32 {counter}, {counter}, 1;\nsetp.lt.u32 %again, {counter}, {trips};\n@%again bra.uni loop{label};\n"
                )
            }
            Op::Lookup { start, counter } => {
                format!("mov.u64 %a, table;\nmad.wide.u32 %a, {}, 8, %a;\n", self.low(counter))
                    + &each_half(&|half| {
                        format!("ld.const.u32 {}, [%a+{}];\n", to[half], 8 * start + 4 * half)
                    })
            }
        }
    }
}

fn shift_as_double(to: &str, word: &str, bits: u32) -> String {
    multiply_as_double(to, word, 1.0 / f64::from(1_u32 << bits))
}

/// The low word of `word * factor`, rounded down. Below 2^53, a double's bits are a whole number of
/// its smallest step, so this is exact: 2^-n shifts the word, and (1 + 2^32) * 2^-n rotates it.
fn multiply_as_double(to: &str, word: &str, factor: f64) -> String {
    format!(
        "mov.b64 %a, {{{word}, 0}};\nmul.rz.f64 %a, %a, 0d{:016x};\nmov.b64 {{{to}, %x}}, %a;\n",
        factor.to_bits()
    )
}
