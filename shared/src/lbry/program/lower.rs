//! From the recorded graph to the program that a GPU thread runs.

use std::collections::HashMap;

use super::{Graph, Node, Op, Program, Style, Value, parameter};

pub fn lower(mut graph: Graph, outputs: &[Value], style: Style) -> Program {
    let users = users(&graph, outputs);
    let table = std::mem::take(&mut graph.table);
    let program = Program { nodes: Vec::new(), outputs: Vec::new(), table, host: graph, hoisted: Vec::new() };
    let mut lowering = Lowering { program, users, style, lowered: HashMap::new() };
    for value in (0..lowering.users.len()).map(Value) {
        lowering.visit(value);
    }
    lowering.program.outputs = outputs.iter().map(|&output| lowering.operand(output)).collect();
    lowering.program
}

/// For each node, the needed nodes that read it. A node with none is dead.
fn users(graph: &Graph, outputs: &[Value]) -> Vec<Vec<Value>> {
    // A variable needs the write that updates it, and that needs its loop.
    let mut effects = HashMap::<usize, Vec<Value>>::new();
    let mut writes = Vec::new();
    for (place, node) in graph.nodes.iter().enumerate() {
        match node.op {
            Op::Write { variable, .. } => writes.push((variable, Value(place))),
            Op::EndLoop(_) => {
                for (variable, write) in writes.drain(..) {
                    effects.insert(variable.0, vec![write, Value(place)]);
                }
            }
            _ => {}
        }
    }
    let mut users = vec![Vec::new(); graph.nodes.len()];
    // An output counts as its own user.
    let mut reads: Vec<_> = outputs.iter().map(|&output| (output, output)).collect();
    while let Some((value, user)) = reads.pop() {
        if users[value.0].is_empty() {
            let needed = graph.nodes[value.0]
                .op
                .operands()
                .into_iter()
                .chain(effects.remove(&value.0).unwrap_or_default());
            reads.extend(needed.map(|operand| (operand, value)));
        }
        users[value.0].push(user);
    }
    users
}

struct Lowering {
    /// Its `host` graph is the recorded one.
    program: Program,
    users: Vec<Vec<Value>>,
    style: Style,
    /// The program's value for each recorded one.
    lowered: HashMap<usize, Value>,
}

impl Lowering {
    fn recorded(&self, value: Value) -> Node {
        self.program.host.nodes[value.0]
    }

    fn emit(&mut self, op: Op, wide: bool) -> Value {
        self.program.nodes.push(Node { op, wide, uniform: false });
        Value(self.program.nodes.len() - 1)
    }

    fn visit(&mut self, value: Value) {
        let node = self.recorded(value);
        if node.uniform || self.users[value.0].is_empty() || self.joins_a_sum(value) {
            return;
        }
        let lowered = if let Op::Add(..) = node.op {
            self.sum(value)
        } else {
            let op = node.op.map_operands(|operand| self.operand(operand));
            self.emit(op, node.wide)
        };
        self.lowered.insert(value.0, lowered);
    }

    /// A uniform value is emitted afresh at each use, so that it is in scope there.
    fn operand(&mut self, value: Value) -> Value {
        let node = self.recorded(value);
        if !node.uniform {
            return self.lowered[&value.0];
        }
        if let Op::Constant(_) = node.op {
            return self.emit(node.op, node.wide);
        }
        assert!(!node.wide, "SHA-512 comes after the nonce, so nothing wide is hoisted");
        let hoisted = &mut self.program.hoisted;
        let slot = hoisted.iter().position(|&known| known == value).unwrap_or_else(|| {
            hoisted.push(value);
            hoisted.len() - 1
        });
        self.emit(Op::Hoisted(parameter::HOISTED + slot), false)
    }

    /// The node's only use is as a term of a sum, which will emit it in its own way.
    fn joins_a_sum(&self, value: Value) -> bool {
        let node = self.recorded(value);
        let absorbable = match node.op {
            Op::Add(..) => true,
            Op::Rotate(..) => self.style.fuse && !node.wide,
            _ => false,
        };
        let into_add = |user: Value| user != value && matches!(self.recorded(user).op, Op::Add(..));
        absorbable && !node.uniform && matches!(self.users[value.0][..], [user] if into_add(user))
    }

    /// Regroups a tree of additions: uniform terms merge into one, and rotated terms come last.
    fn sum(&mut self, root: Value) -> Value {
        let wide = self.recorded(root).wide;
        let (mut plain, mut rotated, mut uniform) = (Vec::new(), Vec::new(), None);
        let mut terms = self.recorded(root).op.operands();
        while let Some(term) = terms.pop() {
            match self.recorded(term) {
                Node { uniform: true, .. } => {
                    uniform =
                        Some(uniform.map_or(term, |rest| self.program.host.push(Op::Add(rest, term), wide)));
                }
                Node { op: Op::Add(a, b), .. } if self.joins_a_sum(term) => terms.extend([a, b]),
                Node { op: Op::Rotate(word, bits), .. } if self.joins_a_sum(term) => {
                    rotated.push((word, bits))
                }
                _ => plain.push(term),
            }
        }
        // The oldest terms are ready first, so adding them first shortens the critical path.
        plain.sort_unstable();
        let uniform = uniform.filter(|&term| self.program.host.constant(term) != Some(0));

        let mut total = None;
        for term in uniform.into_iter().chain(plain) {
            let term = self.operand(term);
            total = Some(total.map_or(term, |total| self.add(term, total, wide)));
        }
        for (word, bits) in rotated {
            let word = self.operand(word);
            let op = total.map_or(Op::Rotate(word, bits), |total| Op::RotateAdd(word, bits, total));
            total = Some(self.emit(op, wide));
        }
        total.expect("a sum that is not uniform has a term that is not")
    }

    fn add(&mut self, term: Value, total: Value, wide: bool) -> Value {
        // A multiply-add takes one operand from outside the registers, and `one` has that place.
        let shared = |value: Value| {
            matches!(self.program.nodes[value.0].op, Op::Constant(_) | Op::Hoisted(_) | Op::Lookup { .. })
        };
        let multiply =
            !shared(term) && !shared(total) && self.program.nodes[term.0].bits() <= self.style.multiply_bits;
        self.emit(if multiply { Op::MultiplyAdd(term, total) } else { Op::Add(term, total) }, wide)
    }
}
