//! Walking through the positions of a referee's game, for search and for drawing openings.
//!
//! A referee can only go forwards, so any other position is reached by starting the game again and replaying its moves.

use std::sync::Arc;

use fairply_protocol::{RefereeMove, RefereeTurn, ToReferee};

use super::{
    answer::{RefereeFault, Ruling},
    game::{Deal, RefereeGame},
    link::RefereeLink,
    rules::find_listed,
};
use crate::{
    key::stable_hash,
    seat::{SeatId, SeatSet},
};

/// The most messages that are sent before their answers are read.
const MAX_UNANSWERED: usize = 256;

/// Why a move was not played.
#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// The rules refuse it.
    #[error("{0}")]
    Illegal(String),
    /// The referee has failed.
    #[error(transparent)]
    Referee(#[from] RefereeFault),
}

/// A position in which one seat is to move. The seats of a simultaneous step move here one by one, in seat order.
#[derive(Debug, Clone)]
pub struct Position {
    /// The position after the last whole step.
    node: Arc<Node>,
    /// The moves of the next step so far.
    chosen: Vec<String>,
}

#[derive(Debug)]
struct Node {
    /// The node before it, and the moves that were made there.
    parent: Option<(Arc<Node>, Vec<String>)>,
    plies: u32,
    key: u64,
    /// In seat order. It is empty once the game is over.
    turns: Vec<ListedTurn>,
    /// By seat, once the game is over.
    scores: Option<Vec<f64>>,
}

#[derive(Debug)]
struct ListedTurn {
    seat: SeatId,
    legal: Option<Vec<String>>,
}

impl Drop for Node {
    /// In a loop, since a long game would overflow the stack.
    fn drop(&mut self) {
        let mut parent = self.parent.take();
        while let Some(mut node) = parent.and_then(|(node, _)| Arc::into_inner(node)) {
            parent = node.parent.take();
        }
    }
}

impl Position {
    fn turn(&self) -> Option<&ListedTurn> {
        self.node.turns.get(self.chosen.len())
    }

    /// The seat to move, unless the game is over.
    pub fn to_move(&self) -> Option<SeatId> {
        self.turn().map(|turn| turn.seat)
    }

    /// The moves that the referee lists for that seat.
    pub fn legal(&self) -> &[String] {
        self.turn().and_then(|turn| turn.legal.as_deref()).unwrap_or_default()
    }

    /// Each seat that has yet to move in this step, with its listed moves.
    pub fn turns(&self) -> impl ExactSizeIterator<Item = (SeatId, &[String])> {
        let turns = self.node.turns.iter().skip(self.chosen.len());
        turns.map(|turn| (turn.seat, turn.legal.as_deref().unwrap_or_default()))
    }

    /// The scores by seat, once the game is over. At `max_plies` they are level.
    pub fn scores(&self) -> Option<&[f64]> {
        self.node.scores.as_deref()
    }

    /// The move that led here, as the referee spells it.
    pub fn last_move(&self) -> Option<&str> {
        let of_last_step = || self.node.parent.as_ref()?.1.last();
        self.chosen.last().or_else(of_last_step).map(String::as_str)
    }

    /// How many moves have been played.
    pub fn plies(&self) -> u32 {
        self.node.plies + self.chosen.len() as u32
    }

    /// Whether some seats of a simultaneous step have moved, and others have not.
    pub fn is_mid_step(&self) -> bool {
        !self.chosen.is_empty()
    }

    /// A hash of the turns that the referee has sent, which is the same on every machine. In a hidden game those do not
    /// tell the position, so there it is a hash of the moves.
    pub fn key(&self) -> u64 {
        self.chosen
            .iter()
            .fold(self.node.key, |key, text| stable_hash(key, text))
    }
}

/// A process of a referee, which plays any move in any position that it has reached before.
pub struct Explorer {
    game: RefereeGame,
    deal: Deal,
    link: Box<dyn RefereeLink>,
    /// The games that have been started. The last of them is the one that the referee may still keep.
    games: u64,
    /// Where that game stands, if it is kept.
    current: Option<Arc<Node>>,
}

impl Explorer {
    /// Launches the referee.
    pub fn new(game: &RefereeGame, deal: Deal) -> Result<Self, RefereeFault> {
        Ok(Self {
            game: game.clone(),
            deal,
            link: game.launch()?,
            games: 0,
            current: None,
        })
    }

    /// The start position.
    pub fn start(&mut self) -> Result<Position, RefereeFault> {
        self.restart();
        let ruling = self.receive(SeatSet::EMPTY)?;
        self.arrive(None, ruling)
            .map_err(|error| RefereeFault(error.to_string()))
    }

