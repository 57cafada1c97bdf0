//! Answers each of the games that were read.

use anyhow::{Result, ensure};

use super::options::Common;
use crate::api::proto;
use crate::cli::backend::Backend;
use crate::cli::game::Scaled;
use crate::cli::print::{Output, Places};
use crate::cli::report::{Fatal, tell};

impl Common {
    /// Gives `answer` each game in whole numbers. What it prints gets their point back.
    pub(super) fn answer_scaled(
        &self,
        played: Option<Vec<i32>>,
        answer: impl Fn(proto::Game, &Backend, &mut Output) -> Result<()>,
    ) -> Result<()> {
        self.answer(self.source.read(played)?, |game, backend, out| {
            let Scaled { game, places } = Scaled::new(game)?;
            out.places = Places(places);
            answer(game, backend, out)
        })
    }

    /// Of several games, a bad one is reported and the others are still answered.
    pub(super) fn answer<G>(
        &self,
        mut games: Vec<Result<G>>,
        answer: impl Fn(G, &Backend, &mut Output) -> Result<()>,
    ) -> Result<()> {
        if games.len() == 1 {
            let game = games.remove(0)?;
            return Output::with(|out| answer(game, &Backend::new(&self.server)?, out));
        }
        let (backend, count, mut failed) = (Backend::new(&self.server)?, games.len(), 0);
        Output::with(|out| {
            for (index, game) in games.into_iter().enumerate() {
                out.start_game(index);
                let Err(error) = game.and_then(|game| answer(game, &backend, out)) else {
                    continue;
                };
                if error.is::<Fatal>() {
                    return Err(error);
                }
                out.flush()?;
                tell("error", &format!("game {index}: {error:#}"));
                failed += 1;
            }
            Ok(())
        })?;
        ensure!(failed == 0, "{failed} of the {count} games got no answer");
        Ok(())
    }
}
