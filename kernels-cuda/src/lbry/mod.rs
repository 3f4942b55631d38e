//! Launches the hash kernels, whose PTX is printed from the shared program.

mod entry;
mod instructions;

use cust::{error::CudaResult, launch, sys};
use warpmark_shared::{
    backend::{BuildOption, Device, DeviceError, Flags, Transfer},
    lbry::{
        Digest, Digests, Header, Scan, Search,
        program::{Program, Style, parameter},
    },
};

use crate::queue::{Launcher, Site};

const DIGEST_BLOCK: u32 = 128;

pub struct SearchLauncher {
    program: Program,
    block: u32,
    parameters: Vec<u32>,
}

impl SearchLauncher {
    /// The second is for GPUs before Volta, whose multiplier is slow.
    pub const VARIANTS: [&str; 2] = ["", "shape=looped doubles=off fuse=off mad=0 block=256"];

    pub fn options(device: &Device) -> Vec<BuildOption> {
        let (doubles, block) =
            if device.limits["singles_per_double"] <= 2 { ("on", "384") } else { ("off", "512") };
        let mut options = Style::options(&Style::SHAPES, "32");
        options.extend([
            BuildOption::new(
                "doubles",
                doubles,
                &["on", "off"],
                "do some shifts on the double-precision unit",
            ),
            BuildOption::new("block", block, &["128", "256", "384", "512"], "the threads of a block"),
        ]);
        options
    }
}

impl Launcher<Search> for SearchLauncher {
    /// There is little to copy, and a cancel waits for all that is queued.
    const DEPTH: usize = 2;

    fn new(flags: &Flags) -> Result<(Self, String), DeviceError> {
        let program = Program::search(Style::from_flags(flags));
        let ptx = entry::search(&program, flags);
        Ok((Self { program, block: flags.number("block"), parameters: Vec::new() }, ptx))
    }

    fn prepare<'a, 'i: 'a>(&'a mut self, scan: Scan) -> Transfer<'a> {
        // As kernel arguments they are read from the constant bank, at no cost in instructions.
        self.parameters = self.program.parameters(&scan);
        Transfer { input: [&[], &[]], output_bytes: Scan::OUTPUT_BYTES }
    }

    unsafe fn launch(&self, site: &Site<'_>) -> CudaResult<()> {
        let blocks = self.parameters[parameter::COUNT].div_ceil(self.block);
        let arguments =
            [(&raw const site.output).cast_mut().cast(), self.parameters.as_ptr().cast_mut().cast()];
        // SAFETY: the arguments are those that `entry::search` declares, and the driver only reads them.
        unsafe {
            // A repeated launch starts its list anew.
            if sys::cuMemsetD8Async(site.output, 0, 4, site.stream.as_inner()) != sys::CUresult::CUDA_SUCCESS
            {
                return Err(cust::error::CudaError::UnknownError);
            }
            site.stream.launch(site.function, blocks, self.block, 0, &arguments)
        }
    }

    fn items(output: &[u32]) -> &[u32] {
        Scan::listed(output)
    }
}

pub struct DigestLauncher {
    headers: u32,
}

impl Launcher<Digest> for DigestLauncher {
    fn new(_: &Flags) -> Result<(Self, String), DeviceError> {
        Ok((Self { headers: 0 }, entry::digest(&Program::digest())))
    }

    fn prepare<'a, 'i: 'a>(&'a mut self, headers: &'i [Header]) -> Transfer<'a> {
        self.headers = headers.len() as u32;
        Transfer {
            input: [bytemuck::cast_slice(headers), &[]],
            output_bytes: headers.len() * size_of::<Digests>(),
        }
    }

    unsafe fn launch(&self, &Site { function, stream, input, output }: &Site<'_>) -> CudaResult<()> {
        let blocks = self.headers.div_ceil(DIGEST_BLOCK);
        // SAFETY: the arguments are those that `entry::digest` declares.
        unsafe { launch!(function<<<blocks, DIGEST_BLOCK, 0, stream>>>(input, output, self.headers)) }
    }
}
