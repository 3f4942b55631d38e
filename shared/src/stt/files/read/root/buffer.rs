//! ROOT's serialisation: big-endian values, and objects that start with their size and version.

use crate::stt::files::read::{ReadError, Reading};

const HAS_SIZE: u32 = 0x4000_0000;
const IS_CLASS: u32 = 0x8000_0000;
const NEW_CLASS: u32 = u32::MAX;
/// A reference is a position plus this, which keeps 0 free for a null pointer.
const REFERENCE_BIAS: usize = 2;

pub fn damaged(what: &str) -> ReadError {
    ReadError::Bad(format!("this ROOT file is damaged or cut short: {what}"))
}

#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    all: &'a [u8],
    at: usize,
    /// The length of the key that precedes the bytes in the file. References count from its start.
    origin: usize,
}

impl<'a> Buffer<'a> {
    pub fn new(all: &'a [u8], origin: usize) -> Self {
        Self { all, at: 0, origin }
    }

    pub fn bytes(&mut self, count: usize) -> Reading<&'a [u8]> {
        let bytes = self.all.get(self.at..).and_then(|rest| rest.get(..count));
        let bytes = bytes.ok_or_else(|| damaged("a record ends early"))?;
        self.at += count;
        Ok(bytes)
    }

    pub fn skip(&mut self, count: usize) -> Reading {
        self.bytes(count).map(drop)
    }

    /// An unsigned number of `size` bytes.
    pub fn number(&mut self, size: usize) -> Reading<u64> {
        Ok(self.bytes(size)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    pub fn u16(&mut self) -> Reading<usize> {
        Ok(self.number(2)? as usize)
    }

    pub fn u32(&mut self) -> Reading<usize> {
        Ok(self.number(4)? as usize)
    }

    pub fn string(&mut self) -> Reading<String> {
        let length = match self.number(1)? {
            255 => self.u32()?,
            short => short as usize,
        };
        Ok(String::from_utf8_lossy(self.bytes(length)?).into_owned())
    }

    /// Passes over an object, and gives its version and its members.
    pub fn object(&mut self) -> Reading<(usize, Self)> {
        let size =
            self.u32()?.checked_sub(HAS_SIZE as usize).ok_or_else(|| damaged("an object has no size"))?;
        let mut members = *self;
        self.skip(size)?;
        Ok((members.u16()?, members))
    }

    fn skip_tobject(&mut self) -> Reading {
        const IS_REFERENCED: usize = 1 << 4;
        self.skip(6)?;
        let bits = self.u32()?;
        self.skip(if bits & IS_REFERENCED == 0 { 0 } else { 2 })
    }

    /// The name in a `TNamed`.
    pub fn name(&mut self) -> Reading<String> {
        let (_, mut named) = self.object()?;
        named.skip_tobject()?;
        named.string()
    }

    /// The class and the bytes of each object in a `TObjArray`.
    pub fn array(&mut self) -> Reading<Vec<(&'a [u8], Self)>> {
        let (_, mut array) = self.object()?;
        array.skip_tobject()?;
        array.string()?;
        let count = array.u32()?;
        array.skip(4)?;
        (0..count).filter_map(|_| array.pointer().transpose()).collect()
    }

    /// An object, or a class's name, stands in full where it first comes up, and later as a reference.
    fn pointer(&mut self) -> Reading<Option<(&'a [u8], Self)>> {
        let start = *self;
        let mut object = match self.u32()? {
            0 => return Ok(None),
            tag if tag & HAS_SIZE as usize == 0 => self.referenced(tag)?,
            tag => self.skip(tag - HAS_SIZE as usize).map(|()| start)?,
        };
        object.skip(4)?;
        let class = match object.u32()? as u32 {
            NEW_CLASS => object.class_name()?,
            tag => {
                let mut first = self.referenced((tag & !IS_CLASS) as usize)?;
                first.skip(4)?;
                first.class_name()?
            }
        };
        Ok(Some((class, object)))
    }

    fn referenced(&self, tag: usize) -> Reading<Self> {
        let at = tag
            .checked_sub(self.origin + REFERENCE_BIAS)
            .ok_or_else(|| damaged("a reference leads nowhere"))?;
        Ok(Self { at, ..*self })
    }

    fn class_name(&mut self) -> Reading<&'a [u8]> {
        let length = self.all.iter().skip(self.at).take(1 << 10).take_while(|&&byte| byte != 0).count();
        Ok(&self.bytes(length + 1)?[..length])
    }
}
