"""The game by its plain table, which the package is held to."""


def leads(nums):
    """`leads[i, j]` is what the player to move gains on the opponent from `nums[i:j]`."""
    table = {(i, i): 0 for i in range(len(nums) + 1)}
    for length in range(1, len(nums) + 1):
        for i in range(len(nums) - length + 1):
            j = i + length
            table[i, j] = max(nums[i] - table[i + 1, j], nums[j - 1] - table[i, j - 1])
    return table


def margin(nums):
    return leads(nums)[0, len(nums)]


def replay(nums, sides):
    """For each move: its index, the scores after it, and the margin of either choice."""
    table, i, j, scores = leads(nums), 0, len(nums), [0, 0]
    for ply, side in enumerate(sides):
        so_far, sign = scores[0] - scores[1], (-1) ** ply
        if_left = so_far + sign * (nums[i] - table[i + 1, j])
        if_right = so_far + sign * (nums[j - 1] - table[i, j - 1])
        index, i, j = (i, i + 1, j) if side == "left" else (j - 1, i, j - 1)
        scores[ply % 2] += nums[index]
        yield index, tuple(scores), (if_left, if_right)
