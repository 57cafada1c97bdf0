//! The library, held to an independent quadratic table.

mod arrays;
mod classic;
mod incremental;
mod oracle;
mod play;
mod review;
mod stakes;
