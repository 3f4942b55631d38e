use cust::error::CudaResult;
use warpmark_shared::backend::DeviceError;

use crate::driver;

pub trait During<T> {
    /// Turns a failure of cust into the driver's own error, with what was being done.
    fn during(self, doing: &str) -> Result<T, DeviceError>;
}

impl<T> During<T> for CudaResult<T> {
    fn during(self, doing: &str) -> Result<T, DeviceError> {
        self.map_err(|_| {
            let (code, name) = driver::last_error();
            let message = format!("CUDA error {code} ({name}) while {doing}");
            match code {
                2 => DeviceError::OutOfMemory(message),
                222 => DeviceError::Build(format!(
                    "{message}: the PTX is newer than the driver, so update the driver"
                )),
                200 | 209 | 218 | 221 | 500 => DeviceError::Build(message),
                // After these the context refuses all further work.
                214 | 700 | 702 | 709 | 710 | 714..=719 => DeviceError::Lost(message),
                _ => DeviceError::Failed(message),
            }
        })
    }
}
