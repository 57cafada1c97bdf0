// Client predicts a game, then streams its optimal play.
//
// Usage: client [ADDRESS [NUMBER...]]
package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"example/internal/settings"
	"gameanalyzer"
	pb "gameanalyzer/v1"
)

func report(retry gameanalyzer.Retry) {
	if retry.Method == "Trace" {
		fmt.Fprintln(os.Stderr, "resuming after ply", retry.ResumeAfter)
	}
}

func replay(ctx context.Context, client *gameanalyzer.Client, nums []int64) error {
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	result, err := client.Predict(limited, nums)
	if err != nil {
		return err
	}
	fmt.Printf("Winner: player %d (score %d to %d)\n", result.Winner, result.PlayerOneScore, result.PlayerTwoScore)

	for move, err := range client.Trace(ctx, nums).Moves() {
		if err != nil {
			return err
		}
		side := "right"
		if move.Side == pb.Side_SIDE_LEFT {
			side = "left"
		}
		fmt.Printf("%d. player %d takes %d from the %s (score %d to %d)\n",
			move.Ply, move.Player, move.Value, side, move.PlayerOneScore, move.PlayerTwoScore)
	}
	return nil
}

func usage(problem string) {
	fmt.Fprintf(os.Stderr, "error: %s\narguments: [ADDRESS [NUMBER...]]\n", problem)
	os.Exit(2)
}

func main() {
	address, words := "localhost:50051", []string{"1", "5", "233", "7"}
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	if len(os.Args) > 2 {
		words = os.Args[2:]
	}
	client, err := settings.Connect(address, gameanalyzer.WithOnRetry(report))
	if err != nil {
		usage(err.Error())
	}
	defer client.Close()
	var nums []int64
	for _, word := range words {
		num, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			usage("not a 64-bit integer: " + word)
		}
		nums = append(nums, num)
	}

	if err := replay(context.Background(), client, nums); err != nil {
		fmt.Fprintln(os.Stderr, "error:", settings.Describe(err))
		os.Exit(1)
	}
}
