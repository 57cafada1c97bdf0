//! The lanes in which work runs.

/// Work queues only behind work of its own lane. A step is about a nanosecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// On the async thread.
    Inline,
    Medium,
    Large,
}

impl Lane {
    pub(crate) fn for_steps(steps: usize) -> Self {
        let mut lanes = [Self::Inline, Self::Medium].into_iter();
        (lanes.find(|lane| steps <= lane.max_steps())).unwrap_or(Self::Large)
    }

    pub(crate) const fn max_steps(self) -> usize {
        match self {
            Self::Inline => 200_000,
            Self::Medium => 20_000_000,
            Self::Large => usize::MAX,
        }
    }
}
