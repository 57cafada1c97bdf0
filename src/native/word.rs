//! Numbers that can be read where they lie, in an array or in a message.

/// An `i64`, or its little-endian bytes. The kernels load vectors from slices
/// of these, so no other type may implement it.
pub(crate) trait Word: Copy {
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
