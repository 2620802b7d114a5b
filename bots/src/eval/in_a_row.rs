//! Tic-Tac-Toe and Connect Four: the lines that each seat can still complete.

use fairply_games::{
    Connect4, Game, InARow, Seat, TicTacToe,
    bits::{Bits, by_size},
};

/// As good as won, though the search has not seen the end.
const DECISIVE: i32 = 10_000;

#[inline]
pub fn tictactoe(position: &TicTacToe) -> i32 {
    let board = position.board();
    by_size!(board.shape, N => {
        let [own, other] = OpenLines::<N>::of_both(board, position.to_move());
        tactics(&own, &other, board.free()).unwrap_or(own.points - other.points)
    })
}

#[inline]
pub fn connect4(position: &Connect4) -> i32 {
    let board = position.board();
    let seat = position.to_move();
    by_size!(board.shape, N => {
        let [own, other] = OpenLines::<N>::of_both(board, seat);
        let lead = || own.points + own.future_threats(seat) - other.points - other.future_threats(seat.other());
        tactics(&own, &other, board.drop_squares()).unwrap_or_else(lead)
    })
}

/// One threat that can be played wins for the seat to move, and two lose for it.
#[inline]
fn tactics<const N: usize>(own: &OpenLines<N>, other: &OpenLines<N>, playable: Bits<N>) -> Option<i32> {
    if (own.threats & playable).any() {
        Some(2 * DECISIVE)
    } else {
        let has_two_threats = (other.threats & playable).into_iter().nth(1).is_some();
        has_two_threats.then_some(-DECISIVE)
    }
}

/// What one seat has on the lines that the other has not blocked.
struct OpenLines<const N: usize> {
    points: i32,
    /// The free squares that would complete a line.
    threats: Bits<N>,
}

impl<const N: usize> OpenLines<N> {
    #[inline(always)]
    fn of_both(board: &InARow, seat: Seat) -> [Self; 2] {
        // A constant length lets the compiler unroll the loops for the usual games.
        match board.k {
            3 => [Self::of(board, seat, 3), Self::of(board, seat.other(), 3)],
            4 => [Self::of(board, seat, 4), Self::of(board, seat.other(), 4)],
            k => [Self::of(board, seat, k), Self::of(board, seat.other(), k)],
        }
    }

    #[inline(always)]
    fn of(board: &InARow, seat: Seat, k: u8) -> Self {
        let marks = board.marks(seat);
        let free = board.free();
        let mut lines = Self {
            points: 0,
            threats: Bits::EMPTY,
        };
        lines.add_lines::<1, 0>(marks, free, k);
        lines.add_lines::<0, 1>(marks, free, k);
        lines.add_lines::<1, 1>(marks, free, k);
        lines.add_lines::<-1, 1>(marks, free, k);
        lines
    }

    #[inline(always)]
    fn add_lines<const FILES: i32, const RANKS: i32>(&mut self, marks: Bits<N>, free: Bits<N>, k: u8) {
        // `gaps[n]` has the last square of every unblocked run with at most n free squares.
        let open = marks | free;
        let mut gaps = [marks, open, open, open];
        for _ in 1..k {
            let [none, one, two, three] = gaps;
            let advance = |run: Bits<N>| run.shift(FILES, RANKS);
            gaps = [
                advance(none) & marks,
                advance(one) & marks | advance(none) & open,
                advance(two) & marks | advance(one) & open,
                advance(three) & marks | advance(two) & open,
            ];
        }
        self.points += 40 * gaps[1].count() + 15 * gaps[2].count();
        if k > 3 {
            self.points += 5 * gaps[3].count();
        }
        let mut line = gaps[1];
        for _ in 0..k {
            self.threats = self.threats | (line & free);
            line = line.shift(-FILES, -RANKS);
        }
    }

    /// The worth of threats that cannot be played yet. When columns fill up in turn, seat 0 gets the odd ranks and seat
    /// 1 the even ones, so a threat on such a rank is worth more.
    #[inline]
    fn future_threats(&self, seat: Seat) -> i32 {
        self.threats
            .into_iter()
            .map(|square| if square.rank() % 2 == seat.index() { 150 } else { 40 })
            .sum()
    }
}
