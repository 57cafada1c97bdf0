package io.gameanalyzer;

import io.gameanalyzer.v1.Side;
import io.gameanalyzer.v1.Solution;

/**
 * How a game ends, and its optimal line as runs of moves from one side.
 *
 * @param solution the winner and the scores
 * @param firstSide the side of the first run, and unspecified if there is none; they then alternate
 * @param runLengths each is at least 1
 */
public record Solved(Solution solution, Side firstSide, long[] runLengths) {}
