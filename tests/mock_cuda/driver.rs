//! A stand-in for NVIDIA's driver that fails as `MOCK_CUDA_FAULT` says. Its device memory is host
//! memory, and its one kernel solves events whose tubes have no fired neighbours.
#![cfg(target_os = "linux")]
#![allow(non_snake_case, reason = "the names are the driver's")]

use std::{
    ffi::{CStr, c_char, c_void},
    ptr, slice,
    sync::atomic::{AtomicU32, Ordering},
};

static LAUNCHES: AtomicU32 = AtomicU32::new(0);

fn fault(name: &str) -> bool {
    std::env::var("MOCK_CUDA_FAULT").is_ok_and(|fault| fault == name)
}

fn fails(condition: bool, code: i32) -> i32 {
    if condition { code } else { 0 }
}

/// Leaks: the process is short-lived.
fn allocate(memory: &mut *mut u64, bytes: usize) -> i32 {
    if fault("no-memory") || (fault("little-memory") && bytes > 150_000) {
        return 2;
    }
    *memory = vec![0; bytes.div_ceil(8)].leak().as_mut_ptr();
    0
}

fn set<T>(place: &mut T, value: T) -> i32 {
    *place = value;
    0
}

/// # Safety
///
/// Both ranges must be valid.
unsafe fn copy(to: *mut u8, from: *const u8, bytes: usize) -> i32 {
    // SAFETY: passed on to the caller.
    unsafe { ptr::copy(from, to, bytes) };
    0
}

/// # Safety
///
/// `arguments` must be those of the automaton's kernel, unless the fault is `untouched`.
unsafe fn launch(arguments: *const *const c_void) -> i32 {
    LAUNCHES.fetch_add(1, Ordering::Relaxed);
    if fault("untouched") {
        return 0;
    }
    // SAFETY: passed on to the caller.
    unsafe {
        let argument = |nth: usize| *arguments.add(nth);
        let events = slice::from_raw_parts(
            *argument(1).cast::<*const [u32; 2]>(),
            *argument(2).cast::<u32>() as usize,
        );
        let (tubes, states) = (*argument(3).cast::<*const u16>(), *argument(4).cast::<*mut u32>());
        for hit in events.iter().flat_map(|&[first, hits]| first as usize..(first + hits) as usize) {
            *states.add(hit) = u32::from(*tubes.add(hit)) + u32::from(fault("wrong"));
        }
    }
    0
}

/// Each function names only its leading arguments, which C's calling convention allows.
macro_rules! driver {
    ($($name:ident($($argument:tt: $type:ty),*) => $result:expr;)*) => {$(
        // SAFETY: this library is loaded in place of the driver, so no other symbol has these names.
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe, reason = "only some follow pointers")]
        unsafe extern "C" fn $name($($argument: $type),*) -> i32 {
            // SAFETY: callers keep the contract of the driver function of this name.
            unsafe { $result }
        }
    )*};
}

const NAME: &CStr = c"Mock GPU";

driver! {
    cuInit() => fails(fault("no-device"), 100);
    cuGetErrorName(_: i32, name: &mut *const c_char) => set(name, c"MOCK".as_ptr());
    cuDriverGetVersion(version: &mut i32) => set(version, 11_000);
    cuDeviceGetCount(count: &mut i32) => set(count, 1);
    cuDeviceGet(device: &mut i32) => set(device, 0);
    cuDeviceGetName(name: *mut u8) => copy(name, NAME.as_ptr().cast(), NAME.count_bytes() + 1);
    cuDeviceTotalMem_v2(bytes: &mut usize) => set(bytes, 1 << 30);
    cuDeviceGetAttribute(value: &mut i32) => set(value, 1);
    cuDevicePrimaryCtxRetain(context: &mut usize) => set(context, 1);
    cuDevicePrimaryCtxRelease_v2() => 0;
    cuCtxSetCurrent() => 0;
    cuCtxSynchronize() => 0;
    cuModuleLoadDataEx(module: &mut usize) => set(module, 1) | fails(fault("old-driver"), 222);
    cuModuleUnload() => 0;
    cuModuleGetFunction(function: &mut usize) => set(function, 1);
    cuLaunchKernel(_: usize, _: u32, _: u32, _: u32, _: u32, _: u32, _: u32, _: u32, _: usize,
        arguments: *const *const c_void) => launch(arguments);
    cuMemAlloc_v2(memory: &mut *mut u64, bytes: usize) => allocate(memory, bytes);
    cuMemAllocHost_v2(memory: &mut *mut u64, bytes: usize) => allocate(memory, bytes);
    cuMemFree_v2() => 0;
    cuMemFreeHost() => 0;
    cuMemcpyHtoD_v2(to: *mut u8, from: *const u8, bytes: usize) => copy(to, from, bytes);
    cuMemcpyHtoDAsync_v2(to: *mut u8, from: *const u8, bytes: usize) => copy(to, from, bytes);
    cuMemcpyDtoHAsync_v2(to: *mut u8, from: *const u8, bytes: usize) => copy(to, from, bytes);
    cuMemsetD8Async(to: *mut u8, value: u8, bytes: usize) => copy(to, vec![value; bytes].as_ptr(), bytes);
    cuStreamCreateWithPriority(stream: &mut usize) => set(stream, 1);
    cuStreamSynchronize() => fails(fault("lost") && LAUNCHES.load(Ordering::Relaxed) > 4, 719);
    cuStreamDestroy_v2() => 0;
}
