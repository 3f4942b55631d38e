use js_sys::Uint8Array;
use wasm_bindgen::JsValue;
use web_sys::Blob;

/// A job's input.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    None,
    File(&'a Blob),
    /// Unlike a blob, these reach a worker without passing through the browser's own process.
    Bytes(&'a [u8]),
}

impl Body<'_> {
    pub fn size(self) -> u64 {
        match self {
            Self::None => 0,
            Self::File(file) => file.size() as u64,
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }

    pub fn to_js(self) -> JsValue {
        match self {
            Self::None => JsValue::NULL,
            Self::File(file) => file.into(),
            Self::Bytes(bytes) => Uint8Array::from(bytes).into(),
        }
    }
}