    /// The position after the seat to move in `from` plays `text`.
    pub fn play(&mut self, from: &Position, text: &str) -> Result<Position, PlayError> {
        let text = match from.turn() {
            None => return Err(PlayError::Illegal("the game is over".into())),
            Some(ListedTurn { legal: Some(legal), .. }) => find_listed(legal, text).map_err(PlayError::Illegal)?,
            Some(_) => text,
        };
        let Position { node, mut chosen } = from.clone();
        chosen.push(text.to_owned());
        if chosen.len() < node.turns.len() {
            return Ok(Position { node, chosen });
        }
        if !self.current.as_ref().is_some_and(|current| Arc::ptr_eq(current, &node)) {
            self.replay_to(&node)?;
        }
        self.send_moves(&node, &chosen);
        let unlisted = node.turns.iter().filter(|turn| turn.legal.is_none());
        let ruling = self.receive(unlisted.map(|turn| turn.seat).collect())?;
        self.arrive(Some((node, chosen)), ruling)
    }

    /// Its game.
    pub fn game(&self) -> &RefereeGame {
        &self.game
    }

    /// The scores by seat of a game that is stopped for its length.
    pub fn level_scores(&self) -> Vec<f64> {
        let seats = self.game.spec().seats;
        vec![self.game.properties().level_score(seats); seats]
    }

    fn game_id(&self) -> String {
        format!("explore-{}", self.games)
    }

    fn stop(&mut self) {
        if self.current.take().is_some() {
            let game_id = &self.game_id();
            self.link.send(ToReferee::Stop { game_id }.to_json());
        }
    }

    fn restart(&mut self) {
        self.stop();
        self.games += 1;
        self.link.send(self.game.start_message(&self.game_id(), self.deal));
    }

    fn send_moves(&mut self, node: &Node, texts: &[String]) {
        let moves = node.turns.iter().zip(texts).map(|(turn, text)| RefereeMove {
            seat: turn.seat.0,
            text,
            fault: None,
        });
        let game_id = &self.game_id();
        self.link.send(
            ToReferee::Moves {
                game_id,
                moves: moves.collect(),
            }
            .to_json(),
        );
    }

    fn receive(&mut self, refusable: SeatSet) -> Result<Ruling, RefereeFault> {
        let answer = self.link.answer_for(&self.game_id());
        let ruling = answer.and_then(|answer| answer.check(self.game.spec(), refusable));
        ruling.map_err(|fault| fault.with_log(&self.link.log()))
    }

    /// The moves are known to be legal, so many are sent without waiting for each answer.
    fn replay_to(&mut self, target: &Arc<Node>) -> Result<(), RefereeFault> {
        let mut steps: Vec<_> =
            std::iter::successors(target.parent.as_ref(), |(node, _)| node.parent.as_ref()).collect();
        steps.reverse();
        self.restart();
        let mut unanswered = 1;
        for (node, texts) in steps {
            if unanswered == MAX_UNANSWERED {
                self.receive_asks(std::mem::take(&mut unanswered))?;
            }
            self.send_moves(node, texts);
            unanswered += 1;
        }
        self.receive_asks(unanswered)?;
        self.current = Some(target.clone());
        Ok(())
    }

    fn receive_asks(&mut self, count: usize) -> Result<(), RefereeFault> {
        for _ in 0..count {
            if !matches!(self.receive(SeatSet::EMPTY)?, Ruling::Ask(_)) {
                let why = "the referee ended a game after moves with which it went on before; it must give the same \
                           answers to the same `start` and `moves`";
                return Err(RefereeFault(why.into()));
            }
        }
        Ok(())
    }

    /// The position that `ruling` describes.
    fn arrive(&mut self, parent: Option<(Arc<Node>, Vec<String>)>, ruling: Ruling) -> Result<Position, PlayError> {
        let (turns, scores) = match ruling {
            Ruling::Illegal(illegal) => return Err(PlayError::Illegal(illegal.detail)),
            Ruling::Ask(ask) => (ask.turns, None),
            Ruling::Over(over) => (Vec::new(), Some(over.scores)),
        };
        let is_kept = scores.is_none();
        let mut node = Node {
            plies: parent
                .as_ref()
                .map_or(0, |(node, texts)| node.plies + texts.len() as u32),
            key: self.key_of(parent.as_ref(), &turns),
            turns: turns
                .into_iter()
                .map(|turn| ListedTurn {
                    seat: SeatId(turn.seat),
                    legal: turn.legal,
                })
                .collect(),
            scores,
            parent,
        };
        let spec = self.game.spec();
        if is_kept && spec.max_plies > 0 && node.plies >= spec.max_plies {
            node.turns.clear();
            node.scores = Some(self.level_scores());
        }
        let node = Arc::new(node);
        self.current = is_kept.then(|| node.clone());
        Ok(Position {
            node,
            chosen: Vec::new(),
        })
    }

    fn key_of(&self, parent: Option<&(Arc<Node>, Vec<String>)>, turns: &[RefereeTurn]) -> u64 {
        if let Some((node, texts)) = parent.filter(|_| self.game.hello().hidden) {
            return texts.iter().fold(node.key, |key, text| stable_hash(key, text));
        }
        let mut key = 0;
        for turn in turns {
            key = stable_hash(key ^ u64::from(turn.seat), turn.state.get());
            key = turn
                .legal
                .iter()
                .flatten()
                .fold(key, |key, text| stable_hash(key, text));
        }
        key
    }
}
