from __future__ import annotations

from collections import deque

import fairply

#: A row and a column, counted from 0 at the top left.
Cell = tuple[int, int]

STEPS = {"l": (0, -1), "u": (-1, 0), "r": (0, 1), "d": (1, 0)}
#: The search gives up at this many positions, so that a long clock does not let it fill the memory.
MAX_POSITIONS = 1_000_000


def find(rows: list[str], symbols: str) -> frozenset[Cell]:
    return frozenset((i, j) for i, row in enumerate(rows) for j, symbol in enumerate(row) if symbol in symbols)


def is_corner(cell: Cell, walls: frozenset[Cell]) -> bool:
    i, j = cell
    return ((i - 1, j) in walls or (i + 1, j) in walls) and ((i, j - 1) in walls or (i, j + 1) in walls)


def solve(turn: fairply.Turn) -> str | None:
    """Returns a whole solution, such as `rrdl`, or None to give the level up. It searches breadth first."""
    rows = turn.state["level"]
    walls, goals, boxes = find(rows, "#"), find(rows, ".*+"), find(rows, "$*")
    [player] = find(rows, "@+")
    queue = deque([(player, boxes, "")])
    seen = {(player, boxes)}

    # `turn.time` is the seconds allowed for this level. Half is kept back, as freeing a large search is slow.
    while queue and turn.time_left() > turn.time / 2 and len(seen) < MAX_POSITIONS:
        (i, j), boxes, path = queue.popleft()
        if boxes == goals:
            # The info is stored with the solution.
            turn.info["nodes"] = len(seen)
            return path
        for letter, (di, dj) in STEPS.items():
            ahead, beyond = (i + di, j + dj), (i + 2 * di, j + 2 * dj)
            if ahead in walls:
                continue
            new_boxes = boxes
            if ahead in boxes:
                # A box can never leave a corner, so it may only go into one that is a goal.
                if beyond in walls or beyond in boxes or (is_corner(beyond, walls) and beyond not in goals):
                    continue
                new_boxes = (boxes - {ahead}) | {beyond}
            if (ahead, new_boxes) not in seen:
                seen.add((ahead, new_boxes))
                queue.append((ahead, new_boxes, path + letter))
    return None


if __name__ == "__main__":
    fairply.run(solve, name="starter", version="1", games=["sokoban"])
