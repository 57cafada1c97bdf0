//! Keeps uploads from filling the main pool so far that none of them can be solved.
//!
//! A call that will ask for more says how much: its forecast. Only such calls count here,
//! since all others end without asking, and so give their memory back.

use std::collections::{BTreeMap, BTreeSet};

use super::need::{Id, Need};

#[derive(Clone, Copy)]
struct Forecast {
    held: usize,
    later: usize,
}

#[derive(Default)]
pub(crate) struct Forecasts {
    by_call: BTreeMap<Id, Forecast>,
    by_size: BTreeSet<(usize, Id)>,
    held: usize,
    /// The one call that need leave no room, for as long as it has a forecast. It ends a deadlock.
    pub(super) exempt: Option<Id>,
}

impl Forecasts {
    pub(super) fn of(&self, id: Id) -> Option<usize> {
        self.by_call.get(&id).map(|it| it.later)
    }

    pub(super) fn set(&mut self, id: Id, held: usize, later: Option<usize>) {
        if let Some(old) = self.by_call.remove(&id) {
            self.by_size.remove(&(old.later, id));
            self.held -= old.held;
        }
        if let Some(later) = later {
            self.by_call.insert(id, Forecast { held, later });
            self.by_size.insert((later, id));
            self.held += held;
        } else {
            self.exempt.take_if(|exempt| *exempt == id);
        }
    }

    /// Whether, with `need` met, `pool` has room to finish this call first, or else any one of the others.
    pub(super) fn leave_room(&self, id: Id, need: Need, pool: usize) -> bool {
        let Some(later) = need.later.filter(|_| self.exempt != Some(id)) else {
            return true;
        };
        let others = self.held - self.by_call.get(&id).map_or(0, |own| own.held);
        let largest = self
            .by_size
            .iter()
            .rfind(|it| it.1 != id)
            .map_or(0, |it| it.0);
        others + need.total + later.min(largest) <= pool
    }
}
