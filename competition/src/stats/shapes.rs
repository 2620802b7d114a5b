//! Seeded fields of many shapes, for the test of the sparse method and for the benchmark.

use fairply_games::Rng;
use fairply_match::SeatResult;

/// Says who has met whom.
pub type Shape = fn(&mut Field);

/// Each shape with its name.
pub const SHAPES: [(&str, Shape); 15] = [
    ("narrow band", |field| field.band(3, 3, 5)),
    ("wide band", |field| field.band(150, 10, 5)),
    ("band with strays", |field| {
        field.band(5, 5, 100);
        field.clusters(field.bots(), 3, 1);
    }),
    ("old versions", Field::old_versions),
    ("swiss", Field::swiss),
    ("knockout", Field::knockout),
    ("gauntlet", |field| {
        (1..field.bots()).for_each(|bot| field.meet(bot, 0, 10))
    }),
    ("random, sparse", |field| field.clusters(field.bots(), 2, 2)),
    ("random", |field| field.clusters(field.bots(), 10, 5)),
    ("tiny clusters", |field| field.linked_clusters(6)),
    ("small clusters", |field| field.linked_clusters(56)),
    ("middling clusters", |field| field.linked_clusters(170)),
    ("large clusters", |field| field.linked_clusters(300)),
    ("many groups", |field| field.clusters(150, 2, 20)),
    ("disconnected", |field| {
        field.clusters(field.bots() / 3, 5, 5);
        let is_paired_off = |bot: usize| bot % 4 < 2;
        field.meetings.retain(|it| !is_paired_off(it.0) && !is_paired_off(it.1));
        (1..field.bots())
            .step_by(4)
            .for_each(|bot| field.meet(bot - 1, bot, 50));
    }),
];

/// Bots and their meetings.
pub struct Field {
    /// In log-odds, rising.
    strengths: Vec<f64>,
    /// Two bots, and the sets that they have played.
    pub meetings: Vec<(usize, usize, u32)>,
    rng: Rng,
}

impl Field {
    /// Strengths are spread evenly over 1,400 Elo.
    pub fn new(bots: usize, shape: Shape) -> Self {
        let mut field = Self {
            strengths: (0..bots).map(|bot| 8.0 * bot as f64 / bots as f64).collect(),
            meetings: Vec::new(),
            rng: Rng::new(1),
        };
        shape(&mut field);
        field
    }

    /// A name whose order says nothing of the bot's place in the field.
    pub fn name(bot: usize) -> String {
        format!("bot{}", bot * 7919 % 100_003)
    }

    /// The sets of `a` and `b` as pairs, by a's half-points when it moved first and when it moved second.
    pub fn pairs(&self, (a, b, sets): (usize, usize, u32), rng: &mut Rng) -> [[u32; 3]; 3] {
        let mut table = [[0; 3]; 3];
        for _ in 0..sets {
            let [first, second] = [0.3, -0.3].map(|seat| {
                let lead = self.performance(a, rng) + seat - self.performance(b, rng);
                usize::from(lead > -0.3) + usize::from(lead > 0.3)
            });
            table[first][second] += 1;
        }
        table
    }

    /// The meetings as tables of four seats, each with its number of sets. A bot sits with up to three of its opponents.
    pub fn tables(&self) -> impl Iterator<Item = ([usize; 4], u32)> {
        let of_one_bot = self.meetings.chunk_by(|one, other| one.0 == other.0);
        of_one_bot.flat_map(|meetings| meetings.chunks(3)).map(|meetings| {
            let [b, c, d] = [0, 1, 2].map(|seat| meetings[seat % meetings.len()].1);
            ([meetings[0].0, b, c, d], meetings[0].2.min(8))
        })
    }

