//! A tournament's results for each person on a class list.

use std::collections::{BTreeMap, HashMap, HashSet};

use fairply_competition::{Competition, ContestScore, Entrant, Format, Standing, Status, Tournament, wording::counted};
use fairply_protocol::{Player, RankBy};
use serde::{Deserialize, Serialize};

use crate::{
    error::{Error, Result},
    filter,
    history::History,
    ids::TournamentSeq,
    people::Person,
    submission::{Submission, SubmissionStatus},
    tournaments::ReportOptions,
    viewer::Viewer,
};

/// With fewer sets than this, a ladder's rating says little.
const FEW_SETS: u64 = 10;

/// The grades of one tournament.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Grades {
    /// The tournament's id.
    pub tournament_id: String,
    /// Its name.
    pub tournament_name: String,
    /// Whether it goes on, so that the grades may still change.
    pub status: Status,
    /// `place`, for ratings in Elo, or `score`, for ratings in the game's own units.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub rank_by: RankBy,
    /// What to know before trusting the figures.
    pub warnings: Vec<String>,
    /// The house bots that play in it.
    pub house: Vec<String>,
    /// One for each person on the list, in its order, and then one for each other entrant.
    pub grades: Vec<Grade>,
}

/// How one person's bot did.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Grade {
    /// The name of their bot.
    pub bot: String,
    /// Each cell of their row of the list, after its header.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Vec<String>>))]
    pub columns: Vec<(String, String)>,
    /// The version that is graded.
    pub version: Option<String>,
    /// The SHA-256 of its archive, if it was handed in.
    pub sha256: Option<String>,
    /// Its finished games.
    pub games: u64,
    /// Those that it forfeited.
    pub forfeits: u64,
    /// Its rating: in Elo, or in the game's units if that is ranked by score.
    pub rating: Option<f64>,
    /// The lower end of the rating's 95% interval.
    pub rating_low: Option<f64>,
    /// The upper end.
    pub rating_high: Option<f64>,
    /// By house bot, the share of the points that it took from that bot, from 0 to 1.
    pub against: BTreeMap<String, f64>,
    /// In Sokoban, how it did.
    pub contest: Option<ContestScore>,
    /// Whatever needs the instructor's eye. It is empty if nothing does.
    pub note: String,
}

/// What is known of one tournament, by the names of its bots in lower case.
struct Results<'a> {
    tournament: &'a Tournament,
    /// The row that is graded.
    rows: HashMap<String, &'a Standing>,
    /// With the index of each.
    entrants: HashMap<&'a Player, (usize, &'a Entrant)>,
    /// Oldest first.
    submissions: HashMap<String, Vec<&'a Submission>>,
    shares: HashMap<(usize, usize), f64>,
    house: Vec<usize>,
    /// By entrant.
    players: Vec<&'a Player>,
}

fn key(player: &Player) -> String {
    player.name().to_ascii_lowercase()
}

impl History {
    /// The grades of the tournament in this row. They are for the admin alone.
    pub async fn grades(&self, seq: TournamentSeq, options: &ReportOptions) -> Result<Grades> {
        let stored = self.stored_for(seq, options).await?;
        let entrants = stored.saved.entrants.clone();
        let (mut people, house, mut submissions) = if stored.made_by_run {
            let people = self.people_of_run(seq).await?;
            let listed = HashSet::<_>::from_iter(people.iter().map(|person| key(&person.bot)));
            let others = entrants
                .iter()
                .filter(|it| !listed.is_empty() && !listed.contains(&key(&it.player)));
            (
                people,
                HashSet::from_iter(others.map(|it| it.player.clone())),
                Vec::new(),
            )
        } else {
            let house = self.players().await?.into_iter().filter(|row| row.is_house);
            let house: HashSet<_> = house.map(|row| row.player).collect();
            (self.class_list().await?, house, self.submissions(&Viewer::Admin).await?)
        };
        if let Some(until) = options.until.as_deref().map(filter::until).transpose()? {
            submissions.retain(|submission| submission.created_at <= until);
        }
        let house = Vec::from_iter((0..entrants.len()).filter(|&index| house.contains(&entrants[index].player)));
        let (saved, opponents) = (stored.saved.clone(), HashSet::<usize>::from_iter(house.iter().copied()));
        let shares = move || Competition::for_report(saved).shares_against(|entrant| opponents.contains(&entrant));
        let shares = tokio::task::spawn_blocking(shares).await;
        let shares =
            shares.map_err(|error| Error::Unavailable(format!("the grades could not be worked out: {error}")))?;
        let made_by_run = stored.made_by_run;
        let tournament = stored.report(options, &Viewer::Admin, None).await?;
        let results = Results::new(&tournament, &entrants, &submissions, shares, house);

        let has_list = people.iter().any(|person| !person.columns.is_empty());
        people.extend(results.others(&people));
        let grade = |person: Person| {
            let mut notes =
                Vec::from_iter((has_list && person.columns.is_empty()).then(|| "not on the list".to_owned()));
            let grade = results.grade(person, made_by_run, &mut notes);
            Grade {
                note: notes.join("; "),
                ..grade
            }
        };
        Ok(Grades {
            tournament_id: tournament.id.clone(),
            tournament_name: tournament.name.clone(),
            status: tournament.status,
            rank_by: tournament.rank_by,
            warnings: tournament.warnings.clone(),
            house: results
                .house
                .iter()
                .map(|&index| entrants[index].player.to_string())
                .collect(),
            grades: people.into_iter().map(grade).collect(),
        })
    }
}

