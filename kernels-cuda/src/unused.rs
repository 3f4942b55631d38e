//! The driver functions that only unused parts of cust call. Windows' linkers want them all the same.
//!
//! Elsewhere they stay undefined, so that code which starts to use one fails to link.

#![allow(non_snake_case, reason = "the names are the driver's")]

macro_rules! never_called {
    ($($name:ident)*) => {$(
        // SAFETY: only cust's declaration resolves to this symbol, and nothing reaches its callers.
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> ! {
            unreachable!()
        }
    )*};
}

never_called! {
    cuArray3DCreate_v2 cuArray3DGetDescriptor_v2 cuArrayDestroy cuCtxCreate_v2 cuCtxDestroy_v2
    cuCtxGetApiVersion cuCtxGetCacheConfig cuCtxGetCurrent cuCtxGetDevice cuCtxGetFlags cuCtxGetLimit
    cuCtxGetSharedMemConfig cuCtxGetStreamPriorityRange cuCtxPopCurrent_v2 cuCtxSetCacheConfig cuCtxSetLimit
    cuCtxSetSharedMemConfig cuDestroyExternalMemory cuDevicePrimaryCtxReset_v2 cuDevicePrimaryCtxSetFlags_v2
    cuEventQuery cuEventSynchronize cuFuncGetAttribute cuFuncSetCacheConfig cuFuncSetSharedMemConfig
    cuGetErrorString cuGraphDestroy cuImportExternalMemory cuLinkComplete cuLinkCreate_v2 cuLinkDestroy
    cuMemGetInfo_v2 cuModuleLoadData cuOccupancyAvailableDynamicSMemPerBlock
    cuOccupancyMaxActiveBlocksPerMultiprocessor cuOccupancyMaxPotentialBlockSize cuStreamGetFlags
    cuStreamGetPriority cuStreamWaitEvent cuSurfObjectCreate cuSurfObjectDestroy cuSurfObjectGetResourceDesc
    cuTexObjectCreate cuTexObjectDestroy cuTexObjectGetResourceDesc
}
