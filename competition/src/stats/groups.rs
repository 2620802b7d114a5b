//! Which bots of a pool can be compared.

use super::likelihood::Pairing;

/// Each row's group, and whether the graph "has scored against" fails to be strongly connected in some group.
pub(super) fn connectivity(bots: usize, pairings: &[Pairing]) -> (Vec<usize>, bool) {
    let (mut took_from, mut gave_to) = (vec![Vec::new(); bots], vec![Vec::new(); bots]);
    for &Pairing { a, b, table } in pairings {
        for (taker, giver, blanks) in [(a, b, table.0[0][0]), (b, a, table.0[2][2])] {
            if u64::from(blanks) < table.pairs() {
                took_from[taker].push(giver);
                gave_to[giver].push(taker);
            }
        }
    }
    // A group is strongly connected if its first bot reaches all of it along the edges, and also against them.
    let groups = flood(&[&took_from, &gave_to]);
    let separated = flood(&[&took_from]) != groups || flood(&[&gave_to]) != groups;
    (groups, separated)
}

/// Numbers the sets of nodes that `edges` reach from the first node not yet reached.
fn flood(edges: &[&Vec<Vec<usize>>]) -> Vec<usize> {
    let mut sets = vec![None; edges[0].len()];
    let mut count = 0;
    for first in 0..sets.len() {
        if sets[first].is_some() {
            continue;
        }
        sets[first] = Some(count);
        let mut stack = vec![first];
        while let Some(node) = stack.pop() {
            for &next in edges.iter().flat_map(|edges| &edges[node]) {
                if sets[next].is_none() {
                    sets[next] = Some(count);
                    stack.push(next);
                }
            }
        }
        count += 1;
    }
    sets.into_iter().flatten().collect()
}
