//! Which bots of a pool can be compared.

use super::likelihood::Pairing;

/// One group in two parts, where those `below` have taken no points from those `above`.
pub(super) struct Split {
    pub above: Vec<usize>,
    pub below: Vec<usize>,
}

/// Each row's group, and a split if the graph "has scored against" fails to be strongly connected in some group.
pub(super) fn connectivity(bots: usize, pairings: &[Pairing]) -> (Vec<usize>, Option<Split>) {
    let (mut took_from, mut gave_to) = (vec![Vec::new(); bots], vec![Vec::new(); bots]);
    for &Pairing { a, b, table } in pairings {
        for (taker, giver, blanks) in [(a, b, table.0[0][0]), (b, a, table.0[2][2])] {
            if u64::from(blanks) < table.pairs() {
                took_from[taker].push(giver);
                gave_to[giver].push(taker);
            }
        }
    }
    let (mut groups, mut count, mut split) = (vec![None; bots], 0, None);
    for first in 0..bots {
        if groups[first].is_some() {
            continue;
        }
        let linked = reach(first, &[&took_from, &gave_to]);
        let members = || (0..bots).filter(|&bot| linked[bot]);
        members().for_each(|bot| groups[bot] = Some(count));
        count += 1;
        // A group is strongly connected if its first bot reaches all of it along the edges, and also against them.
        for (edges, leads_down) in [(&took_from, true), (&gave_to, false)] {
            let reached = reach(first, &[edges]);
            if split.is_none() && reached != linked {
                let (below, above) = members().partition(|&bot| reached[bot] == leads_down);
                split = Some(Split { above, below });
            }
        }
    }
    (groups.into_iter().flatten().collect(), split)
}

/// By node, whether `edges` lead to it from `first`.
fn reach(first: usize, edges: &[&Vec<Vec<usize>>]) -> Vec<bool> {
    let mut reached = vec![false; edges[0].len()];
    reached[first] = true;
    let mut stack = vec![first];
    while let Some(node) = stack.pop() {
        for &next in edges.iter().flat_map(|edges| &edges[node]) {
            if !std::mem::replace(&mut reached[next], true) {
                stack.push(next);
            }
        }
    }
    reached
}
