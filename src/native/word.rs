//! Numbers that can be read where they lie, in an array or in a message.

/// A type with no padding, so that a kernel may load a vector from a slice of it.
pub(crate) trait Plain: Copy {}

impl Plain for u8 {}
impl Plain for i32 {}
impl Plain for i64 {}
impl Plain for [u8; 8] {}

/// An `i64`, or its little-endian bytes.
pub(crate) trait Word: Plain {
    fn get(self) -> i64;
}

impl Word for i64 {
    #[inline(always)]
    fn get(self) -> i64 {
        self
    }
}

impl Word for [u8; 8] {
    #[inline(always)]
    fn get(self) -> i64 {
        i64::from_le_bytes(self)
    }
}
