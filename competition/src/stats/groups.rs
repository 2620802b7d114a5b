//! Which bots of a pool can be compared.

use std::collections::BTreeSet;

/// Two bots that have met, and whether each has taken anything from the other.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub a: usize,
    pub b: usize,
    pub has_scored: [bool; 2],
}

/// Bots that show a group to be in two parts: each of those `below` has met each of those `above`, and has taken no
/// points from it.
pub(super) struct Split {
    pub above: BTreeSet<usize>,
    pub below: BTreeSet<usize>,
}

/// Each row's group, and a split if the graph "has scored against" fails to be strongly connected in some group.
pub(super) fn connectivity(bots: usize, pairings: &[Link]) -> (Vec<usize>, Option<Split>) {
    let mut took_from = vec![Vec::new(); bots];
    let mut gave_to = vec![Vec::new(); bots];
    for &Link { a, b, has_scored } in pairings {
        for (taker, giver, has_scored) in [(a, b, has_scored[0]), (b, a, has_scored[1])] {
            if has_scored {
                took_from[taker].push(giver);
                gave_to[giver].push(taker);
            }
        }
    }
    let mut groups = vec![0; bots];
    let mut count = 0;
    let mut split = None;
    // No edge leaves a group, so the searches of all the groups can share their marks.
    let [mut linked, mut reached_down, mut reached_up] = [(); 3].map(|()| vec![false; bots]);
    for first in 0..bots {
        if linked[first] {
            continue;
        }
        let members = reach(first, &[&took_from, &gave_to], &mut linked);
        for &bot in &members {
            groups[bot] = count;
        }
        count += 1;
        // A group is strongly connected if its first bot reaches all of it along the edges, and also against them.
        for (edges, reached, leads_down) in [
            (&took_from, &mut reached_down, true),
            (&gave_to, &mut reached_up, false),
        ] {
            if split.is_none() && reach(first, &[edges], reached).len() < members.len() {
                let crossing = pairings.iter().filter(|it| reached[it.a] != reached[it.b]);
                let sweeps = crossing.map(|it| {
                    if reached[it.a] == leads_down {
                        (it.a, it.b)
                    } else {
                        (it.b, it.a)
                    }
                });
                split = Some(widest_split(bots, &Vec::from_iter(sweeps)));
            }
        }
    }
    (groups, split)
}

/// The bot with the most of these `sweeps`, each a loser and its winner, and those that it met in them.
fn widest_split(bots: usize, sweeps: &[(usize, usize)]) -> Split {
    let mut counts = vec![0; bots];
    for &(loser, winner) in sweeps {
        counts[loser] += 1;
        counts[winner] += 1;
    }
    let chosen = (0..bots).max_by_key(|&bot| counts[bot]);
    let own = sweeps
        .iter()
        .filter(|(loser, winner)| chosen == Some(*loser) || chosen == Some(*winner));
    let (below, above) = own.copied().unzip();
    Split { above, below }
}

/// The nodes that `edges` lead to from `first`. They are marked as `reached`.
fn reach(first: usize, edges: &[&Vec<Vec<usize>>], reached: &mut [bool]) -> Vec<usize> {
    reached[first] = true;
    let mut found = vec![first];
    let mut searched = 0;
    while let Some(&node) = found.get(searched) {
        searched += 1;
        let next = edges.iter().flat_map(|edges| &edges[node]);
        found.extend(next.filter(|&&next| !std::mem::replace(&mut reached[next], true)));
    }
    found
}