impl<'a> Results<'a> {
    fn new(
        tournament: &'a Tournament,
        entrants: &'a [Entrant],
        submissions: &'a [Submission],
        shares: HashMap<(usize, usize), f64>,
        house: Vec<usize>,
    ) -> Self {
        let mut results = Self {
            tournament,
            rows: HashMap::new(),
            entrants: entrants
                .iter()
                .enumerate()
                .map(|(index, it)| (&it.player, (index, it)))
                .collect(),
            submissions: HashMap::new(),
            shares,
            house,
            players: entrants.iter().map(|entrant| &entrant.player).collect(),
        };
        for row in &tournament.standings {
            let name = row.bot.split('@').next().unwrap_or_default();
            results.rows.entry(name.to_ascii_lowercase()).or_insert(row);
        }
        for submission in submissions.iter().rev() {
            results
                .submissions
                .entry(key(&submission.bot))
                .or_default()
                .push(submission);
        }
        results
    }

    /// The entrants that are neither `people` nor house bots, as people with no columns.
    fn others(&self, people: &[Person]) -> Vec<Person> {
        let house = self.house.iter().map(|&index| self.players[index]);
        let mut seen = HashSet::<_>::from_iter(people.iter().map(|person| &person.bot).chain(house).map(key));
        let others = self
            .players
            .iter()
            .filter(|player| self.rows.contains_key(&key(player)) && seen.insert(key(player)));
        let person = |player: &&Player| Person {
            bot: (*player).clone(),
            columns: Vec::new(),
        };
        others.map(person).collect()
    }

    fn grade(&self, person: Person, made_by_run: bool, notes: &mut Vec<String>) -> Grade {
        let handed_in = self.submissions.get(&key(&person.bot)).map_or(&[][..], Vec::as_slice);
        let absent = Grade {
            bot: person.bot.name().to_owned(),
            columns: person.columns,
            ..Grade::default()
        };
        let row = self.rows.get(&key(&person.bot));
        let entrant = row.and_then(|row| self.entrants.get(&row.bot.parse::<Player>().ok()?));
        let (Some(row), Some(&(index, entrant))) = (row, entrant) else {
            notes.push(match handed_in.last() {
                Some(last) => format!("absent: {}", not_graded(last)),
                None if made_by_run => "absent: no code was found for this row".to_owned(),
                None if !self.submissions.is_empty() => "absent: nothing was handed in".to_owned(),
                None => "absent: it never played".to_owned(),
            });
            return absent;
        };

        let submission = handed_in.iter().find(|submission| submission.bot == entrant.player);
        notes.extend(self.notes_on_games(row));
        if submission.is_none() && !self.submissions.is_empty() && row.games > 0 {
            notes.push("it played from its owner's machine, so its code is not known".to_owned());
        }
        notes.extend(
            handed_in
                .last()
                .filter(|last| last.bot != entrant.player)
                .map(|last| not_graded(last)),
        );
        if entrant.builds.len() > 1 {
            notes.push("its files changed during the run".to_owned());
        }
        let build = entrant
            .builds
            .last()
            .and_then(|build| build.strip_prefix(Entrant::ARCHIVE_BUILD));
        let share = |&house: &usize| Some((self.players[house].to_string(), *self.shares.get(&(index, house))?));
        let rating = row.interval();
        Grade {
            version: entrant.player.version().map(str::to_owned),
            sha256: submission.map(|it| it.sha256.as_str()).or(build).map(str::to_owned),
            games: row.games,
            forfeits: row.forfeits,
            rating: rating.map(|rating| rating.value),
            rating_low: rating.map(|rating| rating.low),
            rating_high: rating.map(|rating| rating.high),
            against: self.house.iter().filter_map(share).collect(),
            contest: row.contest,
            ..absent
        }
    }

    fn notes_on_games(&self, row: &Standing) -> Vec<String> {
        if let Some(cause) = &row.cause {
            return vec![format!("withdrawn: {cause}")];
        }
        let mut notes = Vec::new();
        let scoring = self.tournament.scoring();
        if row.games == 0 {
            notes.push("its last version has no games".to_owned());
        } else if self.tournament.played_as() == Format::Ladder && row.pairs < FEW_SETS {
            notes.push(format!("its rating rests on only {}", scoring.sets(row.pairs)));
        }
        if row.forfeits > 0 {
            notes.push(format!(
                "it forfeited {} of {}",
                row.forfeits,
                counted(row.games, "game")
            ));
        }
        if !self.tournament.connected && row.group.is_some() && row.group != self.tournament.standings[0].group {
            notes.push("no games link it to the leader, so their ratings do not compare".to_owned());
        }
        notes
    }
}

/// Why the `last` that someone handed in is not what is graded.
fn not_graded(last: &Submission) -> String {
    let fate = match last.status {
        SubmissionStatus::Queued | SubmissionStatus::Building => "is not built yet",
        SubmissionStatus::Failed => "failed its build or its trial game",
        SubmissionStatus::Ready => "has no games here",
    };
    format!("the last upload, version {}, {fate}", last.version)
}
