package io.gameanalyzer;

import java.time.Duration;

/**
 * What the hook hears before a call is tried again.
 *
 * @param method the RPC, such as "Trace"
 * @param error why the attempt failed
 * @param delay the time until the next one
 * @param resumeAfter the last ply, or the count of rows or games, that has arrived
 */
public record Retry(String method, GameAnalyzerException error, Duration delay, long resumeAfter) {}
