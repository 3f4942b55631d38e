//! The PTX around the hash: how a thread gets its input and what it does with the result.

use warpmark_shared::{
    backend::Flags,
    lbry::{
        Digests, Header, Scan,
        program::{HEADER_WORDS, Program, parameter},
    },
};

use super::instructions::Printer;

/// Old enough for driver 450 and for every GPU that it supports since Maxwell.
const PREAMBLE: &str = ".version 7.0\n.target sm_52\n.address_size 64\n";

const THREAD_INDEX: &str = "\
.reg .b32 %index, %block, %threads;
mov.u32 %index, %tid.x;
mov.u32 %block, %ctaid.x;
mov.u32 %threads, %ntid.x;
mad.lo.u32 %index, %block, %threads, %index;";

/// Asking for two blocks on a multiprocessor sets the register limit: 80 for blocks of 384.
pub fn search(program: &Program, flags: &Flags) -> String {
    let printer = Printer::new(program, flags.get("doubles") == "on");

    let (table, body, top) = (printer.table(), printer.body(), printer.low(program.outputs[0]));
    let load = |register: &str, word: usize| format!("ld.param.u32 {register}, [parameters+{}];", 4 * word);
    let planted: String = (0..Scan::PLANTED)
        .map(|nth| {
            format!(
                "{}\nsetp.eq.or.u32 %listed, {top}, %word, %listed;\n",
                load("%word", parameter::PLANTED + nth)
            )
        })
        .collect();
    format!(
        "{PREAMBLE}{table}
.visible .entry search(.param .u64 list, .param .align 4 .b8 parameters[{bytes}])
.maxntid {block}, 1, 1
.minnctapersm 2
{{
{THREAD_INDEX}
.reg .b32 %one, %word, %input0, %place;
.reg .b64 %list, %entry;
.reg .pred %listed;
{one}
{first_nonce}
add.u32 %input0, %word, %index;
{body}{threshold}
setp.le.u32 %listed, {top}, %word;
{planted}{count}
setp.lt.and.u32 %listed, %index, %word, %listed;
@!%listed ret;
ld.param.u64 %list, [list];
cvta.to.global.u64 %list, %list;
atom.global.add.u32 %place, [%list], 1;
setp.lt.u32 %listed, %place, {capacity};
mad.wide.u32 %entry, %place, 4, %list;
@%listed st.global.u32 [%entry+4], %input0;
ret;
}}
",
        bytes = 4 * program.parameter_words(),
        block = flags.number("block"),
        one = load("%one", parameter::ONE),
        first_nonce = load("%word", parameter::FIRST_NONCE),
        threshold = load("%word", parameter::THRESHOLD),
        count = load("%word", parameter::COUNT),
        capacity = Scan::CAPACITY,
    )
}

pub fn digest(program: &Program) -> String {
    let printer = Printer::new(program, false);
    let loads: String = (0..HEADER_WORDS)
        .map(|word| format!("ld.global.u32 %input{word}, [%address+{}];\n", 4 * word))
        .collect();
    let stores: String = (program.outputs.iter().enumerate())
        .map(|(word, &value)| format!("st.global.u32 [%address+{}], {};\n", 4 * word, printer.low(value)))
        .collect();
    let point_at = |array: &str, stride: usize| {
        format!(
            "ld.param.u64 %address, [{array}];
cvta.to.global.u64 %address, %address;
mad.wide.u32 %address, %index, {stride}, %address;"
        )
    };
    format!(
        "{PREAMBLE}{table}
.visible .entry digest(.param .u64 headers, .param .u64 digests, .param .u32 count)
{{
{THREAD_INDEX}
.reg .b32 %count, %input<{HEADER_WORDS}>;
.reg .b64 %address;
.reg .pred %idle;
ld.param.u32 %count, [count];
setp.ge.u32 %idle, %index, %count;
@%idle ret;
{header}
{loads}{body}{digest}
{stores}ret;
}}
",
        table = printer.table(),
        body = printer.body(),
        header = point_at("headers", Header::SIZE),
        digest = point_at("digests", size_of::<Digests>()),
    )
}
