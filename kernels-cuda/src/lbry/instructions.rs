//! Prints a program's operations as PTX. Value `n` lives in `%l<n>`, and its high half in `%h<n>`.

use std::cell::Cell;

use warpmark_shared::{
    backend::Flags,
    lbry::program::{Node, Op, Program, Value},
};

#[derive(Default)]
pub struct Tuning {
    /// A barrier after so many operations keeps a block's warps on the same instruction cache lines.
    sync_every: usize,
    wide: u32,
    mulshift: u32,
    madconst: u32,
}

impl Tuning {
    pub fn from_flags(flags: &Flags) -> Self {
        Self {
            sync_every: flags.number("sync") as usize,
            wide: flags.number("wide"),
            mulshift: flags.number("mulshift"),
            madconst: flags.number("madconst"),
        }
    }
}

pub struct Printer<'a> {
    program: &'a Program,
    tuning: Tuning,
    credit: Cell<u32>,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, tuning: Tuning) -> Self {
        Self { program, tuning, credit: Cell::new(0) }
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
        let mut text =
            format!(".reg .b32 %l<{count}>, %h<{count}>, %x, %y;\n.reg .b64 %a, %b;\n.reg .pred %again;\n");
        for (place, &node) in self.program.nodes.iter().enumerate() {
            for line in self.operation(Value(place), node) {
                text += &line;
                text.push('\n');
            }
            if place > 0 && place.is_multiple_of(self.tuning.sync_every) {
                text += "bar.sync 0;\n";
            }
        }
        text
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

    fn operation(&self, result: Value, node: Node) -> Vec<String> {
        let to = self.halves(result);
        let [low, high] = &to;
        let each_half =
            |line: &dyn Fn(usize) -> String| (0..=usize::from(node.wide)).map(line).collect::<Vec<_>>();
        let copy = |to: [String; 2], from: [String; 2]| {
            each_half(&|half| format!("mov.b32 {}, {};", to[half], from[half]))
        };
        let is_const = |v: Value| {
            matches!(self.program.nodes[v.0].op, Op::Constant(_) | Op::Hoisted(_) | Op::Lookup { .. })
        };
        match node.op {
            Op::Constant(_) | Op::Input(_) => Vec::new(),
            Op::HeaderWord(_) => unreachable!("header words are hoisted"),
            Op::Hoisted(word) => vec![format!("ld.param.u32 {low}, [parameters+{}];", 4 * word)],
            Op::Add(a, b) => add(&to, &self.halves(a), &self.halves(b), node.wide),
            Op::MultiplyAdd(a, b) if self.tuning.madconst == 0 && (is_const(a) || is_const(b)) => {
                add(&to, &self.halves(a), &self.halves(b), node.wide)
            }
            Op::MultiplyAdd(a, b) => {
                let ([a_low, a_high], [b_low, b_high]) = (self.halves(a), self.halves(b));
                if !node.wide {
                    return vec![format!("mad.lo.u32 {low}, {a_low}, %one, {b_low};")];
                }
                self.credit.set(self.credit.get() % 8 + self.tuning.wide);
                if self.credit.get() >= 8 {
                    vec![
                        format!("mad.lo.cc.u32 {low}, {a_low}, %one, {b_low};"),
                        format!("madc.hi.u32 %y, {a_low}, %one, {b_high};"),
                        format!("mad.lo.u32 {high}, {a_high}, %one, %y;"),
                    ]
                } else {
                    vec![
                        format!("add.cc.u32 {low}, {a_low}, {b_low};"),
                        format!("madc.lo.u32 {high}, {a_high}, %one, {b_high};"),
                    ]
                }
            }
            Op::RotateAdd(a, bits, b) => {
                let rotated = ["%x".to_owned(), "%y".to_owned()];
                if node.wide {
                    let [b_low, b_high] = self.halves(b);
                    return [
                        rotate(&rotated, self.halves(a), bits, true),
                        vec![
                            format!("add.cc.u32 {low}, %x, {b_low};"),
                            format!("addc.u32 {high}, %y, {b_high};"),
                        ],
                    ]
                    .concat();
                }
                [
                    rotate(&rotated, self.halves(a), bits, node.wide),
                    add(&to, &rotated, &self.halves(b), node.wide),
                ]
                .concat()
            }
            Op::Logic(function, operands) => each_half(&|half| {
                let [a, b, c] = operands.map(|operand| self.halves(operand)[half].clone());
                format!("lop3.b32 {}, {a}, {b}, {c}, {:#x};", to[half], function.apply(0xf0_u8, 0xcc, 0xaa))
            }),
            Op::Rotate(a, bits) => rotate(&to, self.halves(a), bits, node.wide),
            Op::RotateBy(a, bits) => {
                vec![format!("shf.r.wrap.b32 {low}, {0}, {0}, {1};", self.low(a), self.low(bits))]
            }
            Op::Shift(a, bits) => {
                let [a_low, a_high] = self.halves(a);
                let shr = |to: &str, from: &str| {
                    if self.tuning.mulshift >> u32::from(node.wide) & 1 == 1 {
                        format!("shl.b32 %x, %one, {}; mul.hi.u32 {to}, {from}, %x;", 32 - bits)
                    } else {
                        format!("shr.u32 {to}, {from}, {bits};")
                    }
                };
                if node.wide {
                    vec![format!("shf.r.wrap.b32 {low}, {a_low}, {a_high}, {bits};"), shr(high, &a_high)]
                } else {
                    vec![shr(low, &a_low)]
                }
            }
            Op::SwapBytes(a) => vec![format!("prmt.b32 {low}, {}, 0, 0x0123;", self.low(a))],
            Op::Join { high, low } => copy(to, [self.low(low), self.low(high)]),
            Op::High(a) => vec![format!("mov.b32 {low}, {};", self.halves(a)[1])],
            Op::Low(a) | Op::Variable(a) | Op::Read(a) => copy(to, self.halves(a)),
            Op::Write { variable, value } => copy(self.halves(variable), self.halves(value)),
            Op::Loop(_) => vec![format!("mov.u32 {low}, 0;\nloop{}:\n.pragma \"nounroll\";", result.0)],
            Op::EndLoop(start) => {
                let (Op::Loop(trips), counter) = (self.program.nodes[start.0].op, self.low(start)) else {
                    unreachable!("a loop's end names its start")
                };
                vec![
                    format!("add.u32 {counter}, {counter}, 1;"),
                    format!("setp.lt.u32 %again, {counter}, {trips};"),
                    format!("@%again bra.uni loop{};", start.0),
                ]
            }
            Op::Lookup { start, counter } => [
                vec![
                    "mov.u64 %a, table;".to_owned(),
                    format!("mad.wide.u32 %a, {}, 8, %a;", self.low(counter)),
                ],
                each_half(&|half| format!("ld.const.u32 {}, [%a+{}];", to[half], 8 * start + 4 * half)),
            ]
            .concat(),
        }
    }
}

fn add([low, high]: &[String; 2], a: &[String; 2], b: &[String; 2], wide: bool) -> Vec<String> {
    if !wide {
        return vec![format!("add.u32 {low}, {}, {};", a[0], b[0])];
    }
    // As one 64-bit addition, the assembler can merge it with the next into a three-input one.
    vec![
        format!("mov.b64 %a, {{{}, {}}};", a[0], a[1]),
        format!("mov.b64 %b, {{{}, {}}};", b[0], b[1]),
        "add.u64 %a, %a, %b;".to_owned(),
        format!("mov.b64 {{{low}, {high}}}, %a;"),
    ]
}

fn rotate([low, high]: &[String; 2], [a_low, a_high]: [String; 2], bits: u32, wide: bool) -> Vec<String> {
    let funnel = |to, lower, upper| format!("shf.r.wrap.b32 {to}, {lower}, {upper}, {};", bits % 32);
    match (wide, bits) {
        (false, _) => vec![funnel(low, &a_low, &a_low)],
        (true, ..32) => vec![funnel(low, &a_low, &a_high), funnel(high, &a_high, &a_low)],
        (true, 32..) => vec![funnel(low, &a_high, &a_low), funnel(high, &a_low, &a_high)],
    }
}
