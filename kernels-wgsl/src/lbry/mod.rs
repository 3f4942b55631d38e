//! Dispatches the hash kernels, whose WGSL is printed from the shared program.

mod entry;
mod statements;

use warpmark_shared::{
    backend::{BuildOption, Device, DeviceKind, Flags, Transfer},
    lbry::{
        Digest, Digests, Header, Scan, Search,
        program::{Program, Shape, Style, parameter},
    },
};

use crate::queue::{Launcher, Shader};

const DIGEST_THREADS: u32 = 64;

/// The search shader's text. It needs no device.
pub fn search_wgsl(style: Style, threads: u32) -> String {
    search_shader(&Program::search(style), style, threads).source
}

fn search_shader(program: &Program, style: Style, threads: u32) -> Shader {
    // A GPU reads uniforms for free. But lavapipe compiles the shader anew for each batch's values.
    let uniform_input = style.shape != Shape::Compact;
    shader(program, entry::search(program, threads, uniform_input), uniform_input)
}

pub struct SearchLauncher {
    program: Program,
    threads: u32,
    parameters: Vec<u32>,
}

impl SearchLauncher {
    pub fn options(device: &Device) -> Vec<BuildOption> {
        // SwiftShader's compiler crashes on the long shapes, and a CPU gains nothing from multiplying.
        let mut options = match device.kind {
            DeviceKind::Software if cfg!(target_arch = "wasm32") => Style::options(&["compact"], "0"),
            DeviceKind::Software => Style::options(&["compact", "looped", "unrolled"], "0"),
            _ => Style::options(&Style::SHAPES, "64"),
        };
        // Large workgroups keep more threads at the same place in the long code, sharing its fetches.
        let mut blocks = vec!["512", "256", "128", "64"];
        blocks.retain(|block| {
            block.parse().is_ok_and(|threads: u64| threads <= device.limits["threads_per_workgroup"])
        });
        options.push(BuildOption::new("block", blocks[0], &blocks, "the threads of a workgroup"));
        options
    }

    /// The default suits NVIDIA. The other is for GPUs with a slow multiplier or a small instruction cache.
    pub fn variants(device: &Device) -> &'static [&'static str] {
        if device.kind == DeviceKind::Software { &[""] } else { &["", "shape=looped mad=0 block=128"] }
    }
}

impl Launcher<Search> for SearchLauncher {
    const COUNTER_BYTES: u64 = 4;

    fn new(flags: &Flags) -> (Self, Shader) {
        let style = Style::from_flags(flags);
        let program = Program::search(style);
        let shader = search_shader(&program, style, flags.number("block"));
        (Self { program, threads: flags.number("block"), parameters: Vec::new() }, shader)
    }

    fn prepare<'a, 'i: 'a>(&'a mut self, scan: Scan) -> Transfer<'a> {
        self.parameters = self.program.parameters(&scan);
        Transfer { input: [bytemuck::cast_slice(&self.parameters), &[]], output_bytes: Scan::OUTPUT_BYTES }
    }

    fn dispatches(&self) -> Vec<(usize, u32)> {
        vec![(0, self.parameters[parameter::COUNT].div_ceil(self.threads))]
    }

    fn items(output: &[u32]) -> &[u32] {
        Scan::listed(output)
    }
}

pub struct DigestLauncher {
    headers: u32,
}

impl Launcher<Digest> for DigestLauncher {
    fn new(_: &Flags) -> (Self, Shader) {
        let program = Program::digest();
        (Self { headers: 0 }, shader(&program, entry::digest(&program, DIGEST_THREADS), false))
    }

    fn prepare<'a, 'i: 'a>(&'a mut self, headers: &'i [Header]) -> Transfer<'a> {
        self.headers = headers.len() as u32;
        let input = [bytemuck::bytes_of(&self.headers), bytemuck::cast_slice(headers)];
        Transfer { input, output_bytes: headers.len() * size_of::<Digests>() }
    }

    fn dispatches(&self) -> Vec<(usize, u32)> {
        vec![(0, self.headers.div_ceil(DIGEST_THREADS))]
    }
}

/// The table is a uniform buffer: compilers copy a `const` array to each thread before they index it.
fn shader(program: &Program, source: String, uniform_input: bool) -> Shader {
    let mut table: Vec<_> =
        program.table.iter().map(|&entry| [entry as u32, (entry >> 32) as u32, 0, 0]).collect();
    table.resize(entry::table_rows(program), [0; 4]);
    Shader { source, pipelines: vec![Vec::new()], table, uniform_input, uniform_table: true }
}
