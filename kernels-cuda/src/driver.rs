//! The driver functions that cust links against, defined here and forwarded to the real driver.
//!
//! Stock cust needs `libcuda` when the program starts. With these it needs it only when CUDA is used.

#![allow(non_snake_case, reason = "the names are the driver's")]

use std::{
    cell::Cell,
    ffi::{CStr, c_char, c_int, c_uchar, c_uint, c_void},
    sync::LazyLock,
};

use cust::sys::*;
use libloading::Library;

pub const FILE_NAME: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
/// `CUDA_ERROR_NOT_FOUND`.
const NO_SUCH_FUNCTION: i32 = 500;

// SAFETY: loading runs the driver's initialisers, which is how every CUDA program starts.
static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| unsafe { Library::new(FILE_NAME) }.ok());

thread_local! {
    /// cust's error type ends at CUDA 11.4, so it is told only that a call failed. The code stays here.
    static LAST_ERROR: Cell<i32> = const { Cell::new(0) };
}

pub fn is_installed() -> bool {
    LIBRARY.is_some()
}

/// The code of this thread's last failed call, and the driver's name for it.
pub fn last_error() -> (i32, String) {
    type GetName = unsafe extern "C" fn(i32, *mut *const c_char) -> i32;
    let code = LAST_ERROR.get();
    let mut name = std::ptr::null();
    // SAFETY: the signature is the documented one, and on success `name` points to a static string.
    let name = unsafe {
        function::<GetName>("cuGetErrorName")
            .filter(|get_name| get_name(code, &raw mut name) == 0)
            .map(|_| CStr::from_ptr(name).to_string_lossy())
    };
    (code, name.unwrap_or("an unknown error".into()).into_owned())
}

/// # Safety
///
/// `F` must be the type of the function with that name.
unsafe fn function<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    unsafe { LIBRARY.as_ref()?.get::<F>(name.as_bytes()) }.ok().map(|symbol| *symbol)
}

fn report(code: i32) -> CUresult {
    if code == 0 {
        return CUresult::CUDA_SUCCESS;
    }
    LAST_ERROR.set(code);
    CUresult::CUDA_ERROR_UNKNOWN
}

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*);)*) => {$(
        // SAFETY: only cust's declaration resolves to this symbol; the driver is opened privately.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> CUresult {
            const _MATCHES_CUST: unsafe extern "C" fn($($type),*) -> CUresult = cust::sys::$name;
            static REAL: LazyLock<Option<unsafe extern "C" fn($($type),*) -> i32>> = LazyLock::new(|| {
                // SAFETY: the constant above compiles only if these are the declared argument types.
                unsafe { function(stringify!($name)) }
            });
            // SAFETY: the caller keeps the driver function's contract; its arguments pass unchanged.
            report(REAL.map_or(NO_SUCH_FUNCTION, |real| unsafe { real($($argument),*) }))
        }
    )*};
}

forward! {
    fn cuInit(flags: c_uint);
    fn cuDriverGetVersion(version: *mut c_int);
    fn cuDeviceGetCount(count: *mut c_int);
    fn cuDeviceGet(device: *mut CUdevice, ordinal: c_int);
    fn cuDeviceGetName(name: *mut c_char, length: c_int, device: CUdevice);
    fn cuDeviceTotalMem_v2(bytes: *mut usize, device: CUdevice);
    fn cuDeviceGetAttribute(value: *mut c_int, attribute: CUdevice_attribute, device: CUdevice);
    fn cuDevicePrimaryCtxRetain(context: *mut CUcontext, device: CUdevice);
    fn cuDevicePrimaryCtxRelease_v2(device: CUdevice);
    fn cuCtxSetCurrent(context: CUcontext);
    fn cuModuleLoadDataEx(module: *mut CUmodule, image: *const c_void, count: c_uint,
        options: *mut CUjit_option, values: *mut *mut c_void);
    fn cuModuleUnload(module: CUmodule);
    fn cuModuleGetFunction(function: *mut CUfunction, module: CUmodule, name: *const c_char);
    fn cuLaunchKernel(function: CUfunction, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
        block_x: c_uint, block_y: c_uint, block_z: c_uint, shared_bytes: c_uint, stream: CUstream,
        arguments: *mut *mut c_void, extra: *mut *mut c_void);
    fn cuMemAlloc_v2(memory: *mut CUdeviceptr, bytes: usize);
    fn cuMemFree_v2(memory: CUdeviceptr);
    fn cuMemAllocHost_v2(memory: *mut *mut c_void, bytes: usize);
    fn cuMemFreeHost(memory: *mut c_void);
    fn cuMemcpyHtoD_v2(to: CUdeviceptr, from: *const c_void, bytes: usize);
    fn cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: *const c_void, bytes: usize, stream: CUstream);
    fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: CUdeviceptr, bytes: usize, stream: CUstream);
    fn cuMemsetD8Async(to: CUdeviceptr, value: c_uchar, bytes: usize, stream: CUstream);
    fn cuCtxSynchronize();
    fn cuStreamCreateWithPriority(stream: *mut CUstream, flags: c_uint, priority: c_int);
    fn cuStreamSynchronize(stream: CUstream);
    fn cuStreamDestroy_v2(stream: CUstream);
    fn cuEventCreate(event: *mut CUevent, flags: c_uint);
    fn cuEventRecord(event: CUevent, stream: CUstream);
    fn cuEventElapsedTime(milliseconds: *mut f32, start: CUevent, end: CUevent);
    fn cuEventDestroy_v2(event: CUevent);
}
