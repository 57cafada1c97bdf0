//! The library, held to an independent quadratic table.

mod arrays;
mod classic;
mod oracle;
mod play;
mod review;
