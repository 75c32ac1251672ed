"""A set of game ids that takes a few bits an id, so that a long run needs no more memory."""


class IdSet:
    def __init__(self) -> None:
        self._blocks: dict[int, int] = {}

    def add(self, game_id: int) -> bool:
        block, bit = game_id >> 8, 1 << (game_id & 255)
        before = self._blocks.get(block, 0)
        self._blocks[block] = before | bit
        return not before & bit

    def __contains__(self, game_id: int) -> bool:
        return bool(self._blocks.get(game_id >> 8, 0) >> (game_id & 255) & 1)
