//! A queue in which callers take turns, and each caller's own calls keep their order.

use std::collections::VecDeque;

use super::Caller;

pub(super) struct Turns<T>(VecDeque<(Caller, VecDeque<T>)>);

impl<T> Default for Turns<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Turns<T> {
    pub(super) fn push(&mut self, caller: Caller, call: T) {
        match self.0.iter_mut().find(|(known, _)| *known == caller) {
            Some((_, calls)) => calls.push_back(call),
            None => self.0.push_back((caller, [call].into())),
        }
    }

    pub(super) fn first(&self) -> Option<&T> {
        self.0.front()?.1.front()
    }

    pub(super) fn pop(&mut self) -> Option<T> {
        self.pop_first_that(|_| true)
    }

    pub(super) fn pop_first_that(&mut self, mut is_it: impl FnMut(&T) -> bool) -> Option<T> {
        let mut lines = self.0.iter().enumerate();
        let (line, place) =
            lines.find_map(|(line, it)| Some((line, it.1.iter().position(&mut is_it)?)))?;
        self.remove_at(line, place)
    }

    pub(super) fn remove(&mut self, caller: Caller, is_it: impl Fn(&T) -> bool) -> Option<T> {
        let line = self.0.iter().position(|(known, _)| *known == caller)?;
        let place = self.0[line].1.iter().position(is_it)?;
        self.remove_at(line, place)
    }

    /// Takes the newest call of the caller whose calls weigh most.
    pub(super) fn pop_heaviest(&mut self, weight: impl Fn(&T) -> usize) -> Option<T> {
        let total = |&line: &usize| self.0[line].1.iter().map(&weight).sum::<usize>();
        let line = (0..self.0.len()).max_by_key(total)?;
        self.remove_at(line, self.0[line].1.len() - 1)
    }

    /// The very first call has had its caller's turn, however it leaves.
    fn remove_at(&mut self, line: usize, place: usize) -> Option<T> {
        let call = self.0[line].1.remove(place);
        if self.0[line].1.is_empty() {
            self.0.remove(line);
        } else if (line, place) == (0, 0) {
            self.0.rotate_left(1);
        }
        call
    }
}
