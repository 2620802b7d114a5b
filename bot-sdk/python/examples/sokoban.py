"""An A* solver for Sokoban that finds the fewest moves. It needs the package `fairply-rules`.

Try it with: fairply run --game sokoban --bot "python3 sokoban.py" --bot quick
"""

from __future__ import annotations

import heapq
from collections import deque

import fairply
from fairply_rules import Sokoban

Cell = tuple[int, int]

#: The share of the time that is kept back for freeing the search's memory and answering.
RESERVE = 0.15


def pushes_to_a_goal(level: Sokoban) -> dict[Cell, int]:
    """The fewest pushes from each cell for a lone box, found by pulling one from the goals. Other cells are dead."""
    floor = set(level.playable())
    pushes = dict.fromkeys(level.goals(), 0)
    queue = deque(pushes)
    while queue:
        i, j = queue.popleft()
        for di, dj in (0, -1), (-1, 0), (0, 1), (1, 0):
            box, player = (i + di, j + dj), (i + 2 * di, j + 2 * dj)
            if box not in pushes and box in floor and player in floor:
                pushes[box] = pushes[i, j] + 1
                queue.append(box)
    return pushes


def solve(turn: fairply.Turn) -> str | None:
    start = turn.level()
    pushes = pushes_to_a_goal(start)
    # A move changes the estimate by at most 1, so the first path that leaves the heap for a position is the shortest.
    heap = [(0, "", start)]
    expanded: set[Sokoban] = set()
    while heap and turn.time_left() > turn.time * RESERVE:
        _, path, level = heapq.heappop(heap)
        if level.is_over():
            turn.info["nodes"] = len(expanded)
            return path
        if level in expanded:
            continue
        expanded.add(level)
        for move in level.legal():
            child = level.after(move)
            boxes = child.boxes()
            if child not in expanded and all(box in pushes for box in boxes):
                estimate = len(path) + 1 + sum(pushes[box] for box in boxes)
                heapq.heappush(heap, (estimate, path + move, child))
    return None


if __name__ == "__main__":
    fairply.run(solve, name="a-star", games=["sokoban"])