    /// One set at `table`: by game and seat, the bot and how it did.
    pub fn set(&self, table: [usize; 4], rng: &mut Rng) -> [[(usize, SeatResult); 4]; 4] {
        [0, 1, 2, 3].map(|turn| {
            let seats = [0, 1, 2, 3].map(|seat| {
                let bot = table[(seat + turn) % 4];
                (bot, self.performance(bot, rng) - 0.1 * seat as f64)
            });
            seats.map(|(bot, score)| {
                let result = SeatResult {
                    place: 1 + seats.iter().filter(|other| other.1 > score).count() as u8,
                    score,
                    fault: None,
                    truncated: false,
                };
                (bot, result)
            })
        })
    }

    /// The difference of two of these has the logistic distribution.
    fn performance(&self, bot: usize, rng: &mut Rng) -> f64 {
        let uniform = (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30);
        self.strengths[bot] - (-uniform.ln()).ln()
    }

    fn bots(&self) -> usize {
        self.strengths.len()
    }

    fn below(&mut self, bound: usize) -> usize {
        self.rng.below(bound)
    }

    fn meet(&mut self, a: usize, b: usize, sets: u32) {
        if a != b && a.max(b) < self.bots() {
            self.meetings.push((a, b, sets));
        }
    }

    /// Each bot meets `opponents` of the next `width`.
    fn band(&mut self, width: usize, opponents: usize, sets: u32) {
        let stride = width / opponents;
        for bot in 0..self.bots() {
            for opponent in 0..opponents {
                let distance = 1 + opponent * stride + self.below(stride);
                self.meet(bot, bot + distance, sets);
            }
        }
    }

    /// Each bot picks `opponents` at random, in its own cluster of `size`.
    fn clusters(&mut self, size: usize, opponents: usize, sets: u32) {
        for bot in 0..self.bots() {
            for _ in 0..opponents {
                let opponent = bot / size * size + self.below(size);
                self.meet(bot, opponent, sets);
            }
        }
    }

    fn linked_clusters(&mut self, size: usize) {
        self.clusters(size, 8, 20);
        for bot in (0..self.bots()).step_by(size / 2) {
            let opponent = self.below(self.bots());
            self.meet(bot, opponent, 1);
        }
    }

    /// A ladder with 300 bots connected, three of them for good. Each newcomer meets one of those three and some bots
    /// near its own strength, and takes the place of another. The last have played little.
    fn old_versions(&mut self) {
        let mut arrivals = self.shuffled();
        let mut connected = arrivals.split_off(self.bots() - 300);
        for (later, &bot) in arrivals.iter().enumerate().rev() {
            let (opponents, most_sets) = if later < 100 { (1, 1) } else { (12, 40) };
            self.meet(bot, connected[later % 3], 1);
            for _ in 0..opponents {
                let drawn = [(); 4].map(|()| connected[self.below(300)]);
                let nearest = drawn.into_iter().min_by_key(|other| other.abs_diff(bot));
                let sets = 1 + self.below(most_sets) as u32;
                self.meet(bot, nearest.expect("four were drawn"), sets);
            }
            connected[3 + self.below(297)] = bot;
        }
    }

    fn swiss(&mut self) {
        let mut wins = vec![0; self.bots()];
        for _ in 0..self.bots().next_power_of_two().ilog2() {
            let mut order = self.shuffled();
            order.sort_by_key(|&bot| wins[bot]);
            for &two in order.as_chunks().0 {
                wins[self.winner(two, 1)] += 1;
            }
        }
    }

    fn knockout(&mut self) {
        let mut left = self.shuffled();
        while left.len() > 1 {
            let (matches, bye) = left.as_chunks();
            let winners = matches.iter().map(|&two| self.winner(two, 10));
            left = bye.iter().copied().chain(winners).collect();
        }
    }

    fn winner(&mut self, [a, b]: [usize; 2], sets: u32) -> usize {
        self.meet(a, b, sets);
        let mut luck = Rng::new(self.rng.next_u64());
        if self.performance(a, &mut luck) > self.performance(b, &mut luck) {
            a
        } else {
            b
        }
    }

    fn shuffled(&mut self) -> Vec<usize> {
        let mut bots = Vec::from_iter(0..self.bots());
        self.rng.shuffle(&mut bots);
        bots
    }
}
