//! The pages of tournaments and ladders say what the API says.

use serde_json::{Value, json};

use crate::{
    support::Scratch,
    web::{between, create, links, listed_games, page, page_with, play},
};

fn names(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("bot{number}")).collect()
}

#[test]
fn standings_are_in_the_apis_order_and_each_cell_leads_to_its_games() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let _bots = ["ab3", "ab1", "random"].map(|bot| scratch.spawn(&["bot", bot, "--server", &served.url]));
    let id = create(
        &served,
        json!({"game": "connect4", "bots": ["random", "ab3", "ab1"], "pairs": 5, "seed": 1}),
    );
    let tournament = served.finished(&id);
    let shown = page(&served, &format!("/tournaments/{id}"));
    let rows = between(
        between(&shown, "class=\"standings ", "</table>")[0],
        "<td class=\"rank\">",
        "</tr>",
    );
    assert_eq!(rows.len(), 3);
    for (row, standing) in rows.iter().zip(tournament["standings"].as_array().unwrap()) {
        let elo = |field: &str| match standing[field].as_f64().unwrap().round() {
            0.0 => "0".to_owned(),
            elo => format!("{elo:+}"),
        };
        assert_eq!(between(row, "name=", "\""), [standing["bot"].as_str().unwrap()]);
        assert_eq!(between(row, "<b>", "</b>"), [elo("elo")]);
        assert_eq!(
            between(row, "<title>", "</title>"),
            [format!("{} to {}", elo("elo_low"), elo("elo_high"))]
        );
    }
    let cells = between(&shown, "<td class=\"shade-", "</a>");
    assert_eq!(cells.len(), 6);
    for cell in cells {
        let link = &links(cell)[0];
        let count = |result: &str| listed_games(&page(&served, &format!("{link}&result={result}"))).len();
        assert_eq!(count("win") + count("draw") + count("loss"), 10);
        assert!(
            cell.ends_with(&format!(">{}%", 10 * count("win") + 5 * count("draw"))),
            "{cell}"
        );
    }
}

#[test]
fn a_test_draws_a_path_that_ends_at_its_ratio_beyond_the_bound() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let _bots = ["ab3", "random"].map(|bot| scratch.spawn(&["bot", bot, "--server", &served.url, "--slots", "4"]));
    for (bots, verdict) in [(["ab3", "random"], "H1"), (["random", "ab3"], "H0")] {
        let id = create(
            &served,
            json!({"game": "connect4", "bots": bots, "sprt": {"elo0": 0, "elo1": 100}, "seed": 1}),
        );
        let test = served.finished(&id)["sprt"].clone();
        assert_eq!(test["verdict"], verdict);
        let shown = page(&served, &format!("/tournaments/{id}"));
        let number = |text: &str| text.parse::<f64>().unwrap();
        let [upper, lower] = between(&shown, "<line class=\"rule\" x2=\"100%\" y1=\"", "%")[..] else {
            panic!("{shown}")
        };
        let path = between(&shown, "class=\"line series-0\" d=\"M", "\"")[0];
        assert_eq!(path.split('L').count() as u64, test["pairs"].as_u64().unwrap() + 1);
        let height =
            (number(path.rsplit(' ').next().unwrap()) / 10.0 - number(lower)) / (number(upper) - number(lower));
        let [llr, lower, upper] = ["llr", "lower", "upper"].map(|field| test[field].as_f64().unwrap());
        assert!(
            (lower + height * (upper - lower) - llr).abs() < 0.01,
            "{height} for {test}"
        );
    }
}

#[test]
fn rounds_and_brackets_show_every_match() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let swiss = play(
        &served,
        json!({"game": "nim", "format": "swiss", "bots": names(5), "pairs": 1, "rounds": 3}),
    );
    let knockout = create(
        &served,
        json!({"game": "nim", "format": "knockout", "bots": names(5), "pairs": 1}),
    );
    for id in [swiss, knockout] {
        let rounds = served.finished(&id)["rounds"].as_array().unwrap().clone();
        let matches = rounds.iter().flat_map(|round| round["matches"].as_array().unwrap());
        let sides = |it: &Value| {
            ["a", "b"]
                .iter()
                .filter_map(|side| Some(it[side].as_str()?.to_owned()))
                .collect()
        };
        let shown = page(&served, &format!("/tournaments/{id}"));
        let ties = Vec::from_iter(
            shown
                .split("<div class=\"tie\">")
                .skip(1)
                .map(|it| it.split("</section>").next().unwrap()),
        );
        let wanted: Vec<Vec<String>> = matches.map(sides).collect();
        assert_eq!(
            ties.iter().map(|tie| between(tie, "name=", "\"")).collect::<Vec<_>>(),
            wanted
        );
    }
}

#[test]
fn a_large_field_is_shown_in_parts_and_says_whom_it_waits_for() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let _bots = ["bot1", "bot2"].map(|name| served.join(name, 1).play_aside(usize::MAX));
    let id = create(&served, json!({"game": "nim", "bots": names(200), "pairs": 1}));
    let address = format!("/tournaments/{id}");
    let shown = page_with(&served, &address, "2 of 39,800 games");
    assert!(
        shown.contains("Waiting for") && shown.contains("<bdi>bot199</bdi>"),
        "{shown}"
    );
    let rows = |page: &str| between(page, "<td class=\"rank\">", "<").len();
    assert_eq!(
        (rows(&shown), rows(&page(&served, &format!("{address}?all=true")))),
        (100, 200)
    );
    let corner = page(&served, &format!("{address}?row=9999&column=21"));
    assert_eq!(
        between(&corner, "<span class=\"rank\">", "<"),
        Vec::from_iter((181..=200).map(|it| it.to_string()))
    );
}

#[test]
fn a_ladder_is_on_the_front_page_and_plots_its_ratings() {
    let scratch = Scratch::new();
    let served = scratch.serve(&["--ladder", "nim:heaps=9-8-7,misere=true", "--clock", "600s"]);
    let address = links(&page(&served, "/"))
        .into_iter()
        .find(|link| link.starts_with("/ladders/"))
        .unwrap();
    assert!(page(&served, &address).contains("Nobody has joined yet"));
    let _bots = ["ada", "bo"].map(|name| served.join(name, 1).play_aside(40));
    let shown = page_with(&served, &address, "dot series-1");
    assert!(shown.contains("Ratings over time"), "{shown}");
    assert_eq!(between(&shown, "<path class=\"dot series-", "\""), ["0", "1"]);
    page_with(&served, "/", "class=\"interval\"");
    assert!(page_with(&served, "/players?name=ada", "ada, with its 95% interval").contains(" of 2 on the ladder"));
}
