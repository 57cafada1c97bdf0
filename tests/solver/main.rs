//! The library, held to an independent quadratic table.

mod arrays;
mod blocks;
mod classic;
mod incremental;
mod opponents;
mod oracle;
mod play;
mod puzzles;
mod review;
mod stakes;
mod variants;
