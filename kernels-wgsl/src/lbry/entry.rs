//! The WGSL around the hash: how a thread gets its input and what it does with the result.

use warpmark_shared::lbry::{
    Scan,
    program::{HEADER_WORDS, Program, parameter},
};

use super::statements::{Printer, parameter_word};

/// WGSL has no empty array.
pub fn table_rows(program: &Program) -> usize {
    program.table.len().max(1)
}

fn head(program: &Program, name: &str, threads: u32) -> String {
    format!(
        "@group(0) @binding(2) var<uniform> table: array<vec4u, {rows}>;

fn swap_bytes(word: u32) -> u32 {{
    return (((word >> 8u) | (word << 24u)) & 0xff00ff00u) | (((word << 8u) | (word >> 24u)) & 0x00ff00ffu);
}}

@compute @workgroup_size({threads})
fn {name}(@builtin(global_invocation_id) place: vec3u, @builtin(num_workgroups) groups: vec3u) {{
let index = place.y * groups.x * {threads}u + place.x;",
        rows = table_rows(program),
    )
}

pub fn search(program: &Program, threads: u32, uniform_input: bool) -> String {
    let printer = Printer { program };
    let top = printer.low(program.outputs[0]);
    let planted: String = (0..Scan::PLANTED)
        .map(|nth| format!(" | ({top} == {})", parameter_word(parameter::PLANTED + nth)))
        .collect();
    format!(
        "struct List {{ count: atomic<u32>, nonces: array<u32> }}

@group(0) @binding(0) var<{space}> parameters: array<vec4u, {rows}>;
@group(0) @binding(1) var<storage, read_write> list: List;
{head}
let one = {one};
let input0 = {first_nonce} + index;
{body}if (({top} <= {threshold}){planted}) & (index < {count}) {{
    let entry = atomicAdd(&list.count, 1u);
    if entry < {capacity}u {{
        list.nonces[entry] = input0;
    }}
}}
}}
",
        space = if uniform_input { "uniform" } else { "storage" },
        rows = program.parameter_words() / 4,
        head = head(program, "search", threads),
        body = printer.body(),
        one = parameter_word(parameter::ONE),
        first_nonce = parameter_word(parameter::FIRST_NONCE),
        threshold = parameter_word(parameter::THRESHOLD),
        count = parameter_word(parameter::COUNT),
        capacity = Scan::CAPACITY,
    )
}

pub fn digest(program: &Program, threads: u32) -> String {
    let printer = Printer { program };
    let loads: String =
        (0..HEADER_WORDS).map(|word| format!("let input{word} = batch.headers[index][{word}];\n")).collect();
    let outputs: Vec<_> = program.outputs.iter().map(|&value| printer.low(value)).collect();
    format!(
        "struct Batch {{ count: u32, headers: array<array<u32, {HEADER_WORDS}>> }}

@group(0) @binding(0) var<storage, read> batch: Batch;
@group(0) @binding(1) var<storage, read_write> digests: array<array<u32, {words}>>;
{head}
if index >= batch.count {{
    return;
}}
{loads}{body}digests[index] = array({outputs});
}}
",
        words = outputs.len(),
        head = head(program, "digest", threads),
        body = printer.body(),
        outputs = outputs.join(", "),
    )
}
