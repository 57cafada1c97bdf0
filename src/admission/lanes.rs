//! The lanes in which work runs.

/// Work queues only behind work of its own size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// A fraction of a millisecond, on the async thread.
    Inline,
    /// Up to tens of milliseconds.
    Medium,
    Large,
}

impl Lane {
    const ALL: [Self; 3] = [Self::Inline, Self::Medium, Self::Large];

    pub(crate) fn for_steps(steps: usize) -> Self {
        match steps {
            0..=200_000 => Self::Inline,
            200_001..=20_000_000 => Self::Medium,
            _ => Self::Large,
        }
    }

    /// The smallest lane that may read `len` bytes.
    pub(crate) fn for_bytes(len: usize) -> Self {
        let fitting = Self::ALL.into_iter().find(|lane| len <= lane.max_bytes());
        fitting.unwrap_or(Self::Large)
    }

    pub(crate) fn next(self) -> Option<Self> {
        Self::ALL.into_iter().find(|&lane| lane > self)
    }

    pub(crate) fn max_bytes(self) -> usize {
        match self {
            Self::Inline => 16 << 10,
            // Takes in the parts of an upload, which are about 1 MiB.
            Self::Medium => 2 << 20,
            Self::Large => usize::MAX,
        }
    }
}
