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
	"regexp"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "gameanalyzer/v1"
)

const (
	maxRetries = 5
	firstDelay = 250 * time.Millisecond
)

// reason returns the ErrorInfo reason, or "" if the service did not raise err.
func reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.Reason
		}
	}
	return ""
}

func resumable(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable:
		return true
	case codes.Canceled, codes.Internal, codes.Unknown:
		return reason(err) == ""
	default:
		return false
	}
}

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
		if retries == maxRetries || !resumable(err) {
			return err
		}
		fmt.Fprintln(os.Stderr, "resuming after ply", lastPly)
		select {
		case <-time.After(firstDelay << retries):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func replay(ctx context.Context, address string, nums []int64) error {
	// From gRPC 1.63 on, prefer grpc.NewClient with insecure.NewCredentials.
	conn, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer conn.Close()
	client := pb.NewGameAnalyzerClient(conn)

	predictCtx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	response, err := client.Predict(predictCtx, &pb.PredictRequest{Nums: nums})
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
	if !regexp.MustCompile(`^.+:\d+$`).MatchString(address) {
		usage("not a HOST:PORT address: " + address)
	}
	var nums []int64
	for _, word := range words {
		num, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			usage("not a 64-bit integer: " + word)
		}
		nums = append(nums, num)
	}

	if err := replay(context.Background(), address, nums); err != nil {
		cause := reason(err)
		if cause == "" {
			cause = "RPC failed"
		}
		fmt.Fprintf(os.Stderr, "error: %s: %s\n", cause, status.Convert(err).Message())
		os.Exit(1)
	}
}
