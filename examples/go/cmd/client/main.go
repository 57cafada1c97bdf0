// Client predicts a game, then streams its optimal play.
//
// Usage: client [ADDRESS [NUMBER...]]
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"gameanalyzer/internal/connection"
	pb "gameanalyzer/v1"
)

// trace passes every move to handle once, resuming when the stream breaks.
func trace(ctx context.Context, client pb.GameAnalyzerClient, nums []int64, handle func(*pb.Move)) error {
	var lastPly int32
	for retries := 0; ; retries++ {
		stream, err := client.Trace(ctx, &pb.TraceRequest{Nums: nums, BatchSize: 1000, ResumeAfterPly: lastPly})
		for err == nil {
			var response *pb.TraceResponse
			response, err = stream.Recv()
			for _, move := range response.GetMoves() {
				handle(move)
				lastPly, retries = move.Ply, 0
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if retries == connection.MaxRetries || !connection.Resumable(err) {
			return err
		}
		fmt.Fprintln(os.Stderr, "resuming after ply", lastPly)
		if err := connection.Pause(ctx, err, retries); err != nil {
			return err
		}
	}
}

func replay(ctx context.Context, client pb.GameAnalyzerClient, nums []int64) error {
	response, err := connection.Retrying(ctx, func() (*pb.PredictResponse, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		return client.Predict(ctx, &pb.PredictRequest{Nums: nums})
	})
	if err != nil {
		return err
	}
	result := response.Prediction
	fmt.Printf("Winner: player %d (score %d to %d)\n", result.Winner, result.PlayerOneScore, result.PlayerTwoScore)

	return trace(ctx, client, nums, func(move *pb.Move) {
		side := "right"
		if move.Side == pb.Side_SIDE_LEFT {
			side = "left"
		}
		fmt.Printf("%d. player %d takes %d from the %s (score %d to %d)\n",
			move.Ply, move.Player, move.Value, side, move.PlayerOneScore, move.PlayerTwoScore)
	})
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
	conn, err := connection.Dial(address)
	if err != nil {
		usage(err.Error())
	}
	defer conn.Close()
	var nums []int64
	for _, word := range words {
		num, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			usage("not a 64-bit integer: " + word)
		}
		nums = append(nums, num)
	}

	if err := replay(context.Background(), pb.NewGameAnalyzerClient(conn), nums); err != nil {
		fmt.Fprintln(os.Stderr, "error:", connection.Describe(err))
		os.Exit(1)
	}
}
